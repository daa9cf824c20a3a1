// The values of expressions that are made of literals alone.
#pragma once

#include "rbt/model/Value.h"
#include "rbt/spec/Expr.h"

namespace rbt::spec {

/// None for an expression that is not made of literals, or whose value the shape does not have.
std::optional<model::Value> constantValue(const model::ShapeTable &shapes, model::ShapeId shape,
                                          const Expr &expression);

/// The value of a scalar's word.
Integer numberOf(const model::Shape &shape, model::Word word);
/// None for anything but arithmetic on integer literals.
std::optional<Integer> constantInteger(const Expr &expression);

} // namespace rbt::spec

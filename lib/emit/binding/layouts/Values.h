// Values that no object of the program holds as they are: constants, and the pieces of a text.
#pragma once

#include "Layout.h"

namespace rbt::emit::binding {

/// The values of a type when no C type bounds them. `characters` is the shape of a string's.
model::ShapeId naturalShape(Binder &binder, const Item &item, const model::Shape &characters);

/// The datum as code of a boxed abstract value, to evaluate once.
std::string abstractOf(Code &code, const Context &context, const spec::Type &type,
                       model::ShapeId shape, Datum datum);

/// None for an expression that is not made of literals, or whose value the shape does not have.
std::optional<model::Value> constantValue(const model::ShapeTable &shapes, model::ShapeId shape,
                                          const spec::Expr &expression);

/// The value of a scalar's word.
spec::Integer numberOf(const model::Shape &shape, model::Word word);
/// None for anything but arithmetic on integer literals.
std::optional<spec::Integer> constantInteger(const spec::Expr &expression);

} // namespace rbt::emit::binding

// The one constant folder: what each operator gives for known operands, as the oracle computes it.
#pragma once

#include "rbt/model/Value.h"
#include "rbt/spec/Expr.h"

namespace rbt::spec {

/// An operator on integers, with truth values as 0 and 1. None for any other operator, where it is
/// undefined, and where a magnitude needs more than 127 bits.
std::optional<Integer> calculate(Op op, Integer operand);
std::optional<Integer> calculate(Op op, Integer left, Integer right);

/// None unless the expression is an integer, character, enumerator or truth value that its literals
/// alone decide. An operand that is not evaluated, as in `false and x`, may be anything.
std::optional<Integer> constantInteger(const Expr &expression);

/// Integer arithmetic on literals, or a negated real literal, as one literal with the same text.
/// Anything else as it is, so that what is undefined is a fault when a test reaches it.
ExprPtr folded(ExprPtr expression);

/// None for an expression that is not made of literals, or whose value the shape does not have.
std::optional<model::Value> constantValue(const model::ShapeTable &shapes, model::ShapeId shape,
                                          const Expr &expression);

/// The value of a scalar's word.
Integer numberOf(const model::Shape &shape, model::Word word);

} // namespace rbt::spec

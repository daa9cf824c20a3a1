// Which types go together, and the nodes that take a value from one to another.
#pragma once

#include "rbt/spec/Specification.h"

namespace rbt::spec::sofl {

/// An Integer, a Real, or a Char, which is also its code.
bool isNumeric(const Type &type);

/// An integer that has its type from the program, where it may stand for a truth value.
bool isProgramInteger(const Type &type);

/// The type that can hold the values of both, or null.
const Type *commonType(Specification &specification, const Type *left, const Type *right);

/// The value as a `type`, or null where the language has no such conversion.
ExprPtr convert(const ExprPtr &value, const Type *type);

} // namespace rbt::spec::sofl

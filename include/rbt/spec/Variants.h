// Values of Expr::integer that select a variant of an operator. Only ACSL writes them.
#pragma once

#include "rbt/spec/Type.h"

namespace rbt::spec {

/// Op::Load: not a scalar, but where the object around the address starts or ends.
inline constexpr Integer objectStart = 0, objectEnd = -1;
/// Op::NoCase: the axioms give no value here, which is nobody's fault.
/// Op::Call: the function is made from axioms, so endless recursion means the same.
inline constexpr Integer leftOpen = 1;

} // namespace rbt::spec

// Values of Expr::integer that select a variant of an operator. Only ACSL writes them.
#pragma once

#include "rbt/spec/Type.h"

namespace rbt::spec {

/// Op::Load: not a scalar, but where the object around the address starts or ends.
inline constexpr Integer objectStart = 0, objectEnd = -1;
/// Op::NoCase: the axioms give no value here, which is nobody's fault.
/// Op::Call: the function is made from axioms, so endless recursion means the same.
inline constexpr Integer leftOpen = 1;
/// Op::Valid: the bytes can be read; they can be written too; or it only keeps one of rbt's own
/// definitions from reading past an object, and claims nothing.
inline constexpr Integer validToRead = 0, validToWrite = 1, validAsGuard = 2;
/// Op::Valid: they are a block that the call has allocated.
inline constexpr Integer validAndFresh = 3;
/// Op::SumOf: the product instead.
inline constexpr Integer asProduct = 1;
/// Op::Preserved: the operands of one location.
inline constexpr std::size_t locationOperands = 5;

} // namespace rbt::spec

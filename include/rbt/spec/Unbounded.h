// Quantifiers with a variable that has no domain. If it is only compared, as in
//
//   \forall int v; Count{Old}(a, n, v) == Count{Here}(a, n, v)
//
// then the values that it is compared with, their neighbours and one other value stand for all.
// Otherwise, as in `\forall integer d; n % d != 0`, the quantifier can only be sampled.
#pragma once

#include "rbt/spec/Expr.h"

#include <set>

namespace rbt::spec {

struct UnboundedUse {
  /// Those with no domain, in the quantifier and under it, and the parameters that get them.
  std::set<const Variable *> variables;
  /// Whether one is compared by order, and not only for equality.
  bool isOrdered = false;
  /// Whether one is calculated with, or compared with another.
  bool isComputedWith = false;
};

/// Empty unless the expression itself binds a variable with no domain.
UnboundedUse unboundedUseOf(const Expr &expr);

/// Whether it is a quantifier that only a counterexample or a witness decides.
inline bool isSampled(const Expr &expr) { return unboundedUseOf(expr).isComputedWith; }

} // namespace rbt::spec

// Integer expressions as sums, from which bounds and sizes can be read.
#pragma once

#include "rbt/spec/Expr.h"

namespace rbt::spec::acsl {

/// `left op right` on integers. Sums and products of small literals are worked out, and adding 0
/// and multiplying by 1 are left out.
ExprPtr arithmetic(Op op, const ExprPtr &left, const ExprPtr &right);

/// A constant plus multiples of expressions that are no sums themselves.
class Linear {
public:
  struct Part {
    ExprPtr expr;
    Integer factor = 0;
  };

  Linear() = default;
  explicit Linear(const ExprPtr &expr) { add(expr, 1); }

  Integer constant = 0;
  /// None has the factor 0.
  std::vector<Part> parts;

  Linear &add(const ExprPtr &expr, Integer factor);
  /// Removes the variable's own part, and gives its factor.
  Integer extract(const Variable &variable);
  /// Its quotient, rounded towards zero.
  ExprPtr dividedBy(Integer divisor) const;
  bool isZero() const { return parts.empty() && constant == 0; }
};

} // namespace rbt::spec::acsl

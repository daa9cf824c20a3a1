// The range that a quantifier's own conditions give each of its variables.
#pragma once

#include "rbt/spec/Expr.h"

namespace rbt::spec::acsl {

class Bounds {
public:
  /// `conditions` are those that a value must meet to matter.
  Bounds(std::vector<const Variable *> variables, std::vector<ExprPtr> conditions);

  /// A Range that holds every value that matters, over the variables before this one. Null if the
  /// conditions leave it open on a side.
  ExprPtr rangeOf(std::size_t variable);

  /// The conditions that the ranges so far do not already ensure.
  std::vector<ExprPtr> remaining() const;

private:
  enum Side { Low = -1, High = 1 };
  struct Bound {
    ExprPtr value;
    /// The conditions that hold of whatever is within it.
    std::vector<std::size_t> ensured;
  };

  Bound bound(std::size_t variable, Side side, std::size_t known, std::vector<bool> visited) const;
  Bound boundFrom(std::size_t condition, std::size_t variable, Side side, std::size_t known,
                  const std::vector<bool> &visited) const;

  std::vector<const Variable *> variables;
  std::vector<ExprPtr> conditions;
  std::vector<bool> isEnsured;
  /// Chains of conditions could be followed in very many ways.
  mutable unsigned effortLeft = 10000;
};

} // namespace rbt::spec::acsl

// Arithmetic on numbers that stand for many, such as "any index below the length". A result is
// right for every value that the unknowns can have, or there is none.
#pragma once

#include "rbt/spec/Expr.h"

namespace rbt::spec {

/// A constant plus multiples of unknowns.
struct Affine {
  Affine(Integer constant = 0) : constant(constant) {}

  Integer constant;
  /// By the unknown's number. None is 0.
  std::map<std::size_t, Integer> weights;

  Affine plus(const Affine &other, Integer factor) const;
  Affine operator+(const Affine &other) const { return plus(other, 1); }
  Affine operator-(const Affine &other) const { return plus(other, -1); }
  bool operator==(const Affine &) const = default;
  bool isConstant() const { return weights.empty(); }
};

class Unknowns {
public:
  /// Any integer from `low` to `high`, which may depend on earlier unknowns.
  Affine add(const Affine &low, const Affine &high);
  Integer least(Affine value) const;
  Integer greatest(const Affine &value) const { return -least(Affine() - value); }
  bool isAtMost(const Affine &left, const Affine &right) const { return least(right - left) >= 0; }
  std::optional<Affine> apply(Op op, const Affine &left, const Affine &right) const;

private:
  std::vector<std::pair<Affine, Affine>> ranges;
};

} // namespace rbt::spec

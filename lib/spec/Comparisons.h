// What follows from a conjunction by looking at its comparisons, with no solver.
#pragma once

#include "rbt/spec/Expr.h"

namespace rbt::spec {

/// A set of the ways in which one value can stand to another.
using Orders = unsigned;
inline constexpr Orders Below = 1, Same = 2, Above = 4, AnyOrder = 7;

/// Those that a comparison admits; none for another operator.
Orders ordersOf(Op op);
/// The same with the two values swapped.
inline Orders mirrored(Orders orders) {
  return (orders & Same) | (orders & Below) << 2 | (orders & Above) >> 2;
}

struct Bounds {
  std::optional<Integer> least;
  std::optional<Integer> greatest;

  void atLeast(Integer value) { least = least ? std::max(*least, value) : value; }
  void atMost(Integer value) { greatest = greatest ? std::min(*greatest, value) : value; }
  /// Narrows them to the integers that stand so to the value, as far as bounds can say it.
  void keep(Orders orders, Integer value);
  void narrow(const Bounds &other) {
    if (other.least)
      atLeast(*other.least);
    if (other.greatest)
      atMost(*other.greatest);
  }
  bool operator==(const Bounds &) const = default;
};

/// The inclusive bounds that comparisons with literals put on an integer `subject`.
Bounds boundsOf(const Expr &subject, const std::vector<ExprPtr> &facts);

/// True only if the facts cannot hold together.
bool contradictory(const std::vector<ExprPtr> &facts);

} // namespace rbt::spec

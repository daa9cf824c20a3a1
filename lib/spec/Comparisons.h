// What follows from a conjunction by looking at its comparisons, with no solver.
#pragma once

#include "rbt/spec/Expr.h"

namespace rbt::spec {

struct Bounds {
  std::optional<Integer> least;
  std::optional<Integer> greatest;

  void atLeast(Integer value) { least = least ? std::max(*least, value) : value; }
  void atMost(Integer value) { greatest = greatest ? std::min(*greatest, value) : value; }
  void narrow(const Bounds &other) {
    if (other.least)
      atLeast(*other.least);
    if (other.greatest)
      atMost(*other.greatest);
  }
};

/// The inclusive bounds that comparisons with literals put on an integer `subject`.
Bounds boundsOf(const Expr &subject, const std::vector<ExprPtr> &facts);

/// True only if the facts cannot hold together.
bool contradictory(const std::vector<ExprPtr> &facts);

} // namespace rbt::spec

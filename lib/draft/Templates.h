// The predicates that are proposed for a guard and for a defining condition.
#pragma once

#include "Samples.h"

namespace rbt::draft {

struct Predicate {
  std::string text;
  /// None where it cannot be evaluated.
  std::function<std::optional<bool>(const Row &)> valueIn;
  unsigned cost = 0;
  /// For a guard: the text of its negation, and whether the code itself asks this.
  std::string negation;
  bool isOfCode = false;
  /// For a defining condition `v = E`: that E lies in the type of v. Empty where it always does.
  std::string range;
  /// It gives a number from its own value before the call.
  bool isStep = false;

  bool holdsIn(const Row &row) const { return valueIn(row).value_or(false); }
};

using Rows = std::vector<const Row *>;

/// With fewer rows, what they have in common is too likely to be chance.
inline constexpr std::size_t leastSupport = 12;

/// Over the terms that have their values before the call. Each has a value in all the rows.
std::vector<Predicate> guardsFor(const std::vector<Term> &terms, const Rows &rows);

/// Those that hold in all the rows, of which there must be some.
std::vector<Predicate> clausesFor(const std::vector<Term> &terms, const Rows &rows);

} // namespace rbt::draft

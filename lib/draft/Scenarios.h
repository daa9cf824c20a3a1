// Learns a function's scenarios from its samples: a tree of guards that tell the kinds of outcome
// apart, and at each leaf the fewest clauses that notice the most mutants.
#pragma once

#include "Templates.h"

namespace rbt::draft {

struct Scenario {
  struct Clause : Predicate {
    /// The mutants that break it.
    std::size_t kills = 0;
  };
  /// Each protects the later ones.
  std::vector<Predicate> guards;
  std::vector<Clause> clauses;
};

/// Their guards exclude each other. No clause has one of the `refuted` texts.
std::vector<Scenario> learnScenarios(const std::vector<Term> &terms, const Samples &samples,
                                     const std::set<std::string> &refuted);

/// Whether the row lies in no scenario, or breaks a clause of its own.
bool contradicts(const Row &row, const std::vector<Scenario> &scenarios);

} // namespace rbt::draft

// The run's failures, one for each cause, in the order in which to read them.
#pragma once

#include "rbt/report/Results.h"

namespace rbt::report {

struct Cause {
  const model::UnitReport *unit = nullptr;
  const model::Failure *failure = nullptr;
  /// The other units that report a failure of the same kind, clause and line.
  std::vector<std::string> alsoReportedBy;

  bool isKnown() const { return !failure->known.empty(); }
};

/// New ones come before known ones, and then the worst first.
std::vector<Cause> causesOf(const model::Report &report);

/// "Failed: 2 new causes, 1 known", or that it has not.
std::string outcomeOf(const Results &results, const std::vector<Cause> &causes);

} // namespace rbt::report

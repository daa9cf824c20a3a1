// The loop for one unit: generate until every goal is covered, proved infeasible or justified.
#pragma once

#include "../UnitContext.h"

namespace rbt::search {

struct UnitTask {
  /// The tests of an earlier run.
  std::vector<model::Test> stored;
  const model::Justifications &justifications;
  std::function<void(const Progress &)> progressed;
  /// Takes what has been found so far, now and then, so that a kill loses little.
  std::function<void(const model::UnitReport &)> checkpoint;
};

/// A report with the unit's name and notes, and nothing found yet.
model::UnitReport blankReport(const model::Unit &unit);

/// Throws execute::StartFailure.
model::UnitReport searchUnit(UnitContext &context, const UnitTask &task);

} // namespace rbt::search

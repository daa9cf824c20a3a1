// What earlier runs showed of the units that --unit leaves out.
#pragma once

#include "Target.h"
#include "library/UnitResult.h"
#include "rbt/search/Search.h"

namespace rbt::search {

struct LeftOut {
  /// Their last results, if the folder's report is of this target. Otherwise those that have
  /// failing tests in `stored`, as skipped units with these failures.
  std::vector<UnitResult> units;
  /// The earlier failures of the units of this run, with the left-out units that had them too.
  std::vector<model::Failure> sharedFailures;
};

LeftOut leftOutUnits(const Options &options, const Target &target, const model::Suite &stored);

} // namespace rbt::search

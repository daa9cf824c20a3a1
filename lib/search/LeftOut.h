// What earlier runs showed of the units that --unit leaves out.
#pragma once

#include "Target.h"
#include "rbt/search/Search.h"

namespace rbt::search {

/// Their last results, if the folder's report is of this target. Otherwise those that have failing
/// tests in `stored`, as skipped units with these failures.
std::vector<model::UnitReport> leftOutUnits(const Options &options, const Target &target,
                                            const model::Suite &stored);

} // namespace rbt::search

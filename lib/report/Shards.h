// What a single run settles among its units, for units that were searched in different shards.
#pragma once

#include "rbt/report/Results.h"

namespace rbt::report {

/// Leaves one failure for each cause. Where the search shared goals among its units, a goal that
/// another shard covers is covered.
void settleShards(Results &results);

} // namespace rbt::report

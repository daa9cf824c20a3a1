#pragma once

#include "Campaign.h"

namespace rbt::search {

/// Every goal is covered, proved infeasible or justified, and the hunt for faults has had its time.
std::unique_ptr<Objective> coverageObjective(Campaign &campaign);

} // namespace rbt::search

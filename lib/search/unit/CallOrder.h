// Tells an assertion about the order of calls from one that shows a fault.
#pragma once

#include "Campaign.h"

namespace rbt::search {

/// Takes out of the unit's failures each assertion that its plainest call fails on a new object,
/// and passes after some earlier calls, and each that asks for what one more call would have set.
/// Gives what is then assumed.
std::vector<model::Assumption> obeyCallOrder(Campaign &campaign);

} // namespace rbt::search

// An allocation that fails, as an input. allocations.c in the runtime stands before the library's
// allocators.
#pragma once

#include "../Contracts.h"
#include "Surroundings.h"

namespace rbt::plan {

/// Lets one allocation of the call fail, if the code is ready for that and no contract is checked
/// on the way. The field that says which one goes last in `own`.
void addFailingAllocation(const Contracts &contracts, Call &call, Steps &own);

/// Has the linker send the allocators' calls to the runtime, if some call of the plan needs that.
void wrapAllocators(Planner &planner);

} // namespace rbt::plan

// The hardware of a test: registers, memory at fixed addresses, and interrupts.
#pragma once

#include "Environment.h"

namespace rbt::plan {

/// Whether the function may use a register or another machine's assembly itself.
bool usesDevices(const Planner &planner, model::FunctionId function);

void addDevices(Planner &planner, const std::vector<model::FunctionId> &reached,
                bool isUnderContract, Steps &steps);

/// Lets handlers run inside the call. The counters that they step become inputs, in `before`; the
/// choice of an interrupt is among the fields of `after`.
void addInterrupts(Planner &planner, Call &call, Steps &before, Steps &after);

} // namespace rbt::plan

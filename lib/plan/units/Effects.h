#pragma once

#include "../calls/Arguments.h"

namespace rbt::plan {

/// Adds the outputs that show what the call has done beyond its result: the calls of stubs, and
/// what the interface's observers say of the objects that it gives or may change. `inputs` are the
/// unit's, and `roots` all the functions that it calls. Gives the observers.
std::vector<model::FunctionId> addEffects(Planner &planner, const std::vector<model::Field> &inputs,
                                          const std::vector<model::FunctionId> &roots,
                                          PlannedCall &planned);

/// Adds the output that shows what the call's contract reads after it.
void addFinals(Planner &planner, PlannedCall &planned);

/// Makes the terms of the call's process its only output.
void showOnlyTerms(Planner &planner, PlannedCall &planned);

} // namespace rbt::plan

// What a stub's contract leaves it no choice about.
#pragma once

#include "Bindings.h"

namespace rbt::emit::binding {

/// For each `v = E` in the scenario that holds, gives the scalar output or state `v` that value.
void imposeOutcomes(Code &code, const BoundContract &contract, const std::string &call,
                    const CallSite &site);

} // namespace rbt::emit::binding

// The call of a process whose arguments are built, between the checks of its contracts.
#pragma once

#include "Terms.h"

namespace rbt::emit {

/// Makes the call, counts and describes it, and updates the shared objects. Gives the outputs that
/// the program speaks of.
std::map<const spec::Variable *, Term> invoke(Code &code, const State &state, const Call &call,
                                              CallSite &site, const std::string &action);

} // namespace rbt::emit

// The call of an operation whose arguments are built, between the checks of its contract.
#pragma once

#include "Terms.h"

namespace rbt::emit::sequences {

/// Makes the call, counts and describes it, and updates the subjects. `action` is the one that it
/// is a step of, if any. Gives the outputs that the unit mentions.
std::map<const spec::Variable *, Term> invoke(Code &code, const Operations &operations,
                                              const State &state, const Operation &operation,
                                              CallSite &site, const std::string &action);

} // namespace rbt::emit::sequences

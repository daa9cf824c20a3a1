// The user's own code in a refinement: `setup`, `teardown` and `observe`.
#pragma once

#include "../code/Code.h"

namespace rbt::emit {

void defineUserCode(GeneratedFiles &files, const UserCode &user, model::SourceId source);

/// The call of a `teardown`, or of an `observe`, which gives the boxed value.
std::string callOf(Code &code, const UserCode &user, const CallSite &site);

/// Runs the binding's `setup` blocks. They may assign to parameters, which get new variables.
void runSetUp(Code &code, const Binding &binding, CallSite &site);
/// Statements that run its `teardown` blocks.
std::string tearDownOf(Code &code, const Binding &binding, const CallSite &site);

} // namespace rbt::emit

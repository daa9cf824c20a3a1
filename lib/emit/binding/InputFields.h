// What a test chooses of a process's variables, and what follows from those choices.
#pragma once

#include "BoundProcess.h"

namespace rbt::emit::binding {

/// Sets the variables' fields, definitions and homes, and puts them in the order of building.
/// `assumed` is `pre` with the invariants.
void chooseFields(BoundProcess &bound, const spec::ExprPtr &assumed);

} // namespace rbt::emit::binding

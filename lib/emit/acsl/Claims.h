// The checks of the assertions and loop annotations in the bodies of functions.
#pragma once

#include "../code/Code.h"

namespace rbt::emit {

/// Defines a harness's function for each of the plan's claims, and the hooks that call them.
void writeClaims(GeneratedFiles &files);

} // namespace rbt::emit

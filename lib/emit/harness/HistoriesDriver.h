// The unit of --sequences: any public calls on a new object, or from the program's first state.
#pragma once

#include "Driver.h"
#include "Modules.h"

namespace rbt::emit {

/// Throws Unsupported.
std::unique_ptr<Driver> historiesDriver(Context &context, const Module &module);

} // namespace rbt::emit

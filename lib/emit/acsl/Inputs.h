#pragma once

#include "../code/Datum.h"
#include "Checks.h"

namespace rbt::emit {

/// Builds the arguments and globals of a test under an ACSL contract, and shows them to it.
void buildMemory(Code &code, const AcslChecks &checks, const MemoryInputs &inputs, Datum &record,
                 CallSite &site);

} // namespace rbt::emit

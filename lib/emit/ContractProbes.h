#pragma once

#include "code/Code.h"

namespace rbt::emit {

/// Compiles the contracts that the program checks, and gives the unit their probes and atoms.
void addContractProbes(GeneratedFiles &files, const TestProgram &program, model::Unit &unit);

} // namespace rbt::emit

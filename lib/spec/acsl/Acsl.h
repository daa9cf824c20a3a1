// Reads the ACSL comments of a program into the same model as SOFL's processes.
#pragma once

#include "rbt/spec/Specification.h"

namespace rbt::spec::acsl {

/// Adds a process for each function that has a contract in a comment and no process yet. What
/// cannot be executed is named in the process's notes. Throws InputError with every mistake.
void addContracts(const model::Program &program, Specification &specification);

} // namespace rbt::spec::acsl

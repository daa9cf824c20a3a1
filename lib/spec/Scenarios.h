// The functional scenario form of a contract.
#pragma once

#include "rbt/spec/Process.h"

namespace rbt::spec {

/// Derives the scenarios from `post`, unless the process already lists them, and gives each its
/// disjuncts.
void deriveScenarios(Process &process);

} // namespace rbt::spec

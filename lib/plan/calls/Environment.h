// What calls depend on besides their arguments: stubs' results, the surroundings, memory at fixed
// addresses, the standard input and public globals.
#pragma once

#include "Stubs.h"

namespace rbt::plan {

enum class Globals { Generated, LeftAlone };

/// For calls of `roots`. The `bound` globals are left to the caller. The steps come before any
/// that calls the user's code. Throws Unsupported.
Steps environmentOf(Planner &planner, Stubs &stubs, std::vector<model::FunctionId> roots,
                    Globals globals, const std::set<model::GlobalId> &bound = {});

} // namespace rbt::plan

// Inputs that are tried whatever the goals are.
#pragma once

#include "Problem.h"
#include "rbt/solve/GuardSolver.h"

namespace rbt::solve::guard {

Suggestions usersSuggestions(const Setting &setting, const model::Unit &unit,
                             const model::Value &base, const Budget &budget);

std::vector<Suggestion> vibrations(const Setting &setting, const model::Value &base, Budget budget);

} // namespace rbt::solve::guard

#pragma once

#include "../Planner.h"

namespace rbt::plan {

/// The rules that the call's arguments keep, though no contract states them.
std::vector<model::Assumption> assumptionsOf(const Planner &planner, const Call &call);

} // namespace rbt::plan

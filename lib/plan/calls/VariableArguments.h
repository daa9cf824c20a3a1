// What a function gets for its `...` or its va_list.
#pragma once

#include "../Planner.h"

namespace rbt::plan {

/// The types that the function, or one that it hands the list to, takes from it. Empty where the
/// program has a contract.
std::vector<model::TypeId> typesTakenBy(const Planner &planner, model::FunctionId function);

/// Any few values of those types; none in a set-up call or for a va_list.
VariableArguments planVariableArguments(Planner &planner, model::FunctionId function,
                                        const std::vector<model::TypeId> &types);

} // namespace rbt::plan

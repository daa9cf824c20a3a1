// What a class lets its users see of its private state.
#pragma once

#include "Context.h"

#include <vector>

namespace rbt::emit {

/// The public methods that only give a member, its size or a comparison of it, and so cannot fail.
/// The member is one that `changer`, or a method that it calls, mentions.
std::vector<model::FunctionId> gettersAffectedBy(const Context &context, model::FunctionId changer);

} // namespace rbt::emit

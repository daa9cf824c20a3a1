// An argument that a call on the function's own object gives, as a node for list.remove(node).
#pragma once

#include "../Planner.h"

namespace rbt::plan {

struct RelatedArgument {
  Argument argument;
  model::ShapeId shape = 0;
};

/// None where any value will do, or where none of the calls can be made.
std::optional<RelatedArgument> planRelated(Planner &planner, model::FunctionId function,
                                           std::size_t parameter, Hints hints);

} // namespace rbt::plan

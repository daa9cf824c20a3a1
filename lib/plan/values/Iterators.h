// An iterator of the program's own is valid only inside a range, so it comes from a container.
#pragma once

#include "Recipes.h"

namespace rbt::plan {

enum class RangeEnd { Begin, End };

/// That end of a container which has had calls, and is not empty. For a base of such iterators, one
/// of them. Null for any other type, or if no container can be made.
RecipePtr iteratorRecipe(Planner &planner, model::TypeId type, RangeEnd end);

/// Throws Unsupported if the function would need the iterator to be in the range of another object.
void refuseStrayIterator(Planner &planner, const model::Function &function, model::TypeId type);

} // namespace rbt::plan

// Objects whose state is private: they come from constructors and public calls. These throw
// Unsupported.
#pragma once

#include "Recipes.h"

namespace rbt::plan {

/// An object that has been made, and has had no other call.
RecipePtr constructedRecipe(Planner &planner, model::TypeId type);
/// The same, after any calls of its methods.
RecipePtr objectRecipe(Planner &planner, model::TypeId type);

} // namespace rbt::plan

// The objects of C libraries: made by the library's own function, then used.
#pragma once

#include "Recipes.h"

namespace rbt::plan {

enum class HandleAge { New, Used };
/// Null when the library has no function that creates or initialises the record.
RecipePtr handleRecipe(Planner &planner, model::TypeId pointer, HandleAge age);
/// The same handle, given to the library's function that destroys it when the test ends.
RecipePtr releasedRecipe(Planner &planner, RecipePtr handle);

} // namespace rbt::plan

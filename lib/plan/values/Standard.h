// Arrays, and the types of the standard library. These throw Unsupported.
#pragma once

#include "Recipes.h"

namespace rbt::plan {

RecipePtr arrayRecipe(Planner &planner, model::TypeId type, model::TypeId element);
RecipePtr standardRecipe(Planner &planner, model::TypeId type, const Hints &hints);
/// A duration, a time point or a path, made from the one value that it holds. Null for other types.
RecipePtr wrapperRecipe(Planner &planner, model::TypeId type);

} // namespace rbt::plan

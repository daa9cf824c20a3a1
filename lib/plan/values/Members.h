#pragma once

#include "Recipes.h"

namespace rbt::plan {

/// A struct or union whose members are inputs, made to agree with each other. Throws Unsupported.
RecipePtr aggregateRecipe(Planner &planner, model::TypeId type);

} // namespace rbt::plan

// The objects of C libraries: made by the library's own function, then used.
#pragma once

#include "Recipes.h"
#include "rbt/infer/Objects.h"

namespace rbt::plan {

/// Null when the library has no function that creates or initialises the record. If records of the
/// type `read` are to be read from the handle, no earlier call reads others.
RecipePtr handleRecipe(Planner &planner, model::TypeId pointer, HandleAge age,
                       std::optional<model::TypeId> read = {});
/// A `void *` that one of the givers lends. Null when none can be called.
RecipePtr positionRecipe(Planner &planner, model::TypeId pointer,
                         const std::vector<infer::Producer> &givers);
std::optional<Destroyer> destroyerOf(Planner &planner, model::TypeId pointer);
/// The same handle, given to the library's function that destroys it when the test ends.
RecipePtr releasedRecipe(Planner &planner, RecipePtr recipe);

} // namespace rbt::plan

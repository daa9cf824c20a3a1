// What lies behind a pointer, going by what the code does with it. These throw Unsupported.
#pragma once

#include "Recipes.h"

namespace rbt::plan {

/// A raw pointer with no length beside it, a smart pointer or a std::function.
RecipePtr indirectRecipe(Planner &planner, model::TypeId type, const Hints &hints);

/// The buffer behind a pointer that has a length, of no more elements than `limits` allows. With
/// `elementLengths`, the type of a pointer to integers, each element is such a buffer too.
RecipePtr measuredRecipe(Planner &planner, model::TypeId pointer, const Hints &hints,
                         SequenceLimits limits, std::optional<model::TypeId> elementLengths = {});

Storage storageFor(Planner &planner, model::TypeId pointer, const Hints &hints);

/// Code tells its peripherals apart by their addresses. Null if the program names none of the type.
RecipePtr peripheralRecipe(Planner &planner, model::TypeId pointer);

} // namespace rbt::plan

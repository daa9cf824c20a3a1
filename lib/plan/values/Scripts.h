// Behaviour that is an input: stubs, callbacks and interfaces. These throw Unsupported when no
// result can be made.
#pragma once

#include "Recipes.h"

namespace rbt::plan {

const Script *scriptOfStub(Planner &planner, model::FunctionId function);
/// A function pointer or std::function whose results are inputs.
RecipePtr callbackRecipe(Planner &planner, model::TypeId type, model::TypeId signature,
                         const std::string &name);

/// An object of an abstract class, whose pure virtual methods' results are inputs.
RecipePtr mockRecipe(Planner &planner, model::TypeId type);

} // namespace rbt::plan

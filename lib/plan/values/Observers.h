// What a test looks at in results and out-parameters.
#pragma once

#include "Recipes.h"

namespace rbt::plan {

/// None when nothing of the type can be seen from outside, or would be the same in the next run.
std::optional<Observer> observerFor(Planner &planner, model::TypeId type);
/// A pointer or std::optional, with what `held` sees of what it holds.
Observer nullableObserver(Planner &planner, Observer held, bool isGiven = false);
/// A `char *` that is null or a string.
Observer stringObserver(Planner &planner, model::TypeId pointer, bool isGiven = false);
/// The elements that a test has put behind a pointer.
std::optional<Observer> elementsObserver(Planner &planner, model::TypeId pointer);
/// Of a `const char *` that is not null.
Observer textObserver(Planner &planner);

} // namespace rbt::plan

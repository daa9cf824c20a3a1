// State that only the specification has. The contracts of stubs update it.
#pragma once

#include "Binder.h"

namespace rbt::plan {

PlacementPtr placeGhost(Binder &binder, const Item &item, const spec::Variable &ghost);

/// A test chooses how the ghosts start, unless earlier calls lead to its state: they must then
/// follow those calls.
void chooseGhostFields(Binder &binder, model::FunctionId function, Binding &binding);

/// For a stub. Throws InputError where nothing says which value a ghost gets.
void addGhostOutcomes(const Binder &binder, const spec::Process &process, Binding &binding);

} // namespace rbt::plan

// A process's variables, each with the objects of the program that hold it.
#pragma once

#include "Binder.h"

namespace rbt::plan {

/// Throws InputError for what cannot bind, and Unsupported for what cannot be built.
Binding bind(Binder &binder, const spec::Process &process);

/// Sets the variables' fields, definitions and homes, and puts them in the order of building.
/// `assumed` is `pre` with the invariants.
void chooseFields(Binder &binder, const model::Function &function, Binding &binding,
                  const spec::ExprPtr &assumed);

/// Sets what is checked around calls, and what a stub has no choice about.
void chooseChecks(Binder &binder, const spec::Process &process, Binding &binding);

/// The objects that it gives values to.
std::vector<Path> builtPathsOf(const Binding &binding);

} // namespace rbt::plan

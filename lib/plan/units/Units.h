// The program of each kind of unit. These throw Unsupported for one that cannot be driven.
#pragma once

#include "../Contracts.h"
#include "../calls/Environment.h"
#include "rbt/infer/State.h"

namespace rbt::plan {

struct PlannedUnit {
  /// Its kind, process, shapes and notes, and the place of what is no function.
  model::Unit unit;
  TestProgram program;
  /// The functions that it calls.
  std::vector<model::FunctionId> roots;

  /// Puts the environment of `roots` before `own`, and makes them the start and the input.
  void startWith(Planner &planner, Stubs &stubs, Steps own, Globals globals,
                 const std::set<model::GlobalId> &bound = {});
};

PlannedUnit functionUnit(Contracts &contracts, Stubs &stubs, model::FunctionId function);
/// The unit of --sequences: any public calls on a new object, or from the program's first state.
PlannedUnit historiesUnit(Contracts &contracts, Stubs &stubs, const infer::Module &module);
PlannedUnit schemaUnit(Contracts &contracts, Stubs &stubs, const spec::Schema &schema);
PlannedUnit lawUnit(Contracts &contracts, Stubs &stubs, const spec::Law &law);

/// Adds the call that must come before any other.
void addInitialiser(Planner &planner, model::FunctionId initialiser, Steps &steps);

} // namespace rbt::plan

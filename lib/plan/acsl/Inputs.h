// What a test builds, and what it watches, for a function under an ACSL contract.
#pragma once

#include "../Planner.h"

namespace rbt::plan {

struct PlannedMemory {
  MemoryInputs inputs;
  std::vector<model::Field> fields;
  /// For each field, the shape of its values inside the precondition.
  std::vector<model::ShapeId> validShapes;
};

/// Throws Unsupported.
PlannedMemory planMemory(Planner &planner, const spec::Process &process);

Frame frameOf(const Planner &planner, const spec::Process &process);

} // namespace rbt::plan

// What a function's contract, in either notation, gives the function's own unit.
#pragma once

#include "../sofl/Binder.h"

#include <map>

namespace rbt::plan {

struct ContractInputs {
  std::vector<model::Field> fields;
  /// For each field, the shape of its values inside the precondition.
  std::vector<model::ShapeId> validShapes;
  /// With `field` counted from the first of `fields`.
  std::vector<model::BoundInput> bindings;
  /// What it gives values to. Other globals and members keep their first values.
  std::set<std::size_t> parameters;
  std::set<model::GlobalId> globals;
  /// The pointer parameters that a `setup` block assigns, with that block.
  std::map<std::size_t, model::Place> assigned;
  /// Whether it sets state. An object then starts default-constructed or zeroed if it can, and has
  /// no earlier calls.
  bool setsState = false;
  std::vector<Call::Breach> breaches;
  std::optional<MemoryInputs> memory;
};

/// Throws Unsupported.
ContractInputs inputsOf(Binder &binder, const Contract &contract);

/// Sets the unit's process, valid input, bindings and notes. Its input ends with the fields of
/// `inputs`, and then `others` more.
void describe(Planner &planner, const Contract &contract, const ContractInputs &inputs,
              std::size_t others, model::Unit &unit);

} // namespace rbt::plan

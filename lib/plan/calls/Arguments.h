// Plans how each parameter of a function gets its value, and which are looked at after the call.
#pragma once

#include "../Planner.h"

namespace rbt::plan {

struct PlannedCall {
  Call call;
  /// With Role::Parameter. An out-parameter has none.
  std::vector<model::Field> inputs;
  /// One for each of the call's outputs.
  std::vector<model::Field> outputs;

  void addOutput(std::string name, Output::Kind kind, std::uint32_t index,
                 std::optional<Observer> observer);
};

/// The parameters at the `bound` positions have their values before the others. Throws Unsupported.
PlannedCall planCall(Planner &planner, model::FunctionId function,
                     const std::set<std::size_t> &bound);

} // namespace rbt::plan

// Functions that a test stands in for: those with no definition, those that the user named, and
// those that could harm the machine or depend on it.
#pragma once

#include "Surroundings.h"

namespace rbt::plan {

class Stubs {
public:
  /// Throws InputError when --stub names no function that can be replaced.
  explicit Stubs(const model::Program &program);

  const Surroundings surroundings;

  std::set<model::FunctionId> functions() const;
  /// Adds a step for each stub among the functions whose calls have something to give.
  void addInputs(Planner &planner, const std::vector<model::FunctionId> &functions, Steps &steps);
  /// What the reader of a unit's results must know of a stub that it reaches, or nothing.
  std::string noteOn(model::FunctionId function) const;
  /// Puts all of them in the plan, with the variables that nothing defines.
  void complete(Planner &planner);

private:
  void addReplaced(const std::string &name);
  /// With its script, if it can have one.
  const Stub &scripted(Planner &planner, model::FunctionId function);

  const model::Program &program;
  std::map<model::FunctionId, Stub> stubs;
  std::map<model::FunctionId, std::string> obstacles;
};

} // namespace rbt::plan

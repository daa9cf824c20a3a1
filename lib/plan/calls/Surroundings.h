// What a program learns of the machine and the moment. The clock, the environment and the ids of
// user and process are inputs, so that a test goes the same way everywhere; surroundings.c in the
// runtime stands in for the library. What the other such functions give is never expected.
#pragma once

#include "../Planner.h"

namespace rbt::plan {

/// Steps, with the fields of the input that they take.
struct Steps {
  std::vector<Step> steps;
  std::vector<model::Field> fields;

  void add(Step step, model::Field field) {
    steps.push_back(std::move(step));
    fields.push_back(std::move(field));
  }
};

class Surroundings {
public:
  explicit Surroundings(const model::Program &program);

  /// Whether the function gives what a test has chosen.
  bool standsIn(model::FunctionId function) const { return sources.contains(function); }
  /// Whether it is really called, and may give something else on another machine or day.
  bool varies(model::FunctionId function) const { return varying.contains(function); }

  /// Adds a step for each thing that the functions ask for.
  void addInputs(Planner &planner, const std::vector<model::FunctionId> &functions,
                 Steps &steps) const;

  /// The symbols whose calls the linker must send to the runtime.
  const std::set<std::string> &wrappedSymbols() const { return wrapped; }

private:
  void wrapWhatClockNeeds(const model::Program &program, bool isClockInput);

  /// Indices in the table of what can be an input.
  std::map<model::FunctionId, std::size_t> sources;
  std::set<model::FunctionId> varying;
  std::set<std::string> wrapped;
};

} // namespace rbt::plan

// What a program learns of the machine and the moment. The clock, the environment and the ids of
// user and process are inputs, so that a test goes the same way everywhere; surroundings.c in the
// runtime stands in for the library. What the other such functions give is never expected.
#pragma once

#include "Context.h"
#include "Datum.h"

namespace rbt::emit {

class Surroundings {
public:
  explicit Surroundings(const model::Program &program);

  /// Whether the function gives what a test has chosen.
  bool standsIn(model::FunctionId function) const { return sources.contains(function); }
  /// Whether it is really called, and may give something else on another machine or day.
  bool varies(model::FunctionId function) const { return varying.contains(function); }

  struct Input {
    model::Field field;
    std::function<void(Code &, Datum)> load;
  };
  /// One for each thing that the functions ask for.
  std::vector<Input> inputsOf(Context &context,
                              const std::vector<model::FunctionId> &functions) const;

  /// The symbols whose calls the linker must send to the runtime.
  const std::set<std::string> &wrappedSymbols() const { return wrapped; }

private:
  void wrapWhatClockNeeds(const model::Program &program, bool isClockInput);

  /// Indices in the table of what can be an input.
  std::map<model::FunctionId, std::size_t> sources;
  std::set<model::FunctionId> varying;
  std::set<std::string> wrapped;
};

} // namespace rbt::emit

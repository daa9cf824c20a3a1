// One call of a process or an action, as a schema or a law writes it: what is chosen for it.
#pragma once

#include "Calls.h"

namespace rbt::plan {

class PlannedStep {
public:
  /// Whether an argument that is a constant is a field of the input, where it can shrink.
  enum class Constants { Fields, Fixed };

  PlannedStep(const SequenceCalls &calls, const spec::Call &written, Constants constants);

  step::Invoke invoke;
  /// What a test chooses for it.
  std::vector<model::Field> fields;

  /// For another call: the values that it gives the fields, or none if it needs another step.
  using Pattern = std::vector<std::optional<model::Value>>;
  std::optional<Pattern> patternOf(const spec::Call &other) const;

private:
  void addArgument(GivenArgument argument, const std::vector<model::Field> &own,
                   Constants constants);

  const SequenceCalls &calls;
  /// The first field of each of the given arguments.
  std::vector<std::size_t> firstFields;
};

/// The shape for a parameter of an action or a law: that of the first input that it is passed to,
/// and otherwise that of its type.
model::ShapeId shapeOfParameter(const SequenceCalls &calls, const spec::Variable &parameter,
                                const std::vector<const spec::Call *> &steps);

std::vector<const spec::Call *> addressesOf(const std::vector<spec::Call> &calls);

} // namespace rbt::plan

// rbt explain: what the plan has decided about one unit, and why.
#pragma once

#include "rbt/plan/Plan.h"

namespace rbt::plan {

struct Conclusion {
  enum class Topic { Input, Object, State, Stub, Output };
  Topic topic = Topic::Input;
  /// "data has n elements"
  std::string statement;
  std::optional<model::Evidence> evidence;
  /// The text of a specification, or the option, that would decide it otherwise. It may be empty.
  std::string overruling;
};

/// For the unit with that index, by topic. What it decides of a type is given once.
std::vector<Conclusion> explain(const model::Program &program, const Plan &plan, std::size_t unit);

} // namespace rbt::plan

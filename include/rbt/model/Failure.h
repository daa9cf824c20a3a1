#pragma once

#include "rbt/model/Diagnostic.h"
#include "rbt/model/Value.h"

#include <string>
#include <vector>

namespace rbt::model {

/// In the order of the runtime's rbt_failure_kind, as far as that goes.
enum class FailureKind {
  Postcondition,
  Invariant,
  Type,
  Frame,
  Precondition,
  Representation,
  Expect,
  Law,
  Crash,
  Hang,
  Exit,
  Exception,
  Memory,
  Undefined,
  Specification,
  /// A stored test has another outcome than it had.
  Changed,
};

/// Whether it takes a contract to show it.
inline bool isOfContract(FailureKind kind) {
  return kind < FailureKind::Crash || kind == FailureKind::Specification;
}

/// One call of a sequence, with the state after it.
struct Step {
  std::string call;
  std::string state;
};

struct Frame {
  std::string function;
  Place place;
};

struct Failure {
  FailureKind kind = FailureKind::Crash;
  /// The clause that broke, or what happened. With the kind and the place it is the cause.
  std::string clause;
  Place place;
  /// The actual values, or the sanitizer's or the assertion's words.
  std::string detail;
  std::vector<ShownValue> inputs;
  std::vector<Step> steps;
  /// The name of the test that shows it.
  std::string test;
  /// For a function with no contract, a precondition that excludes the failing inputs seen.
  std::string suggestedPrecondition;
  /// For state that was set directly: whether a history of calls was found that leads there.
  std::string history;
  /// For a schema or a law, how many of its sequences fail for this cause.
  std::uint64_t sequences = 0;
  /// Seconds from the start of the unit until it was confirmed. With --runs alone, an estimate.
  double foundAfter = 0;
  /// The calls in the user's code that led to it, the innermost first.
  std::vector<Frame> stack;
  /// The other units in which the same cause was seen.
  std::vector<std::string> alsoIn;
  /// The path of a stand-alone program that shows it, from OUT. Empty when there is none.
  std::string reproducer;
  /// For a change, what the test gives now. None if it no longer runs to its end.
  std::optional<std::vector<ShownValue>> outputs;
  /// The reason that a person gave for living with it. Empty for a new failure.
  std::string known;
};

} // namespace rbt::model

// What can be told of a specification without running a program: its own faults, and abstract
// tests.
#pragma once

#include "rbt/solve/Answer.h"
#include "rbt/spec/Specification.h"

namespace rbt::solve {

/// An error is a fault that a proof or a witness shows. A warning is a gap, or a fault as far as a
/// bounded search can tell. A note says what was not settled for values of every size.
struct Finding {
  model::Severity severity = model::Severity::Error;
  model::Place place;
  /// Such as "overlap" or "partial".
  std::string code;
  std::string message;
  /// The witness, or the conditions that contradict each other.
  std::string evidence;
};

struct AbstractTest {
  enum class Kind { Found, Impossible, NoneWithinBound, Unknown };

  Kind kind = Kind::Unknown;
  /// "x = 1, s = {}" for one that was found, and otherwise why there is none.
  std::string text;
};

/// The specification must outlive it.
class ConfidenceChecker {
public:
  ConfidenceChecker(const spec::Specification &specification, const Effort &effort);
  ~ConfidenceChecker();

  /// Of the types, the invariants and the laws' preconditions.
  std::vector<Finding> checkDeclarations();
  std::vector<Finding> checkProcess(const spec::Process &process);

  /// An input inside `pre` that has the conditions.
  AbstractTest findTest(const spec::Process &process, const std::vector<spec::ExprPtr> &conditions);

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace rbt::solve

// Inputs for the goals of a contract, from the contract alone.
#pragma once

#include "rbt/model/Unit.h"
#include "rbt/solve/Answer.h"

#include <memory>

namespace rbt::spec {
struct Specification;
}

namespace rbt::solve {

struct Suggestion {
  model::Value input;
  /// What a report says won a goal: "seed at line 4", "vibration of `x < y`".
  std::string origin;
  bool isOutsidePre = false;
};

struct Suggestions {
  std::vector<Suggestion> inputs;
  /// What the user asked for and cannot have.
  std::vector<std::string> notes;
};

/// Serves one unit on one thread. What it is given must outlive it.
class GuardSolver {
public:
  GuardSolver(const spec::Specification &specification, const model::ShapeTable &shapes,
              const model::Unit &unit);
  ~GuardSolver();

  /// `goal` is of a kind from PreHolds to Overlap. What the contract leaves free is as in `base`.
  Answer solve(const model::Probe &goal, const model::Value &base, const Effort &effort);

  /// The inputs that the user's seeds, relations and `invalid` tactics ask for. The unit needs no
  /// contract.
  Suggestions suggest(const model::Value &base, const Effort &effort);

  /// Inputs that keep a guard true while the distance between the sides of one of its relations
  /// swings between the smallest and the largest.
  std::vector<Suggestion> vibrate(const model::Value &base, const Effort &effort);

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace rbt::solve

// Inputs for the goals of a contract, from the contract alone.
#pragma once

#include "rbt/model/Unit.h"
#include "rbt/solve/Answer.h"

#include <memory>

namespace rbt::spec {
struct Specification;
}

namespace rbt::solve {

/// Serves one unit on one thread. What it is given must outlive it.
class GuardSolver {
public:
  GuardSolver(const spec::Specification &specification, const model::ShapeTable &shapes,
              const model::Unit &unit);
  ~GuardSolver();

  /// `goal` is of a kind from PreHolds to Overlap. What the contract leaves free is as in `base`.
  Answer solve(const model::Probe &goal, const model::Value &base, const Effort &effort);

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace rbt::solve

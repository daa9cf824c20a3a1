// Whether a goal of the program can be reached from a unit's entry, decided on LLVM IR.
#pragma once

#include "rbt/model/OutFolder.h"
#include "rbt/model/Program.h"
#include "rbt/model/Unit.h"
#include "rbt/solve/Answer.h"

#include <memory>

namespace rbt::spec {
struct Specification;
}

namespace rbt::solve {

enum class Scope { AnyInput, InsidePre };

/// Serves one unit on one thread, and does no work until it is asked. What it is given must
/// outlive it.
class PathSolver {
public:
  PathSolver(const model::OutFolder &out, const model::Program &program,
             const model::ProbeTable &probes, const spec::Specification &specification,
             const model::ShapeTable &shapes, const model::Unit &unit);
  ~PathSolver();

  /// Proves the probe out of reach, or gives an input for it that is like `nearest` elsewhere.
  Answer reach(model::ProbeId goal, Scope scope, const model::Value &nearest, const Effort &effort);

  /// The same for one evaluation of a decision: each of `outcomes` happens in it, in order.
  Answer evaluate(const std::vector<model::ProbeId> &outcomes, Scope scope,
                  const model::Value &nearest, const Effort &effort);

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace rbt::solve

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

/// Adds the premises and assumptions that `whole` lacks.
void addTo(model::Proof &whole, const model::Proof &part);

/// Serves one unit on one thread, and does no work until it is asked. What it is given must
/// outlive it.
class PathSolver {
public:
  PathSolver(const model::OutFolder &out, const model::Program &program,
             const model::ProbeTable &probes, const spec::Specification &specification,
             const model::UnitTable &units, std::size_t unit);
  ~PathSolver();

  /// Proves a goal out of reach, or gives an input for it that is like `nearest` elsewhere. The
  /// goal is a probe, or the outcomes that are to happen in turn in one evaluation of a decision.
  Answer reach(const std::vector<model::ProbeId> &goal, Scope scope, const model::Value &nearest,
               const Effort &effort);

  /// A proof that rests on nothing that this unit or any other passes to the goal's function.
  std::optional<model::Proof> proveForAnyCaller(const std::vector<model::ProbeId> &goal,
                                                const Effort &effort);

  /// Seeks an input that goes the way of `nearest`, whose outcomes are `trail`, until it turns to
  /// the goal. This reaches deeper into loops than `reach` does, and never proves anything.
  Answer follow(const std::vector<model::ProbeId> &goal, Scope scope, const model::Value &nearest,
                const std::vector<model::ProbeId> &trail, const Effort &effort);

  /// A proof that needs no solver, because the goal lies behind one that has been proved out of
  /// reach, or constants cut it off. It costs next to nothing.
  std::optional<model::Proof> deduce(const std::vector<model::ProbeId> &goal, Scope scope);

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace rbt::solve

#include "rbt/solve/GuardSolver.h"

#include "Question.h"
#include "Suggestions.h"

namespace rbt::solve {
namespace {

using guard::Problem;
using guard::Term;
using model::ProbeKind;

/// A fault in `pre` is no way of failing it.
void requirePreToFail(Problem &problem, const spec::ExprPtr &pre) {
  problem.requireInvariants();
  const spec::ExprPtr denial = spec::negation(pre);
  problem.require(problem.holds(denial), {pre->place, denial->text});
}

void poseGoal(Problem &problem, const model::Probe &goal) {
  const spec::Process &process = *problem.setting.process;
  if (goal.kind == ProbeKind::PreFails)
    return requirePreToFail(problem, process.pre);
  problem.requireValidInput();
  switch (goal.kind) {
  case ProbeKind::Disjunct:
    problem.require(process.scenarios[goal.index].disjuncts[goal.part]);
    [[fallthrough]];
  case ProbeKind::Scenario: return problem.require(process.scenarios[goal.index].guard);
  case ProbeKind::Partition: return problem.require(process.partitions[goal.index].condition);
  case ProbeKind::Unspecified:
    return problem.require(isUnspecified(problem), {process.place, "no guard holds"});
  case ProbeKind::Overlap:
    return problem.require(isOverlapping(problem), {process.place, "two guards hold"});
  default: return;
  }
}

} // namespace

struct GuardSolver::State {
  /// So that its context takes nothing from the path solvers.
  path::SolverMemory memory{32};
  z3::context context;
  guard::Setting setting;
  const model::Unit &unit;

  State(const spec::Specification &specification, const model::ShapeTable &shapes,
        const model::Unit &unit)
      : setting{context, specification, specification.findProcess(unit.process), &shapes,
                &shapes[unit.input]},
        unit(unit) {}
};

GuardSolver::GuardSolver(const spec::Specification &specification, const model::ShapeTable &shapes,
                         const model::Unit &unit)
    : state(std::make_unique<State>(specification, shapes, unit)) {}

GuardSolver::~GuardSolver() = default;

Answer GuardSolver::solve(const model::Probe &goal, const model::Value &base,
                          const Effort &effort) {
  const guard::Setting &setting = state->setting;
  if (!setting.process)
    return {Answer::Kind::Unsupported};
  guard::Verdict verdict = decide(setting, guard::Budget(effort), {[&](Problem &problem) {
                                    poseGoal(problem, goal);
                                    problem.declareRestrictedInputs();
                                  }});
  if (verdict.kind == guard::Verdict::Kind::Impossible)
    return {.kind = Answer::Kind::Impossible, .proof = std::move(verdict.proof)};
  if (verdict.kind != guard::Verdict::Kind::Found)
    return {};
  Answer answer{Answer::Kind::Candidate, base};
  store(verdict.values, setting, answer.input);
  return answer;
}

Suggestions GuardSolver::suggest(const model::Value &base, const Effort &effort) {
  return usersSuggestions(state->setting, state->unit, base, guard::Budget(effort));
}

std::vector<Suggestion> GuardSolver::vibrate(const model::Value &base, const Effort &effort) {
  return vibrations(state->setting, base, guard::Budget(effort));
}

} // namespace rbt::solve

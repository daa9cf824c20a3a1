#include "Describe.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::search {
namespace {

using OperationStatus = model::Operation::Status;

OperationStatus statusOf(const UnitContext &context, const Goals &goals, const Corpus &corpus,
                         const model::Goal &goal, bool isObeyed) {
  if (goals.rankOf(goal.probe) == TestRank::Failing)
    return isObeyed ? OperationStatus::Searched : OperationStatus::Failed;
  if (goal.status == model::GoalStatus::Infeasible)
    return OperationStatus::Safe;
  const model::Atom &atom = context.probes.atoms[context.probes.probes[goal.probe].atom];
  const bool isReached = std::ranges::any_of(
      outcomesOf(atom), [&](ProbeId outcome) { return corpus.hasReached(outcome); });
  return isReached ? OperationStatus::Searched : OperationStatus::NotReached;
}

std::string evidenceFor(const model::Refusal &refusal) {
  return fmt::format("`{}` comes before anything is changed", refusal.text);
}

} // namespace

void describeOperations(const UnitContext &context, const Goals &goals, const Corpus &corpus,
                        const Failures &failures, model::UnitReport &report) {
  const auto isHazard = [](const model::Goal &goal) {
    return goal.kind == model::GoalKind::Hazard;
  };
  for (const model::Goal &goal : report.goals) {
    if (!isHazard(goal))
      continue;
    const auto isHere = [&](const model::Place &place) {
      return place.line == goal.place.line && place.file == goal.place.file;
    };
    const bool isObeyed =
        context.probes.probes[goal.probe].hazard == model::Hazard::Assertion &&
        llvm::any_of(failures.obeyed,
                     [&](const model::Assumption &assumed) { return isHere(assumed.place); }) &&
        llvm::none_of(failures.found,
                      [&](const FoundFailure &each) { return isHere(each.failure.place); });
    const OperationStatus status = statusOf(context, goals, corpus, goal, isObeyed);
    report.operations.push_back({context.probes.probes[goal.probe].hazard, status, goal.place,
                                 goal.text,
                                 status == OperationStatus::Safe ? goal.proof : std::nullopt});
  }
  std::erase_if(report.goals, isHazard);
}

void describeAssumptions(const UnitContext &context, const execute::Executor &executor,
                         model::UnitReport &report) {
  llvm::append_range(report.assumptions, context.unit.assumptions);
  const model::Body *body = context.refusingBody();
  for (std::size_t i = 0; body && i < body->refusals.size(); ++i)
    if (const model::Refusal &refusal = body->refusals[i]; executor.hasSeenRefusal(i))
      report.assumptions.push_back(
          {refusal.precondition.empty() ? "" : "pre " + refusal.precondition, evidenceFor(refusal),
           refusal.place});
  std::vector<model::Place> jumps = executor.jumpPlaces();
  std::ranges::sort(jumps, {}, [](const model::Place &at) { return std::tie(at.file, at.line); });
  for (const model::Place &place : jumps)
    report.assumptions.push_back({"", "the caller has set the buffer that `longjmp` goes to",
                                  place.line ? place : context.unit.place});
}

} // namespace rbt::search

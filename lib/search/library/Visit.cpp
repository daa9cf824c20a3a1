#include "Visit.h"

#include "../UnitKinds.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::search {
namespace {

VisitOutcome skipped(UnitResult result, std::string reason) {
  result.report.stop = model::Stop::Skipped;
  result.report.reason = std::move(reason);
  return {std::move(result)};
}

void carryOver(const model::Goal &before, model::Goal &now, std::uint64_t executionsBefore) {
  if (before.status == model::GoalStatus::Covered && now.status == before.status)
    std::tie(now.wonBy, now.wonAfter) = std::tie(before.wonBy, before.wonAfter);
  else if (now.status == model::GoalStatus::Covered)
    now.wonAfter += executionsBefore;
  else if (keepsUnitOpen(now) && before.nearestMiss &&
           before.nearestMiss->text == model::onlyFailingInputs)
    now.nearestMiss = before.nearestMiss;
}

} // namespace

VisitOutcome payVisit(UnitContext &context, const UnitTask &task, bool hasTime) {
  const model::Unit &unit = context.unit;
  // Where it is not searched, other units' tests may still cover the goals that it lists.
  const auto unsearched = [&] {
    const bool listsGoals = context.share.isShared() && (unit.isInternal || unit.skipped.empty());
    return listsGoals ? unsearchedResult(context, Goals(context, task.justifications))
                      : UnitResult{blankReport(unit)};
  };
  const bool isFirst = !task.memory || task.memory->visits == 0;
  if (unit.isInternal && isFirst && context.committed.empty() &&
      Goals(context, task.justifications).areMet())
    return {unsearched()};
  if (!unit.skipped.empty())
    return skipped(unsearched(), unit.skipped);
  if (context.interrupted)
    return skipped({blankReport(unit)}, "the run was interrupted before its turn");
  if (task.kind == VisitKind::Replay && task.stored.empty()) {
    UnitResult result = unsearched();
    result.report.reason = "it has no stored test";
    return {std::move(result)};
  }
  if (!hasTime)
    return skipped(unsearched(), "the budget ended before its turn; give a larger --budget");
  try {
    UnitResult result = searchUnit(context, task);
    return {std::move(result), context.budget.isSpent()};
  } catch (const execute::StartFailure &failure) {
    return skipped(unsearched(), failure.reason);
  }
}

UnitResult afterRevisit(UnitResult earlier, UnitResult later) {
  model::UnitReport &before = earlier.report;
  model::UnitReport &now = later.report;
  for (model::CoveragePoint point : now.progress)
    if (before.progress.empty() || point.covered > before.progress.back().covered)
      before.progress.push_back(
          {point.seconds + before.seconds, point.executions + before.executions, point.covered});
  for (const auto &[goalBefore, goal] : llvm::zip(before.goals, now.goals))
    carryOver(goalBefore, goal, before.executions);
  for (const model::Assumption &assumption : before.assumptions)
    if (llvm::none_of(now.assumptions, [&](const model::Assumption &other) {
          return other.place == assumption.place && other.evidence == assumption.evidence;
        }))
      now.assumptions.push_back(assumption);
  before.seconds = now.seconds += before.seconds;
  before.executions = now.executions += before.executions;
  now.progress = before.progress;
  // A unit that shares its goals rightly gives up those that others have come to cover.
  const auto meritOf = [&](const model::UnitReport &report) {
    return std::tuple(report.stop != model::Stop::Skipped, report.failures.size(),
                      earlier.sharesGoals ? 0 : -llvm::count_if(report.goals, keepsUnitOpen));
  };
  return meritOf(now) >= meritOf(before) ? std::move(later) : std::move(earlier);
}

void takeFindings(UnitMemory &memory, UnitMemory helper) {
  for (RememberedInput &input : helper.inputs)
    if (!input.isRecalled)
      memory.inputs.push_back(std::move(input));
  for (FoundFailure &found : helper.failures)
    if (llvm::none_of(memory.failures, [&](const FoundFailure &known) {
          return haveSameCause(known.failure, found.failure);
        }))
      memory.failures.push_back(std::move(found));
}

} // namespace rbt::search

#include "UnitSearch.h"

#include "../results/Describe.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::search {
namespace {

/// The first goals come quickly, and another process would only hold them up.
constexpr double effortBeforeSharing = 0.01;
constexpr double longestHuntSeconds = 1;
/// To run a kept test again in a process of its own.
constexpr double secondsPerKeptTest = 4e-4;
constexpr double progressInterval = 0.1;
constexpr double checkpointInterval = 2;

} // namespace

UnitSearch::UnitSearch(UnitContext &context, const UnitTask &task)
    : context(context), task(task), goals(context, task.justifications) {}

UnitResult UnitSearch::run(Objective &sought) {
  objective = &sought;
  for (const StrategyPtr &strategy : strategies)
    strategy->perform(&Strategy::start);
  while (!budget.isSpent() && !isDone()) {
    const auto due = std::ranges::find_if(strategies, &Strategy::isDue);
    if (due == strategies.end())
      break;
    (*due)->perform();
    recordTurn();
  }
  for (const StrategyPtr &strategy : llvm::reverse(strategies))
    strategy->perform(&Strategy::finish);
  objective->finish();

  UnitResult result = task.kind == VisitKind::Help ? UnitResult() : conclude();
  result.discoveries = discoveries();
  if (!task.memory)
    result.spare = spareInputs();
  else
    for (const StrategyPtr &strategy : strategies)
      strategy->perform(&Strategy::remember);
  return result;
}

UnitResult UnitSearch::conclude() {
  const auto simplifyUntil = [&] {
    if (task.kind == VisitKind::Polish)
      return budget.deadline();
    // While its goals are open, a later visit or another unit may well replace its tests.
    const bool isEarly = task.memory && context.share.isShared() && !goals.areMet();
    return isEarly ? Clock::now() : budget.allowance(0.05, 0.05);
  };
  UnitResult result = describe(simplifyUntil());
  const Yield described = yield();
  for (const StrategyPtr &strategy : strategies)
    strategy->perform(&Strategy::amend);
  return yield() == described ? std::move(result) : describe(simplifyUntil());
}

std::vector<Words> UnitSearch::discoveries() const {
  const auto isOfNote = [&](ProbeId probe) {
    return !context.share.isShared() ||
           (isGoalOfCode(context.probes.probes[probe]) &&
            (goals.needs(probe) || context.share.closenessTo(probe) >= Closeness::Helper));
  };
  std::vector<Words> inputs;
  for (const Corpus *corpus : corpora)
    for (const EntryPtr &entry : corpus->entries)
      if (entry->rank == TestRank::Passing && !entry->isSlow && !entry->isRecalled &&
          llvm::any_of(entry->discoveries, isOfNote))
        inputs.push_back(entry->input.words);
  return inputs;
}

std::vector<Words> UnitSearch::spareInputs() const {
  constexpr std::size_t mostWords = 1 << 13;
  std::vector<Words> inputs;
  std::size_t words = 0;
  for (const Corpus *corpus : corpora)
    for (const Entry *entry : corpus->entriesByWorth())
      if (entry->rank == TestRank::Passing && !entry->isSlow &&
          words + entry->input.words.size() < mostWords)
        words += inputs.emplace_back(entry->input.words).size() + 1;
  return inputs;
}

bool UnitSearch::isDone(const Strategy *ignored) {
  return objective->isReached() && llvm::none_of(strategies, [&](const StrategyPtr &strategy) {
           return strategy.get() != ignored && strategy->hasWorkLeft();
         });
}

bool UnitSearch::hasTimeToHunt() const {
  const double forSuite = secondsPerKeptTest * static_cast<double>(goals.gains());
  return huntStart && !context.unit.isInternal &&
         budget.effort() - huntStart->effort <= longestHuntSeconds &&
         (!budget.isTimed() || budget.effort() + forSuite < budget.total());
}

bool UnitSearch::isOwed(double cost, EffortShares shares) const {
  const double untilMet = huntStart ? huntStart->effort : budget.effort();
  return (huntStart || budget.effort() > effortBeforeSharing) &&
         cost < shares.untilMet * untilMet + shares.inHunt * (budget.effort() - untilMet);
}

void UnitSearch::tellProgress() {
  const double now = budget.elapsed();
  if (now - toldAt <= progressInterval || !task.progressed)
    return;
  toldAt = now;
  const auto count = [&](model::GoalKind kind) {
    return context.reportsGoals() ? model::countGoals(goals.all(), kind) : model::Counts{};
  };
  task.progressed({context.unit.name, now, budget.executions(), count(model::GoalKind::Scenario),
                   count(model::GoalKind::Statement), count(model::GoalKind::Branch),
                   failures.found.size()});
}

void UnitSearch::recordTurn() {
  if (context.reportsGoals() && (curve.empty() || curve.back().covered != goals.covered()))
    curve.push_back({budget.effort(), budget.executions(), goals.covered()});
  tellProgress();
  if (const double now = budget.elapsed();
      budget.isTimed() && now - checkpointAt > checkpointInterval && yield() != checkpointed &&
      now + checkpointInterval / 2 < budget.total() && task.checkpoint) {
    checkpointed = yield();
    task.checkpoint(describe(Clock::now()));
    checkpointAt = budget.elapsed();
  }
}

UnitResult UnitSearch::describe(Clock::time_point simplifyUntil) {
  model::UnitReport report = blankReport(context.unit);
  llvm::append_range(report.notes, notes);
  std::vector<KeptTest> tests = objective->describe(report, simplifyUntil);
  std::set<ProbeId> shown;
  for (const KeptTest &test : tests)
    for (const Feature feature : test.features)
      if (test.rank == TestRank::Passing && feature < context.probes.probes.size() &&
          isGoalOfCode(context.probes.probes[feature]))
        shown.insert(feature);
  describeTests(context, failures, std::move(tests), report);
  if (failures.unconfirmed > 0)
    report.notes.push_back(
        fmt::format("{} failures did not show again in a fresh process, and are not reported",
                    failures.unconfirmed));
  const bool isMet = report.reason.empty() && llvm::none_of(report.goals, keepsUnitOpen);
  report.stop = isMet ? model::Stop::Met : model::Stop::Budget;
  report.progress = curve;
  report.executions = budget.executions();
  report.seconds = budget.elapsed();
  return {std::move(report), {shown.begin(), shown.end()}, context.share.isShared()};
}

UnitResult unsearchedResult(const UnitContext &context, const Goals &goals) {
  UnitResult result{.report = blankReport(context.unit), .sharesGoals = true};
  result.report.mcdc = context.options.criterion == Criterion::Mcdc;
  llvm::copy_if(goals.all(), std::back_inserter(result.report.goals),
                [](const model::Goal &goal) { return goal.kind != model::GoalKind::Hazard; });
  return result;
}

model::UnitReport blankReport(const model::Unit &unit) {
  return {.name = unit.name,
          .kind = unit.kind,
          .place = unit.place,
          .hasContract = !unit.process.empty(),
          .isInternal = unit.isInternal,
          .stubs = unit.stubs,
          .notes = unit.notes};
}

} // namespace rbt::search

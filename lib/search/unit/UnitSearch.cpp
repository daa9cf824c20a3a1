#include "UnitSearch.h"

#include "../results/Describe.h"
#include "../results/Omissions.h"
#include "Explorer.h"
#include "HazardSearch.h"
#include "SanitizedShare.h"
#include "Solving.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>

#include <cmath>

namespace rbt::search {
namespace {

using model::GoalKind;
using model::GoalStatus;

// All of these are seconds of effort, or shares of the effort so far.
constexpr double stallBeforeSolving = 0.02;
constexpr double leastSolverShare = 0.2;
constexpr double greatestSolverShare = 0.5;
constexpr double longStall = 2;
constexpr double outsideShare = 0.3;
/// For steering at operations, and for the sanitized build: until the goals are met, and after.
constexpr std::array hazardShares = {0.1, 0.3};
constexpr std::array sanitizedShares = {0.2, 0.5};
/// The first goals come quickly, and another process would only hold them up.
constexpr double effortBeforeSharing = 0.01;
constexpr double slowInputShare = 0.25;
constexpr double longestStallInsidePre = 0.5;
constexpr double stallOutsidePre = 0.1;
constexpr double progressInterval = 0.1;
constexpr double checkpointInterval = 2;

/// Once the goals are met a short hunt goes on, for faults that have no branch of their own.
struct Hunt {
  std::uint64_t executions;
  double seconds;
};
constexpr Hunt hunt{1'000'000, 0.2};
/// Slow tests, a busy machine or new outcomes of the contract's atoms make it longer.
constexpr std::uint64_t leastHuntExecutions = 50'000;
constexpr double longestHuntSeconds = 1;
constexpr std::uint64_t leastSanitizedExecutions = 100'000;

constexpr std::size_t rejectedInputsTried = 12;

bool isOfCode(const model::Goal &goal) {
  return goal.kind == GoalKind::Statement || goal.kind == GoalKind::Branch ||
         goal.kind == GoalKind::Mcdc;
}

class UnitSearch {
public:
  UnitSearch(UnitContext &context, const UnitTask &task)
      : context(context), budget(context.budget), task(task), goals(context),
        checker(context, &goals), failures(context, checker),
        inside(context, goals, checker, failures, Region::InsidePre), explorer(inside),
        solving(context, goals, inside), sanitized(inside, checker, failures),
        hasContract(!context.unit.process.empty()) {
    failures.reseal = std::bind_front(&Explorer::resealed, &explorer);
  }

  model::UnitReport run() {
    applyJustifications();
    if (budget.isTimed())
      runStoredSuite();
    runFirstInputs();
    while (!budget.isSpent() && !isDone()) {
      step();
      tellProgress();
    }
    while (!context.interrupted && lateSlowInputs++ < 2 && inside.settleSlowInput(true)) {
    }
    tryOutsidePre();
    concludeDefensiveGoals();
    if (context.hasSanitizers() && !context.interrupted)
      sanitized.finish(catalogue, budget.allowance(0.1, 0.5));
    model::UnitReport report = describe(budget.allowance(0.05, 0.05));
    // So that --runs repeats in one folder too, there the stored suite only adds what is missing.
    if (!budget.isTimed() && runStoredSuite())
      report = describe(Clock::time_point::max());
    return report;
  }

private:
  struct Outside {
    Campaign campaign;
    Explorer explorer{campaign};
    double spent = 0;
    double spentAtLastGain = 0;
  };

  void applyJustifications() {
    model::UnitReport report{.goals = std::move(goals.all)};
    model::justify(task.justifications, report);
    goals.all = std::move(report.goals);
    inside.invalidateFrontier();
  }

  /// Whether it showed anything that was not known.
  bool runStoredSuite() {
    const auto known = [&] { return std::pair(coveredGoals(), failures.found.size()); };
    const auto before = known();
    for (const model::Test &test : task.stored) {
      const Words input = context.fromShown(test.inputs);
      if (test.verdict == model::Verdict::OutsidePre)
        solving.outsideCandidates.push_back(input);
      if (test.failure)
        failures.examine(input,
                         test.failure == model::FailureKind::Hang ? Build::Fast : Build::Sanitized);
      inside.runRegardless({&input, 1}, "stored suite");
    }
    if (!budget.isTimed())
      tryOutsidePre();
    return known() != before;
  }

  void runFirstInputs() {
    if (context.options.strategy == Strategy::Random)
      return;
    const Words simplest = context.encode(model::simplestValue(context.shapes, inside.shape));
    inside.run({&simplest, 1}, "simplest input");
    solving.runSuggestions();
    catalogue = explorer.runCatalogue();
    solving.runVibration();
  }

  std::uint32_t coveredGoals() const {
    return std::ranges::count_if(goals.all, [](const model::Goal &goal) {
      return goal.status == GoalStatus::Covered && model::isCounted(goal.kind);
    });
  }

  double stall() const { return budget.effort() - inside.lastGain; }
  bool hasStalledInsidePre() const {
    return stall() > std::min(longestStallInsidePre, budget.total() / 8);
  }

  bool hasHuntedEnough() {
    const double seconds = budget.effort() - metAt->seconds;
    const std::uint64_t executions = budget.executions() - metAt->executions;
    if (seconds > longestHuntSeconds)
      return true;
    const bool isStillFinding =
        explorer.hasUrgentWork() || budget.effort() - inside.lastDiscovery < hunt.seconds / 2;
    if (sharesSearch() &&
        (!sanitized.hasCaughtUp() || (hazards && hazards->hasUrgentWork() && hazards->hasWork()) ||
         sanitized.executions < leastSanitizedExecutions))
      return false;
    return !isStillFinding && (executions > hunt.executions ||
                               (seconds > hunt.seconds && executions > leastHuntExecutions));
  }

  bool isDone() {
    if (context.options.keepGoing || !goals.areMet() || !inside.sawValidInput)
      return false;
    if (!metAt)
      metAt = {budget.executions(), budget.effort()};
    if (context.options.strategy != Strategy::Guided)
      return true;

    const auto isOnlyNotFoundInside = [](const model::Goal &goal) {
      return isOfCode(goal) && goal.outsidePre && !goal.proof;
    };
    if (!hasHuntedEnough() || solving.nextLevel() ||
        (std::ranges::any_of(goals.all, isOnlyNotFoundInside) && !hasStalledInsidePre()))
      return false;
    return !inside.hasUnsettledSlowInput() ||
           !spend(slowInputEffort, [&] { return inside.settleSlowInput(false); });
  }

  template <class Work> auto spend(double &account, Work work) -> decltype(work()) {
    const double before = budget.effort();
    const auto charge = llvm::make_scope_exit([&] { account += budget.effort() - before; });
    return work();
  }

  bool isSolversTurn() {
    if (!goals.areMet() && stall() < std::max(stallBeforeSolving, budget.effort() / 8))
      return false;
    if (metAt && !context.options.keepGoing && hasHuntedEnough())
      return solving.nextLevel().has_value();
    // The longer the search has gained nothing, the more the solvers get.
    const double share =
        std::lerp(leastSolverShare, greatestSolverShare, std::min(stall() / longStall, 1.0));
    return solverEffort < share * budget.effort() && solving.nextLevel();
  }

  bool isOutsidesTurn() const {
    if (!hasContract || (outside && outside->spent > outsideShare * budget.effort()))
      return false;
    const bool stalled = hasStalledInsidePre();
    return std::ranges::any_of(goals.all, [&](const model::Goal &goal) {
      return isOfCode(goal) && goal.status == GoalStatus::Open && (stalled || goal.proof);
    });
  }

  bool settlesSlowInput() {
    const double timeout = context.options.timeoutSeconds;
    if (stall() < stallBeforeSolving || slowInputEffort > slowInputShare * budget.effort())
      return false;
    // The first slow input may take most of what is left: a hang is worth more than a stalled
    // search.
    const double needed = (inside.hasUnsettledSlowInput() ? 1 : 2) * timeout;
    const bool canAffordAny = budget.effort() + needed < budget.total() && stall() > timeout / 4;
    return spend(slowInputEffort, [&] { return inside.settleSlowInput(!canAffordAny); });
  }

  bool sharesSearch() const {
    return context.hasSanitizers() && context.options.strategy == Strategy::Guided;
  }

  /// Whether a part that has had `spent` is behind its share.
  bool isOwed(double spent, const std::array<double, 2> &shares) const {
    const double beforeMet = metAt ? metAt->seconds : budget.effort();
    return sharesSearch() && (metAt || budget.effort() > effortBeforeSharing) &&
           spent < shares[0] * beforeMet + shares[1] * (budget.effort() - beforeMet);
  }

  bool hasHazardWork() {
    const auto isReachedOperation = [&](AtomId id) {
      const model::Atom &atom = context.probes.atoms[id];
      return isOfOperation(context.probes, atom) && inside.corpus.hasReached(atom.whenFalse);
    };
    if (!hazards && std::ranges::any_of(context.atoms, isReachedOperation))
      hazards.emplace(inside, goals, checker, failures);
    return hazards && hazards->hasWork();
  }

  void askSolver() {
    spend(solverEffort, [&] { solving.askNext(); });
    if (hazards)
      hazards->campaign.invalidateFrontier();
  }

  void stepAtHazards() {
    const double before = budget.effort();
    const bool hasWork = hasHazardWork();
    if (hasWork)
      hazards->step();
    // With nothing to do it must not save up its share.
    hazardEffort += budget.effort() - before + (hasWork ? 0 : effortBeforeSharing);
  }

  void step() {
    if (isSolversTurn())
      askSolver();
    else if (isOwed(hazardEffort, hazardShares))
      stepAtHazards();
    else if (isOwed(sanitizedEffort, sanitizedShares))
      spend(sanitizedEffort, [&] { sanitized.step(); });
    else if (isOutsidesTurn())
      stepOutsidePre();
    else if (!settlesSlowInput())
      explorer.step();
  }

  Campaign &outsideCampaign() {
    if (!outside)
      outside.reset(new Outside{{context, goals, checker, failures, Region::OutsidePre}});
    return outside->campaign;
  }

  void stepOutsidePre() {
    if (!outside)
      for (const EntryPtr &entry : inside.corpus.entries)
        solving.outsideCandidates.push_back(entry->input.words);
    Campaign &campaign = outsideCampaign();
    const double gainBefore = campaign.lastGain;
    spend(outside->spent, [&] {
      campaign.run(std::exchange(solving.outsideCandidates, {}), "outside pre");
      campaign.invalidateFrontier();
      outside->explorer.step();
    });
    if (campaign.lastGain != gainBefore)
      outside->spentAtLastGain = outside->spent;
    if (outside->spent - outside->spentAtLastGain > stallOutsidePre && solving.nextLevel() != 0U)
      concludeDefensiveGoals();
  }

  /// What no input inside `pre` reaches, and none outside it was found to reach cleanly.
  void concludeDefensiveGoals() {
    for (model::Goal &goal : goals.all)
      if (goal.status == GoalStatus::Open && goal.proof) {
        goal.status = GoalStatus::Infeasible;
        goal.proof->premises.push_back({context.unit.place, "the precondition holds"});
      }
  }

  /// Runs the inputs that were meant for outside `pre`, and finds one test that violates it.
  void tryOutsidePre() {
    std::vector<Words> inputs = std::exchange(solving.outsideCandidates, {});
    const std::size_t meant = inputs.size();
    for (const EntryPtr &entry : inside.corpus.entries)
      if (entry->standing == Standing::None && inputs.size() < meant + rejectedInputsTried)
        inputs.push_back(entry->input.words);
    generate::Generator anyInput(context.shapes, context.inputShape(true), context.dictionary,
                                 context.random, RBT_MAX_TEST_WORDS);
    anyInput.usualLength = 4;
    while (hasContract && inputs.size() < meant + 2 * rejectedInputsTried)
      inputs.push_back(context.encode(anyInput.drawValue(context.inputShape(true))));
    const auto wantsViolation = [](const model::Goal &goal) {
      return goal.kind == GoalKind::OutsidePre && goal.status == GoalStatus::Open;
    };
    for (std::size_t i = 0; i < inputs.size() && hasContract && !context.interrupted; ++i) {
      if (i >= meant && std::ranges::none_of(goals.all, wantsViolation))
        return;
      const Observation seen = checker.run(
          inputs[i],
          {.build = Build::Sanitized, .outsidePre = true, .seconds = stallBeforeSolving});
      if (goals.show(seen.features, seen.standing(), "outside pre"))
        lateEntries.push_back(std::make_shared<Entry>(Entry{
            {context.shapes, context.unit.input, inputs[i]}, seen.standing(), seen.features}));
    }
  }

  void tellProgress() {
    if (inside.lastGain >= recordedAt) {
      recordedAt = budget.effort() + 1e-9;
      if (const std::uint32_t covered = coveredGoals();
          curve.empty() || curve.back().covered != covered)
        curve.push_back({budget.effort(), budget.executions(), covered});
    }
    const double now = budget.elapsed();
    if (now - toldAt > progressInterval && task.progressed) {
      toldAt = now;
      task.progressed({context.unit.name, now, budget.executions(), goals.count(GoalKind::Scenario),
                       goals.count(GoalKind::Statement), goals.count(GoalKind::Branch),
                       failures.found.size()});
    }
    const auto found = std::pair(coveredGoals(), failures.found.size());
    if (budget.isTimed() && now - checkpointAt > checkpointInterval && found != checkpointed &&
        now + checkpointInterval / 2 < budget.total()) {
      task.checkpoint(describe(Clock::now()));
      checkpointAt = budget.elapsed();
      checkpointed = found;
    }
  }

  model::UnitReport describe(Clock::time_point simplifyUntil) {
    std::vector<EntryPtr> candidates = inside.corpus.entries;
    llvm::append_range(candidates, lateEntries);
    if (hazards)
      llvm::append_range(candidates, hazards->campaign.corpus.entries);
    if (outside)
      llvm::append_range(candidates, outside->campaign.corpus.entries);
    std::vector<KeptTest> tests =
        chooseTests(context, goals, checker, failures, candidates, simplifyUntil);
    for (const KeptTest &test : tests)
      goals.show(test.features, test.standing, "shrinking");

    model::UnitReport report = blankReport(context.unit);
    report.mcdc = context.options.criterion == Criterion::Mcdc;
    if (const auto missed = std::ranges::count_if(tests, &KeptTest::missedSanitizers))
      report.notes.push_back(
          fmt::format("kept tests that were too slow to run under the sanitizers: {}", missed));
    describeTests(context, goals, failures, std::move(tests), report);
    describeOperations(context, goals, inside.corpus, report);
    describeAssumptions(context, *inside.executor, report);
    describeGaps(context, goals, checker, inside.corpus, report);
    describeNearestMisses(context, inside.corpus, report);
    addNotes(report);
    if (context.unit.kind == model::UnitKind::Histories)
      report.sequences = countHistories();
    const bool isMet = std::ranges::none_of(report.goals, [](const model::Goal &goal) {
      return model::isCounted(goal.kind) && goal.status == GoalStatus::Open;
    });
    report.stop = isMet && report.reason.empty() ? model::Stop::Met : model::Stop::Budget;
    report.progress = curve;
    report.executions = budget.executions();
    report.seconds = budget.elapsed();
    return report;
  }

  model::SequenceCounts countHistories() const {
    const execute::Executor &executor = *inside.executor;
    model::SequenceCounts counts{.passed = executor.testsWith(Status::Clean),
                                 .failed = executor.testsWith(Status::Failed),
                                 .inconclusive = executor.testsWith(Status::Rejected) +
                                                 executor.testsWith(Status::Cut)};
    counts.total = counts.passed + counts.failed + counts.inconclusive;
    for (const auto &[index, name] : llvm::enumerate(context.unit.operations))
      counts.operations.push_back({name, executor.callsOf(index)});
    return counts;
  }

  void addNotes(model::UnitReport &report) const {
    llvm::append_range(report.notes, solving.notes);
    llvm::append_range(report.notes, describeOmissions(*inside.executor));
    const bool lacksVerdicts =
        inside.executor->testsWith(RBT_OPEN_CLAUSE) + inside.executor->testsWith(RBT_COSTLY_CHECK) >
            0 &&
        goals.clauseWithoutVerdict() != noId;
    if (!inside.sawValidInput && failures.found.empty() && !lacksVerdicts)
      report.reason = hasContract ? "no input was found that satisfies the precondition"
                                  : "no input ran to its end";
    else if (!context.unit.doubt.empty())
      report.reason = context.unit.doubt;
    else if (const ProbeId clause = goals.clauseWithoutVerdict();
             clause != noId && failures.found.empty())
      report.reason =
          fmt::format("no input gave a verdict on `{}`, on line {}",
                      context.probes.probes[clause].text, context.probes.probes[clause].place.line);
    if (inside.hasUnsettledSlowInput())
      report.notes.emplace_back("some inputs were slow, and the budget left no time to see whether "
                                "they hang");
    if (failures.unconfirmed > 0)
      report.notes.push_back(fmt::format("{} failures did not show again in a fresh process, and "
                                         "are not reported",
                                         failures.unconfirmed));
    for (const model::Place &place : goals.decisions.tooLarge)
      report.notes.push_back(fmt::format("{}: MC/DC is not supported for a decision with more than "
                                         "{} ways through it",
                                         toString(place), Decisions::maxPaths));
  }

  UnitContext &context;
  Budget &budget;
  const UnitTask &task;
  Goals goals;
  Checker checker;
  Failures failures;
  Campaign inside;
  Explorer explorer;
  Solving solving;
  SanitizedShare sanitized;
  std::optional<HazardSearch> hazards;
  const bool hasContract;
  std::unique_ptr<Outside> outside;
  std::vector<Words> catalogue;
  std::vector<EntryPtr> lateEntries;

  std::optional<Hunt> metAt;
  double solverEffort = 0;
  double hazardEffort = 0;
  double sanitizedEffort = 0;
  double slowInputEffort = 0;
  int lateSlowInputs = 0;

  std::vector<model::CoveragePoint> curve;
  double recordedAt = 0;
  double toldAt = 0;
  double checkpointAt = 0;
  std::pair<std::uint32_t, std::size_t> checkpointed;
};

} // namespace

model::UnitReport blankReport(const model::Unit &unit) {
  return {.name = unit.name,
          .kind = unit.kind,
          .place = unit.place,
          .hasContract = !unit.process.empty(),
          .stubs = unit.stubs,
          .notes = unit.notes};
}

model::UnitReport searchUnit(UnitContext &context, const UnitTask &task) {
  return UnitSearch(context, task).run();
}

} // namespace rbt::search

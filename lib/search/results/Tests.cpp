#include "Describe.h"

#include "../unit/UnitSearch.h"
#include "Names.h"

#include <fmt/core.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <ranges>

namespace rbt::search {
namespace {

using model::Goal;
using model::GoalKind;
using model::GoalStatus;

constexpr std::size_t maxPurposes = 4;

/// The order in which goals name a test.
int prominence(GoalKind kind) {
  constexpr std::array order = {GoalKind::OutsidePre, GoalKind::Scenario,   GoalKind::Partition,
                                GoalKind::Branch,     GoalKind::Mcdc,       GoalKind::Disjunct,
                                GoalKind::Boundary,   GoalKind::Comparison, GoalKind::Statement};
  return std::ranges::find(order, kind) - order.begin();
}

std::string purposeOf(const Goal &goal, const model::ProbeTable &table) {
  const model::Probe &probe = table.probes[goal.probe];
  const std::string place = homeOf(table, goal.probe);
  const bool isOutcome = goal.label == "true" || goal.label == "false";
  switch (goal.kind) {
  case GoalKind::Scenario: return fmt::format("scenario {}: {}", probe.index + 1, goal.text);
  case GoalKind::Disjunct:
    return fmt::format("scenario {} by way of {}", probe.index + 1, goal.text);
  case GoalKind::Partition: return "partition: " + goal.text;
  case GoalKind::OutsidePre: return "an input outside the precondition";
  case GoalKind::Statement: return fmt::format("{}: {}", place, goal.text);
  case GoalKind::Mcdc: return fmt::format("{}: {} alone decides the outcome", place, goal.text);
  case GoalKind::Boundary:
    return fmt::format("{}: {} is only just {}", place, goal.text, goal.label);
  default:
    return fmt::format("{}: {} {} {}", place, goal.text, isOutcome ? "is" : "takes", goal.label);
  }
}

std::string nameFor(const Goal &goal, const UnitContext &context, const KeptTest &test) {
  const model::ProbeTable &table = context.probes;
  const model::Probe &probe = table.probes[goal.probe];
  const std::string outcome =
      model::outcomeWords(context.shapes, context.unit.output, test.outputs);
  switch (goal.kind) {
  case GoalKind::Scenario:
  case GoalKind::Disjunct: return fmt::format("scenario_{}", probe.index + 1);
  case GoalKind::Partition: return fmt::format("partition_{}", probe.index + 1);
  case GoalKind::OutsidePre: return "outside_pre";
  case GoalKind::Statement: return outcome.empty() ? test.name : outcome;
  default:
    return fmt::format("{}{}{}{}", outcome, outcome.empty() ? "" : "_",
                       conditionWords(table, goal.probe),
                       goal.kind == GoalKind::Boundary ? "_only_just" : "");
  }
}

model::Verdict verdictOf(const KeptTest &test) {
  if (test.rank == TestRank::Failing)
    return model::Verdict::Failed;
  if (test.rank == TestRank::OutsidePre)
    return model::Verdict::OutsidePre;
  return test.judged ? model::Verdict::Passed : model::Verdict::Recorded;
}

void noteBrokenProof(Goal &goal, model::UnitReport &report) {
  const std::string what = fmt::format("{}: `{}` {}", toString(goal.place), goal.text, goal.label);
  if (goal.proof->assumptions.empty())
    report.internalErrors.push_back(what + " was proved infeasible, and a test then covered it");
  else
    report.notes.push_back(what + " is covered by a test that breaks this assumption: " +
                           goal.proof->assumptions.front());
  goal.proof.reset();
}

/// Sets each goal's status and tests from what the kept tests showed.
void settleGoals(const Goals &goals, const std::vector<KeptTest> &tests,
                 const std::vector<const Entry *> &failingWays, model::UnitReport &report) {
  struct Showing {
    TestRank best = TestRank::None;
    std::vector<std::uint32_t> tests;
  };
  llvm::DenseMap<Feature, Showing> showings;
  for (const auto &[index, test] : llvm::enumerate(tests))
    for (const Feature feature : test.features) {
      Showing &showing = showings[feature];
      showing.best = std::max(showing.best, test.rank);
      showing.tests.push_back(index);
    }
  report.goals = goals.all();
  std::size_t lost = 0;
  const auto shown = [&](Feature feature) { return showings[feature].best; };
  for (std::size_t index = 0; index < report.goals.size(); ++index) {
    Goal &goal = report.goals[index];
    const Features witnesses = goals.witnessesOf(index, shown);
    if (witnesses.empty()) {
      if (goal.status != GoalStatus::Covered)
        continue;
      lost += model::isCounted(goal.kind) && goals.seeks(goal) && !failingWays[index];
      reopen(goal);
      continue;
    }
    goal.status = GoalStatus::Covered;
    goal.outsidePre = false;
    for (const Feature feature : witnesses) {
      goal.outsidePre |= shown(feature) == TestRank::OutsidePre;
      const std::vector<std::uint32_t> &showing = showings[feature].tests;
      if (goal.kind == GoalKind::Mcdc) {
        goal.tests.push_back(showing.front());
        goal.vectors.push_back(goals.pathOf(feature).conditions);
      } else {
        goal.tests = showing;
      }
    }
    if (goal.proof && (!goal.outsidePre || goals.beyondAnyInput.contains(index)))
      noteBrokenProof(goal, report);
  }
  if (lost > 0)
    report.notes.push_back(fmt::format(
        "{} goals were reached in the search but not again in a fresh process, and count as open; "
        "the code may depend on time, addresses or memory that is not initialised",
        lost));
}

/// The goals that each test is kept for: its scenario, and what no earlier test covers.
std::vector<std::vector<const Goal *>> goalsServed(const std::vector<const Goal *> &goals,
                                                   std::size_t tests) {
  std::vector<std::vector<const Goal *>> byTest(tests);
  for (const Goal &goal : llvm::make_pointee_range(goals)) {
    const bool namesEveryTest = goal.kind == GoalKind::Scenario || goal.kind == GoalKind::Mcdc ||
                                goal.kind == GoalKind::OutsidePre;
    for (const std::uint32_t test : goal.tests)
      if (goal.kind != GoalKind::Hazard && (namesEveryTest || test == goal.tests.front()) &&
          (byTest[test].empty() || byTest[test].back() != &goal))
        byTest[test].push_back(&goal);
  }
  for (std::vector<const Goal *> &served : byTest) {
    std::ranges::sort(served, {}, [](const Goal *goal) {
      return std::tuple(prominence(goal->kind), goal->tests.size(), goal->key.empty(), goal);
    });
    const auto isStatement = [](const Goal *goal) { return goal->kind == GoalKind::Statement; };
    if (!served.empty() && !isStatement(served.front()))
      std::erase_if(served, isStatement);
  }
  return byTest;
}

/// For each goal, an input that covers it and fails, if no test can be kept of such an input and
/// there is no other.
std::vector<const Entry *> failingWaysTo(const UnitSearch &search) {
  const Goals &goals = search.goals;
  std::vector<const Entry *> ways(goals.all().size());
  if (search.context.coversGoalsByFailing())
    return ways;
  llvm::DenseSet<Feature> passes;
  llvm::DenseMap<Feature, const Entry *> fails;
  for (const Corpus *corpus : search.corpora)
    for (const EntryPtr &entry : corpus->entries)
      for (const Feature feature : entry->features)
        if (entry->rank == TestRank::Passing)
          passes.insert(feature);
        else if (entry->rank == TestRank::Failing)
          fails.try_emplace(feature, entry.get());
  for (const auto &[feature, entry] : fails)
    if (!passes.contains(feature))
      for (const std::uint32_t goal : goals.goalsOn(feature))
        ways[goal] = entry;
  return ways;
}

/// Those of other units' goals that the tests are kept for.
std::vector<Goal> goalsCoveredForOthers(const UnitContext &context, const Goals &goals,
                                        const std::vector<KeptTest> &tests) {
  std::map<ProbeId, Goal> covered;
  for (const auto &[index, test] : llvm::enumerate(tests))
    for (const Feature feature : test.features)
      if (feature < context.probes.probes.size() && goals.isOfOtherUnit(feature) &&
          goals.needs(feature)) {
        if (!covered.contains(feature))
          covered.emplace(feature, goalOn(context.probes, feature));
        covered[feature].tests.push_back(index);
      }
  const auto values = llvm::make_second_range(covered);
  return {values.begin(), values.end()};
}

} // namespace

void describeGoals(const UnitSearch &search, std::vector<KeptTest> &tests,
                   model::UnitReport &report) {
  const UnitContext &context = search.context;
  const Goals &goals = search.goals;
  const std::vector<const Entry *> failingWays = failingWaysTo(search);
  settleGoals(goals, tests, failingWays, report);
  std::vector<const Goal *> purposes;
  for (auto &&[goal, failingWay] : llvm::zip(report.goals, failingWays)) {
    if (failingWay && keepsUnitOpen(goal))
      goal.nearestMiss = {context.show(failingWay->input.words), model::onlyFailingInputs,
                          goal.place};
    if (goal.kind == GoalKind::Mcdc || goal.kind == GoalKind::Boundary || goals.needs(goal.probe))
      purposes.push_back(&goal);
  }
  const std::vector<Goal> ofOthers = goalsCoveredForOthers(context, goals, tests);
  llvm::append_range(purposes, llvm::make_pointer_range(ofOthers));
  for (auto &&[test, served] : llvm::zip(tests, goalsServed(purposes, tests.size()))) {
    for (const Goal *goal : served | std::views::take(maxPurposes))
      test.purposes.push_back(purposeOf(*goal, context.probes));
    if (!served.empty())
      test.name = nameFor(*served.front(), context, test);
  }
}

void describeTests(const UnitContext &context, const Failures &failures,
                   std::vector<KeptTest> tests, model::UnitReport &report) {
  if (context.unit.isInternal)
    for (const FoundFailure &found : failures.found)
      report.failures.push_back(found.failure);
  llvm::append_range(report.failures, failures.changes);
  UniqueNames names;
  for (const model::Test &stored : context.committed) {
    const auto same = llvm::find_if(tests, [&](const KeptTest &kept) {
      return stored.failure && kept.witnessOf && kept.failure == stored.failure &&
             context.show(kept.input) == stored.inputs;
    });
    if (same != tests.end())
      same->stored = &stored;
    if (same != tests.end() || (!stored.failure && stored.verdict != model::Verdict::OutsidePre))
      names.take(stored.name);
  }
  for (KeptTest &kept : tests) {
    const std::string name = kept.witnessOf ? model::nameOf(*kept.failure) + "_failure" : kept.name;
    model::Test &test = report.tests.emplace_back(model::Test{
        .name = kept.stored
                    ? kept.stored->name
                    : names.take(context.target.testPrefixes[context.unitIndex] + "_" + name),
        .verdict = verdictOf(kept),
        .purposes = kept.stored ? kept.stored->purposes : kept.purposes,
        .inputs = context.show(kept.input),
        .outputs = std::move(kept.outputs),
        .failure = kept.failure});
    if (!kept.witnessOf)
      continue;
    model::Failure &failure = report.failures.emplace_back(failures.found[*kept.witnessOf].failure);
    failure.test = test.name;
    test.known = failure.known;
    if (kept.stored)
      test.purposes.erase(test.purposes.begin(), test.purposes.begin() + !test.purposes.empty());
    test.purposes.insert(
        test.purposes.begin(),
        fmt::format("{} failure: {}", model::nameOf(failure.kind), failure.clause));
  }
}

model::SequenceCounts countSequences(const model::Unit &unit, const execute::Executor &executor) {
  model::SequenceCounts counts{.passed = executor.testsWith(Status::Clean),
                               .failed = executor.testsWith(Status::Failed),
                               .inconclusive = executor.testsWith(Status::Rejected) +
                                               executor.testsWith(Status::Cut)};
  counts.total = counts.passed + counts.failed + counts.inconclusive;
  for (const auto &[index, name] : llvm::enumerate(unit.operations))
    counts.operations.push_back({name, executor.callsOf(index)});
  return counts;
}

} // namespace rbt::search

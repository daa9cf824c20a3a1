#include "Describe.h"

#include <fmt/core.h>
#include <llvm/Support/Path.h>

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

std::string purposeOf(const Goal &goal, const model::Probe &probe) {
  const std::string place =
      fmt::format("{}:{}", llvm::sys::path::filename(goal.place.file).str(), goal.place.line);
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

std::string nameFor(const Goal &goal, const model::Probe &probe) {
  switch (goal.kind) {
  case GoalKind::Scenario:
  case GoalKind::Disjunct: return fmt::format("scenario_{}", probe.index + 1);
  case GoalKind::Partition: return fmt::format("partition_{}", probe.index + 1);
  case GoalKind::OutsidePre: return "outside_pre";
  default: break;
  }
  const std::string line = fmt::format("line_{}", goal.place.line);
  if (goal.kind == GoalKind::Boundary)
    return line + "_boundary";
  const bool isWord = goal.label == "true" || goal.label == "false" || goal.label == "default";
  return isWord ? line + "_" + goal.label : line;
}

model::Verdict verdictOf(const KeptTest &test) {
  if (test.standing == Standing::Failing)
    return model::Verdict::Failed;
  if (test.standing == Standing::OutsidePre)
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
                 model::UnitReport &report) {
  report.goals = goals.all;
  std::size_t lost = 0;
  const auto shown = [&](Feature feature) { return standingIn(tests, feature); };
  for (std::size_t index = 0; index < report.goals.size(); ++index) {
    Goal &goal = report.goals[index];
    const Features witnesses = goals.witnessesOf(index, shown);
    if (witnesses.empty()) {
      lost += goal.status == GoalStatus::Covered && model::isCounted(goal.kind);
      if (goal.status == GoalStatus::Covered)
        goal = {.kind = goal.kind,
                .key = goal.key,
                .probe = goal.probe,
                .place = goal.place,
                .text = goal.text,
                .label = goal.label};
      continue;
    }
    goal.status = GoalStatus::Covered;
    goal.outsidePre = false;
    for (const Feature feature : witnesses) {
      goal.outsidePre |= shown(feature) == Standing::OutsidePre;
      for (std::uint32_t i = 0; i < tests.size(); ++i) {
        if (!std::ranges::binary_search(tests[i].features, feature))
          continue;
        goal.tests.push_back(i);
        if (goal.kind == GoalKind::Mcdc) {
          goal.vectors.push_back(goals.pathOf(feature).conditions);
          break;
        }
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

/// The goals that the test is kept for: its scenario, and what no earlier test covers.
std::vector<const Goal *> goalsServedBy(std::uint32_t test, const model::UnitReport &report) {
  std::vector<const Goal *> served;
  for (const Goal &goal : report.goals) {
    const bool covers = std::ranges::find(goal.tests, test) != goal.tests.end();
    const bool namesEveryTest = goal.kind == GoalKind::Scenario || goal.kind == GoalKind::Mcdc ||
                                goal.kind == GoalKind::OutsidePre;
    if (covers && goal.kind != GoalKind::Hazard && (namesEveryTest || goal.tests.front() == test))
      served.push_back(&goal);
  }
  std::ranges::sort(served, {}, [](const Goal *goal) {
    return std::tuple(prominence(goal->kind), goal->tests.size(), goal);
  });
  const auto isStatement = [](const Goal *goal) { return goal->kind == GoalKind::Statement; };
  if (!served.empty() && !isStatement(served.front()))
    std::erase_if(served, isStatement);
  return served;
}

} // namespace

void describeTests(const UnitContext &context, const Goals &goals, const Failures &failures,
                   std::vector<KeptTest> tests, model::UnitReport &report) {
  settleGoals(goals, tests, report);
  UniqueNames names;
  for (std::uint32_t index = 0; index < tests.size(); ++index) {
    KeptTest &kept = tests[index];
    model::Test test{.verdict = verdictOf(kept),
                     .inputs = context.show(kept.input),
                     .outputs = std::move(kept.outputs),
                     .failure = kept.failure};
    std::string name = "call";
    const std::vector<const Goal *> served = goalsServedBy(index, report);
    for (const Goal *goal : served | std::views::take(maxPurposes))
      test.purposes.push_back(purposeOf(*goal, context.probes.probes[goal->probe]));
    if (!served.empty())
      name = nameFor(*served.front(), context.probes.probes[served.front()->probe]);
    if (kept.witnessOf)
      name = model::nameOf(*kept.failure) + "_failure";
    test.name = context.target.testPrefixes[context.unitIndex] + "_" + names.take(name);
    if (kept.witnessOf) {
      model::Failure &failure =
          report.failures.emplace_back(failures.found[*kept.witnessOf].failure);
      failure.test = test.name;
      test.purposes.insert(
          test.purposes.begin(),
          fmt::format("{} failure: {}", model::nameOf(failure.kind), failure.clause));
    }
    report.tests.push_back(std::move(test));
  }
}

} // namespace rbt::search

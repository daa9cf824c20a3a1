// Goals, the cover, and what the report says of them.
#include "HandmadeUnit.h"

#include "results/Describe.h"
#include "results/Preconditions.h"

#include <numeric>

namespace rbt::search {
namespace {

using model::GoalKind;
using model::GoalStatus;
using Indices = std::vector<std::uint32_t>;

TEST_F(HandmadeUnit, AGoalGoesToTheBestTestThatShowsIt) {
  addCondition("x < 0");
  Goals goals(load());
  EXPECT_TRUE(goals.show({0}, TestRank::OutsidePre, "outside"));
  EXPECT_TRUE(goals.all()[0].outsidePre);
  EXPECT_TRUE(goals.show({0}, TestRank::Passing, "inside"));
  EXPECT_FALSE(goals.show({0}, TestRank::Failing, "later"));
  EXPECT_FALSE(goals.all()[0].outsidePre);
  EXPECT_EQ(goals.all()[0].wonBy, "inside");
  EXPECT_EQ(goals.covered(), 1U);
  EXPECT_EQ(goals.gains(), 2U);
  EXPECT_FALSE(goals.areMet());
  goals.edit(1).status = GoalStatus::Infeasible;
  EXPECT_TRUE(goals.areMet());
  EXPECT_EQ(goals.revision(), 3U);
}

TEST_F(HandmadeUnit, AJustifiedGoalIsNotSought) {
  addCondition("x < 0");
  Goals goals(load(), {{"f.c | f | branch | x < 0 | true", {.reason = "x is a size"}}});
  EXPECT_EQ(goals.all()[0].status, GoalStatus::Justified);
  goals.show({1}, TestRank::Passing, "test");
  EXPECT_TRUE(goals.areMet());
}

TEST_F(HandmadeUnit, ABoundaryNeedsOperandsThatAreNeighbours) {
  options.boundaries = true;
  addCondition("x < 10");
  const Goals goals(load());
  const auto featuresAt = [&](Word x) {
    const Log log{.kind = RBT_SIGNED, .outcome = 1, .left = x, .right = 10, .distance = 10 - x};
    return goals.featuresOf({.logs = {&log, 1}});
  };
  EXPECT_EQ(featuresAt(9), Features{goals.boundaryFeature(0)});
  EXPECT_EQ(featuresAt(8), Features{});
}

TEST_F(HandmadeUnit, McdcNeedsTwoTestsThatDifferInOneCondition) {
  options.criterion = Criterion::Mcdc;
  addCondition("a");
  addCondition("b");
  tables.probes.decisions.push_back({.body = 0, .conditions = {{.atom = 0, .ifTrue = 1}, {1}}});
  Goals goals(load());
  const auto independentAfter = [&](const std::vector<Log> &logs) {
    goals.show(goals.featuresOf({.logs = logs}), TestRank::Passing, "test");
    std::string conditions;
    for (const model::Goal &goal : goals.all())
      if (goal.kind == GoalKind::Mcdc && goal.status == GoalStatus::Covered)
        conditions += goal.text;
    return conditions;
  };
  EXPECT_EQ(independentAfter({{.atom = 0, .outcome = 0}}), "");
  EXPECT_EQ(independentAfter({{.atom = 0, .outcome = 1}, {.atom = 1, .outcome = 0}}), "");
  EXPECT_EQ(independentAfter({{.atom = 0, .outcome = 1}, {.atom = 1, .outcome = 1}}), "ab");
}

class Covering : public HandmadeUnit {
protected:
  Covering() { addParameter("bytes", addBytes()); }

  Entry &offer(Features features, Word length = 0) {
    Words words(1 + length);
    words[0] = length;
    return *entries.emplace_back(std::make_shared<Entry>(
        Entry{{tables.units.shapes, 0, words}, TestRank::Passing, std::move(features)}));
  }

  /// What each entry is chosen for. One of rank None turns out to cover nothing.
  std::vector<Features> purposesFor(const Features &needed) {
    std::vector<Features> purposes;
    coverGreedily(entries, needed, [&](Entry &entry, const Features &purpose) {
      purposes.push_back(purpose);
      return entry.rank == TestRank::None ? Features() : entry.features;
    });
    return purposes;
  }

  std::vector<EntryPtr> entries;
};

TEST_F(Covering, TakesWhatAddsTheMostNow) {
  offer({1, 2, 3, 7});
  offer({5, 6});
  offer({1, 2, 3, 4, 8});
  offer({6, 9, 10, 11, 12, 13});
  EXPECT_EQ(purposesFor({1, 2, 3, 4, 5, 6, 7, 8}),
            (std::vector<Features>{{1, 2, 3, 4, 8}, {5, 6}, {7}}));
}

TEST_F(Covering, PrefersShortInputsAndTakesSlowOnesLast) {
  offer({1, 2, 3}).isSlow = true;
  offer({1}, 9);
  offer({2}, 1);
  EXPECT_EQ(purposesFor({1, 2, 3}), (std::vector<Features>{{2}, {1}, {3}}));
}

TEST_F(Covering, TriesAnotherEntryWhenOneDoesNotRepeat) {
  offer({1, 2}).rank = TestRank::None;
  offer({2});
  EXPECT_EQ(purposesFor({1, 2}), (std::vector<Features>{{1, 2}, {2}}));
}

TEST_F(Covering, GivesEachCaseOfALargeSwitchItsTest) {
  Features needed(20'000);
  std::iota(needed.begin(), needed.end(), 0);
  for (const Feature feature : std::span(needed).subspan(1))
    offer({0, feature});
  const std::vector<Features> purposes = purposesFor(needed);
  ASSERT_EQ(purposes.size(), 19'999U);
  EXPECT_EQ(purposes.front(), (Features{0, 1}));
  EXPECT_EQ(purposes.back(), Features{19'999});
}

TEST_F(HandmadeUnit, TheReportClaimsOnlyWhatKeptTestsShowed) {
  addInteger("x");
  addCondition("x < 0");
  addCondition("x < 9");
  const model::Justifications none;
  const UnitTask task{.justifications = none};
  UnitSearch search(load(), task);
  search.goals.show({0, 1, 2, 3}, TestRank::Passing, "test");
  std::vector<KeptTest> tests = {{.input = {5}, .rank = TestRank::Passing, .features = {1, 2}},
                                 {.input = {9}, .rank = TestRank::Passing, .features = {1, 3}}};
  model::UnitReport report;
  describeGoals(search, tests, report);
  describeTests(search.context, search.failures, tests, report);

  EXPECT_EQ(report.goals[0].status, GoalStatus::Open);
  EXPECT_TRUE(report.notes.at(0).starts_with("1 goals were reached in the search but not again"));
  EXPECT_EQ(report.goals[1].tests, (Indices{0, 1}));
  EXPECT_EQ(report.goals[3].tests, Indices{1});
  EXPECT_EQ(report.tests[0].name, "f_when_x_9");
  EXPECT_EQ(report.tests[0].purposes,
            (std::vector<std::string>{"f: x < 9 is true", "f: x < 0 is false"}));
  EXPECT_EQ(report.tests[1].name, "f_unless_x_9");
  EXPECT_EQ(report.tests[1].inputs, (std::vector<model::ShownValue>{{"x", "9"}}));
}

TEST(UniqueNames, NumberEachRepeatAndAvoidTakenNumbers) {
  UniqueNames names;
  std::string taken;
  for (const char *wanted : {"call", "call_3", "call", "call", "call_2"})
    taken += names.take(wanted) + " ";
  EXPECT_EQ(taken, "call call_3 call_2 call_4 call_2_2 ");
}

TEST_F(HandmadeUnit, SuggestsThePreconditionThatPartsFailuresFromPasses) {
  addInteger("index");
  addInteger("other");
  const auto sample = [](std::span<const Words> inputs) {
    std::vector<Sample> samples;
    for (const Words &input : inputs)
      samples.push_back(static_cast<std::int64_t>(input[0]) >= 8 ? Sample::Fails : Sample::Passes);
    return samples;
  };
  EXPECT_EQ(suggestPrecondition(load(), {8, 0}, sample), "index < 8");
}

} // namespace
} // namespace rbt::search

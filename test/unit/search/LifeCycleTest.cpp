#include "HandmadeUnit.h"

namespace rbt::search {
namespace {

/// Writes down its stages. Each of its turns takes ten runs, and shows the next of `shows`.
class Scripted : public Strategy {
public:
  Scripted(UnitSearch &search, std::string name, std::string &log)
      : Strategy(search.context, search.goals), name(std::move(name)), log(log) {}

  void start() override { log += "start-" + name + " "; }
  bool isDue() override { return turns < dueTurns; }
  void step() override {
    log += name + " ";
    context.budget.chargeBatch(10, false);
    if (turns < shows.size())
      goals.show(shows[turns], TestRank::Passing, "script");
    ++turns;
  }
  bool hasWorkLeft() override { return turns < neededTurns; }
  void finish() override { log += "finish-" + name + " "; }
  void amend() override { goals.show(showsLate, TestRank::Passing, "script"); }

  std::vector<Features> shows;
  Features showsLate;
  std::size_t dueTurns = ~std::size_t{0};
  std::size_t neededTurns = 0;

private:
  std::string name;
  std::string &log;
  std::size_t turns = 0;
};

class LifeCycle : public HandmadeUnit, public Objective {
protected:
  LifeCycle() { addCondition("x < 0"); }

  Scripted &add(const std::string &name) {
    if (!search)
      search = std::make_unique<UnitSearch>(load(), task);
    auto strategy = std::make_unique<Scripted>(*search, name, log);
    Scripted &added = *strategy;
    search->add(std::move(strategy));
    return added;
  }

  bool isReached() override { return search->goals.areMet(); }
  std::vector<KeptTest> describe(model::UnitReport &report, Clock::time_point) override {
    log += "describe ";
    report.goals = search->goals.all();
    report.reason = reason;
    return {};
  }

  const model::Justifications justifications;
  const UnitTask task{.justifications = justifications};
  std::unique_ptr<UnitSearch> search;
  std::string log;
  std::string reason;
};

TEST_F(LifeCycle, EachTurnGoesToTheFirstStrategyThatIsDue) {
  add("a").dueTurns = 2;
  add("b").shows = {{0}, {1}};
  const model::UnitReport report = search->run(*this).report;
  EXPECT_EQ(log, "start-a start-b a a b b finish-b finish-a describe ");
  EXPECT_EQ(report.stop, model::Stop::Met);
  EXPECT_EQ(report.executions, 40U);
  ASSERT_EQ(report.progress.size(), 3U);
  EXPECT_EQ(report.progress[1].executions, 30U);
  EXPECT_EQ(report.progress[1].covered, 1U);
}

TEST_F(LifeCycle, GoesOnForAStrategyThatHasWorkLeft) {
  Scripted &strategy = add("a");
  strategy.shows = {{0, 1}};
  strategy.neededTurns = 3;
  EXPECT_EQ(search->run(*this).report.executions, 30U);
}

TEST_F(LifeCycle, EndsOpenWhenTheBudgetIsSpent) {
  options.runs = 20;
  add("a").shows = {{0}};
  EXPECT_EQ(search->run(*this).report.stop, model::Stop::Budget);
  EXPECT_EQ(log, "start-a a a finish-a describe ");
}

TEST_F(LifeCycle, AnInterruptedSearchStillFinishesAndIsDescribed) {
  interrupted = true;
  add("a");
  search->run(*this);
  EXPECT_EQ(log, "start-a finish-a describe ");
}

TEST_F(LifeCycle, AReasonKeepsACoveredUnitFromBeingMet) {
  reason = "no input gave a verdict";
  add("a").shows = {{0, 1}};
  EXPECT_EQ(search->run(*this).report.stop, model::Stop::Budget);
}

TEST_F(LifeCycle, TheSuiteIsChosenAgainWhenAnAmendmentShowsMore) {
  options.runs = 10;
  add("a").showsLate = {0, 1};
  EXPECT_EQ(search->run(*this).report.stop, model::Stop::Met);
  EXPECT_EQ(log, "start-a a finish-a describe describe ");
}

TEST_F(LifeCycle, CountsEachStrategysCostAndGain) {
  Scripted &strategy = add("a");
  strategy.shows = {{0}, {0}, {}};
  const Strategy::Turn first = strategy.perform();
  EXPECT_TRUE(first.gained);
  EXPECT_FALSE(strategy.perform().gained);
  strategy.perform();
  EXPECT_DOUBLE_EQ(first.cost, 22e-6);
  EXPECT_DOUBLE_EQ(strategy.cost(), 66e-6);
  EXPECT_DOUBLE_EQ(strategy.costSinceGain(), 44e-6);
}

TEST_F(LifeCycle, SharesOfTheEffortChangeWhenTheHuntStarts) {
  add("a");
  Budget &budget = search->context.budget;
  const EffortShares shares{0.1, 0.5};
  budget.chargeEstimate(1);
  EXPECT_TRUE(search->isOwed(0.09, shares));
  EXPECT_FALSE(search->isOwed(0.11, shares));
  search->huntStart = {0, 1};
  budget.chargeEstimate(0.5);
  EXPECT_TRUE(search->isOwed(0.34, shares));
  EXPECT_FALSE(search->isOwed(0.36, shares));
  EXPECT_TRUE(search->hasTimeToHunt());
  budget.chargeEstimate(0.6);
  EXPECT_FALSE(search->hasTimeToHunt());
}

TEST_F(HandmadeUnit, IsSkippedIfItsSmallestInputIsTooLongForATest) {
  model::ShapeId part = addShape(model::integerShape(32, true));
  for (int level = 0; level < 11; ++level)
    part = addShape({.fields = {{"first", part}, {"second", part}, {"third", part}}});
  addParameter("p", part);
  EXPECT_TRUE(load().unit.skipped.starts_with(
      "its smallest input has 177147 values, and one test can hold 65536"));
}

} // namespace
} // namespace rbt::search

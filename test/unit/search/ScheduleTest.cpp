// One budget among many units.
#include "library/Schedule.h"
#include "library/Purses.h"

#include <gtest/gtest.h>

#include <numeric>

namespace rbt::search {
namespace {

/// The goals below this are covered.
constexpr model::ProbeId firstOpen = 100;

Schedule scheduleOf(std::size_t units, Schedule::Limits limits, std::size_t internalUnits = 0) {
  return {std::vector<std::size_t>(units, 10), internalUnits, limits,
          [](model::ProbeId probe) { return probe >= firstOpen; }};
}

struct Paid {
  Schedule::Visit visit;
  double start = 0;
};

/// On one core. Each unit always yields the same, and takes all that it gets if it says it was cut.
std::vector<Paid> visitsOf(const std::vector<Schedule::Yield> &units, Schedule schedule) {
  std::vector<Paid> visits;
  double elapsed = 0;
  while (const auto visit = schedule.next(elapsed)) {
    Schedule::Yield yield = units[visit->unit];
    yield.seconds = yield.wasCut ? visit->seconds : 0;
    visits.push_back({*visit, elapsed});
    visits.back().visit.seconds = yield.seconds;
    elapsed += yield.seconds;
    schedule.finish(*visit, yield);
  }
  return visits;
}

std::vector<double> secondsGiven(const std::vector<Schedule::Yield> &units,
                                 Schedule::Limits limits) {
  std::vector<double> given(units.size());
  for (const Paid &paid : visitsOf(units, scheduleOf(units.size(), limits)))
    given[paid.visit.unit] += paid.visit.seconds;
  return given;
}

Schedule::Yield stuckBefore(model::ProbeId first, std::size_t count = 1) {
  std::vector<model::ProbeId> probes(count);
  std::iota(probes.begin(), probes.end(), first);
  return {.wasCut = true, .takesHelp = true, .frontier = probes};
}

TEST(Schedule, TimeGoesToTheGoalsThatNoUnitHasCovered) {
  const std::vector<double> given =
      secondsGiven({{}, stuckBefore(0, 50), stuckBefore(firstOpen, 50), {}}, {.seconds = 60});
  EXPECT_EQ(given[0], 0);
  EXPECT_GT(given[1], 0);
  EXPECT_GT(given[2], 2 * given[1]);
}

TEST(Schedule, TimeGoesWhereGoalsYield) {
  Schedule::Yield yielding = stuckBefore(firstOpen + 10, 10);
  yielding.gained = 3;
  const std::vector<double> given =
      secondsGiven({stuckBefore(firstOpen, 10), yielding}, {.seconds = 60});
  EXPECT_GT(given[1], 2 * given[0]);
}

TEST(Schedule, ItSpendsMostOfTheBudgetAndNoMore) {
  for (const std::size_t units : {1, 2, 30, 2000}) {
    const std::vector<double> given =
        secondsGiven(std::vector(units, stuckBefore(firstOpen)), {.seconds = 60});
    const double total = std::accumulate(given.begin(), given.end(), 0.0);
    EXPECT_GE(total, 54) << units;
    EXPECT_LE(total, 60) << units;
    EXPECT_GT(std::ranges::min(given), 0) << units;
  }
}

TEST(Schedule, NoUnitGetsMoreThanItsOwnLimit) {
  for (const double seconds : secondsGiven(std::vector(20, stuckBefore(firstOpen)),
                                           {.seconds = 600, .secondsForEach = 10}))
    EXPECT_LE(seconds, 10.001);
}

TEST(Schedule, AUnitWhoseTurnComesTooLateGetsNothing) {
  Schedule schedule = scheduleOf(2, {.seconds = 1});
  EXPECT_GT(schedule.next(0)->seconds, 0);
  EXPECT_EQ(schedule.next(1.5)->seconds, 0);
  EXPECT_FALSE(schedule.next(1.5));
}

TEST(Schedule, ItLeavesTimeToPolishAndToWrite) {
  Schedule::Yield rough = stuckBefore(firstOpen);
  rough.roughTests = 100;
  Schedule schedule = scheduleOf(2, {.seconds = 60});
  schedule.reserve(5);
  const Paid last = visitsOf({rough, stuckBefore(firstOpen)}, schedule).back();
  EXPECT_EQ(last.visit.kind, VisitKind::Polish);
  EXPECT_EQ(last.visit.unit, 0U);
  EXPECT_GT(last.visit.seconds, 1);
  EXPECT_LE(last.start + last.visit.seconds, 55);
}

TEST(Schedule, AnInternalUnitWaitsWhileThePublicOnesHaveWork) {
  const auto startOfInternal = [](const Schedule::Yield &first) {
    const std::vector<Paid> visits = visitsOf({first, {}}, scheduleOf(2, {.seconds = 60}, 1));
    return std::ranges::find(visits, 1, [](const Paid &paid) { return paid.visit.unit; })->start;
  };
  EXPECT_GT(startOfInternal(stuckBefore(firstOpen)), 30);
  EXPECT_EQ(startOfInternal({}), 0);
}

TEST(Schedule, AnIdleJobHelpsAndWhatItFindsIsTakenUp) {
  Schedule schedule = scheduleOf(1, {.seconds = 60, .jobs = 2});
  const Schedule::Visit first = *schedule.next(0);
  EXPECT_FALSE(schedule.next(0));
  schedule.finish(first, stuckBefore(firstOpen));
  const Schedule::Visit own = *schedule.next(1);
  const Schedule::Visit help = *schedule.next(1);
  EXPECT_EQ(own.kind, VisitKind::Search);
  EXPECT_EQ(help.kind, VisitKind::Help);
  schedule.finish(own, {});
  schedule.finish(help, {.gained = 1});
  EXPECT_EQ(schedule.next(2)->kind, VisitKind::Polish);
}

TEST(Purses, APursuitStopsAtItsShareAndBeforeTheEnd) {
  Purses purses(execute::Clock::now() - std::chrono::seconds(1000), 10'000, 1);
  EXPECT_TRUE(purses.allow(Pursuit::Hangs, 2));
  EXPECT_FALSE(purses.allow(Pursuit::Hangs, 9000));
  purses.charge(Pursuit::Hangs, 500);
  EXPECT_FALSE(purses.allow(Pursuit::Hangs, 2));
  purses.charge(Pursuit::Proofs, 200);
  EXPECT_TRUE(purses.allow(Pursuit::Proofs, 0));
  purses.noteGain();
  EXPECT_FALSE(purses.allow(Pursuit::Proofs, 0));
}

} // namespace
} // namespace rbt::search

// One budget among many units, and the samples that they share.
#include "../ScratchFolder.h"
#include "HandmadeUnit.h"

#include "Samples.h"
#include "Schedule.h"

#include <numeric>

namespace rbt::search {
namespace {

struct Simulated {
  std::vector<model::ProbeId> covered;
  std::vector<model::ProbeId> open;
  /// Otherwise it ends by itself, at once.
  bool takesAllItGets = true;
};

/// The seconds that each unit gets on one core.
std::vector<double> secondsGiven(const std::vector<Simulated> &units, Schedule::Limits limits) {
  Schedule schedule(units.size(), limits);
  std::vector<double> given(units.size());
  double elapsed = 0;
  while (const auto visit = schedule.next(elapsed)) {
    const Simulated &unit = units[visit->unit];
    const double took = unit.takesAllItGets ? visit->seconds : 0;
    elapsed += took;
    model::UnitReport report{.seconds = given[visit->unit] += took};
    for (const model::ProbeId probe : unit.covered)
      report.goals.push_back({.status = model::GoalStatus::Covered, .probe = probe});
    for (const model::ProbeId probe : unit.open)
      report.goals.push_back({.probe = probe});
    schedule.finish(*visit, report, unit.takesAllItGets);
  }
  return given;
}

std::vector<model::ProbeId> probesFrom(model::ProbeId first, std::size_t count) {
  std::vector<model::ProbeId> probes(count);
  std::iota(probes.begin(), probes.end(), first);
  return probes;
}

TEST(Schedule, TimeGoesToTheGoalsThatNoUnitHasCovered) {
  const std::vector<double> given =
      secondsGiven({{.covered = probesFrom(0, 50), .takesAllItGets = false},
                    {.open = probesFrom(0, 50)},
                    {.open = probesFrom(100, 50)},
                    {.takesAllItGets = false}},
                   {.seconds = 60});
  EXPECT_EQ(given[0], 0);
  EXPECT_GT(given[1], 0);
  EXPECT_GT(given[2], 2 * given[1]);
}

TEST(Schedule, ItSpendsMostOfTheBudgetAndNoMore) {
  for (const std::size_t units : {1, 2, 30, 2000}) {
    const std::vector<double> given =
        secondsGiven(std::vector(units, Simulated{.open = {1}}), {.seconds = 60});
    const double total = std::accumulate(given.begin(), given.end(), 0.0);
    EXPECT_GE(total, 48) << units;
    EXPECT_LE(total, 60) << units;
    EXPECT_GT(std::ranges::min(given), 0) << units;
  }
}

TEST(Schedule, NoUnitGetsMoreThanItsOwnLimit) {
  for (const double seconds : secondsGiven(std::vector(20, Simulated{.open = {1}}),
                                           {.seconds = 600, .secondsForEach = 10}))
    EXPECT_LE(seconds, 10);
}

TEST(Schedule, AUnitWhoseTurnComesTooLateGetsNothing) {
  Schedule schedule(2, {.seconds = 1});
  EXPECT_GT(schedule.next(0)->seconds, 0);
  EXPECT_EQ(schedule.next(1.5)->seconds, 0);
  EXPECT_FALSE(schedule.next(1.5));
}

TEST_F(HandmadeUnit, SamplesComeFromTheTestsThatDoNotFail) {
  addParameter("bytes", addBytes());
  Samples samples;
  samples.addTests(tables.units.shapes, tables.units.units[0],
                   {{.inputs = {{"bytes", "[104, 105]"}}},
                    {.inputs = {{"bytes", "[104, 105]"}}},
                    {.inputs = {{"bytes", "[110, 111]"}}, .failure = model::FailureKind::Crash}});
  EXPECT_EQ(samples.all(), std::vector<std::string>{"hi"});
}

TEST_F(HandmadeUnit, ASampleEndsBeforeAByteThatItsPlaceCannotHold) {
  const model::ShapeId text = addBytes();
  model::ShapeTable &shapes = tables.units.shapes;
  shapes[shapes[text].element].least = 1;
  model::Value value;
  fill(shapes, byteSlotsOf(shapes, text, value).at(0), std::string("a\xff\0c", 4));
  EXPECT_EQ(value, (model::Value{0, {{'a'}, {0xff}}}));
}

TEST_F(ScratchFolder, SampleFilesAreReadInTheOrderOfTheirPaths) {
  write("b", "second");
  write("a/deep", "first");
  Samples samples;
  samples.addFolder(root);
  EXPECT_EQ(samples.all(), (std::vector<std::string>{"first", "second"}));
  EXPECT_THROW(samples.addFolder(root + "/absent"), model::InputError);
}

} // namespace
} // namespace rbt::search

#include "rbt/model/Glob.h"
#include "rbt/model/Justifications.h"

#include "../ScratchFolder.h"

namespace rbt::model {
namespace {

using Results = ScratchFolder;

TEST_F(Results, ASuiteReadsBackAsItWasSaved) {
  const model::Test test{.name = "f_crash_failure",
                         .verdict = Verdict::Failed,
                         .purposes = {"crash failure: assert(n > 0)"},
                         .inputs = {{"z", "18446744073709551615"}, {"a", "[1,2]"}},
                         .failure = FailureKind::Crash};
  saveSuite(root + "/suite.json", {{{"f", {test}}}});
  const model::Test read = loadSuite(root + "/suite.json").units.at(0).tests.at(0);
  EXPECT_EQ(std::tie(read.name, read.verdict, read.purposes, read.inputs, read.failure),
            std::tie(test.name, test.verdict, test.purposes, test.inputs, test.failure));
}

TEST_F(Results, ADamagedFileIsAnInputError) {
  EXPECT_THROW(loadSuite(write("suite.json", "{\"units\": [")), InputError);
  EXPECT_THROW(loadReport(write("report.json", "{\"format\": 999}")), InputError);
}

TEST_F(Results, OnlyAWholeRunOfMetUnitsEndsWithZero) {
  const UnitReport met{.stop = Stop::Met};
  EXPECT_EQ(exitStatus({.units = {met}}), 0);
  EXPECT_EQ(exitStatus({.units = {met, {.stop = Stop::Skipped}}}), 3);
  EXPECT_EQ(exitStatus({.interrupted = true, .units = {met}}), 3);
  EXPECT_EQ(exitStatus({}), 3);
  EXPECT_EQ(exitStatus({.units = {{.stop = Stop::Met, .failures = {Failure()}}}}), 1);
}

TEST_F(Results, GoalsOfTheSameWordsAreToldApartByOrderAndNotByLine) {
  ProbeTable table{.bodies = {{.name = "push", .place = {"src/queue.c", 1}}}};
  for (const std::uint32_t line : {30, 10})
    table.probes.push_back({.kind = ProbeKind::Branch,
                            .body = 0,
                            .place = {"src/queue.c", line},
                            .text = "p  ==\nNULL",
                            .label = "true"});
  std::vector<Goal> goals = {{.probe = 0}, {.probe = 1}};
  GoalKeys(table).assign("push", goals);
  EXPECT_EQ(goals[0].key, "queue.c | push | branch | p == NULL | true | 2 of 2");
  EXPECT_EQ(goals[1].key, "queue.c | push | branch | p == NULL | true | 1 of 2");
}

TEST_F(Results, OnlyAWrittenReasonJustifiesAGoal) {
  UnitReport unit{.goals = {{.key = "a"}, {.key = "b"}}};
  const std::string first =
      "format: 1\n\ngoal: a\nreason: The host has memory.\n\ngoal: b\nreason:";
  justify(loadJustifications(write("reasons", first + "\n")), unit);
  EXPECT_EQ(unit.goals[0].justification, "The host has memory.");
  EXPECT_EQ(unit.goals[1].status, GoalStatus::Open);
  EXPECT_EQ(unit.stop, Stop::Budget);
  justify(loadJustifications(write("reasons", first + " Only on the board.\n")), unit);
  EXPECT_EQ(unit.count(GoalKind::Branch).justified, 2U);
  EXPECT_EQ(unit.stop, Stop::Met);
}

TEST(Names, MatchGlobsAndThemselves) {
  EXPECT_TRUE(matchesGlob("Cart::*", "Cart::add"));
  EXPECT_TRUE(matchesGlob("operator[]", "operator[]"));
  EXPECT_FALSE(matchesGlob("Cart::*", "Cartridge"));
}

TEST(Names, AMisspellingFindsOnlyANearName) {
  EXPECT_EQ(closestName("withdrew", {"deposit", "withdraw"}), "withdraw");
  EXPECT_EQ(closestName("balance", {"deposit", "withdraw"}), std::nullopt);
}

} // namespace
} // namespace rbt::model

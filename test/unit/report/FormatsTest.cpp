#include "rbt/report/Formats.h"

#include "rbt/model/Json.h"

#include <gtest/gtest.h>

namespace rbt::report {
namespace {

using namespace model;

/// One function, `if (CONDITION)` on line 2 and a statement on line 3. Its one test has the
/// condition false.
Results oneCondition(const std::string &condition = "x > 0") {
  const auto at = [](std::uint32_t line) { return Place{"/src/f.c", line, 3}; };
  Results results{.hits = {1, 1, 0, 1, 0}, .folderOfUnit = {{"f", "out"}}};
  results.probes.bodies = {{.name = "f", .place = at(1), .endLine = 4, .entry = 0}};
  results.probes.probes = {
      {.kind = ProbeKind::Entry, .body = 0, .place = at(1)},
      {.kind = ProbeKind::Statement, .body = 0, .place = at(2), .text = "if"},
      {.kind = ProbeKind::Branch, .body = 0, .place = at(2), .text = condition, .label = "true"},
      {.kind = ProbeKind::Branch, .body = 0, .place = at(2), .text = condition, .label = "false"},
      {.kind = ProbeKind::Statement, .body = 0, .place = at(3), .text = "return 1;"}};
  UnitReport unit{.name = "f", .place = at(1), .tests = {{.name = "f_1", .inputs = {{"x", "0"}}}}};
  for (ProbeId id = 1; id < results.hits.size(); ++id) {
    const Probe &probe = results.probes.probes[id];
    unit.goals.push_back({.kind = probe.label.empty() ? GoalKind::Statement : GoalKind::Branch,
                          .status = results.hits[id] ? GoalStatus::Covered : GoalStatus::Open,
                          .probe = id,
                          .place = probe.place,
                          .text = probe.text,
                          .label = probe.label,
                          .tests = std::vector<std::uint32_t>(results.hits[id])});
  }
  results.report.units = {unit};
  return results;
}

testing::AssertionResult has(const Results &results, Format format, const std::string &part) {
  const std::string text = publish(results, {.format = format});
  return testing::AssertionResult(text.find(part) != std::string::npos) << text;
}

TEST(Text, ShowsTheTestsOfEachOutcome) {
  EXPECT_TRUE(has(oneCondition(), Format::Text, " f.c:2  x > 0  true: open, false: #1\n"));
}

TEST(Text, ShowsTheNearestMissOfAnOpenGoal) {
  Results results = oneCondition();
  results.report.units[0].goals[1].nearestMiss = {{{"x", "0"}}, "x > 0, with 0 and 0"};
  EXPECT_TRUE(has(results, Format::Text,
                  "  open /src/f.c:2: branch x > 0 is true\n"
                  "    nearest miss: x > 0, with 0 and 0\n"
                  "    from: x = 0\n"));
}

TEST(Text, KeepsInfeasibleGoalsApartFromCoveredOnes) {
  Results results = oneCondition();
  results.report.units[0].goals[1].status = GoalStatus::Infeasible;
  EXPECT_TRUE(has(results, Format::Text, "1+1/2"));
}

TEST(Text, SendsNoControlCharacterToTheTerminal) {
  EXPECT_TRUE(has(oneCondition("\x1B[2J \xFF \xC2\x9B \xC3\xA9"), Format::Text,
                  "\\x1B[2J \\xFF \\xC2\\x9B \xC3\xA9"));
}

TEST(Text, QuotesAFolderInTheReplayCommand) {
  Results results = oneCondition();
  results.folderOfUnit["f"] = "my out";
  results.report.units[0].failures = {{.test = "f_1"}};
  EXPECT_TRUE(has(results, Format::Text, "rbt replay 'my out' f_1"));
}

TEST(Text, WritesCallsMapsAndRecordsAsTheLanguageDoes) {
  Results results = oneCondition();
  results.report.units[0].tests[0].inputs = {{"calls", R"([{"put":{"at":{"x":1}}},{"clear":{}}])"},
                                             {"m", R"([{"key":"a","value":[1,2]}])"}};
  EXPECT_TRUE(
      has(results, Format::Text, R"(calls = [put(at = {x = 1}), clear()], m = {"a" -> [1, 2]})"));
}

TEST(Sarif, DoublesTheBracesOfAMessage) {
  EXPECT_TRUE(has(oneCondition("c == '{'"), Format::Sarif, "c == '{{' is true"));
}

TEST(Lcov, TellsAnOutcomeNotTakenFromAConditionNotReached) {
  Results results = oneCondition();
  EXPECT_TRUE(has(results, Format::Lcov, "BRDA:2,0,0,0\nBRDA:2,0,1,1\nBRF:2\nBRH:1\n"));
  results.hits[3] = 0;
  EXPECT_TRUE(has(results, Format::Lcov, "BRDA:2,0,0,-\nBRDA:2,0,1,-\n"));
}

TEST(Junit, EscapesMarkupAndNeverPassesAnOpenUnit) {
  EXPECT_TRUE(
      has(oneCondition("a < b && \x01"), Format::Junit,
          "<skipped message=\"2 open goals\">/src/f.c:2: branch a &lt; b &amp;&amp; \\x01"));
}

TEST(Sarif, EncodesAPathAsAUri) {
  Results results = oneCondition();
  results.report.units[0].failures = {{.place = {"/my src/f#.c", 3}}};
  EXPECT_TRUE(has(results, Format::Sarif, "file:///my%20src/f%23.c"));
}

TEST(FailUnder, CountsWhatIsCoveredInfeasibleOrJustified) {
  Results results = oneCondition();
  EXPECT_FALSE(shortfall(results, 50));
  EXPECT_TRUE(shortfall(results, 50.1));
  results.report.units[0].goals[1].status = GoalStatus::Infeasible;
  results.report.units[0].goals[3].status = GoalStatus::Justified;
  EXPECT_FALSE(shortfall(results, 100));
}

TEST(FailUnder, WeighsASkippedFunctionByItsCode) {
  Results results = oneCondition();
  results.report.units = {{.name = "f", .stop = Stop::Skipped}, {.name = "law", .stop = Stop::Met}};
  results.unsearchedBodies["f"] = {0};
  results.hits.assign(results.hits.size(), 0);
  EXPECT_FALSE(shortfall(results, 20));
  EXPECT_TRUE(shortfall(results, 21));
}

/// The same code is in a second unit, g. The two give the true outcome these statuses.
Results shared(GoalStatus inF, GoalStatus inG) {
  Results results = oneCondition();
  results.folderOfUnit["g"] = "out";
  std::vector<UnitReport> &units = results.report.units;
  for (Goal &goal : units[0].goals)
    goal.key = std::to_string(goal.probe);
  units.push_back(units[0]);
  units[1].name = "g";
  units[0].goals[1].status = inF;
  units[1].goals[1].status = inG;
  return results;
}

/// "covered infeasible justified", of the two outcomes.
std::string branchTotals(const Results &results) {
  const Json counts = Json::parse(publish(results, {.format = Format::Json}))["totals"]["branches"];
  EXPECT_EQ(counts["total"], 2);
  return dump(counts["covered"]) + " " + dump(counts["infeasible"]) + " " +
         dump(counts["justified"]);
}

TEST(Totals, CountAGoalThatUnitsShareOnce) {
  using enum GoalStatus;
  EXPECT_EQ(branchTotals(shared(Open, Covered)), "2 0 0");
  EXPECT_EQ(branchTotals(shared(Covered, Infeasible)), "2 0 0");
  EXPECT_EQ(branchTotals(shared(Infeasible, Infeasible)), "1 1 0");
  EXPECT_EQ(branchTotals(shared(Infeasible, Justified)), "1 0 1");
  EXPECT_EQ(branchTotals(shared(Infeasible, Open)), "1 0 0");
  EXPECT_TRUE(has(shared(Open, Open), Format::Text, "0 failures, 2 open goals."));
  EXPECT_FALSE(shortfall(shared(Open, Covered), 75));
  EXPECT_TRUE(shortfall(shared(Open, Covered), 76));
  EXPECT_FALSE(has(shared(Open, Covered), Format::Sarif, "open/branch"));
}

TEST(Totals, TakeNoProofForAUnitThatWasNotSearched) {
  Results results = shared(GoalStatus::Infeasible, GoalStatus::Infeasible);
  results.unsearchedBodies["in another shard"] = {0};
  EXPECT_EQ(branchTotals(results), "1 0 0");
}

TEST(Totals, TakeOnlyTestsFromAnInternalUnit) {
  using enum GoalStatus;
  const auto withInternal = [](GoalStatus inPublic, GoalStatus inInternal) {
    Results results = shared(inPublic, inInternal);
    results.report.units[1].isInternal = true;
    return results;
  };
  EXPECT_EQ(branchTotals(withInternal(Open, Covered)), "2 0 0");
  EXPECT_EQ(branchTotals(withInternal(Infeasible, Open)), "1 1 0");
  Results results = withInternal(Covered, Open);
  results.report.units[0].goals[3].status = Covered;
  results.report.units[0].stop = Stop::Met;
  EXPECT_TRUE(has(results, Format::Text, "0 open goals. 1 of 1 unit met"));
  EXPECT_FALSE(has(results, Format::Junit, "<skipped"));
  EXPECT_EQ(exitStatus(results.report), 0);
}

TEST(Text, NamesTheUnitThatCoversAGoal) {
  Results results = shared(GoalStatus::Covered, GoalStatus::Covered);
  results.report.units[0].goals[1].coveredBy = "g";
  EXPECT_TRUE(has(results, Format::Text, "true: by g, false: #1\n"));
}

TEST(Text, IsShortForALargeLibraryWhenBrief) {
  Results results = oneCondition();
  std::vector<UnitReport> &units = results.report.units;
  for (int number = 1; number < 400; ++number) {
    units.push_back(units[0]);
    units.back().name += std::to_string(number);
    units.back().stop = number % 2 ? Stop::Met : Stop::Budget;
  }
  const std::string text = publish(results, {.brief = true});
  EXPECT_LT(std::ranges::count(text, '\n'), 30) << text;
  EXPECT_NE(text.find("200 of 400 units met"), std::string::npos) << text;
}

TEST(Failure, ShowsItsStackItsOtherUnitsAndItsReproducer) {
  Results results = oneCondition();
  results.report.units[0].failures = {{.stack = {{"g", {"/src/g.c", 9}}, {"f", {"/src/f.c", 3}}},
                                       .alsoIn = {"h", "k"},
                                       .reproducer = "reproducers/f.c"}};
  EXPECT_TRUE(has(results, Format::Text,
                  "    stack: g (/src/g.c:9)\n"
                  "           f (/src/f.c:3)\n"
                  "    also in: h, k\n"
                  "    reproducer: out/reproducers/f.c\n"));
  const Json log = Json::parse(publish(results, {.format = Format::Sarif}));
  const Json &frames = log["runs"][0]["results"][0]["stacks"][0]["frames"];
  ASSERT_EQ(frames.size(), 2U);
  EXPECT_EQ(frames[0]["location"]["physicalLocation"]["region"]["startLine"], 9);
}

TEST(FailUnder, ExcusesWhatAMeasuredProgramCanNeverRun) {
  Results results = oneCondition();
  results.report = {};
  results.measured = true;
  EXPECT_TRUE(shortfall(results, 100));
  results.probes.probes[2].neverRuns = results.probes.probes[4].neverRuns = true;
  EXPECT_FALSE(shortfall(results, 100));
}

TEST(FailUnder, IsNotMetByARunWithNoUnit) { EXPECT_TRUE(shortfall({}, 1)); }

} // namespace
} // namespace rbt::report

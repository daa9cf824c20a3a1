#include "rbt/model/Report.h"

#include "ResultsJson.h"
#include "rbt/model/Files.h"

#include <algorithm>

namespace rbt::model {

NLOHMANN_JSON_SERIALIZE_ENUM(GoalKind, {{GoalKind::Branch, "branch"},
                                        {GoalKind::Scenario, "scenario"},
                                        {GoalKind::Statement, "statement"},
                                        {GoalKind::Mcdc, "mcdc"},
                                        {GoalKind::Partition, "partition"},
                                        {GoalKind::Disjunct, "disjunct"},
                                        {GoalKind::OutsidePre, "outside-pre"},
                                        {GoalKind::Comparison, "comparison"},
                                        {GoalKind::Boundary, "boundary"},
                                        {GoalKind::Hazard, "hazard"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Operation::Status, {{Operation::Status::NotReached, "not-reached"},
                                                 {Operation::Status::Safe, "safe"},
                                                 {Operation::Status::Searched, "searched"},
                                                 {Operation::Status::Failed, "failed"}})
NLOHMANN_JSON_SERIALIZE_ENUM(GoalStatus, {{GoalStatus::Open, "open"},
                                          {GoalStatus::Covered, "covered"},
                                          {GoalStatus::Infeasible, "infeasible"},
                                          {GoalStatus::Justified, "justified"}})
NLOHMANN_JSON_SERIALIZE_ENUM(GapKind, {{GapKind::Unspecified, "unspecified"},
                                       {GapKind::Defensive, "defensive"},
                                       {GapKind::Overlap, "overlap"},
                                       {GapKind::Unsatisfiable, "unsatisfiable"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Stop, {{Stop::Budget, "budget"},
                                    {Stop::Met, "met"},
                                    {Stop::Skipped, "skipped"}})

RBT_JSON(Proof::Premise, place, text)
RBT_JSON(Proof, premises, assumptions)
RBT_JSON(NearestMiss, inputs, text, place)
RBT_JSON(Goal, kind, status, key, probe, place, text, label, tests, vectors, wonBy, wonAfter,
         coveredBy, outsidePre, proof, nearestMiss, justification)
RBT_JSON(Gap, kind, place, text, inputs, proved)
RBT_JSON(Counts, total, covered, infeasible, justified)
RBT_JSON(SequenceCounts::Operation, name, calls)
RBT_JSON(SequenceCounts, total, passed, failed, inconclusive, operations, reached)
RBT_JSON(TacticNode, depth, text, pruned, goal)
RBT_JSON(CoveragePoint, seconds, executions, covered)
RBT_JSON(Operation, hazard, status, place, text, proof)
RBT_JSON(OperationCounts, total, safe, searched, notReached, failed)
NLOHMANN_JSON_SERIALIZE_ENUM(Mutant::Status, {{Mutant::Status::NotRun, "not-run"},
                                              {Mutant::Status::Survived, "survived"},
                                              {Mutant::Status::Killed, "killed"}})
RBT_JSON(Mutant, id, status, place, before, after, inputs, difference)
RBT_JSON(Requirement, id, place, goals)
RBT_JSON(UnitReport, name, kind, place, stop, reason, seconds, executions, hasContract, isInternal,
         failures, knownFailures, gaps, assumptions, goals, tactics, progress, stubs, notes,
         internalErrors, comment, requirements)

namespace {

Json unitToJson(const UnitReport &unit) {
  Json json = {{"name", unit.name},
               {"kind", unit.kind},
               {"stop", unit.stop},
               {"tests", unit.tests.size()},
               {"scenarios", unit.count(GoalKind::Scenario)},
               {"statements", unit.count(GoalKind::Statement)},
               {"branches", unit.count(GoalKind::Branch)}};
  if (unit.mcdc)
    json["mcdc"] = unit.count(GoalKind::Mcdc);
  if (const Counts partitions = unit.count(GoalKind::Partition); partitions.total)
    json["partitions"] = partitions;
  if (unit.sequences)
    json["sequences"] = *unit.sequences;
  json["operations"] = countOperations(unit.operations);
  json.update(Json(unit));
  json["operationList"] = unit.operations;
  json["suite"] = unit.tests;
  Json &killed = json["killedMutants"] = Json::array();
  Json others = Json::array();
  for (const Mutant &mutant : unit.mutants)
    if (mutant.status == Mutant::Status::Killed)
      killed.push_back(mutant.id);
    else
      others.push_back(mutant);
  json["liveMutants"] = std::move(others);
  return json;
}

bool refersOnlyToItsOwn(const UnitReport &unit) {
  const auto hasItsTests = [&](const Goal &goal) {
    return std::ranges::all_of(goal.tests, [&](auto test) { return test < unit.tests.size(); });
  };
  const auto hasItsGoal = [&](const TacticNode &node) {
    return !node.goal || *node.goal < unit.goals.size();
  };
  const auto hasItsScenarios = [&](const Requirement &requirement) {
    return std::ranges::all_of(requirement.goals,
                               [&](auto goal) { return goal < unit.goals.size(); });
  };
  return std::ranges::all_of(unit.goals, hasItsTests) &&
         std::ranges::all_of(unit.requirements, hasItsScenarios) &&
         std::ranges::all_of(unit.tactics, hasItsGoal);
}

UnitReport unitFromJson(const Json &json) {
  auto unit = json.get<UnitReport>();
  json.at("suite").get_to(unit.tests);
  unit.operations = json.value("operationList", std::vector<Operation>());
  unit.mutants = json.value("liveMutants", std::vector<Mutant>());
  for (const std::uint32_t id : json.value("killedMutants", std::vector<std::uint32_t>()))
    unit.mutants.push_back({id, Mutant::Status::Killed});
  unit.mcdc = json.contains("mcdc");
  if (json.contains("sequences"))
    json.at("sequences").get_to(unit.sequences);
  return unit;
}

} // namespace

Counts countGoals(const std::vector<Goal> &goals, GoalKind kind) {
  Counts counts;
  for (const Goal &goal : goals) {
    if (goal.kind != kind)
      continue;
    ++counts.total;
    counts.covered += goal.status == GoalStatus::Covered;
    counts.infeasible += goal.status == GoalStatus::Infeasible;
    counts.justified += goal.status == GoalStatus::Justified;
  }
  return counts;
}

OperationCounts countOperations(const std::vector<Operation> &operations) {
  const auto count = [&](Operation::Status status) -> std::uint32_t {
    return std::ranges::count(operations, status, &Operation::status);
  };
  return {static_cast<std::uint32_t>(operations.size()), count(Operation::Status::Safe),
          count(Operation::Status::Searched), count(Operation::Status::NotReached),
          count(Operation::Status::Failed)};
}

Counts UnitReport::count(GoalKind kind) const { return countGoals(goals, kind); }

std::vector<Mutant> mutantsOf(const Report &report) {
  std::map<std::uint32_t, const Mutant *> best;
  for (const UnitReport &unit : report.units)
    for (const Mutant &mutant : unit.mutants)
      if (const Mutant *&known = best[mutant.id]; !known || known->status < mutant.status)
        known = &mutant;
  std::vector<Mutant> mutants;
  mutants.reserve(best.size());
  for (const auto &[id, mutant] : best)
    mutants.push_back(*mutant);
  return mutants;
}

int exitStatus(const Report &report) {
  const auto &units = report.units;
  if (std::ranges::any_of(units, [](const UnitReport &unit) { return !unit.failures.empty(); }))
    return 1;
  const bool met = std::ranges::all_of(
      units, [](const UnitReport &unit) { return unit.isInternal || unit.stop == Stop::Met; });
  // A shard may rightly get no unit.
  return met && !report.interrupted && (!units.empty() || report.shards > 1) ? 0 : 3;
}

std::string nameOf(FailureKind kind) { return Json(kind); }
std::string nameOf(GapKind kind) { return Json(kind); }
std::string nameOf(GoalKind kind) { return Json(kind); }
std::string nameOf(GoalStatus status) { return Json(status); }
std::string nameOf(Hazard hazard) { return Json(hazard); }
std::string nameOf(Verdict verdict) { return Json(verdict); }
std::string nameOf(UnitKind kind) { return Json(kind); }

std::string toJsonText(const Report &report) {
  Json json = {{"format", formatVersion},     {"seed", report.seed},
               {"shard", report.shard},       {"shards", report.shards},
               {"notes", report.notes},       {"interrupted", report.interrupted},
               {"version", report.version},   {"budget", report.budget},
               {"progress", report.progress}, {"units", Json::array()}};
  for (const UnitReport &unit : report.units)
    json["units"].push_back(unitToJson(unit));
  return dump(json, 1) + "\n";
}

Report loadReport(const std::string &path) {
  Report report;
  readJsonFile(path, [&](const Json &json) {
    json.at("seed").get_to(report.seed);
    json.at("shard").get_to(report.shard);
    json.at("shards").get_to(report.shards);
    json.at("notes").get_to(report.notes);
    json.at("interrupted").get_to(report.interrupted);
    report.version = json.value("version", "");
    report.budget = json.value("budget", "");
    report.progress = json.value("progress", report.progress);
    for (const Json &unit : json.at("units"))
      report.units.push_back(unitFromJson(unit));
  });
  for (const UnitReport &unit : report.units)
    if (!refersOnlyToItsOwn(unit))
      throw InputError({path}, "unit '" + unit.name + "' refers to a test or goal that it lacks");
  return report;
}

void saveReport(const std::string &path, const Report &report) {
  writeAtomically(path, toJsonText(report));
}

} // namespace rbt::model

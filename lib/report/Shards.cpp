#include "Shards.h"

#include "Coverage.h"
#include "Wording.h"
#include "rbt/model/Causes.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <set>

namespace rbt::report {
namespace {

using namespace model;

/// A contract, a schema or a law has its own verdict, whoever else fails or passes there.
bool standsAlone(const UnitReport &unit) {
  return unit.hasContract || unit.kind != UnitKind::Function;
}

struct Sighting {
  UnitReport *unit = nullptr;
  Failure *failure = nullptr;
};

/// The first of a cause reports it: the one nearest to the fault, with the shortest input.
std::vector<Sighting> sightingsIn(Report &report) {
  std::vector<Sighting> all;
  for (UnitReport &unit : report.units)
    for (Failure &failure : unit.failures)
      all.push_back({&unit, &failure});
  std::ranges::sort(all, {}, [](const Sighting &seen) {
    return std::tuple(!standsAlone(*seen.unit), seen.failure->stack.size(),
                      describe(seen.failure->inputs).size(), seen.unit, seen.failure);
  });
  return all;
}

void giveUp(const Sighting &seen, const Sighting &reporter) {
  UnitReport &unit = *seen.unit;
  std::vector<std::string> &others = reporter.failure->alsoIn;
  std::set<std::string> names(others.begin(), others.end());
  names.insert(seen.failure->alsoIn.begin(), seen.failure->alsoIn.end());
  names.insert(unit.name);
  others.assign(names.begin(), names.end());
  unit.notes.push_back(fmt::format("it fails too for a cause that {} reports ({}, at {})",
                                   reporter.unit->name, describe(*reporter.failure),
                                   shortPlace(reporter.failure->place)));
  if (unit.reason.empty())
    unit.reason = "it fails for a cause that another unit reports";
  unit.stop = std::max(unit.stop, Stop::Budget);
}

void mergeFailures(Results &results) {
  std::vector<Sighting> reported;
  std::set<const Failure *> merged;
  for (const Sighting &seen : sightingsIn(results.report)) {
    const auto first = llvm::find_if(reported, [&](const Sighting &other) {
      return other.unit != seen.unit &&
             haveSameCauseAcrossUnits(results.probes, *other.failure, *seen.failure);
    });
    if (first == reported.end() || standsAlone(*seen.unit)) {
      reported.push_back(seen);
    } else {
      giveUp(seen, *first);
      merged.insert(seen.failure);
    }
  }
  for (UnitReport &unit : results.report.units) {
    std::vector<Failure> kept;
    for (Failure &failure : unit.failures)
      if (!merged.contains(&failure))
        kept.push_back(std::move(failure));
    unit.failures = std::move(kept);
  }
}

bool isStatementOrBranch(const Goal &goal) {
  return goal.kind == GoalKind::Statement || goal.kind == GoalKind::Branch;
}

void creditGoals(Report &report) {
  std::map<ProbeId, std::string> coverers;
  bool wereShared = false;
  for (const UnitReport &unit : report.units)
    for (const Goal &goal : unit.goals)
      if (goal.status == GoalStatus::Covered && isStatementOrBranch(goal)) {
        coverers.emplace(goal.probe, goal.coveredBy.empty() ? unit.name : goal.coveredBy);
        wereShared |= !unit.isInternal && !goal.coveredBy.empty();
      }
  for (UnitReport &unit : report.units) {
    if (standsAlone(unit) || !(wereShared || unit.isInternal) || !countedGoals(unit).open())
      continue;
    for (Goal &goal : unit.goals)
      if (goal.status == GoalStatus::Open && isStatementOrBranch(goal) &&
          coverers.contains(goal.probe)) {
        goal.status = GoalStatus::Covered;
        goal.coveredBy = coverers[goal.probe];
        goal.nearestMiss.reset();
      }
    if (unit.stop == Stop::Budget && unit.reason.empty() && !countedGoals(unit).open())
      unit.stop = Stop::Met;
  }
}

} // namespace

void settleShards(Results &results) {
  mergeFailures(results);
  creditGoals(results.report);
}

} // namespace rbt::report

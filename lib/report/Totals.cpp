#include "Totals.h"

#include "Coverage.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::report {
namespace {

using namespace model;

/// The account that says least stands, unless there is a test.
int precedenceOf(GoalStatus status) {
  switch (status) {
  case GoalStatus::Infeasible: return 0;
  case GoalStatus::Justified: return 1;
  case GoalStatus::Open: return 2;
  case GoalStatus::Covered: return 3;
  }
  return 0;
}

class GoalMerger {
public:
  explicit GoalMerger(const Results &results) : results(results), table(results.probes) {}

  std::vector<CountedGoal> merge() {
    for (const UnitReport &unit : results.report.units)
      if (!unit.isInternal)
        addGoalsOf(unit);
    addUnsearchedCode();
    for (const UnitReport &unit : results.report.units)
      for (const Goal &goal : unit.goals)
        if (CountedGoal *known = find(goal); known && goal.status == GoalStatus::Covered)
          weigh(*known, goal, unit);
    // A schema or a law has no goals, and covers what it reaches.
    for (CountedGoal &each : merged)
      if (Goal &goal = each.goal; isOfCode(goal) && goal.kind != GoalKind::Mcdc &&
                                  goal.status != GoalStatus::Covered && results.hits[goal.probe])
        restate(goal, GoalStatus::Covered);
    return std::move(merged);
  }

private:
  bool isOfCode(const Goal &goal) const {
    return goal.probe < table.probes.size() && table.probes[goal.probe].body != noId;
  }

  CountedGoal *find(const Goal &goal) {
    const auto known = positions.find({goal.kind, goal.probe});
    return known == positions.end() ? nullptr : &merged[known->second];
  }

  void append(CountedGoal added) {
    if (isOfCode(added.goal))
      positions.emplace(std::pair(added.goal.kind, added.goal.probe), merged.size());
    merged.push_back(std::move(added));
  }

  static void restate(Goal &goal, GoalStatus status) {
    goal.status = status;
    goal.proof.reset();
    goal.justification.clear();
  }

  static void weigh(CountedGoal &known, const Goal &goal, const UnitReport &unit) {
    if (precedenceOf(goal.status) <= precedenceOf(known.goal.status))
      return;
    known.goal = goal;
    known.wasSearched = true;
    if (!unit.isInternal)
      known.unit = &unit;
  }

  void addGoalsOf(const UnitReport &unit) {
    for (const Goal &goal : unit.goals)
      if (CountedGoal *known = find(goal))
        weigh(*known, goal, unit);
      else if (isCounted(goal.kind))
        append({goal, &unit});
  }

  /// A skipped unit owes its goals all the same. One that is not in the report does not, but it may
  /// reach what the others cannot.
  void addUnsearchedCode() {
    std::map<BodyId, const UnitReport *> owedBy;
    for (const auto &[name, bodies] : results.unsearchedBodies) {
      const auto unit = std::ranges::find(results.report.units, name, &UnitReport::name);
      for (const BodyId body : bodies)
        if (const UnitReport *&owner = owedBy[body]; !owner && unit != results.report.units.end())
          owner = &*unit;
    }
    for (const auto &[id, probe] : llvm::enumerate(table.probes)) {
      const auto owner = owedBy.find(probe.body);
      if (owner == owedBy.end() || probe.hazard != Hazard::None)
        continue;
      const std::optional<Goal> goal = goalOf(table, id, false);
      if (CountedGoal *known = goal ? find(*goal) : nullptr) {
        if (known->goal.status == GoalStatus::Infeasible && !probe.neverRuns)
          restate(known->goal, GoalStatus::Open);
      } else if (goal && owner->second) {
        append({*goal, owner->second, false});
      }
    }
  }

  const Results &results;
  const ProbeTable &table;
  std::vector<CountedGoal> merged;
  std::map<std::pair<GoalKind, ProbeId>, std::size_t> positions;
};

} // namespace

std::vector<CountedGoal> goalsOnce(const Results &results) { return GoalMerger(results).merge(); }

Totals totalsOf(const Results &results) {
  Totals totals;
  if (results.measured) {
    const FileCoverage whole = totalOf(coverageByFile(results));
    totals.byKind = {{GoalKind::Statement, whole.statements}, {GoalKind::Branch, whole.branches}};
  }
  for (const CountedGoal &each : goalsOnce(results))
    tally(totals.byKind[each.goal.kind], each.goal.status);
  for (const auto &[kind, counts] : totals.byKind)
    add(totals.all, counts);
  return totals;
}

Json toJson(const Counts &counts) {
  return {{"total", counts.total},
          {"covered", counts.covered},
          {"infeasible", counts.infeasible},
          {"justified", counts.justified}};
}

} // namespace rbt::report

#include "Coverage.h"

#include "Totals.h"

#include <algorithm>
#include <set>

namespace rbt::report {
namespace {

using namespace model;

std::map<ProbeId, Goal> accountsOf(const Results &results) {
  std::map<ProbeId, Goal> accounts;
  for (CountedGoal &each : goalsOnce(results))
    if (each.goal.kind == GoalKind::Statement || each.goal.kind == GoalKind::Branch)
      accounts[each.goal.probe] = std::move(each.goal);
  return accounts;
}

void addFunctions(Coverage &coverage, const Results &results) {
  for (BodyId id = 0; id < results.probes.bodies.size(); ++id) {
    const Body &body = results.probes.bodies[id];
    if (body.entry == noId || !body.place.line)
      continue;
    FileCoverage &file = coverage[body.place.file];
    const std::uint64_t hits = results.hits[body.entry];
    file.bodies.push_back(id);
    file.lines[body.place.line].hits = std::max(file.lines[body.place.line].hits, hits);
    tally(file.functions, hits ? GoalStatus::Covered : GoalStatus::Open);
  }
}

} // namespace

void add(Counts &sum, const Counts &more) {
  sum.total += more.total;
  sum.covered += more.covered;
  sum.infeasible += more.infeasible;
  sum.justified += more.justified;
}

void tally(Counts &counts, GoalStatus status) {
  add(counts, {1, status == GoalStatus::Covered, status == GoalStatus::Infeasible,
               status == GoalStatus::Justified});
}

Counts countedGoals(const UnitReport &unit) {
  Counts counts;
  for (const Goal &goal : unit.goals)
    if (isCounted(goal.kind))
      tally(counts, goal.status);
  return counts;
}

std::optional<Goal> goalOf(const ProbeTable &table, ProbeId id, bool covered) {
  const Probe &probe = table.probes[id];
  Goal goal{.status = covered ? GoalStatus::Covered : GoalStatus::Open, .probe = id};
  switch (probe.kind) {
  case ProbeKind::Statement: goal.kind = GoalKind::Statement; break;
  case ProbeKind::Branch: goal.kind = GoalKind::Branch; break;
  case ProbeKind::Scenario: goal.kind = GoalKind::Scenario; break;
  default: return std::nullopt;
  }
  if (probe.neverRuns && !covered) {
    goal.status = GoalStatus::Infeasible;
    goal.proof = {{{probe.place, "a constant condition or a jump cuts it off"}}};
  }
  goal.place = probe.place;
  goal.text = probe.text;
  goal.label = probe.label;
  return goal;
}

std::size_t FileCoverage::linesHit() const {
  return std::ranges::count_if(lines, [](const auto &line) { return line.second.hits > 0; });
}

Coverage coverageByFile(const Results &results) {
  Coverage coverage;
  addFunctions(coverage, results);
  const std::map<ProbeId, Goal> accounts = accountsOf(results);
  for (ProbeId id = 0; id < results.hits.size(); ++id) {
    const std::uint64_t hits = results.hits[id];
    std::optional<Goal> goal = goalOf(results.probes, id, hits > 0);
    // A search hunts the failing side of an assertion, and does not owe it a test.
    if (!results.measured && results.probes.probes[id].hazard != Hazard::None)
      continue;
    if (!goal || goal->kind == GoalKind::Scenario || !goal->place.line)
      continue;
    FileCoverage &file = coverage[goal->place.file];
    if (const auto account = accounts.find(id); !hits && account != accounts.end())
      goal = account->second;
    LineCoverage &line = file.lines[goal->place.line];
    line.hits = std::max(line.hits, hits);
    if (goal->kind == GoalKind::Branch)
      line.branches.push_back(id);
    tally(goal->kind == GoalKind::Branch ? file.branches : file.statements, goal->status);
    file.goals.push_back(std::move(*goal));
  }
  return coverage;
}

FileCoverage totalOf(const Coverage &coverage) {
  FileCoverage whole;
  for (const auto &[path, file] : coverage) {
    add(whole.functions, file.functions);
    add(whole.statements, file.statements);
    add(whole.branches, file.branches);
  }
  return whole;
}

std::vector<Goal> reachedBySequences(const ProbeTable &table, const SequenceCounts &sequences) {
  const std::set<ProbeId> reached(sequences.reached.begin(), sequences.reached.end());
  std::set<BodyId> entered;
  for (const ProbeId id : reached)
    entered.insert(table.probes[id].body);
  entered.erase(noId);

  std::vector<Goal> goals;
  for (ProbeId id = 0; id < table.probes.size(); ++id)
    if (table.probes[id].hazard == Hazard::None &&
        (reached.contains(id) || entered.contains(table.probes[id].body)))
      if (std::optional<Goal> goal = goalOf(table, id, reached.contains(id)))
        goals.push_back(std::move(*goal));
  return goals;
}

} // namespace rbt::report

#include "Ledger.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::search {
namespace {

/// A helper of more units than this is listed by one of them. Otherwise a report would grow with
/// the number of units times the size of the code.
constexpr std::uint32_t mostListings = 4;

} // namespace

bool isGoalOfCode(const model::Probe &probe) {
  return probe.body != model::noId && probe.hazard == model::Hazard::None &&
         (probe.kind == model::ProbeKind::Statement || probe.kind == model::ProbeKind::Branch ||
          probe.kind == model::ProbeKind::Comparison);
}

Ledger::Ledger(const Target &target, std::span<const std::uint32_t> chosen, bool isShared)
    : target(target), entries(target.probes.probes.size()), bodies(target.probes.bodies.size()),
      units(target.units.units.size()) {
  for (const auto &[id, probe] : llvm::enumerate(target.probes.probes))
    if (isGoalOfCode(probe)) {
      bodies[probe.body].goals.push_back(id);
      entries[id].isSettled = probe.neverRuns;
    }
  for (const std::uint32_t index : chosen) {
    const model::Unit &unit = target.units.units[index];
    units[index].shares = unit.isInternal || (isShared && unit.process.empty() &&
                                              unit.kind == model::UnitKind::Function);
    units[index].listed = unit.goalBodies;
    for (const model::BodyId body : unit.goalBodies) {
      bodies[body].isWanted = true;
      bodies[body].listings += !unit.isInternal && unit.skipped.empty();
    }
  }
  if (isShared)
    chooseHomes(chosen);
}

void Ledger::chooseHomes(std::span<const std::uint32_t> chosen) {
  // A body's home is the unit that has the least else to cover.
  std::vector<std::uint32_t> order(chosen.begin(), chosen.end());
  std::ranges::sort(order, {}, [&](std::uint32_t index) {
    const model::Unit &unit = target.units.units[index];
    return std::tuple(!unit.skipped.empty(), unit.isInternal, unit.goalBodies.size(), index);
  });
  std::vector<bool> isListed(bodies.size());
  for (const std::uint32_t index : order) {
    const model::Unit &unit = target.units.units[index];
    if (!units[index].shares || (!unit.skipped.empty() && !unit.isInternal))
      continue;
    const model::BodyId own = target.ownBodyOf(unit);
    std::erase_if(units[index].listed, [&](model::BodyId id) {
      BodyAccount &body = bodies[id];
      const bool isFirst = !isListed[id];
      isListed[id] = true;
      if (id == own ||
          (!unit.isInternal && body.home == model::noId && body.listings <= mostListings))
        return false;
      if (isFirst)
        body.home = index;
      else if (!unit.isInternal)
        --body.listings;
      return !isFirst;
    });
  }
}

void Ledger::oblige(std::uint32_t unit, model::ProbeId probe) {
  entries[probe].keeper = unit;
  entries[probe].claim = UINT8_MAX;
  units[unit].kept.push_back(probe);
}

std::size_t Ledger::goalsOf(std::uint32_t unit) const {
  std::size_t count = 0;
  for (const model::BodyId body : target.units.units[unit].goalBodies)
    count += bodies[body].goals.size();
  return count;
}

model::Counts Ledger::counts() const {
  model::Counts counts;
  for (const BodyAccount &body : bodies)
    for (const model::ProbeId probe : body.goals)
      if (body.isWanted && target.probes.probes[probe].kind != model::ProbeKind::Comparison) {
        ++counts.total;
        counts.covered += entries[probe].keeper != model::noId;
      }
  return counts;
}

std::size_t Ledger::enter(std::uint32_t unit, const UnitResult &result) {
  UnitAccount &account = units[unit];
  for (const model::ProbeId probe : std::exchange(account.kept, {}))
    if (entries[probe].keeper == unit && !std::ranges::binary_search(result.shown, probe)) {
      entries[probe].keeper = model::noId;
      entries[probe].claim = 0;
    }
  const GoalShare share(*this, unit);
  std::size_t gained = 0;
  for (const model::ProbeId probe : result.shown) {
    Entry &entry = entries[probe];
    gained += entry.keeper == model::noId;
    if (const std::uint8_t claim = share.claimOn(probe); claim > entry.claim) {
      entry.keeper = unit;
      entry.claim = claim;
    }
    if (entry.keeper == unit)
      account.kept.push_back(probe);
  }

  for (const model::ProbeId probe : std::exchange(account.closed, {}))
    --entries[probe].closings;
  for (const model::Goal &goal : result.report.goals) {
    if (result.report.isInternal || !isCommonGoal(goal) ||
        goal.status < model::GoalStatus::Infeasible)
      continue;
    account.closed.push_back(goal.probe);
    if (++entries[goal.probe].closings >= bodies[target.probes.probes[goal.probe].body].listings)
      entries[goal.probe].isSettled = true;
  }
  return gained;
}

GoalShare::GoalShare(const Ledger &ledger, std::uint32_t unit)
    : ledger(&ledger), unit(unit), shares(ledger.units[unit].shares),
      isInternal(ledger.target.units.units[unit].isInternal), listed(ledger.units[unit].listed),
      obligations(ledger.units[unit].kept), closeness(ledger.bodies.size()) {
  const model::Unit &described = ledger.target.units.units[unit];
  for (const auto &[bodies, how] : {std::pair{&described.reachedBodies, Closeness::SetUp},
                                    {&described.calledBodies, Closeness::ByOtherUnit},
                                    {&described.goalBodies, Closeness::Helper}})
    for (const model::BodyId body : *bodies)
      if (ledger.bodies[body].isWanted)
        closeness[body] = how;
  if (const model::BodyId own = ledger.target.ownBodyOf(described); own != model::noId)
    closeness[own] = Closeness::Own;
}

std::vector<model::ProbeId> GoalShare::goalsInReach() const {
  std::vector<model::ProbeId> goals = obligations;
  std::erase_if(
      goals, [&](model::ProbeId probe) { return shares && closenessTo(probe) != Closeness::None; });
  for (model::BodyId body = 0; shares && body < closeness.size(); ++body)
    if (closeness[body] != Closeness::None)
      llvm::append_range(goals, ledger->bodies[body].goals);
  return goals;
}

Closeness GoalShare::closenessTo(model::ProbeId probe) const {
  // The features after the probes, such as a decision's paths, are each unit's own.
  if (probe >= ledger->target.probes.probes.size())
    return Closeness::Own;
  const model::BodyId body = ledger->target.probes.probes[probe].body;
  return body == model::noId ? Closeness::None : closeness[body];
}

std::uint8_t GoalShare::claimOn(model::ProbeId probe) const {
  return isInternal ? 1 : 2 + static_cast<std::uint8_t>(closenessTo(probe));
}

bool GoalShare::needs(model::ProbeId probe) const {
  if (!isCommon(probe))
    return true;
  const Ledger::Entry &entry = ledger->entries[probe];
  return entry.keeper == unit ||
         (isInternal ? ledger->isOpen(probe) : claimOn(probe) > entry.claim);
}

bool GoalShare::seeks(model::ProbeId probe) const {
  if (!isCommon(probe))
    return true;
  const Closeness how = closenessTo(probe);
  return how > Closeness::SetUp &&
         (ledger->isOpen(probe) ||
          (how == Closeness::Own && !ledger->entries[probe].isSettled && needs(probe)));
}

} // namespace rbt::search

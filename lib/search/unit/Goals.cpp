#include "Goals.h"

#include <algorithm>

namespace rbt::search {
namespace {

using model::GoalKind;
using model::GoalStatus;
using model::ProbeKind;

std::optional<GoalKind> goalKindOf(ProbeKind kind) {
  switch (kind) {
  case ProbeKind::Statement: return GoalKind::Statement;
  case ProbeKind::Branch: return GoalKind::Branch;
  case ProbeKind::Comparison: return GoalKind::Comparison;
  case ProbeKind::PreFails: return GoalKind::OutsidePre;
  case ProbeKind::Scenario: return GoalKind::Scenario;
  case ProbeKind::Disjunct: return GoalKind::Disjunct;
  case ProbeKind::Partition: return GoalKind::Partition;
  default: return std::nullopt;
  }
}

bool isOrdering(const model::Atom &atom) {
  return atom.op >= model::AtomOperator::Less && atom.op <= model::AtomOperator::GreaterEqual &&
         atom.operands != model::OperandKind::Opaque && atom.whenTrue != noId;
}

/// The operands are equal where that gives this outcome, and otherwise neighbours.
bool isAtBoundary(const model::Atom &atom, const Log &log) {
  const bool trueWhenEqual =
      atom.op == model::AtomOperator::LessEqual || atom.op == model::AtomOperator::GreaterEqual;
  return log.kind != RBT_OPAQUE && log.distance == (trueWhenEqual == (log.outcome != 0) ? 0 : 1);
}

} // namespace

std::vector<ProbeId> outcomesOf(const model::Atom &atom) {
  std::vector<ProbeId> outcomes = {atom.whenTrue, atom.whenFalse};
  for (const model::SwitchCase &label : atom.cases)
    outcomes.push_back(label.probe);
  std::erase(outcomes, noId);
  return outcomes;
}

bool isOfOperation(const model::ProbeTable &probes, const model::Atom &atom) {
  return atom.whenTrue != noId && probes.probes[atom.whenTrue].kind == ProbeKind::Fault;
}

model::Goal goalOn(const model::ProbeTable &probes, ProbeId probe) {
  const model::Probe &source = probes.probes[probe];
  return {.kind = goalKindOf(source.kind).value_or(GoalKind::Hazard),
          .probe = probe,
          .place = source.place,
          .text = source.text,
          .label = source.label};
}

Goals::Goals(const UnitContext &context, const model::Justifications &justifications)
    : context(context), probeCount(context.probes.probes.size()) {
  if (context.options.criterion == Criterion::Mcdc)
    decisions = Decisions(context.probes, context.share.listedBodies());
  ranks.resize(pathFeature(decisions.paths.size()));
  wanted.resize(ranks.size());
  const std::vector<ProbeId> faults = addProbeGoals();
  if (context.options.boundaries)
    addBoundaries();
  addMcdcGoals();
  if (!context.unit.isInternal)
    addHazards(faults);
  addGoalsOfOtherUnits();
  context.target.keys.assign(context.unit.name, list);
  takeStoredProofs();
  model::UnitReport report{.goals = std::move(list)};
  model::justify(justifications, report);
  list = std::move(report.goals);
}

void Goals::takeStoredProofs() {
  if (!context.proved || !context.rerun->isNarrow() || !context.unit.doubt.empty())
    return;
  const bool stillHold = !context.rerun->reachesChange(context.unit.calledBodies);
  for (model::Goal &goal : list) {
    const auto assumptions = context.proved->find(goal.key);
    if (goal.status != GoalStatus::Open || assumptions == context.proved->end())
      continue;
    if (!stillHold) {
      provedBefore.insert(goal.probe);
      continue;
    }
    goal.status = GoalStatus::Infeasible;
    goal.proof = {
        {{goal.place, "an earlier run proved it, and nothing that the unit calls has changed"}},
        assumptions->second};
  }
}

void Goals::addGoalsOfOtherUnits() {
  isForeign.resize(probeCount);
  for (const ProbeId probe : context.share.goalsInReach()) {
    if (!wanted[probe]) {
      wanted[probe] = isForeign[probe] = true;
      foreign.push_back(probe);
    }
    if (context.share.isShared() && context.probes.probes[probe].kind != ProbeKind::Comparison)
      sought.push_back(probe);
  }
}

void Goals::addMcdcGoals() {
  firstMcdc = list.size();
  for (const IndependentCondition &condition : decisions.conditions) {
    for (const auto &[first, second] : condition.pairs)
      for (const std::uint32_t path : {first, second})
        if (auto &on = goalsByFeature[pathFeature(path)]; on.empty() || on.back() != list.size())
          on.push_back(list.size());
    add(GoalKind::Mcdc, context.probes.atoms[condition.atom].whenTrue);
    model::Goal &goal = list.back();
    goal.label.clear();
    tracedAtoms.push_back(condition.atom);
    if (condition.pairs.empty() && context.unit.doubt.empty()) {
      goal.status = GoalStatus::Infeasible;
      goal.proof = {{{goal.place, "no two ways through its decision differ in it alone"}}};
    }
  }
}

void Goals::addHazards(const std::vector<ProbeId> &faults) {
  const model::Body *refusing = context.refusingBody();
  for (const ProbeId id : faults) {
    const model::Probe &probe = context.probes.probes[id];
    const auto isThere = [&](const model::Refusal &refusal) {
      return refusal.place.file == probe.place.file && refusal.place.line == probe.place.line;
    };
    // An assertion that states a precondition is obeyed, not hunted.
    if (probe.hazard == model::Hazard::Assertion && refusing &&
        std::ranges::any_of(refusing->refusals, isThere))
      continue;
    addOn(id, GoalKind::Hazard, id);
  }
}

void Goals::add(GoalKind kind, ProbeId probe) {
  const model::Probe &source = context.probes.probes[probe];
  list.emplace_back(goalOn(context.probes, probe)).kind = kind;
  if (source.neverRuns && context.unit.doubt.empty()) {
    beyondAnyInput.insert(list.size() - 1);
    list.back().status = GoalStatus::Infeasible;
    list.back().proof = {{{source.place, "a constant condition or a jump cuts it off"}}};
  }
}

void Goals::addOn(Feature feature, GoalKind kind, ProbeId probe) {
  goalsByFeature[feature].push_back(list.size());
  wanted[feature] = true;
  add(kind, probe);
}

std::vector<ProbeId> Goals::addProbeGoals() {
  std::vector<ProbeId> faults;
  std::vector<ProbeId> candidates = context.unit.contractProbes;
  std::vector<bool> isGoalBody(context.probes.bodies.size());
  for (const model::BodyId body : context.share.listedBodies())
    isGoalBody[body] = true;
  for (ProbeId id = 0; id < probeCount; ++id)
    if (const model::BodyId body = context.probes.probes[id].body; body != noId && isGoalBody[body])
      candidates.push_back(id);
  for (const ProbeId id : candidates) {
    const ProbeKind kind = context.probes.probes[id].kind;
    if (context.probes.probes[id].hazard != model::Hazard::None) {
      if (kind != ProbeKind::Statement)
        faults.push_back(id);
    } else if (kind == ProbeKind::Unspecified || kind == ProbeKind::Overlap) {
      gapProbes.push_back(id);
      wanted[id] = true;
    } else if (kind == ProbeKind::Verdict) {
      verdictProbes.push_back(id);
      wanted[id] = true;
      if (const ProbeId premise = context.probes.probes[id].index; premise != noId)
        wanted[premise] = true;
    } else if (const auto goalKind = goalKindOf(kind)) {
      addOn(id, *goalKind, id);
    }
  }
  return faults;
}

void Goals::addBoundaries() {
  for (const AtomId id : context.atoms) {
    const model::Atom &atom = context.probes.atoms[id];
    if (!isOrdering(atom) || !goalOf(atom.whenTrue))
      continue;
    tracedAtoms.push_back(id);
    for (const ProbeId outcome : {atom.whenTrue, atom.whenFalse})
      addOn(boundaryFeature(outcome), GoalKind::Boundary, outcome);
  }
}

Features Goals::featuresOf(const Result &result) const {
  Features features;
  for (const execute::Hit &hit : result.hits)
    if (wanted[hit.probe] && !hit.is_unchecked)
      features.push_back(hit.probe);
  if (!needsTraces())
    return features;
  for (const Log &log : result.logs) {
    const model::Atom &atom = context.probes.atoms[log.atom];
    if (!isOrdering(atom) || !isAtBoundary(atom, log))
      continue;
    if (const Feature side = boundaryFeature(log.outcome ? atom.whenTrue : atom.whenFalse);
        wanted[side])
      features.push_back(side);
  }
  for (const std::uint32_t path : decisions.pathsIn(result.logs))
    features.push_back(pathFeature(path));
  std::ranges::sort(features);
  features.erase(std::unique(features.begin(), features.end()), features.end());
  return features;
}

bool Goals::wouldRaise(const Features &features, TestRank rank) const {
  return std::ranges::any_of(features, [&](Feature f) { return ranks[f] < rank; });
}

bool Goals::show(const Features &features, TestRank rank, std::string_view wonBy) {
  sawFailure |= rank == TestRank::Failing;
  if (!wouldRaise(features, rank))
    return false;
  ++gainCount;
  Features raised;
  for (const Feature feature : features)
    if (ranks[feature] < rank) {
      ranks[feature] = rank;
      raised.push_back(feature);
    }
  for (const Feature feature : raised)
    for (const std::uint32_t goal : goalsOn(feature))
      update(goal, wonBy);
  return true;
}

void Goals::update(std::uint32_t index, std::string_view wonBy) {
  model::Goal &goal = list[index];
  const Features witnesses = witnessesOf(index, std::bind_front(&Goals::rankOf, this));
  const bool outside = std::ranges::any_of(
      witnesses, [&](Feature feature) { return ranks[feature] == TestRank::OutsidePre; });
  const bool wasCovered = goal.status == GoalStatus::Covered;
  if (witnesses.empty() || (wasCovered && (outside || !goal.outsidePre)))
    return;
  coveredCount += !wasCovered && model::isCounted(goal.kind);
  goal.status = GoalStatus::Covered;
  goal.outsidePre = outside;
  goal.wonBy = wonBy;
  goal.wonAfter = context.budget.executions();
}

llvm::ArrayRef<std::uint32_t> Goals::goalsOn(Feature feature) const {
  const auto found = goalsByFeature.find(feature);
  return found == goalsByFeature.end() ? llvm::ArrayRef<std::uint32_t>() : found->second;
}

Features Goals::witnessesOf(std::size_t goal,
                            const std::function<TestRank(Feature)> &available) const {
  if (list[goal].kind != GoalKind::Mcdc) {
    const ProbeId probe = list[goal].probe;
    const Feature feature = list[goal].kind == GoalKind::Boundary ? boundaryFeature(probe) : probe;
    return available(feature) == TestRank::None ? Features{} : Features{feature};
  }
  Features best;
  TestRank bestRank = TestRank::None;
  for (const auto &[first, second] : conditionOf(goal).pairs) {
    const TestRank weaker = std::min(available(pathFeature(first)), available(pathFeature(second)));
    if (weaker > bestRank) {
      bestRank = weaker;
      best = {pathFeature(first), pathFeature(second)};
    }
  }
  return best;
}

const IndependentCondition &Goals::conditionOf(std::size_t goal) const {
  return decisions.conditions[goal - firstMcdc];
}

const DecisionPath &Goals::pathOf(Feature feature) const {
  return decisions.paths[feature - pathFeature(0)];
}

const model::Goal *Goals::goalOf(ProbeId probe) const {
  const llvm::ArrayRef<std::uint32_t> found = goalsOn(probe);
  return found.empty() ? nullptr : &list[found.back()];
}

ProbeId Goals::clauseWithoutVerdict() const {
  // A failed clause ends the check before those that follow it.
  if (sawFailure)
    return noId;
  // A Verdict's index is the probe of its premise or behaviour, which may be infeasible.
  const auto found = std::ranges::find_if(verdictProbes, [&](ProbeId probe) {
    const ProbeId premise = context.probes.probes[probe].index;
    return ranks[probe] == TestRank::None && (premise == noId || ranks[premise] != TestRank::None);
  });
  return found == verdictProbes.end() ? noId : *found;
}

bool Goals::lacksPassingTest(ProbeId probe) const {
  const model::Goal *goal = goalOf(probe);
  return ranks[probe] < TestRank::Passing && seeks(probe) &&
         (!goal || goal->status < GoalStatus::Infeasible);
}

bool Goals::areMet() const {
  while (firstOpen < list.size() && !(keepsUnitOpen(list[firstOpen]) && seeks(list[firstOpen])))
    ++firstOpen;
  while (!sought.empty() && !lacksPassingTest(sought.back()))
    sought.pop_back();
  return firstOpen == list.size() && sought.empty() && clauseWithoutVerdict() == noId;
}

} // namespace rbt::search

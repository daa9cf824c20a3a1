#include "Decisions.h"

#include <algorithm>

namespace rbt::search {
namespace {

void enumeratePaths(const model::ProbeTable &probes, const model::Decision &decision,
                    std::int32_t index, DecisionPath path, std::vector<DecisionPath> &found) {
  if (found.size() > Decisions::maxPaths)
    return;
  if (index < 0) {
    path.outcome = index == model::Decision::endsTrue;
    found.push_back(std::move(path));
    return;
  }
  const model::Decision::Condition &condition = decision.conditions[index];
  const model::Atom &atom = probes.atoms[condition.atom];
  path.outcomes.emplace_back();
  for (const bool value : {true, false}) {
    path.conditions[index] = value ? 'T' : 'F';
    path.outcomes.back() = value ? atom.whenTrue : atom.whenFalse;
    enumeratePaths(probes, decision, value ? condition.ifTrue : condition.ifFalse, path, found);
  }
}

/// The one condition that both paths evaluate and that differs, if there is just one.
std::optional<std::size_t> onlyDifference(const DecisionPath &a, const DecisionPath &b) {
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < a.conditions.size(); ++i) {
    if (a.conditions[i] == b.conditions[i] || a.conditions[i] == '-' || b.conditions[i] == '-')
      continue;
    if (found)
      return std::nullopt;
    found = i;
  }
  return found;
}

} // namespace

Decisions::Decisions(const model::ProbeTable &probes, const std::vector<model::BodyId> &bodies) {
  // Each pair in an assertion would need a test that fails it.
  const auto isAsserted = [&](const model::Decision::Condition &condition) {
    const model::Atom &atom = probes.atoms[condition.atom];
    return probes.probes[atom.whenTrue].hazard != model::Hazard::None ||
           probes.probes[atom.whenFalse].hazard != model::Hazard::None;
  };
  for (const model::Decision &decision : probes.decisions)
    if (decision.conditions.size() > 1 &&
        std::ranges::find(bodies, decision.body) != bodies.end() &&
        std::ranges::none_of(decision.conditions, isAsserted))
      add(probes, decision);
}

void Decisions::add(const model::ProbeTable &probes, const model::Decision &decision) {
  std::vector<DecisionPath> found;
  enumeratePaths(probes, decision, 0, {std::string(decision.conditions.size(), '-')}, found);
  if (found.size() > maxPaths) {
    tooLarge.push_back(decision.place);
    return;
  }
  const std::size_t firstCondition = conditions.size();
  for (const model::Decision::Condition &condition : decision.conditions) {
    positions[condition.atom] = {&decision,
                                 static_cast<std::int32_t>(conditions.size() - firstCondition)};
    conditions.push_back({condition.atom});
  }
  const std::size_t firstPath = paths.size();
  for (DecisionPath &path : found) {
    for (std::size_t other = firstPath; other < paths.size(); ++other)
      if (paths[other].outcome != path.outcome)
        if (const auto index = onlyDifference(paths[other], path))
          conditions[firstCondition + *index].pairs.emplace_back(other, paths.size());
    pathIndices[{&decision, path.conditions}] = paths.size();
    paths.push_back(std::move(path));
  }
}

std::vector<std::uint32_t> Decisions::pathsIn(std::span<const Log> trace) const {
  struct Partial {
    std::string conditions;
    std::int32_t next = 0;
  };
  // A condition can call the function that it is in, so evaluations of one decision nest.
  std::map<const model::Decision *, std::vector<Partial>> unfinished;
  std::vector<std::uint32_t> found;
  for (const Log &log : trace) {
    const auto position = positions.find(log.atom);
    if (position == positions.end())
      continue;
    const auto [decision, index] = position->second;
    std::vector<Partial> &stack = unfinished[decision];
    if (index == 0)
      stack.push_back({std::string(decision->conditions.size(), '-')});
    if (stack.empty() || stack.back().next != index)
      continue;
    Partial &partial = stack.back();
    partial.conditions[index] = log.outcome ? 'T' : 'F';
    const model::Decision::Condition &condition = decision->conditions[index];
    partial.next = log.outcome ? condition.ifTrue : condition.ifFalse;
    if (partial.next < 0) {
      found.push_back(pathIndices.at({decision, partial.conditions}));
      stack.pop_back();
    }
  }
  return found;
}

} // namespace rbt::search

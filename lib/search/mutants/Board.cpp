#include "Board.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::search {
namespace {

using model::AtomOperator;

bool isOutcome(const model::Probe &probe) {
  return probe.kind == model::ProbeKind::Branch || probe.kind == model::ProbeKind::Comparison;
}

/// Empty unless the atom orders two numbers.
std::string_view neighbourOf(const model::Atom &atom) {
  if (atom.operands == model::OperandKind::Opaque)
    return "";
  switch (atom.op) {
  case AtomOperator::Less: return "<=";
  case AtomOperator::LessEqual: return "<";
  case AtomOperator::Greater: return ">=";
  case AtomOperator::GreaterEqual: return ">";
  default: return "";
  }
}

/// A change to an assertion, or to a condition that is constant, is no change in behaviour.
bool hasMutant(const model::ProbeTable &table, const model::Probe &probe) {
  const auto counts = [](const model::Probe &each) {
    return each.hazard == model::Hazard::None && !each.neverRuns;
  };
  if (!probe.canMutate || !isOutcome(probe))
    return probe.canMutate && counts(probe);
  const model::Atom &atom = table.atoms[probe.atom];
  return counts(table.probes[atom.whenTrue]) && counts(table.probes[atom.whenFalse]);
}

} // namespace

MutantBoard::MutantBoard(const model::ProbeTable &table, std::span<const model::BodyId> bodies)
    : table(table), exists(2 * table.probes.size()), fates(exists.size()) {
  std::vector<bool> isWanted(table.bodies.size());
  for (const model::BodyId body : bodies)
    isWanted[body] = true;
  for (const auto &[id, probe] : llvm::enumerate(table.probes)) {
    if (probe.body == noId || !isWanted[probe.body] || !hasMutant(table, probe))
      continue;
    const bool hasBoundary = isOutcome(probe) && table.atoms[probe.atom].whenTrue == id &&
                             !neighbourOf(table.atoms[probe.atom]).empty();
    for (MutantId mutant = 2 * id; mutant <= 2 * id + hasBoundary; ++mutant) {
      exists[mutant] = true;
      byBody[probe.body].push_back(mutant);
    }
  }
}

std::vector<MutantId> MutantBoard::liveAmong(std::span<const execute::Hit> hits) const {
  std::vector<MutantId> live;
  for (const execute::Hit &hit : hits) {
    if (isLive(2 * hit.probe))
      live.push_back(2 * hit.probe);
    const model::Probe &probe = table.probes[hit.probe];
    if (!probe.canMutate || !isOutcome(probe))
      continue;
    // Equal operands give only one of the two outcomes.
    const model::Atom &atom = table.atoms[probe.atom];
    const bool holdsIfEqual =
        atom.op == AtomOperator::LessEqual || atom.op == AtomOperator::GreaterEqual;
    if (isLive(2 * atom.whenTrue + 1) && holdsIfEqual == (hit.probe == atom.whenTrue))
      live.push_back(2 * atom.whenTrue + 1);
  }
  return live;
}

std::size_t MutantBoard::countLiveIn(std::span<const model::BodyId> bodies) const {
  std::size_t count = 0;
  for (const model::BodyId body : bodies)
    if (const auto own = byBody.find(body); own != byBody.end())
      count += llvm::count_if(own->second, [&](MutantId id) { return isLive(id); });
  return count;
}

void MutantBoard::raise(MutantId id, Fate fate) {
  for (Fate known = fates[id]; known < fate && !fates[id].compare_exchange_weak(known, fate);) {
  }
}

rbt_trial MutantBoard::trialOf(MutantId id) const {
  const model::Probe &probe = table.probes[id / 2];
  if (!isOutcome(probe))
    return {.mutation = RBT_DROP_OR_SIGN, .site = id / 2};
  return {.mutation = id % 2                                       ? RBT_OTHER_WHEN_EQUAL
                      : table.atoms[probe.atom].whenTrue == id / 2 ? RBT_ALWAYS_FALSE
                                                                   : RBT_ALWAYS_TRUE,
          .site = probe.atom};
}

model::Mutant MutantBoard::describe(MutantId id) const {
  const model::Probe &probe = table.probes[id / 2];
  model::Mutant mutant{id, fates[id], probe.place, probe.text, probe.label};
  if (id % 2) {
    const model::Atom &atom = table.atoms[probe.atom];
    mutant.before = atom.text;
    mutant.after = fmt::format("{} {} {}", atom.leftText, neighbourOf(atom), atom.rightText);
  } else if (isOutcome(probe)) {
    mutant.after = probe.label == "true" ? "false" : "true";
  }
  return mutant;
}

std::vector<model::Mutant> MutantBoard::takeThoseOf(std::span<const model::BodyId> bodies) {
  std::vector<model::Mutant> mutants;
  for (const model::BodyId body : bodies)
    if (const auto own = byBody.extract(body))
      for (const MutantId id : own.mapped())
        mutants.push_back(describe(id));
  return mutants;
}

} // namespace rbt::search

#include "Describe.h"

#include <fmt/core.h>

namespace rbt::search {
namespace {

std::string operandText(unsigned kind, Word word, const std::string &bytes) {
  switch (kind) {
  case RBT_SIGNED: return std::to_string(static_cast<std::int64_t>(word));
  case RBT_REAL: return fmt::format("{}", generate::asReal(word));
  case RBT_STRING: return fmt::format("{:?}", bytes);
  default: return std::to_string(word);
  }
}

model::NearestMiss missAt(const UnitContext &context, const model::Atom &atom,
                          const Approach &approach) {
  const Log &log = approach.log;
  std::string text = atom.text;
  if (log.kind != RBT_OPAQUE && log.kind != RBT_POINTER) {
    text += ", with " + operandText(log.kind, log.left, approach.left);
    if (atom.op != model::AtomOperator::Switch)
      text += " and " + operandText(log.kind, log.right, approach.right);
  }
  return {context.show(approach.nearest->input.words), text, atom.place};
}

/// A place in a body. A contract's goals come after all its atoms.
using Position = std::tuple<model::BodyId, std::uint32_t, std::uint32_t>;

/// The atoms that were reached and went only one way.
std::map<Position, AtomId> obstaclesIn(const UnitContext &context, const Corpus &corpus) {
  std::map<Position, AtomId> obstacles;
  for (const AtomId id : context.atoms)
    if (const model::Atom &atom = context.probes.atoms[id];
        atom.whenFalse != noId && corpus.approachTo(id) &&
        !(corpus.hasReached(atom.whenTrue) && corpus.hasReached(atom.whenFalse)) &&
        (atom.body != noId || atom.origin != model::AtomOrigin::Postcondition))
      obstacles.try_emplace({atom.body, atom.place.line, atom.place.column}, id);
  return obstacles;
}

} // namespace

void describeNearestMisses(const UnitContext &context, const Corpus &corpus,
                           model::UnitReport &report) {
  const std::map<Position, AtomId> obstacles = obstaclesIn(context, corpus);
  std::map<AtomId, model::NearestMiss> misses;
  for (model::Goal &goal : report.goals) {
    if (!keepsUnitOpen(goal) || goal.nearestMiss || !context.share.seeks(goal.probe))
      continue;
    // The goal's own atom if it was reached; else the last obstacle before it.
    const model::Probe &probe = context.probes.probes[goal.probe];
    AtomId atom = probe.atom;
    const auto beyond = obstacles.upper_bound(
        {probe.body, probe.body == noId ? noId : goal.place.line, goal.place.column});
    if (!corpus.approachTo(atom) && beyond != obstacles.lower_bound({probe.body, 0, 0}))
      atom = std::prev(beyond)->second;
    if (const Approach *approach = corpus.approachTo(atom)) {
      if (!misses.contains(atom))
        misses.emplace(atom, missAt(context, context.probes.atoms[atom], *approach));
      goal.nearestMiss = misses.at(atom);
    }
  }
}

} // namespace rbt::search

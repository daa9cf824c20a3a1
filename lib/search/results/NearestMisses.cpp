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

/// The goal's own atom if it was reached; else the last one before it that went only one way.
AtomId obstacleTo(const UnitContext &context, const Corpus &corpus, const model::Goal &goal) {
  const model::Probe &probe = context.probes.probes[goal.probe];
  if (corpus.approachTo(probe.atom))
    return probe.atom;
  const auto position = [](const model::Place &place) {
    return std::pair(place.line, place.column);
  };
  AtomId obstacle = noId;
  for (const AtomId id : context.atoms) {
    const model::Atom &atom = context.probes.atoms[id];
    const bool wentOneWay = atom.whenFalse != noId && !(corpus.hasReached(atom.whenTrue) &&
                                                        corpus.hasReached(atom.whenFalse));
    const bool isBefore = probe.body == noId ? atom.origin != model::AtomOrigin::Postcondition
                                             : position(atom.place) <= position(goal.place);
    if (atom.body == probe.body && wentOneWay && isBefore && corpus.approachTo(id) &&
        (obstacle == noId || position(atom.place) > position(context.probes.atoms[obstacle].place)))
      obstacle = id;
  }
  return obstacle;
}

} // namespace

void describeNearestMisses(const UnitContext &context, const Corpus &corpus,
                           model::UnitReport &report) {
  for (model::Goal &goal : report.goals)
    if (goal.status == model::GoalStatus::Open && model::isCounted(goal.kind))
      if (const AtomId atom = obstacleTo(context, corpus, goal); atom != noId)
        goal.nearestMiss = missAt(context, context.probes.atoms[atom], *corpus.approachTo(atom));
}

} // namespace rbt::search

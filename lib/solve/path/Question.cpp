#include "Question.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace rbt::solve::path {
namespace {

/// Tells apart the inlined copies of a function.
const llvm::DILocation *copyOf(const llvm::Instruction &instruction) {
  return instruction.getDebugLoc() ? instruction.getDebugLoc().getInlinedAt() : nullptr;
}

} // namespace

Question::Question(Encoding &encoding, const model::ProbeTable &probes, const Outcomes &outcomes,
                   const std::vector<Given> &givens)
    : encoding(encoding), probes(probes), outcomes(outcomes),
      goal(encoding.formula.context.bool_val(false)),
      allGiven(encoding.formula.context.bool_val(true)) {
  // A probe whose id is not a constant could be any.
  for (const model::ProbeId probe : {outcomes.back(), model::noId}) {
    if (!occurs(probe))
      continue;
    for (const Occurrence &last : encoding.occurrences.at(probe)) {
      Term all = last.reached;
      for (const model::ProbeId earlier : llvm::drop_end(outcomes))
        all = both(all, occurs(model::noId) ? all : inSameEvaluation(earlier, last));
      goal = either(goal, all);
      lastOrder = std::max(lastOrder, last.order);
    }
  }
  for (const Given &given : givens) {
    const Term holds = encoding.formula.truth(Decision{given.condition, model::noId});
    givenPremises[&std::get<Decision>(encoding.formula.find(holds)->meaning)] = given.premise;
    allGiven = both(allGiven, holds);
  }
}

Term Question::inSameEvaluation(model::ProbeId earlier, const Occurrence &last) const {
  Term some = encoding.formula.context.bool_val(false);
  if (!occurs(earlier))
    return some;
  std::set<const llvm::Instruction *> settled;
  for (const Occurrence &occurrence : llvm::reverse(encoding.occurrences.at(earlier))) {
    const llvm::Instruction &probe = *occurrence.probe;
    if (occurrence.order > last.order || settled.contains(&probe) ||
        (probe.getDebugLoc() && last.probe->getDebugLoc() && copyOf(probe) != copyOf(*last.probe)))
      continue;
    some = either(some, occurrence.reached);
    // If both are in one loop, earlier iterations were other evaluations.
    const llvm::Loop *loop = encoding.loops.getLoopFor(probe.getParent());
    if (!loop || loop->contains(last.probe))
      settled.insert(&probe);
  }
  return some;
}

} // namespace rbt::solve::path

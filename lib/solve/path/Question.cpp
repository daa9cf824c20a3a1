#include "Question.h"

#include <fmt/format.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace rbt::solve::path {
namespace {

/// Tells apart the inlined copies of a function.
const llvm::DILocation *copyOf(const llvm::Instruction &instruction) {
  return instruction.getDebugLoc() ? instruction.getDebugLoc().getInlinedAt() : nullptr;
}

bool isTruthValue(const model::Probe &probe) {
  return probe.label == "true" || probe.label == "false";
}

std::string statementOf(const model::Probe &probe) {
  if (isTruthValue(probe))
    return fmt::format("{} is {}", probe.text, probe.label);
  return fmt::format("the switch on {} goes to {}", probe.text, probe.label);
}

std::string wording(Hazard::Kind kind, const llvm::DebugLoc &location) {
  const std::string place =
      location ? fmt::format(" at {}:{}", location->getFilename().str(), location.getLine()) : "";
  switch (kind) {
  case Hazard::Kind::SignedOverflow:
    return fmt::format("signed arithmetic that overflows, as it may{}, wraps around", place);
  case Hazard::Kind::StrayWrite:
    return fmt::format("the write{}, which may leave its array, changes no other variable", place);
  case Hazard::Kind::Unreachable:
    return fmt::format("execution does not go on from the point{} that the code calls unreachable",
                       place);
  }
  return "";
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

model::Proof Question::explain(Query &query, const Budget &budget) const {
  model::Proof proof;
  const auto add = [&](const model::Proof::Premise &premise) {
    if (llvm::none_of(proof.premises, [&](const model::Proof::Premise &other) {
          return other.place == premise.place && other.text == premise.text;
        }))
      proof.premises.push_back(premise);
  };
  for (const Query::Step &step : query.contradiction())
    if (const auto premise = premiseOf(step))
      add(*premise);
  if (const auto absent =
          llvm::find_if_not(outcomes, [&](model::ProbeId probe) { return occurs(probe); });
      absent != outcomes.end())
    add(whyAbsent(*absent));
  if (proof.premises.empty())
    add({probes.probes[outcomes.back()].place, "the conditions on the way here cannot all hold"});
  for (const Hazard::Kind kind :
       {Hazard::Kind::SignedOverflow, Hazard::Kind::StrayWrite, Hazard::Kind::Unreachable})
    if (const auto assumption = assumptionOn(kind, query, budget))
      proof.assumptions.push_back(*assumption);
  return proof;
}

std::optional<model::Proof::Premise> Question::premiseOf(const Query::Step &step) const {
  if (const auto given = givenPremises.find(step.decision); given != givenPremises.end())
    return given->second;
  const model::ProbeId id = step.decision->probe;
  if (id >= probes.probes.size() || probes.probes[id].label.empty())
    return std::nullopt;
  const model::Probe &probe = probes.probes[id];
  if (isTruthValue(probe)) {
    const model::Probe &opposite = probes.probes[id + 1];
    if (step.outcome)
      return {{probe.place, statementOf(*step.outcome ? probe : opposite)}};
    for (const model::ProbeId outcome : outcomes)
      if (outcome == id || outcome == id + 1)
        return {{probe.place, statementOf(probes.probes[outcome])}};
    return {{probe.place, fmt::format("{} goes either way", probe.text)}};
  }
  if (step.outcome == true || llvm::is_contained(outcomes, id))
    return {{probe.place, statementOf(probe)}};
  return {{probe.place, fmt::format("the switch on {} goes any way", probe.text)}};
}

/// Constants cut the probe off. The likeliest cause is the nearest condition before it that is
/// evaluated and only ever goes one way; what is said of that condition is true in any case.
model::Proof::Premise Question::whyAbsent(model::ProbeId id) const {
  const model::Probe &absent = probes.probes[id];
  const auto position = [](const model::Probe &probe) {
    return std::pair(probe.place.line, probe.place.column);
  };
  const model::Probe *cause = nullptr;
  for (const model::Atom &atom : probes.atoms) {
    if (atom.body != absent.body || atom.whenFalse == model::noId)
      continue;
    std::vector<model::ProbeId> ways{atom.whenFalse};
    if (atom.whenTrue != model::noId)
      ways.push_back(atom.whenTrue);
    for (const model::SwitchCase &label : atom.cases)
      ways.push_back(label.probe);
    const bool isItsOwn = llvm::is_contained(ways, id);
    const std::size_t all = ways.size();
    std::erase_if(ways, [&](model::ProbeId way) { return !occurs(way); });
    if (isItsOwn && ways.size() > 1)
      return {absent.place,
              fmt::format("{} never has a value that leads to {}", absent.text, absent.label)};
    if (ways.size() != 1 || all == 1)
      continue;
    const model::Probe &taken = probes.probes[ways[0]];
    if (isItsOwn ||
        (position(taken) <= position(absent) && (!cause || position(*cause) < position(taken))))
      cause = &taken;
    if (isItsOwn)
      break;
  }
  const model::Body &body = probes.bodies[absent.body];
  if (cause)
    return {cause->place, statementOf(*cause) + " whenever it is evaluated"};
  if (!occurs(body.entry))
    return {body.place, fmt::format("no call of {} is reached", body.name)};
  return {absent.place, "no path leads here"};
}

std::optional<std::string> Question::assumptionOn(Hazard::Kind kind, const Query &query,
                                                  const Budget &budget) const {
  std::vector<const Hazard *> suspects;
  Term some = encoding.formula.context.bool_val(false);
  for (const Hazard &hazard : encoding.hazards)
    if (hazard.kind == kind && (hazard.result ? query.mentions(*hazard.result)
                                              : goal.is_false() || hazard.order < lastOrder))
      some = either(some, suspects.emplace_back(&hazard)->happens);
  if (some.is_false())
    return std::nullopt;
  Query check(encoding.formula, budget);
  check.require(both(allGiven, some));
  const Query::Result result = check.solve();
  if (result == Query::Result::Impossible)
    return std::nullopt;
  const auto witness = llvm::find_if(suspects, [&](const Hazard *hazard) {
    return result == Query::Result::Undecided || check.valueOf(hazard->happens).is_true();
  });
  return wording(kind, (*witness)->instruction->getDebugLoc());
}

} // namespace rbt::solve::path

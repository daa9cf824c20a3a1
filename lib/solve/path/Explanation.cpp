// A refutation in the user's words.
#include "Normalise.h"
#include "Question.h"

#include "rbt/solve/PathSolver.h"

#include <fmt/format.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/Path.h>

namespace rbt::solve::path {
namespace {

constexpr std::size_t mostDefinitions = 4;
constexpr std::size_t mostValuesTraced = 64;

llvm::StringRef fileOf(const llvm::DebugLoc &location) {
  return llvm::sys::path::filename(location->getFilename());
}

/// The latest statement that begins on every way to the instruction.
const model::Probe *statementAround(const llvm::Instruction &instruction,
                                    const llvm::DominatorTree &dominators,
                                    const model::ProbeTable &probes) {
  for (const llvm::Instruction *at = &instruction; at;) {
    if (const model::ProbeId id = reachedProbe(*at);
        id < probes.probes.size() && probes.probes[id].kind == model::ProbeKind::Statement)
      return &probes.probes[id];
    const llvm::DomTreeNode *above = dominators.getNode(at->getParent())->getIDom();
    at = at->getPrevNode() ? at->getPrevNode()
         : above           ? above->getBlock()->getTerminator()
                           : nullptr;
  }
  return nullptr;
}

/// The C++ library marks what its own invariants rule out as unreachable.
bool isLibrarysPromise(const Hazard &hazard, const model::ProbeTable &probes) {
  return hazard.kind == Hazard::Kind::Unreachable &&
         llvm::none_of(probes.bodies, [&](const model::Body &body) {
           return llvm::sys::path::filename(body.place.file) ==
                  fileOf(hazard.instruction->getDebugLoc());
         });
}

bool isTruthValue(const model::Probe &probe) {
  return probe.label == "true" || probe.label == "false";
}

std::string statementOf(const model::Probe &probe) {
  if (isOfOperationKind(probe))
    return probe.text + (probe.kind == model::ProbeKind::Fault ? " goes wrong" : " goes right");
  if (isTruthValue(probe))
    return fmt::format("{} is {}", probe.text, probe.label);
  return fmt::format("the switch on {} goes to {}", probe.text, probe.label);
}

std::string wording(Hazard::Kind kind, const llvm::DebugLoc &location) {
  const std::string place =
      location ? fmt::format(" at {}:{}", fileOf(location).str(), location.getLine()) : "";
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

model::Proof Question::explain(Query &query, const Budget &budget) const {
  model::Proof proof;
  const auto add = [&](const model::Proof::Premise &premise) { addTo(proof, {{premise}}); };
  const std::vector<Query::Step> steps = query.contradiction();
  const auto isDefinite = [&](const Query::Step &step) {
    return step.outcome || llvm::is_contained(outcomes, step.decision->probe) ||
           (step.decision->probe != model::noId &&
            llvm::is_contained(outcomes, step.decision->probe + 1));
  };
  const Decision *last = nullptr;
  for (const Query::Step &step : llvm::make_filter_range(steps, isDefinite))
    if (const auto premise = premiseOf(step)) {
      add(*premise);
      last = step.decision;
    }
  // A condition that stands alone is contradicted by how its operands are computed.
  if (proof.premises.size() == 1)
    llvm::for_each(definitionsIn(*last), add);
  std::set<std::uint32_t> linesShown;
  for (const model::Proof::Premise &premise : proof.premises)
    linesShown.insert(premise.place.line);
  for (const Query::Step &step : steps)
    if (const auto premise = premiseOf(step); premise && !linesShown.contains(premise->place.line))
      add(*premise);
  if (const auto absent =
          llvm::find_if_not(outcomes, [&](model::ProbeId probe) { return occurs(probe); });
      absent != outcomes.end())
    add(whyAbsent(*absent));
  if (proof.premises.empty())
    add({probes.probes[outcomes.back()].place, "the conditions on the way here cannot all hold"});
  for (const Hazard::Kind kind :
       {Hazard::Kind::SignedOverflow, Hazard::Kind::StrayWrite, Hazard::Kind::Unreachable})
    if (const Hazard *hazard = hazardOf(kind, query, budget))
      proof.assumptions.push_back(wording(kind, hazard->instruction->getDebugLoc()));
  return proof;
}

std::optional<model::Proof::Premise> Question::premiseOf(const Query::Step &step) const {
  if (const auto given = givenPremises.find(step.decision); given != givenPremises.end())
    return given->second;
  const model::ProbeId id = step.decision->probe;
  if (id >= probes.probes.size())
    return std::nullopt;
  const model::Probe &probe = probes.probes[id];
  if (isOfOperationKind(probe))
    return {{probe.place, statementOf(probes.probes[outcomes.back()])}};
  if (probe.label.empty())
    return std::nullopt;
  if (isTruthValue(probe)) {
    const model::Probe &opposite = probes.probes[id + 1];
    if (step.outcome)
      return {{probe.place, statementOf(*step.outcome ? probe : opposite)}};
    for (const model::ProbeId outcome : outcomes)
      if (outcome == id || outcome == id + 1)
        return {{probe.place, statementOf(probes.probes[outcome])}};
    return {{probe.place, fmt::format("either outcome of {}", probe.text)}};
  }
  if (step.outcome == true || llvm::is_contained(outcomes, id))
    return {{probe.place, statementOf(probe)}};
  return {{probe.place, fmt::format("any case of the switch on {}", probe.text)}};
}

std::vector<model::Proof::Premise> Question::definitionsIn(const Decision &decision) const {
  if (!decision.source)
    return {};
  const model::Probe *own = statementAround(*decision.source, encoding.dominators, probes);
  llvm::SetVector<const model::Probe *> statements;
  llvm::SetVector<const llvm::Instruction *> values;
  values.insert(decision.source);
  for (std::size_t i = 0; i < std::min(values.size(), mostValuesTraced); ++i) {
    const llvm::Instruction &value = *values[i];
    const model::Probe *statement = statementAround(value, encoding.dominators, probes);
    if (const llvm::DebugLoc &location = value.getDebugLoc();
        statement && statement != own && location && statement->place.line == location.getLine())
      statements.insert(statement);
    for (const llvm::Value *operand : value.operands())
      if (const auto *computed = llvm::dyn_cast<llvm::Instruction>(operand))
        values.insert(computed);
  }
  std::vector<model::Proof::Premise> premises;
  for (const model::Probe *statement : statements.getArrayRef().take_front(mostDefinitions))
    premises.push_back({statement->place, llvm::StringRef(statement->text).rtrim(';').str()});
  return premises;
}

/// Constants cut the probe off. The likeliest cause is the nearest condition before it that is
/// evaluated and only ever goes one way; what is said of that condition is true in any case.
model::Proof::Premise Question::whyAbsent(model::ProbeId id) const {
  const model::Probe &absent = probes.probes[id];
  const auto position = [](const model::Probe &probe) {
    return std::pair(probe.place.line, probe.place.column);
  };
  if (isOfOperationKind(absent) && occurs(absent.kind == model::ProbeKind::Fault ? id + 1 : id - 1))
    return {absent.place, statementOf(absent)};
  const model::Probe *cause = nullptr;
  for (const model::Atom &atom : probes.atoms) {
    if (atom.body != absent.body || atom.whenFalse == model::noId ||
        isOfOperationKind(probes.probes[atom.whenFalse]))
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

/// Undefined behaviour of the kind that may happen and that the refutation may rest on.
const Hazard *Question::hazardOf(Hazard::Kind kind, const Query &query,
                                 const Budget &budget) const {
  std::vector<const Hazard *> suspects;
  Term some = encoding.formula.context.bool_val(false);
  for (const Hazard &hazard : encoding.hazards)
    if (hazard.kind == kind && !isLibrarysPromise(hazard, probes) &&
        (hazard.result ? query.mentions(*hazard.result)
                       : goal.is_false() || hazard.order < lastOrder))
      some = either(some, suspects.emplace_back(&hazard)->happens);
  if (some.is_false())
    return nullptr;
  some = both(allGiven, some);
  const auto [entry, isNew] = encoding.checkedHazards.try_emplace(some.id(), some, nullptr);
  const Hazard *&witness = entry->second.second;
  if (!isNew)
    return witness;
  const Budget afresh = budget.afresh();
  Query check(encoding.formula, afresh);
  check.require(some);
  if (const Query::Result result = check.solve(); result != Query::Result::Impossible)
    witness = *llvm::find_if(suspects, [&](const Hazard *hazard) {
      return result == Query::Result::Undecided || check.valueOf(hazard->happens).is_true();
    });
  return witness;
}

} // namespace rbt::solve::path

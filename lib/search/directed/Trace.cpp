#include "Trace.h"

namespace rbt::search {

using model::AtomOperator;

Trace traceOf(Campaign &campaign, const Words &input, std::string_view wonBy,
              const llvm::DenseSet<AtomId> &leftOut) {
  Trace trace;
  campaign.trace({&input, 1}, wonBy, [&](const Result &result) {
    trace.status = result.status;
    trace.logs.assign(result.logs.begin(), result.logs.end());
    if (!leftOut.empty())
      std::erase_if(trace.logs, [&](const Log &log) { return leftOut.contains(log.atom); });
    for (Log &log : trace.logs) {
      if (log.kind != RBT_STRING)
        continue;
      for (std::uint64_t *operand : {&log.left, &log.right}) {
        trace.texts.emplace_back(campaign.executor->operand(*operand));
        *operand = trace.texts.size() - 1;
      }
    }
  });
  return trace;
}

ProbeId outcomeOf(const model::Atom &atom, const Log &log) {
  if (atom.op != AtomOperator::Switch)
    return log.outcome ? atom.whenTrue : atom.whenFalse;
  if (atom.cases.empty())
    return atom.whenFalse;
  // Only the last range can wrap around, from a negative number to a positive one.
  const auto above = std::ranges::upper_bound(atom.cases, log.left, {}, &model::SwitchCase::low);
  const model::SwitchCase &label = above == atom.cases.begin() ? atom.cases.back() : above[-1];
  return log.left - label.low <= label.high - label.low ? label.probe : atom.whenFalse;
}

bool goSameWay(const model::ProbeTable &probes, const Log &a, const Log &b) {
  if (a.atom != b.atom || a.outcome != b.outcome)
    return false;
  // Only a switch logs no outcome while its operands decide the way.
  if (a.outcome || a.left == b.left)
    return true;
  const model::Atom &atom = probes.atoms[a.atom];
  return atom.op != AtomOperator::Switch || outcomeOf(atom, a) == outcomeOf(atom, b);
}

std::size_t firstDivergence(const model::ProbeTable &probes, std::span<const Log> logs,
                            std::span<const Log> other) {
  std::size_t index = 0;
  while (index < logs.size() && index < other.size() &&
         goSameWay(probes, logs[index], other[index]))
    ++index;
  return index;
}

Wide differenceFor(const model::Atom &atom, const Log &log, ProbeId outcome) {
  const bool wanted = outcome == atom.whenTrue;
  switch (atom.op) {
  case AtomOperator::Less: return wanted ? -1 : 0;
  case AtomOperator::LessEqual: return wanted ? 0 : 1;
  case AtomOperator::Greater: return wanted ? 1 : 0;
  case AtomOperator::GreaterEqual: return wanted ? 0 : -1;
  case AtomOperator::NotEqual: return wanted ? 1 : 0;
  case AtomOperator::Switch: break;
  default: return wanted ? 0 : 1;
  }
  const auto differenceAt = [&](Word selector) {
    return differenceOf({.kind = log.kind, .left = selector});
  };
  Wide beyondCases = 0;
  for (const model::SwitchCase &label : atom.cases) {
    if (label.probe == outcome)
      return differenceAt(label.low);
    beyondCases = std::max(beyondCases, differenceAt(label.high) + 1);
  }
  return beyondCases;
}

} // namespace rbt::search

// Flanagan and Leino's Houdini: assume every conjecture, drop those that some execution then
// breaks, and repeat. What is left is inductive.
#include "Invariants.h"

namespace rbt::solve::path {
namespace {

/// The indices of the conjectures that are left; none if the budget ends first.
std::optional<std::vector<std::size_t>>
survivors(Formula &formula, const std::vector<Conjecture> &conjectures, const Budget &budget) {
  Query query(formula, budget);
  std::vector<std::size_t> standing;
  std::vector<Term> assumed;
  Term someBroken = formula.context.bool_val(false);
  for (const Conjecture &conjecture : conjectures) {
    standing.push_back(assumed.size());
    const Term &literal = assumed.emplace_back(formula.truth());
    query.require(z3::implies(literal && conjecture.inLoop, conjecture.claim));
    someBroken = either(someBroken, both(literal, conjecture.broken));
  }
  query.require(someBroken);
  for (;;) {
    std::vector<Term> assumptions;
    assumptions.reserve(standing.size());
    for (const std::size_t i : standing)
      assumptions.push_back(assumed[i]);
    const Query::Result result = query.solve(assumptions);
    if (result != Query::Result::Possible)
      return result == Query::Result::Impossible ? std::optional(standing) : std::nullopt;
    std::erase_if(standing, [&](std::size_t i) {
      const bool isBroken = query.valueOf(conjectures[i].broken).is_true();
      if (isBroken)
        query.require(!assumed[i]);
      return isBroken;
    });
  }
}

} // namespace

bool findInvariants(Encoding &encoding, const Query &query, const Budget &budget) {
  bool found = false;
  for (LoopNest &nest : encoding.nests) {
    // Some work is kept for the question itself. The next one takes up the other loops.
    if (budget.workLeft < 2 * budget.work)
      break;
    if (nest.examinedAt >= budget.level ||
        llvm::none_of(nest.conjectures,
                      [&](const Conjecture &one) { return query.mentions(one.inLoop); }))
      continue;
    const auto standing = survivors(encoding.formula, nest.conjectures, budget);
    budget.check();
    nest.examinedAt = budget.level;
    if (!standing)
      continue;
    for (const std::size_t i : *standing) {
      const Conjecture &invariant = nest.conjectures[i];
      encoding.formula.state(invariant.inLoop, z3::implies(invariant.inLoop, invariant.claim));
      found = true;
    }
    nest.conjectures.clear();
  }
  return found;
}

} // namespace rbt::solve::path

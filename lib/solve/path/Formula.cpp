#include "Formula.h"

namespace rbt::solve::path {

Term Formula::add(const z3::sort &sort, Meaning meaning) {
  const Term variable = z3::to_expr(context, Z3_mk_fresh_const(context, "v", sort));
  if (std::holds_alternative<Approximation>(meaning))
    coarse.push_back(variable);
  variables[variable.id()] = {std::move(meaning), {}, held.size()};
  return held.emplace_back(variable);
}

Term Formula::truth(Meaning meaning) { return add(context.bool_sort(), std::move(meaning)); }

Term Formula::bits(unsigned width, Meaning meaning) {
  return add(context.bv_sort(width), std::move(meaning));
}

Term Formula::floatResult(const Term &reached, FloatOperation operation) {
  if (const auto constant = operation.constantResult())
    return *constant;
  const Term result = bits(operation.result.width());
  operation.result = result;
  variables[result.id()].meaning = DeferredFloat{reached, std::move(operation)};
  return result;
}

void Formula::state(const Term &variable, const Term &fact) {
  variables.at(variable.id()).facts.push_back(fact);
}

void Formula::alsoReached(const Term &deferred, const Term &reached) {
  Term &before = std::get<Deferred>(variables.at(deferred.id()).meaning).reached;
  before = either(before, reached);
}

Term Formula::decide(const Term &condition, model::ProbeId probe, const llvm::Instruction *source) {
  if (condition.isLiteral())
    return condition;
  const Term decision = truth(Decision{condition, probe, source});
  const Term opposite = held.emplace_back(negate(condition));
  decisions.insert_or_assign(condition.id(), decision);
  decisions.insert_or_assign(opposite.id(), negate(decision));
  return decision;
}

void Formula::settle(const Term &condition, bool holds) {
  if (condition.isLiteral())
    return;
  decisions.insert_or_assign(condition.id(), context.bool_val(holds));
  decisions.insert_or_assign(negate(condition).id(), context.bool_val(!holds));
}

Term Formula::decisionFor(const Term &condition) {
  const auto known = decisions.find(condition.id());
  return known == decisions.end() ? decide(condition, model::noId, nullptr) : known->second;
}

const Formula::Variable *Formula::find(const Term &term) const {
  const auto found = variables.find(term.id());
  return found == variables.end() ? nullptr : &found->second;
}

} // namespace rbt::solve::path

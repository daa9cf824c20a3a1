#include "Observations.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace rbt::spec {
namespace {

std::set<const Variable *> freeVariablesOf(const ExprPtr &expr) {
  std::set<const Variable *> used, own;
  forEachNode(expr, [&](const ExprPtr &node) {
    for (const Binder &binder : node->binders)
      own.insert(binder.variable);
    if (node->variable && node->variable->kind == VariableKind::Bound &&
        !own.contains(node->variable))
      used.insert(node->variable);
  });
  return used;
}

} // namespace

bool InitialObservations::isTimeless(const ExprPtr &observation) const {
  bool hasConstant = false, hasOther = false;
  forEachNode(observation, [&](const ExprPtr &node) {
    const Variable *variable = node->variable;
    hasConstant |= constants.contains(variable);
    hasOther |= variable && !constants.contains(variable) &&
                (variable->kind != VariableKind::Input || variable->type->pointee());
  });
  return hasConstant && !hasOther;
}

ExprPtr InitialObservations::askedEarly(const ExprPtr &expr) const {
  return isTimeless(expr) ? inInitialState(expr) : expr;
}

void InitialObservations::assume(const ExprPtr &condition) {
  for (const ExprPtr &part : conjuncts(condition))
    path.push_back({part});
}

ExprPtr InitialObservations::hoist(const ExprPtr &expr) {
  if (!observesProgram(expr))
    return expr;
  if (isObservation(*expr) && (expr->initial || isTimeless(expr)))
    return keep(inInitialState(expr));
  Expr copy = *expr;
  const std::size_t outer = path.size();
  for (Binder &binder : copy.binders) {
    binder.domain = hoist(binder.domain);
    path.push_back({nullptr, binder});
    if (copy.op == Op::Let)
      path.back().binder.domain =
          makeExpr(Op::SetOf, specification.setOf(binder.variable->type), {binder.domain},
                   binder.domain->text, binder.domain->place);
  }
  hoistOperands(copy);
  path.resize(outer);
  return std::make_shared<Expr>(std::move(copy));
}

void InitialObservations::hoistOperands(Expr &expr) {
  const bool endsWithCondition = expr.op >= Op::SetComprehension && expr.op <= Op::MapComprehension;
  if (endsWithCondition)
    assume(expr.operands.back() = hoist(expr.operands.back()));
  const std::size_t outer = path.size();
  for (std::size_t index = 0; index + endsWithCondition < expr.operands.size(); ++index) {
    const ExprPtr &operand = expr.operands[index] = hoist(expr.operands[index]);
    const bool leadsOnIfTrue =
        expr.op == Op::Implies || expr.op == Op::If || expr.op == Op::LetSuchThat;
    if (expr.op == Op::And || (leadsOnIfTrue && index == 0)) {
      assume(operand);
    } else if (expr.op == Op::Or) {
      assume(negation(operand));
    } else if (expr.op == Op::If && index == 1) {
      path.resize(outer);
      assume(negation(expr.operands[0]));
    }
  }
}

// Under a binder it is asked for each value that the bound variable can have, and kept in a map.
ExprPtr InitialObservations::keep(const ExprPtr &observation) {
  std::set<const Variable *> needed = freeVariablesOf(observation);
  for (const Step &step : llvm::reverse(path))
    if (needed.contains(step.binder.variable))
      needed.merge(freeVariablesOf(step.binder.domain));
  ExprPtr value = observation;
  std::vector<ExprPtr> conditions, keys;
  for (const Step &step : llvm::reverse(path)) {
    if (step.condition && !mentionsResult(step.condition) &&
        std::ranges::includes(needed, freeVariablesOf(step.condition)))
      conditions.insert(conditions.begin(), step.condition);
    if (!needed.erase(step.binder.variable))
      continue;
    const Variable &bound = *step.binder.variable;
    if (mentionsResult(step.binder.domain)) {
      refuse(
          observation->place,
          fmt::format("this is asked before the call, when '{}' is not known; range over what is "
                      "known then, as with a '~' in '{}'",
                      bound.name, step.binder.domain->text));
      return observation;
    }
    keys.push_back(makeVariable(bound));
    value = std::make_shared<Expr>(
        Expr{Op::MapComprehension,
             specification.mapOf(bound.type, value->type),
             observation->place,
             observation->text,
             {keys.back(), value, conjunction(std::exchange(conditions, {}))},
             {step.binder}});
  }
  auto kept =
      std::make_shared<Expr>(*makeVariable(variableFor(value, conjunction(conditions)), true));
  kept->text = observation->text;
  kept->place = observation->place;
  ExprPtr use = kept;
  for (const ExprPtr &key : llvm::reverse(keys))
    use =
        makeExpr(Op::Apply, use->type->element, {use, key}, observation->text, observation->place);
  return use;
}

const Variable &InitialObservations::variableFor(const ExprPtr &observation,
                                                 const ExprPtr &condition) {
  const auto known = llvm::find_if(
      variables, [&](const Variable *each) { return sameExpr(*each->observation, *observation); });
  if (known != variables.end() && isTrue(*(*known)->condition))
    return **known;
  // A condition may use the variables before this one, and no others.
  const auto isReady = [&](const ExprPtr &part) {
    return std::none_of(known, variables.end(),
                        [&](const Variable *later) { return mentions(part, *later); });
  };
  if (known != variables.end() && isReady(condition)) {
    (*known)->condition =
        isTrue(*condition) ? condition : disjunction({(*known)->condition, condition});
    return **known;
  }
  llvm::StringRef name = observation->text;
  if (!name.consume_front("~") && name.starts_with("old("))
    name = name.drop_front(4).drop_back();
  Variable &variable = specification.addVariable(name.str(), VariableKind::State, observation->type,
                                                 observation->place);
  variable.observation = observation;
  variable.condition = condition;
  process.observations.push_back(&variable);
  return *variables.emplace_back(&variable);
}

} // namespace rbt::spec

#include "Quantified.h"

#include "Linear.h"
#include "Lowering.h"
#include "rbt/spec/Variants.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::spec::acsl {

ExprPtr inlined(const Expr &call) {
  if (call.op != Op::Call || call.function->isRecursive)
    return nullptr;
  ExprPtr body = bodyOfCall(call);
  requireSmall(body);
  return body;
}

ExprPtr openValue(const Type *type) {
  return std::make_shared<Expr>(
      Expr{.op = Op::NoCase, .type = type, .text = "unspecified", .integer = leftOpen});
}

/// The one value of the variable for which the equation can hold, or null. Where a factor of 0 lets
/// every value do, the result is left open, unless nothing else depends on the variable.
static ExprPtr solutionOf(const Expr &equation, const Variable &variable, bool isOnlyUse) {
  if (equation.op != Op::Equal)
    return nullptr;
  for (const int side : {0, 1})
    if (equation.operand(side).variable == &variable)
      return equation.operands[1 - side];
  if (!equation.operand(0).type->is(TypeKind::Integer))
    return nullptr;
  Linear rest = Linear(equation.operands[0]).add(equation.operands[1], -1);
  if (const Integer factor = rest.extract(variable))
    return rest.dividedBy(-factor);
  for (const auto &[product, factor] : std::vector(rest.parts))
    for (const int side : {0, 1})
      if (product->op == Op::Multiply && product->operand(side).variable == &variable) {
        const ExprPtr dividend = rest.add(product, -factor).dividedBy(1), zero = makeNumber(0);
        const ExprPtr divisor = Linear().add(product->operands[1 - side], -factor).dividedBy(1);
        const auto ifZero = [&](const ExprPtr &tested, const ExprPtr &then, const ExprPtr &other) {
          return makeExpr(Op::If, intType(), {makeRelation(Op::Equal, tested, zero), then, other},
                          variable.name, equation.place);
        };
        return ifZero(divisor, isOnlyUse ? zero : ifZero(dividend, openValue(intType()), zero),
                      arithmetic(Op::Divide, dividend, divisor));
      }
  return nullptr;
}

void Quantified::state(ExprPtr body) {
  for (; isUniversal && body->op == Op::Implies; body = body->operands[1])
    llvm::append_range(conditions, conjuncts(body->operands[0]));
  if (isUniversal)
    claim = body;
  else
    llvm::append_range(conditions, conjuncts(body));
}

void Quantified::replace(const Variable &variable, const ExprPtr &value) {
  std::erase(variables, &variable);
  for (ExprPtr &condition : conditions)
    requireSmall(condition = substitute(condition, {{&variable, value}}));
  requireSmall(claim = substitute(claim, {{&variable, value}}));
  std::erase_if(conditions, [](const ExprPtr &condition) {
    return condition->op == Op::Equal && condition->operand(0).type->is(TypeKind::Integer) &&
           Linear(condition->operands[0]).add(condition->operands[1], -1).isZero();
  });
  if (const Type &type = *variable.type; type.least && type.greatest)
    conditions.insert(conditions.begin(),
                      {makeRelation(Op::GreaterEqual, value, makeNumber(*type.least)),
                       makeRelation(Op::LessEqual, value, makeNumber(*type.greatest))});
}

bool Quantified::eliminateOne() {
  // A value that needs no other variable comes first.
  for (const bool mayNeedOthers : {false, true})
    for (const ExprPtr &condition : conditions)
      for (const Variable *variable : variables) {
        const auto uses = [&](const ExprPtr &expr) { return mentions(expr, *variable); };
        const ExprPtr value = solutionOf(*condition, *variable,
                                         llvm::count_if(conditions, uses) == 1 && !uses(claim));
        if (!value || llvm::any_of(variables, [&](const Variable *other) {
              return (other == variable || !mayNeedOthers) && mentions(value, *other);
            }))
          continue;
        replace(*variable, value);
        return true;
      }
  return false;
}

std::vector<Quantified> Quantified::rewritten() const {
  std::vector<Quantified> parts;
  const auto withClaim = [&](const ExprPtr &condition, const ExprPtr &body) {
    Quantified &part = parts.emplace_back(*this);
    llvm::append_range(part.conditions, conjuncts(condition));
    part.state(body);
  };
  if (Quantified solved = *this; solved.eliminateOne())
    return {solved};
  for (const auto &[index, condition] : llvm::enumerate(conditions)) {
    const ExprPtr body = inlined(*condition);
    const auto isUsed = [&](const Variable *variable) { return mentions(condition, *variable); };
    if ((!body && condition->op != Op::Or) || llvm::none_of(variables, isUsed))
      continue;
    for (const ExprPtr &choice : body ? std::vector{body} : condition->operands) {
      std::vector<ExprPtr> &own = parts.emplace_back(*this).conditions;
      const std::vector<ExprPtr> added = conjuncts(choice);
      own.insert(own.erase(own.begin() + static_cast<long>(index)), added.begin(), added.end());
    }
    return parts;
  }
  const std::vector<ExprPtr> &operands = claim->operands;
  if (const ExprPtr body = inlined(*claim)) {
    withClaim(makeBool(true), body);
  } else if (claim->op == Op::And) {
    for (const ExprPtr &operand : operands)
      withClaim(makeBool(true), operand);
  } else if (claim->op == Op::If) {
    for (const int arm : {1, 2})
      if (!isTrue(*operands[arm]))
        withClaim(arm == 1 ? operands[0] : negation(operands[0]), operands[arm]);
  } else if (claim->op == Op::Or) {
    std::vector<ExprPtr> denied;
    llvm::transform(operands, std::back_inserter(denied), negation);
    withClaim(conjunction(denied), makeBool(false));
  } else if (claim->op == Op::Not) {
    withClaim(operands[0], makeBool(false));
  } else if (claim->op == Op::NotEqual && claim->operand(0).type->is(TypeKind::Integer)) {
    withClaim(makeRelation(Op::Equal, operands[0], operands[1]), makeBool(false));
  }
  return parts;
}

} // namespace rbt::spec::acsl

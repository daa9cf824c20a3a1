#include "Bounds.h"

#include "Linear.h"

namespace rbt::spec::acsl {

Bounds::Bounds(std::vector<const Variable *> variables, std::vector<ExprPtr> conditions)
    : variables(std::move(variables)), conditions(std::move(conditions)),
      isEnsured(this->conditions.size()) {}

/// Whether it can be evaluated where the conditions before it do not hold.
static bool isTotal(const ExprPtr &expr) {
  bool total = true;
  forEachNode(expr, [&](const ExprPtr &node) {
    total &= node->op <= Op::Variable || (node->op >= Op::Negate && node->op <= Op::Multiply);
  });
  return total;
}

// The condition is brought to `factor * variable + rest <= 0`. A variable in `rest` that is not
// among the first `known` is replaced by a bound of its own.
Bounds::Bound Bounds::boundFrom(std::size_t condition, std::size_t variable, Side side,
                                std::size_t known, const std::vector<bool> &visited) const {
  const Expr &relation = *conditions[condition];
  if (relation.op < Op::Equal || relation.op > Op::GreaterEqual || relation.op == Op::NotEqual ||
      !relation.operand(0).type->is(TypeKind::Integer) || effortLeft == 0)
    return {};
  --effortLeft;
  const auto form = [&](int sign) {
    return Linear().add(relation.operands[0], sign).add(relation.operands[1], -sign);
  };
  Linear rest = form(relation.op >= Op::Greater ? -1 : 1);
  if (relation.op == Op::Equal && Linear(rest).extract(*variables[variable]) * side < 0)
    rest = form(-1);
  rest.constant += relation.op == Op::Less || relation.op == Op::Greater;
  const Integer factor = rest.extract(*variables[variable]);
  if (factor * side <= 0)
    return {};
  bool isExact = factor == side && relation.op != Op::Equal;
  for (std::size_t other = known; other < variables.size(); ++other) {
    const Integer weight = rest.extract(*variables[other]);
    if (weight == 0)
      continue;
    const Bound inner =
        visited[other] ? Bound{} : bound(other, weight > 0 ? Low : High, known, visited);
    if (!inner.value)
      return {};
    rest.add(inner.value, weight);
    isExact = false;
  }
  const ExprPtr value = rest.dividedBy(-factor);
  for (std::size_t other = known; other < variables.size(); ++other)
    if (mentions(value, *variables[other]))
      return {};
  return {value, isExact ? std::vector{condition} : std::vector<std::size_t>{}};
}

Bounds::Bound Bounds::bound(std::size_t variable, Side side, std::size_t known,
                            std::vector<bool> visited) const {
  visited[variable] = true;
  Bound best;
  for (std::size_t condition = 0; condition < conditions.size(); ++condition) {
    Bound next = boundFrom(condition, variable, side, known, visited);
    if (!best.value) {
      best = std::move(next);
    } else if (next.value && !next.ensured.empty() && isTotal(next.value) &&
               best.ensured.size() < 4) {
      best.value = makeExpr(side == High ? Op::Min : Op::Max, intType(), {best.value, next.value},
                            best.value->text, best.value->place);
      best.ensured.push_back(condition);
    }
  }
  return best;
}

ExprPtr Bounds::rangeOf(std::size_t variable) {
  const Type &type = *variables[variable]->type;
  const std::vector<bool> visited(variables.size());
  Bound low = bound(variable, Low, variable, visited);
  Bound high = bound(variable, High, variable, visited);
  const bool isSmallType = type.greatest && *type.greatest <= UINT8_MAX;
  if ((!high.value && !isSmallType) || (!low.value && !isSmallType && type.least != 0))
    return nullptr;
  const auto within = [&](Bound &end, Op op, const std::optional<Integer> &limit) {
    for (const std::size_t condition : end.ensured)
      isEnsured[condition] = true;
    if (!limit || !end.value)
      return limit ? makeNumber(*limit) : end.value;
    return makeExpr(op, intType(), {end.value, makeNumber(*limit)}, end.value->text,
                    end.value->place);
  };
  const ExprPtr first = within(low, Op::Max, type.least);
  const ExprPtr last = within(high, Op::Min, type.greatest);
  static const Type integers{.kind = TypeKind::Set, .element = intType()};
  return makeExpr(Op::Range, &integers, {first, last}, first->text + " .. " + last->text,
                  last->place);
}

std::vector<ExprPtr> Bounds::remaining() const {
  std::vector<ExprPtr> rest;
  for (std::size_t index = 0; index < conditions.size(); ++index)
    if (!isEnsured[index])
      rest.push_back(conditions[index]);
  return rest;
}

} // namespace rbt::spec::acsl

#include "Linear.h"

#include "rbt/spec/Constants.h"

#include <algorithm>

namespace rbt::spec::acsl {

static bool isSmall(Integer value) { return value >= INT32_MIN && value <= INT32_MAX; }

static bool isSmallLiteral(const Expr &expr) {
  return expr.op == Op::Literal && isSmall(expr.integer);
}

ExprPtr arithmetic(Op op, const ExprPtr &left, const ExprPtr &right) {
  const bool isSum = op == Op::Add || op == Op::Subtract;
  if (isSmallLiteral(*left) && isSmallLiteral(*right) && (isSum || op == Op::Multiply))
    return makeNumber(*calculate(op, left->integer, right->integer));
  const auto is = [](const ExprPtr &expr, Integer value) {
    return expr->op == Op::Literal && expr->integer == value;
  };
  if ((isSum && is(right, 0)) || ((op == Op::Multiply || op == Op::Divide) && is(right, 1)))
    return left;
  if (op == Op::Add && is(left, 0))
    return right;
  const char *sign = op == Op::Add        ? " + "
                     : op == Op::Subtract ? " - "
                     : op == Op::Multiply ? " * "
                                          : " / ";
  return makeExpr(op, intType(), {left, right},
                  operandText(*left, op) + sign + operandText(*right, op), left->place);
}

// A large constant or factor stays a part of its own, so that nothing here can overflow.
Linear &Linear::add(const ExprPtr &expr, Integer factor) {
  if (factor == 0)
    return *this;
  if (isSmallLiteral(*expr)) {
    constant += factor * expr->integer;
    return *this;
  }
  if (expr->op == Op::Add || expr->op == Op::Subtract)
    return add(expr->operands[0], factor)
        .add(expr->operands[1], expr->op == Op::Add ? factor : -factor);
  if (expr->op == Op::Negate)
    return add(expr->operands[0], -factor);
  for (const int side : {0, 1})
    if (expr->op == Op::Multiply && isSmallLiteral(expr->operand(side)) &&
        isSmall(factor * expr->operand(side).integer))
      return add(expr->operands[1 - side], factor * expr->operand(side).integer);
  const auto same =
      std::ranges::find_if(parts, [&](const Part &part) { return sameExpr(*part.expr, *expr); });
  if (same == parts.end())
    parts.push_back({expr, factor});
  else if ((same->factor += factor) == 0)
    parts.erase(same);
  return *this;
}

Integer Linear::extract(const Variable &variable) {
  const auto own =
      std::ranges::find(parts, &variable, [](const Part &part) { return part.expr->variable; });
  if (own == parts.end())
    return 0;
  const Integer factor = own->factor;
  parts.erase(own);
  return factor;
}

ExprPtr Linear::dividedBy(Integer divisor) const {
  const bool isExact = constant % divisor == 0 && std::ranges::all_of(parts, [&](const Part &part) {
                         return part.factor % divisor == 0;
                       });
  const Integer shared = isExact ? divisor : 1;
  ExprPtr sum = makeNumber(0);
  const auto append = [&](const ExprPtr &expr, Integer factor) {
    sum = arithmetic(factor < 0 ? Op::Subtract : Op::Add, sum,
                     arithmetic(Op::Multiply, expr, makeNumber(factor < 0 ? -factor : factor)));
  };
  for (const Part &part : parts)
    append(part.expr, part.factor / shared);
  append(makeNumber(1), constant / shared);
  return arithmetic(Op::Divide, sum, makeNumber(divisor / shared));
}

} // namespace rbt::spec::acsl

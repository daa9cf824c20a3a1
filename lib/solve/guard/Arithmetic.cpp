// Operators on numbers.
#include "Evaluator.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace rbt::solve::guard {
namespace {

using spec::ExprPtr;
using spec::Integer;
using spec::Op;

constexpr unsigned widestMask = 126;

Term powerOfTwo(z3::context &context, unsigned exponent) {
  return integer(context, Integer{1} << exponent);
}

/// Z3 divides so that the remainder is never negative.
Term truncating(Op op, const Term &dividend, const Term &divisor) {
  const auto euclidean = [&](const Term &number) {
    return computed(op == Op::Divide ? number / divisor : z3::mod(number, divisor));
  };
  const Term zero = integer(dividend.ctx(), 0);
  const Term isMirrored = isBelow(op == Op::Modulo ? divisor : dividend, zero);
  return select(isMirrored, computed(-euclidean(computed(-dividend))), euclidean(dividend));
}

/// The sum of each run of the mask's ones.
Term masked(const Term &number, Integer mask) {
  if (mask < 0)
    return subtract(number, masked(number, ~mask));
  z3::context &context = number.ctx();
  Term sum = integer(context, 0);
  for (unsigned low = 0; low < widestMask; ++low) {
    unsigned high = low;
    while (high < widestMask && (mask >> high & 1))
      ++high;
    if (high > low)
      sum = add(sum, subtract(computed(z3::mod(number, powerOfTwo(context, high))),
                              computed(z3::mod(number, powerOfTwo(context, low)))));
    low = high;
  }
  return sum;
}

double inDoubles(Op op, double left, double right) {
  switch (op) {
  case Op::Add: return left + right;
  case Op::Subtract: return left - right;
  case Op::Multiply: return left * right;
  default: return left / right;
  }
}

Term inRationals(Op op, const Term &left, const Term &right) {
  switch (op) {
  case Op::Add: return left + right;
  case Op::Subtract: return left - right;
  case Op::Multiply: return left * right;
  default: return left / right;
  }
}

} // namespace

Value Evaluator::integerOperator(const ExprPtr &expr, const Values &operands, const Scope &scope) {
  const Op op = expr->op;
  const Term zero = encoding.number(0);
  Term result = operands[0].term();
  if (op == Op::Negate || op == Op::Complement)
    return scalarValue(subtract(encoding.number(op == Op::Negate ? 0 : -1), result));
  if (op == Op::Abs)
    return scalarValue(magnitude(result));
  for (const Value &operand : llvm::drop_begin(operands)) {
    const Term &next = operand.term();
    switch (op) {
    case Op::Add: result = add(result, next); break;
    case Op::Subtract: result = subtract(result, next); break;
    case Op::Multiply: result = computed(result * next); break;
    case Op::Min: result = select(isBelow(next, result), next, result); break;
    case Op::Max: result = select(isBelow(result, next), next, result); break;
    case Op::Divide:
    case Op::Remainder:
    case Op::Modulo:
      requireThat(negate(isSame(next, zero)), expr, scope);
      result = integerOf(next) == 0 ? zero : truncating(op, result, next);
      break;
    case Op::BitAnd:
    case Op::BitOr:
    case Op::BitXor: result = bitOperator(expr, result, next, scope).term(); break;
    default:
      requireThat(isAtMost(zero, next), expr, scope);
      result = exponential(expr, result, next, scope).term();
    }
  }
  return scalarValue(result);
}

Value Evaluator::bitOperator(const ExprPtr &expr, const Term &left, const Term &right,
                             const Scope &scope) {
  const auto isMask = [](const Term &term) {
    const auto value = integerOf(term);
    return value && (*value >> widestMask == 0 || *value >> widestMask == -1);
  };
  Term common = encoding.number(0);
  Term fits = encoding.truth(true);
  if (isMask(left) || isMask(right)) {
    common = isMask(right) ? masked(left, *integerOf(right)) : masked(right, *integerOf(left));
  } else {
    const unsigned width = std::clamp<std::size_t>(2 * encoding.bound.value_or(0), 8, 64);
    Term leftSum = common;
    Term rightSum = common;
    for (unsigned bit = 0; bit < width; ++bit) {
      const auto worth = [&](const Term &isSet) {
        return select(isSet, powerOfTwo(encoding.context, bit), encoding.number(0));
      };
      const Term inLeft = encoding.fresh(encoding.context.bool_sort());
      const Term inRight = encoding.fresh(encoding.context.bool_sort());
      leftSum = add(leftSum, worth(inLeft));
      rightSum = add(rightSum, worth(inRight));
      common = add(common, worth(both(inLeft, inRight)));
    }
    const Integer greatest = (Integer{1} << width) - 1;
    fits = both(isBetween(left, 0, greatest), isBetween(right, 0, greatest));
    encoding.facts.push_back(implies(fits, both(isSame(left, leftSum), isSame(right, rightSum))));
  }
  const Term merged = subtract(add(left, right), common);
  return approximate(expr, scope, fits,
                     scalarValue(expr->op == Op::BitAnd  ? common
                                 : expr->op == Op::BitOr ? merged
                                                         : subtract(merged, common)));
}

/// A power or a shift, as a table of the small exponents.
Value Evaluator::exponential(const ExprPtr &expr, const Term &base, const Term &exponent,
                             const Scope &scope) {
  const bool isPower = expr->op == Op::Power;
  const auto known = integerOf(exponent);
  const Integer most = isPower && !base.is_numeral() ? 8 : known ? widestMask : 64;
  Term result = encoding.number(0);
  Term factor = encoding.number(1);
  for (Integer count = 0; count <= std::min(most, known.value_or(most)); ++count) {
    if (const Term isThis = isSame(exponent, encoding.number(count)); !isThis.is_false())
      result = select(isThis,
                      isPower                     ? factor
                      : expr->op == Op::ShiftLeft ? computed(base * factor)
                                                  : computed(base / factor),
                      result);
    factor = isPower ? computed(factor * base)
                     : powerOfTwo(encoding.context, std::min<unsigned>(count + 1, widestMask));
  }
  return approximate(expr, scope, isAtMost(exponent, encoding.number(most)), scalarValue(result));
}

Value Evaluator::realLiteral(double real) {
  Value value = scalarValue(rational(encoding.context, std::isnan(real) ? 0 : real));
  value.isFinite = std::isfinite(real);
  if (std::isnan(real))
    value.isNaN = encoding.truth(true);
  return value;
}

Value Evaluator::integerAsReal(const Term &whole) {
  if (const auto known = integerOf(whole))
    return realLiteral(static_cast<double>(*known));
  Value value{.scalar = Term(z3::to_real(whole)), .isFinite = true};
  constexpr Integer lastExact = Integer{1} << 53;
  if (!encoding.bound)
    value.scalar = select(isBetween(whole, -lastExact, lastExact), value.term(),
                          encoding.apply("round", {value.term()}, encoding.context.real_sort()));
  return value;
}

/// With a bound it is exact. Without one, all that is known of rounding is that it never passes a
/// number that needs none.
Value Evaluator::roundedOperation(Op op, const Value &left, const Value &right) {
  const bool areFinite = left.isFinite && right.isFinite;
  if (areFinite && left.term().is_numeral() && right.term().is_numeral())
    return realLiteral(inDoubles(op, doubleOf(left.term()), doubleOf(right.term())));
  const Term exact = inRationals(op, left.term(), right.term());
  const Term no = encoding.truth(false);
  const Term hasNaN = either(left.isNaN.value_or(no), right.isNaN.value_or(no));
  if (encoding.bound) {
    encoding.isUnrounded = true;
    return {.scalar = exact, .isNaN = hasNaN, .isFinite = areFinite};
  }
  const z3::sort real = encoding.context.real_sort();
  if (!areFinite) {
    const std::string name = "operator" + std::to_string(static_cast<int>(op));
    const std::vector<Term> operands{left.term(), right.term()};
    return {.scalar = encoding.apply(name, operands, real),
            .isNaN = either(hasNaN, encoding.apply(name, operands, encoding.context.bool_sort()))};
  }
  const Term rounded = encoding.apply("round", {exact}, real);
  for (const Term &mark : {left.term(), right.term(), rational(encoding.context, 0)})
    encoding.facts.emplace_back((exact < mark || rounded >= mark) &&
                                (exact > mark || rounded <= mark));
  return scalarValue(rounded);
}

Value Evaluator::realOperator(const ExprPtr &expr, const Values &operands, const Scope &scope) {
  const Op op = expr->op;
  const Term no = encoding.truth(false);
  Value result = operands[0];
  result.handle.reset();
  if (op == Op::Negate || op == Op::Abs) {
    result.scalar = op == Op::Abs ? magnitude(result.term()) : computed(-result.term());
    return result;
  }
  if (op == Op::Floor) {
    if (!result.isFinite)
      requireThat(encoding.bound ? negate(result.isNaN.value_or(no))
                                 : opaqueTerm(expr, scope, encoding.context.bool_sort()),
                  expr, scope);
    return scalarValue(
        computed(z3::to_expr(encoding.context, Z3_mk_real2int(encoding.context, result.term()))));
  }
  for (const Value &next : llvm::drop_begin(operands)) {
    const Term isZero =
        both(negate(next.isNaN.value_or(no)), isSame(next.term(), rational(encoding.context, 0)));
    if (op == Op::Modulo || (op == Op::Divide && expr->type->finite))
      requireThat(negate(isZero), expr, scope);
    if (op == Op::Min || op == Op::Max) {
      const Term isBetter =
          op == Op::Min ? isBelow(next.term(), result.term()) : isBelow(result.term(), next.term());
      result = encoding.choose(
          either(result.isNaN.value_or(no), both(negate(next.isNaN.value_or(no)), isBetter)), next,
          result);
    } else if (op == Op::Divide && !expr->type->finite) {
      result = approximate(expr, scope, negate(isZero), roundedOperation(op, result, next));
    } else if (op <= Op::Divide) {
      result = roundedOperation(op, result, next);
    } else if (op == Op::Power && encoding.bound &&
               next.term().same(rational(encoding.context, 2))) {
      result = roundedOperation(Op::Multiply, result, result);
    } else {
      return opaque(expr, scope);
    }
  }
  return result;
}

} // namespace rbt::solve::guard

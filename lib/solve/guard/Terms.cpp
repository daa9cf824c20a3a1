#include "Terms.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace rbt::solve::guard {

Term integer(z3::context &context, spec::Integer value) {
  if (value == static_cast<std::int64_t>(value))
    return context.int_val(static_cast<std::int64_t>(value));
  return context.int_val(spec::toString(value).c_str());
}

Term rational(z3::context &context, double value) {
  if (std::isinf(value))
    return computed(rational(context, std::copysign(0x1p1023, value)) * 2);
  // Enough places for every double to be written exactly.
  const int places = value == std::floor(value) ? 0 : 53 - std::ilogb(value);
  return context.real_val(fmt::format("{:.{}f}", value, places).c_str());
}

std::optional<spec::Integer> integerOf(const Term &term) {
  if (!term.is_numeral() || !term.is_int())
    return std::nullopt;
  if (std::int64_t small = 0; term.is_numeral_i64(small))
    return small;
  llvm::StringRef digits = Z3_get_numeral_string(term.ctx(), term);
  const int sign = digits.consume_front("-") ? -1 : 1;
  if (digits.size() > 38)
    return std::nullopt;
  spec::Integer value = 0;
  for (const char digit : digits)
    value = value * 10 + (digit - '0');
  return sign * value;
}

double doubleOf(const Term &number) {
  constexpr int placesOfRoot = 30;
  constexpr int placesOfLeastDouble = 345;
  const int places = number.is_algebraic() ? placesOfRoot : placesOfLeastDouble;
  return std::strtod(number.get_decimal_string(places).c_str(), nullptr);
}

Term computed(const Term &term) {
  for (unsigned index = 0; index < term.num_args(); ++index)
    if (!Term(term.arg(index)).isLiteral())
      return term;
  return term.simplify();
}

Term implies(const Term &condition, const Term &consequence) {
  return either(negate(condition), consequence);
}

Term select(const Term &condition, const Term &ifTrue, const Term &ifFalse) {
  if (condition.is_true() || ifTrue.same(ifFalse))
    return ifTrue;
  return condition.is_false() ? ifFalse : Term(z3::ite(condition, ifTrue, ifFalse));
}

Term isSame(const Term &left, const Term &right) {
  if (left.same(right) || (left.isLiteral() && right.isLiteral()))
    return left.ctx().bool_val(left.same(right));
  return left == right;
}

Term isBelow(const Term &left, const Term &right) {
  const auto first = integerOf(left);
  const auto second = integerOf(right);
  return first && second ? Term(left.ctx().bool_val(*first < *second)) : computed(left < right);
}

Term isAtMost(const Term &left, const Term &right) { return negate(isBelow(right, left)); }

Term isBetween(const Term &value, spec::Integer least, spec::Integer greatest) {
  return both(isAtMost(integer(value.ctx(), least), value),
              isAtMost(value, integer(value.ctx(), greatest)));
}

Term add(const Term &left, const Term &right) {
  if (integerOf(left) == 0)
    return right;
  return integerOf(right) == 0 ? left : computed(left + right);
}

Term subtract(const Term &left, const Term &right) {
  return integerOf(right) == 0 ? left : computed(left - right);
}

Term magnitude(const Term &number) {
  return select(computed(number < 0), computed(-number), number);
}

Term counted(const Term &truth) {
  return select(truth, integer(truth.ctx(), 1), integer(truth.ctx(), 0));
}

} // namespace rbt::solve::guard

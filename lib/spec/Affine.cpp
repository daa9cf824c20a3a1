#include "Affine.h"

#include "Comparisons.h"
#include "rbt/spec/Constants.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::spec {

Affine Affine::plus(const Affine &other, Integer factor) const {
  Affine sum = *this;
  sum.constant += factor * other.constant;
  for (const auto &[unknown, weight] : other.weights)
    if ((sum.weights[unknown] += factor * weight) == 0)
      sum.weights.erase(unknown);
  return sum;
}

Affine Unknowns::add(const Affine &low, const Affine &high) {
  if (low == high)
    return low;
  Affine unknown;
  unknown.weights[ranges.size()] = 1;
  ranges.emplace_back(low, high);
  return unknown;
}

Integer Unknowns::least(Affine value) const {
  while (!value.isConstant()) {
    const auto [latest, weight] = *value.weights.rbegin();
    value.weights.erase(latest);
    value = value.plus(weight > 0 ? ranges[latest].first : ranges[latest].second, weight);
  }
  return value.constant;
}

std::optional<Affine> Unknowns::apply(Op op, const Affine &left, const Affine &right) const {
  if (left.isConstant() && right.isConstant())
    return calculate(op, left.constant, right.constant);
  const Integer low = least(left - right), high = greatest(left - right);
  if (const Orders admitted = ordersOf(op)) {
    const Orders possible = (low < 0) * Below | (low <= 0 && high >= 0) * Same | (high > 0) * Above;
    const Orders both = possible & admitted;
    return both == possible || !both ? std::optional<Affine>(both != 0) : std::nullopt;
  }
  if (op == Op::Add || op == Op::Subtract)
    return op == Op::Add ? left + right : left - right;
  if ((op == Op::Min || op == Op::Max) && (low >= 0 || high <= 0))
    return (high <= 0) == (op == Op::Min) ? left : right;
  if (!right.isConstant())
    return op == Op::Multiply && left.isConstant() ? apply(op, right, left) : std::nullopt;
  const Integer by = right.constant;
  // A cast to a type that has room for the value.
  if (op == Op::BitAnd && (by & (by + 1)) == 0 && least(left) >= 0 && high <= 0)
    return left;
  if (op == Op::Multiply && INT32_MIN <= by && by <= INT32_MAX)
    return Affine().plus(left, by);
  if (op == Op::Divide && by < 0)
    return apply(op, Affine() - left, -by);
  const auto isMultiple = [&](const auto &term) { return term.second % by == 0; };
  if (op < Op::Divide || op > Op::Modulo || by <= 0 || !llvm::all_of(left.weights, isMultiple))
    return std::nullopt;
  const Integer rest = *calculate(Op::Modulo, left.constant, by);
  Affine quotient = (left.constant - rest) / by;
  for (const auto &[unknown, weight] : left.weights)
    quotient.weights[unknown] = weight / by;
  // Below 0, the operators round another way.
  return rest && least(left) < 0 ? std::nullopt : std::optional(op == Op::Divide ? quotient : rest);
}

} // namespace rbt::spec

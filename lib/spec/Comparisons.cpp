#include "Comparisons.h"

#include <algorithm>

namespace rbt::spec {
namespace {

struct Comparison {
  const Expr *left;
  const Expr *right;
  Orders orders;

  Comparison reversed() const { return {right, left, mirrored(orders)}; }
};

/// The facts that compare `subject` with something, turned so that it is on the left.
std::vector<Comparison> comparisonsOf(const Expr &subject, const std::vector<ExprPtr> &facts) {
  std::vector<Comparison> found;
  for (const ExprPtr &fact : facts) {
    if (!ordersOf(fact->op))
      continue;
    const Comparison comparison{&fact->operand(0), &fact->operand(1), ordersOf(fact->op)};
    if (sameExpr(*comparison.left, subject))
      found.push_back(comparison);
    else if (sameExpr(*comparison.right, subject))
      found.push_back(comparison.reversed());
  }
  return found;
}

bool isWholeLiteral(const Expr &expr) {
  return expr.op == Op::Literal &&
         (expr.type->is(TypeKind::Integer) || expr.type->is(TypeKind::Char) ||
          expr.type->is(TypeKind::Enumeration));
}

/// Whether `x ? a.right` and `x ? b.right` exclude each other.
bool exclude(const Comparison &a, const Comparison &b) {
  if (sameExpr(*a.right, *b.right))
    return (a.orders & b.orders) == 0;
  if (a.right->op != Op::Literal || b.right->op != Op::Literal)
    return false;
  if (a.right->type->is(TypeKind::Real) && b.right->type->is(TypeKind::Real))
    return a.right->real < b.right->real && !(a.orders & Above) && !(b.orders & Below);
  return a.right->type->isString() && a.orders == Same && b.orders == Same;
}

bool hasNoValue(const Expr &subject, const std::vector<ExprPtr> &facts) {
  const Bounds bounds = boundsOf(subject, facts);
  if (bounds.least && bounds.greatest && *bounds.least > *bounds.greatest)
    return true;
  const std::vector<Comparison> comparisons = comparisonsOf(subject, facts);
  for (const Comparison &first : comparisons) {
    Orders orders = first.orders;
    for (const Comparison &second : comparisons) {
      if (sameExpr(*first.right, *second.right))
        orders &= second.orders;
      if (orders == 0 || exclude(first, second))
        return true;
    }
  }
  return false;
}

bool refuted(const ExprPtr &predicate, const std::vector<ExprPtr> &facts);

bool established(const ExprPtr &predicate, const std::vector<ExprPtr> &facts) {
  const auto holds = [&](const ExprPtr &part) { return established(part, facts); };
  if (std::ranges::any_of(facts, [&](const ExprPtr &fact) { return sameExpr(*fact, *predicate); }))
    return true;
  if (predicate->op == Op::And)
    return std::ranges::all_of(predicate->operands, holds);
  if (predicate->op == Op::Or)
    return std::ranges::any_of(predicate->operands, holds);
  return ordersOf(predicate->op) && negation(predicate)->op != Op::Not &&
         refuted(negation(predicate), facts);
}

bool refuted(const ExprPtr &predicate, const std::vector<ExprPtr> &facts) {
  const auto fails = [&](const ExprPtr &part) { return refuted(part, facts); };
  switch (predicate->op) {
  case Op::Not: return established(predicate->operands[0], facts);
  case Op::And: return std::ranges::any_of(predicate->operands, fails);
  case Op::Or: return std::ranges::all_of(predicate->operands, fails);
  case Op::In:
  case Op::NotIn: return established(negation(predicate), facts);
  default: break;
  }
  if (!ordersOf(predicate->op))
    return isFalse(*predicate);
  std::vector<ExprPtr> together = facts;
  together.push_back(predicate);
  return std::ranges::any_of(predicate->operands, [&](const ExprPtr &operand) {
    return operand->op != Op::Literal && hasNoValue(*operand, together);
  });
}

} // namespace

Orders ordersOf(Op op) {
  switch (op) {
  case Op::Equal: return Same;
  case Op::NotEqual: return Below | Above;
  case Op::Less: return Below;
  case Op::LessEqual: return Below | Same;
  case Op::Greater: return Above;
  case Op::GreaterEqual: return Same | Above;
  default: return 0;
  }
}

void Bounds::keep(Orders orders, Integer value) {
  const bool isExcluded = !(orders & Same);
  if (!(orders & Below) || (isExcluded && least == value))
    atLeast(value + isExcluded);
  if (!(orders & Above) || (isExcluded && greatest == value))
    atMost(value - isExcluded);
}

Bounds boundsOf(const Expr &subject, const std::vector<ExprPtr> &facts) {
  Bounds bounds;
  if (subject.type->is(TypeKind::Enumeration))
    bounds = {0, static_cast<Integer>(subject.type->enumerators.size()) - 1};
  const std::vector<Comparison> comparisons = comparisonsOf(subject, facts);
  // An end that one comparison moves may come to a value that an earlier one excludes.
  for (std::optional<Bounds> before; before != bounds;) {
    before = bounds;
    for (const Comparison &comparison : comparisons)
      if (isWholeLiteral(*comparison.right))
        bounds.keep(comparison.orders, comparison.right->integer);
  }
  return bounds;
}

bool contradictory(const std::vector<ExprPtr> &facts) {
  return std::ranges::any_of(facts, [&](const ExprPtr &fact) { return refuted(fact, facts); });
}

} // namespace rbt::spec

#include "Splits.h"

#include <algorithm>

namespace rbt::spec {
namespace {

ExprPtr applied(const std::string &function, Op op, const Type *type,
                std::vector<ExprPtr> operands) {
  const std::string second = operands.size() > 1 ? ", " + operands[1]->text : "";
  const std::string text = function + "(" + operands[0]->text + second + ")";
  const model::Place place = operands[0]->place;
  return makeExpr(op, type, std::move(operands), text, place);
}

ExprPtr emptyLike(const Expr &collection) {
  const Type *type = collection.type;
  if (type->is(TypeKind::Sequence))
    return makeExpr(Op::SequenceOf, type, {}, type->isString() ? "\"\"" : "[]", {});
  return type->is(TypeKind::Set) ? makeExpr(Op::SetOf, type, {}, "{}", {})
                                 : makeExpr(Op::MapOf, type, {}, "{->}", {});
}

ExprPtr isEmpty(const ExprPtr &collection) {
  return makeRelation(Op::Equal, collection, emptyLike(*collection));
}

/// A number's sign, or whether a collection is empty. A literal has one case.
Cases splitOperand(const ExprPtr &operand) {
  if (operand->op == Op::Literal)
    return {makeBool(true)};
  if (operand->type->isCollection())
    return {isEmpty(operand), negation(isEmpty(operand))};
  if (!operand->type->is(TypeKind::Integer) && !operand->type->is(TypeKind::Real))
    return {};
  return splitByRanges(operand,
                       {makeNumber(0, operand->type->is(TypeKind::Real) ? realType() : intType())});
}

Cases splitOperands(const Expr &expr) {
  constexpr std::size_t mostOperands = 4;
  if (expr.operands.size() > mostOperands)
    return {};
  Cases product{makeBool(true)};
  for (const ExprPtr &operand : expr.operands) {
    Cases longer;
    for (const ExprPtr &before : product)
      for (const ExprPtr &next : splitOperand(operand))
        longer.push_back(conjunction({before, next}));
    product = std::move(longer);
  }
  return product.size() > 1 ? product : Cases{};
}

Cases splitSets(const ExprPtr &left, const ExprPtr &right) {
  const ExprPtr leftEmpty = isEmpty(left);
  const ExprPtr rightEmpty = isEmpty(right);
  const ExprPtr leftFilled = negation(leftEmpty);
  const ExprPtr rightFilled = negation(rightEmpty);
  const ExprPtr disjoint = isEmpty(applied("inter", Op::Intersection, left->type, {left, right}));
  const auto within = [](const std::string &name, Op op, const ExprPtr &a, const ExprPtr &b) {
    return applied(name, op, boolType(), {a, b});
  };
  return {
      conjunction({leftEmpty, rightEmpty}),
      conjunction({leftEmpty, rightFilled}),
      conjunction({leftFilled, rightEmpty}),
      conjunction({leftFilled, rightFilled, disjoint}),
      conjunction({leftFilled, within("psubset", Op::ProperSubset, left, right)}),
      conjunction({rightFilled, within("psubset", Op::ProperSubset, right, left)}),
      conjunction({leftFilled, makeRelation(Op::Equal, left, right)}),
      conjunction({negation(disjoint), negation(within("subset", Op::Subset, left, right)),
                   negation(within("subset", Op::Subset, right, left))}),
  };
}

/// A map stands for its domain, or for its range where `op` restricts by that.
ExprPtr asSet(const ExprPtr &operand, Op op, Specification &specification) {
  const Type &type = *operand->type;
  if (!type.is(TypeKind::Map))
    return operand;
  if (op == Op::RangeTo || op == Op::RangeBy)
    return applied("rng", Op::MapRange, specification.setOf(type.element), {operand});
  return applied("dom", Op::Domain, specification.setOf(type.key), {operand});
}

} // namespace

ExprPtr sizeOf(const ExprPtr &collection) {
  return applied(collection->type->is(TypeKind::Sequence) ? "len" : "card", Op::Size, nat0Type(),
                 {collection});
}

Cases standardPartition(const ExprPtr &expr, Specification &specification) {
  const Op op = expr->op;
  if (op == Op::In) {
    const ExprPtr size = sizeOf(expr->operands[1]);
    return {conjunction({expr, makeRelation(Op::Equal, size, makeNumber(1))}),
            conjunction({expr, makeRelation(Op::Greater, size, makeNumber(1))})};
  }
  if (op == Op::NotIn) {
    const ExprPtr empty = isEmpty(expr->operands[1]);
    return {empty, conjunction({expr, negation(empty)})};
  }
  const bool compares = op >= Op::Equal && op <= Op::GreaterEqual;
  const bool comparesSets = compares && (expr->operand(0).type->is(TypeKind::Set) ||
                                         expr->operand(0).type->is(TypeKind::Map));
  if (comparesSets || (op >= Op::Union && op <= Op::ProperSubset) ||
      (op >= Op::Override && op <= Op::RangeBy))
    return splitSets(asSet(expr->operands[0], op, specification),
                     asSet(expr->operands[1], op, specification));
  if (compares || (op >= Op::Negate && op <= Op::Max) || op == Op::Concatenate)
    return splitOperands(*expr);
  return {};
}

Cases splitByValues(const ExprPtr &subject) {
  const Type *type = subject->type;
  if (type->is(TypeKind::Bool))
    return {subject, negation(subject)};
  if (type->is(TypeKind::Optional)) {
    const ExprPtr isNil = makeRelation(Op::Equal, subject, makeExpr(Op::Nil, type, {}, "nil", {}));
    return {isNil, negation(isNil)};
  }
  Cases cases;
  std::set<Integer> seen;
  for (const Enumerator &enumerator : type->enumerators)
    if (seen.insert(enumerator.value).second)
      cases.push_back(makeRelation(Op::Equal, subject, makeNumber(enumerator.value, type)));
  return cases;
}

Cases splitByRanges(const ExprPtr &subject, std::vector<ExprPtr> points) {
  if (std::ranges::all_of(points, [](const ExprPtr &point) { return point->op == Op::Literal; })) {
    std::ranges::sort(points, [&](const ExprPtr &a, const ExprPtr &b) {
      return subject->type->is(TypeKind::Real) ? a->real < b->real : a->integer < b->integer;
    });
    const auto same = [](const ExprPtr &a, const ExprPtr &b) { return sameExpr(*a, *b); };
    points.erase(std::unique(points.begin(), points.end(), same), points.end());
  }
  Cases cases;
  ExprPtr above = makeBool(true);
  for (const ExprPtr &point : points) {
    cases.push_back(conjunction({above, makeRelation(Op::Less, subject, point)}));
    cases.push_back(makeRelation(Op::Equal, subject, point));
    above = makeRelation(Op::Greater, subject, point);
  }
  cases.push_back(above);
  return cases;
}

Cases splitByBounds(const ExprPtr &measure, const Bounds &bounds) {
  Cases cases;
  std::vector<ExprPtr> between;
  if (bounds.least) {
    cases.push_back(makeRelation(Op::Equal, measure, makeNumber(*bounds.least)));
    between.push_back(makeRelation(Op::Greater, measure, makeNumber(*bounds.least)));
  }
  if (bounds.greatest && bounds.greatest != bounds.least) {
    cases.push_back(makeRelation(Op::Equal, measure, makeNumber(*bounds.greatest)));
    between.push_back(makeRelation(Op::Less, measure, makeNumber(*bounds.greatest)));
  }
  const bool isFull = bounds.least && bounds.greatest && *bounds.greatest <= *bounds.least + 1;
  if (!between.empty() && !isFull)
    cases.push_back(conjunction(between));
  return cases;
}

} // namespace rbt::spec

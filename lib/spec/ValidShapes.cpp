
#include "rbt/spec/ValidShapes.h"
#include "rbt/spec/Constants.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>

namespace rbt::spec {
namespace {

constexpr Integer endless = Integer{1} << 100;

bool isWholeNumber(const Expr &expr) {
  return expr.type->is(TypeKind::Integer) || expr.type->is(TypeKind::Char);
}

/// `base + constant`; a constant alone has no base.
struct Shifted {
  const Expr *base = nullptr;
  Integer constant = 0;
};

Shifted shifted(const Expr &expr) {
  if (!isWholeNumber(expr))
    return {&expr};
  if (const auto constant = constantInteger(expr))
    return {nullptr, *constant};
  if (expr.op == Op::Convert && isWholeNumber(expr.operand(0)))
    return shifted(expr.operand(0));
  if ((expr.op != Op::Add && expr.op != Op::Subtract) || expr.operands.size() != 2)
    return {&expr};
  const Shifted left = shifted(expr.operand(0));
  const Shifted right = shifted(expr.operand(1));
  if (expr.op == Op::Subtract)
    return right.base ? Shifted{&expr} : Shifted{left.base, left.constant - right.constant};
  if (left.base && right.base)
    return {&expr};
  return {left.base ? left.base : right.base, left.constant + right.constant};
}

Op mirrored(Op op) {
  switch (op) {
  case Op::Less: return Op::Greater;
  case Op::LessEqual: return Op::GreaterEqual;
  case Op::Greater: return Op::Less;
  case Op::GreaterEqual: return Op::LessEqual;
  default: return op;
  }
}

bool isComparison(const Expr &expr) { return expr.op >= Op::Equal && expr.op <= Op::GreaterEqual; }

bool isEmptyCollection(const Expr &expr) {
  return expr.type->isCollection() && expr.operands.empty() && expr.bytes.empty() &&
         llvm::is_contained({Op::Literal, Op::SequenceOf, Op::SetOf, Op::MapOf}, expr.op);
}

void boundNumber(model::Shape &shape, Integer least, Integer greatest) {
  least = std::max(least, numberOf(shape, shape.least));
  greatest = std::min(greatest, numberOf(shape, shape.greatest));
  if ((shape.kind == model::ShapeKind::Integer || shape.kind == model::ShapeKind::Character) &&
      least <= greatest) {
    shape.least = static_cast<model::Word>(least);
    shape.greatest = static_cast<model::Word>(greatest);
  }
}

void boundLength(model::Shape &shape, Integer least, Integer greatest) {
  least = std::max<Integer>(least, shape.minLength);
  greatest = std::min<Integer>(greatest, shape.maxLength);
  if (shape.kind == model::ShapeKind::Sequence && least <= greatest) {
    shape.minLength = static_cast<std::uint32_t>(least);
    shape.maxLength = static_cast<std::uint32_t>(greatest);
  }
}

} // namespace

model::ShapeId ValidShapes::add(const Variable &variable, model::ShapeId shape) {
  const model::ShapeId copy = withinType(shape, *variable.type);
  return values[&variable] = copy;
}

void ValidShapes::addLength(const Variable &length, model::ShapeId sequence) {
  lengths[&length].push_back(sequence);
  if (model::Shape *shape = narrowable(sequence))
    boundLength(*shape, length.type->least.value_or(0), length.type->greatest.value_or(endless));
}

model::ShapeId ValidShapes::withinType(model::ShapeId id, const Type &type) {
  if (!open.insert(id).second)
    return id;
  model::Shape shape = shapes[id];
  std::vector<model::ShapeId> parts;
  const auto descend = [&](model::ShapeId &part, const Type &held) {
    parts.push_back(part = withinType(part, held));
  };
  if (shape.kind == model::ShapeKind::Sequence && type.isCollection())
    descend(shape.element, type.key ? *type.entry : *type.element);
  else if (shape.isOptional && type.is(TypeKind::Optional))
    descend(shape.fields[1].shape, *type.element);
  for (model::Field &field : shape.fields)
    if (const auto index = type.fieldIndex(field.name))
      descend(field.shape, *type.fields[*index].type);
  open.erase(id);
  shape.finite |= shape.kind == model::ShapeKind::Real && type.finite;
  boundNumber(shape, type.least.value_or(-endless), type.greatest.value_or(endless));
  const model::ShapeId copy = shapes.size();
  shapes.push_back(std::move(shape));
  copies.insert(copy);
  for (const model::ShapeId part : parts)
    if (copies.contains(part))
      parents[part] = copy;
  for (const TypeInvariant &invariant : type.invariants) {
    values[invariant.variable] = copy;
    assume(invariant.predicate);
  }
  return copy;
}

std::optional<model::ShapeId> ValidShapes::shapeOf(const Expr &expr) const {
  if (expr.op == Op::Variable)
    return values.contains(expr.variable) ? std::optional(values.at(expr.variable)) : std::nullopt;
  if (const auto reach = reachOf(expr))
    return reach->skips(0, 0) ? std::optional(shapes[reach->sequence].element) : std::nullopt;
  const auto whole =
      expr.op == Op::Field || expr.op == Op::Unwrap ? shapeOf(expr.operand(0)) : std::nullopt;
  if (!whole)
    return std::nullopt;
  const std::string name =
      expr.op == Op::Unwrap
          ? "value"
          : expr.operand(0).type->fields[static_cast<std::size_t>(expr.integer)].name;
  for (const model::Field &field : shapes[*whole].fields)
    if (field.name == name)
      return field.shape;
  return std::nullopt;
}

std::vector<model::ShapeId> ValidShapes::measuredBy(const Expr &expr) const {
  if (expr.op == Op::Variable && lengths.contains(expr.variable))
    return lengths.at(expr.variable);
  if (expr.op != Op::Size)
    return {};
  const Expr &collection = expr.operand(0);
  const auto shape = shapeOf(collection.op == Op::Domain ? collection.operand(0) : collection);
  return shape ? std::vector{*shape} : std::vector<model::ShapeId>{};
}

std::optional<ValidShapes::Sweep> ValidShapes::sweepOf(const Expr &domain) const {
  if (const auto sequence = domain.op == Op::Indices ? shapeOf(domain.operand(0)) : std::nullopt)
    return Sweep{{*sequence}, 1, 0};
  if (domain.op != Op::Range)
    return std::nullopt;
  const Shifted first = shifted(domain.operand(0));
  const Shifted last = shifted(domain.operand(1));
  if (first.base || !last.base || measuredBy(*last.base).empty())
    return std::nullopt;
  return Sweep{measuredBy(*last.base), first.constant, last.constant};
}

std::optional<ValidShapes::Reach> ValidShapes::reachOf(const Expr &expr) const {
  if (expr.op != Op::Index)
    return std::nullopt;
  const auto sequence = shapeOf(expr.operand(0));
  const Shifted index = shifted(expr.operand(1));
  const auto sweep = index.base ? sweeps.find(index.base->variable) : sweeps.end();
  if (!sequence || sweep == sweeps.end() || shapes[*sequence].kind != model::ShapeKind::Sequence ||
      !llvm::is_contained(sweep->second.sequences, *sequence))
    return std::nullopt;
  const Integer shift = index.constant - expr.integer;
  return Reach{*sequence, sweep->first, sweep->second.first + shift,
               -1 - sweep->second.last - shift};
}

model::Shape *ValidShapes::narrowable(std::optional<model::ShapeId> id) {
  if (!id || !copies.contains(*id))
    return nullptr;
  for (model::ShapeId part = *id; within && part != *within; part = parents.at(part))
    if (!parents.contains(part))
      return nullptr;
  return &shapes[*id];
}

void ValidShapes::assume(const ExprPtr &predicate) {
  for (const ExprPtr &conjunct : conjuncts(predicate)) {
    const Expr &fact = *conjunct;
    if (isComparison(fact)) {
      assumeRelation(fact.op, fact.operand(0), fact.operand(1));
      assumeRelation(mirrored(fact.op), fact.operand(1), fact.operand(0));
    } else if (fact.op == Op::In && fact.operand(1).op == Op::Range) {
      assumeRelation(Op::GreaterEqual, fact.operand(0), fact.operand(1).operand(0));
      assumeRelation(Op::LessEqual, fact.operand(0), fact.operand(1).operand(1));
    } else if (fact.op == Op::ForAll) {
      assumeForAll(fact);
    } else if (fact.op == Op::Call && !fact.function->isRecursive && callsLeft > 0) {
      --callsLeft;
      assume(bodyOfCall(fact));
    }
  }
}

void ValidShapes::assumeRelation(Op op, const Expr &left, const Expr &right) {
  if (model::Shape *shape =
          op == Op::NotEqual && isEmptyCollection(right) ? narrowable(shapeOf(left)) : nullptr)
    boundLength(*shape, 1, endless);
  if (op == Op::Equal && left.op == Op::Size && left.operand(0).op == Op::Elements) {
    const auto sequence = shapeOf(left.operand(0).operand(0));
    if (narrowable(sequence) && llvm::is_contained(measuredBy(right), *sequence))
      shapes[*sequence].uniqueness = model::Uniqueness::Elements;
  }
  const Shifted subject = shifted(left);
  Shifted limit = shifted(right);
  if (!subject.base || !isWholeNumber(left))
    return;
  // An index below a length is below the greatest length, unless that is only a limit of testing.
  if (limit.base && (op == Op::Less || op == Op::LessEqual))
    for (const model::ShapeId sequence : measuredBy(*limit.base))
      if (limit.base && shapes[sequence].kind == model::ShapeKind::Sequence &&
          shapes[sequence].maxLength < model::unboundedLength)
        limit = {nullptr, limit.constant + shapes[sequence].maxLength};
  if (limit.base)
    return;
  const Integer value = limit.constant - subject.constant;
  if (op == Op::NotEqual)
    exclude(*subject.base, value);
  else
    bound(*subject.base,
          op == Op::Less || op == Op::LessEqual ? -endless : value + (op == Op::Greater),
          op == Op::Greater || op == Op::GreaterEqual ? endless : value - (op == Op::Less));
}

void ValidShapes::bound(const Expr &expr, Integer least, Integer greatest) {
  if (expr.op == Op::Abs)
    return bound(expr.operand(0), -greatest, greatest);
  if (model::Shape *shape = narrowable(shapeOf(expr)))
    boundNumber(*shape, least, greatest);
  for (const model::ShapeId sequence : measuredBy(expr))
    if (model::Shape *shape = narrowable(sequence))
      boundLength(*shape, least, greatest);
}

void ValidShapes::exclude(const Expr &expr, Integer value) {
  const model::Shape *shape = narrowable(shapeOf(expr));
  if (shape ? numberOf(*shape, shape->least) == value : value == 0 && !measuredBy(expr).empty())
    bound(expr, value + 1, endless);
  else if (shape && numberOf(*shape, shape->greatest) == value)
    bound(expr, -endless, value - 1);
}

void ValidShapes::assumeForAll(const Expr &quantifier) {
  const llvm::SaveAndRestore keptValues(values);
  llvm::SaveAndRestore keptSweeps(sweeps);
  const Expr &body = quantifier.operand(0);
  for (const Binder &each : quantifier.binders)
    if (const auto sweep = each.domain ? sweepOf(*each.domain) : std::nullopt)
      sweeps[each.variable] = *sweep;
  if (quantifier.binders.size() == 2 && sweeps.size() == keptSweeps.get().size() + 2)
    return assumeOfPairs(body);
  const Binder &only = quantifier.binders[0];
  if (quantifier.binders.size() != 1 || !only.domain)
    return;
  const auto assumeOfEach = [&](model::ShapeId element) {
    if (!narrowable(element))
      return;
    const llvm::SaveAndRestore keptWithin(within, std::optional(element));
    assume(quantifier.operands[0]);
  };
  if (sweeps.contains(only.variable)) {
    const auto left = isComparison(body) ? reachOf(body.operand(0)) : std::nullopt;
    const auto right = left ? reachOf(body.operand(1)) : std::nullopt;
    if (right && left->sequence == right->sequence && left->index == only.variable &&
        right->index == only.variable &&
        ((left->skips(0, 1) && right->skips(1, 0)) || (left->skips(1, 0) && right->skips(0, 1))))
      return assumeOrder(body, *left, left->skips(0, 1));
    for (const model::ShapeId sequence : std::vector(sweeps[only.variable].sequences))
      if (const Sweep sweep = sweeps[only.variable]; sweep.first - sweep.last == 1)
        assumeOfEach(shapes[sequence].element);
    return;
  }
  const Expr &domain = *only.domain;
  const bool isSide = domain.op == Op::Domain || domain.op == Op::MapRange;
  const auto collection = shapeOf(isSide || domain.op == Op::Elements ? domain.operand(0) : domain);
  if (!collection || shapes[*collection].kind != model::ShapeKind::Sequence)
    return;
  std::optional<model::ShapeId> element =
      isSide ? std::nullopt : std::optional(shapes[*collection].element);
  for (const model::Field &field : shapes[shapes[*collection].element].fields)
    if (isSide && field.name == (domain.op == Op::Domain ? "key" : "value"))
      element = field.shape;
  if (element)
    assumeOfEach(values[only.variable] = *element);
}

/// `i < j => s(i) <= s(j)` and `i <> j => s(i) <> s(j)`, however they are turned.
void ValidShapes::assumeOfPairs(const Expr &body) {
  if (body.op != Op::Implies || !isComparison(body.operand(0)) || !isComparison(body.operand(1)))
    return;
  const bool isTurned = body.operand(0).operand(0).op == Op::Index;
  const Expr &ofIndices = body.operand(isTurned);
  const Expr &ofElements = body.operand(!isTurned);
  const auto left = reachOf(ofElements.operand(0));
  const auto right = reachOf(ofElements.operand(1));
  if (!left || !right || left->sequence != right->sequence || !left->skips(0, 0) ||
      !right->skips(0, 0) || left->index == right->index ||
      sweeps[left->index].first != sweeps[right->index].first ||
      !std::ranges::is_permutation(
          std::array{ofIndices.operand(0).variable, ofIndices.operand(1).variable},
          std::array{left->index, right->index}))
    return;
  const bool isDistinct = isTurned ? ofElements.op == Op::Equal && ofIndices.op == Op::Equal
                                   : ofElements.op == Op::NotEqual && ofIndices.op != Op::Equal;
  const Op order =
      ofIndices.operand(0).variable == left->index ? ofIndices.op : mirrored(ofIndices.op);
  if (isDistinct && narrowable(left->sequence))
    shapes[left->sequence].uniqueness = model::Uniqueness::Elements;
  else if (!isTurned && order >= Op::Less)
    assumeOrder(ofElements, *left, order <= Op::LessEqual);
}

void ValidShapes::assumeOrder(const Expr &relation, const Reach &earlier, bool earlierIsLeft) {
  model::Shape *shape = narrowable(earlier.sequence);
  const Op op = earlierIsLeft ? relation.op : mirrored(relation.op);
  if (!shape || op < Op::Less || !shapes[shape->element].isScalar() ||
      shapes[shape->element].kind == model::ShapeKind::Enumeration)
    return;
  shape->order = op <= Op::LessEqual ? model::Order::Ascending : model::Order::Descending;
  if (op == Op::Less || op == Op::Greater)
    shape->uniqueness = model::Uniqueness::Elements;
}

} // namespace rbt::spec

#include "rbt/spec/ValidShapes.h"

#include "DemandReader.h"
#include "rbt/spec/Constants.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::spec {

using model::ShapeId;
using model::ShapeKind;

/// Those of an integer's value, or of a sequence's length.
static Bounds boundsOf(const model::Shape &shape) {
  if (shape.kind == ShapeKind::Sequence)
    return {shape.minLength, shape.maxLength};
  return {numberOf(shape, shape.least), numberOf(shape, shape.greatest)};
}

/// No shape is empty, so bounds that leave nothing are left for the contract to enforce.
static void narrowShape(model::Shape &shape, Bounds bounds) {
  bounds.narrow(boundsOf(shape));
  if (bounds.least > bounds.greatest)
    return;
  if (shape.kind == ShapeKind::Sequence)
    std::tie(shape.minLength, shape.maxLength) = std::pair(*bounds.least, *bounds.greatest);
  else if (shape.kind == ShapeKind::Integer || shape.kind == ShapeKind::Character)
    std::tie(shape.least, shape.greatest) = std::pair(*bounds.least, *bounds.greatest);
}

/// Its sequences and members are shapes.
class ValidShapes::Reader : DemandReader {
public:
  Reader(ValidShapes &valid, const ExprPtr &predicate)
      : DemandReader(predicate), valid(valid), shapes(valid.shapes) {}

  /// Narrows the shapes, their fields, and then the elements of those that are sequences.
  void narrow(std::vector<ShapeId> parts) {
    for (std::size_t next = 0; next < parts.size(); ++next)
      for (const model::Field &field : shapes[parts[next]].fields)
        if (valid.copies.contains(field.shape))
          parts.push_back(field.shape);
    forEachFact([&](const ExprPtr &left, Orders orders, const ExprPtr &right) {
      narrowBy(parts, left, orders, right);
    });
    for (const ShapeId id : parts)
      if (isSequence(id))
        narrowElements(id);
  }

private:
  void narrowBy(const std::vector<ShapeId> &parts, const ExprPtr &left, Orders orders,
                const ExprPtr &right) {
    const auto keep = [&](std::optional<ShapeId> id, Orders kept, Integer limit) {
      if (!llvm::is_contained(parts, id))
        return;
      Bounds bounds = boundsOf(shapes[*id]);
      bounds.keep(kept, limit);
      narrowShape(shapes[*id], bounds);
    };
    forEachBound(left, orders, right, [&](const ExprPtr &subject, Orders kept, Integer limit) {
      if (const auto id = shapeOf(*subject); !isSequence(id))
        keep(id, kept, limit);
      for (const ShapeId sequence : measuredBy(*subject))
        keep(sequence, kept, limit);
    });
    const bool isEmpty =
        right->type->isCollection() && right->operands.empty() && right->bytes.empty() &&
        llvm::is_contained({Op::Literal, Op::SequenceOf, Op::SetOf, Op::MapOf}, right->op);
    if (isEmpty && orders == (Below | Above) && isSequence(shapeOf(*left)))
      keep(shapeOf(*left), Above, 0);
    if (orders == Same && left->op == Op::Size && left->operand(0).op == Op::Elements)
      for (const ShapeId sequence : measuredBy(*right))
        if (shapeOf(left->operand(0).operand(0)) == sequence && llvm::is_contained(parts, sequence))
          shapes[sequence].uniqueness = model::Uniqueness::Elements;
  }

  void narrowElements(ShapeId id) {
    model::Shape &shape = shapes[id], &element = shapes[shape.element];
    Sequence sequence{id, longestOf(shape)};
    if (shape.minLength == sequence.longest)
      sequence.length = sequence.longest;
    const model::Shape found = arrangementOf(sequence);
    shape.uniqueness = std::max(shape.uniqueness, found.uniqueness);
    if (found.order != model::Order::None && element.isScalar() &&
        element.kind != ShapeKind::Enumeration)
      std::tie(shape.order, shape.unorderedTail) = std::pair(found.order, found.unorderedTail);
    if (!valid.copies.contains(shape.element))
      return;
    if (element.isScalar())
      narrowShape(element, boundsOfElements(sequence));
    supposeElement(sequence, [&] { narrow({shape.element}); });
  }

  static Integer longestOf(const model::Shape &shape) {
    return shape.maxLength < model::unboundedLength ? shape.maxLength : longestSequence;
  }
  bool isSequence(std::optional<ShapeId> id) const {
    return id && shapes[*id].kind == ShapeKind::Sequence;
  }
  const Supposition *suppositionOf(std::optional<ShapeId> id) const {
    const auto found =
        llvm::find_if(supposed, [&](const auto &each) { return each.sequence == id; });
    return found == supposed.end() ? nullptr : &*found;
  }
  std::optional<ShapeId> fieldOf(ShapeId whole, const std::string &name) const {
    const auto field = std::ranges::find(shapes[whole].fields, name, &model::Field::name);
    return field == shapes[whole].fields.end() ? std::nullopt : std::optional(field->shape);
  }

  std::optional<ShapeId> shapeOf(const Expr &expr) {
    if (members.contains(expr.variable))
      return members.at(expr.variable);
    if (valid.values.contains(expr.variable))
      return valid.values.at(expr.variable);
    const bool isPart = expr.op == Op::Field || expr.op == Op::Unwrap || expr.op == Op::Index;
    const auto whole = isPart ? shapeOf(expr.operand(0)) : std::nullopt;
    if (whole && expr.op != Op::Index)
      return fieldOf(*whole, expr.op == Op::Unwrap
                                 ? "value"
                                 : expr.operand(0).type->fields[expr.integer].name);
    const Supposition *own = suppositionOf(whole);
    if (own && valueOf(expr.operands[1]) == own->earlier + expr.integer)
      return shapes[*whole].element;
    return std::nullopt;
  }

  /// The sequences whose length the expression is, or whose last index it ends with.
  std::vector<ShapeId> measuredBy(const Expr &expr) {
    if (valid.lengths.contains(expr.variable))
      return valid.lengths.at(expr.variable);
    if (expr.op != Op::Size && expr.op != Op::Indices)
      return {};
    const Expr &collection = expr.operand(0);
    const auto id = shapeOf(collection.op == Op::Domain ? collection.operand(0) : collection);
    return isSequence(id) ? std::vector{*id} : std::vector<ShapeId>();
  }

  std::optional<Affine> givenValue(const ExprPtr &expr) override {
    const std::vector<ShapeId> sequences = measuredBy(*expr);
    for (const ShapeId id : sequences)
      if (const Supposition *own = suppositionOf(id))
        return own->length;
    if (sequences.empty())
      return std::nullopt;
    return unknowns.add(shapes[sequences[0]].minLength, longestOf(shapes[sequences[0]]));
  }

  std::optional<Affine> positionOf(const ExprPtr &expr, std::size_t sequence) override {
    const bool isElement = expr->op == Op::Index && shapeOf(expr->operand(0)) == sequence;
    const auto index = isElement ? valueOf(expr->operands[1]) : std::nullopt;
    return index ? std::optional(*index - expr->integer) : std::nullopt;
  }

  std::optional<std::size_t> memberOf(const Expr &domain) override {
    const bool isSide = domain.op == Op::Domain || domain.op == Op::MapRange;
    const auto id = shapeOf(isSide || domain.op == Op::Elements ? domain.operand(0) : domain);
    if (!suppositionOf(id))
      return std::nullopt;
    const ShapeId element = shapes[*id].element;
    return isSide ? fieldOf(element, domain.op == Op::Domain ? "key" : "value") : element;
  }

  const ValidShapes &valid;
  model::ShapeTable &shapes;
};

ShapeId ValidShapes::add(const Variable &variable, ShapeId shape) {
  return values[&variable] = added.emplace_back(withinType(shape, *variable.type));
}

void ValidShapes::addLength(const Variable &length, ShapeId sequence) {
  if (shapes[sequence].kind != ShapeKind::Sequence || !copies.contains(sequence))
    return;
  lengths[&length].push_back(sequence);
  narrowShape(shapes[sequence], {length.type->least, length.type->greatest});
}

void ValidShapes::assume(const ExprPtr &predicate) { Reader(*this, predicate).narrow(added); }

ShapeId ValidShapes::withinType(ShapeId id, const Type &type) {
  if (!open.insert(id).second)
    return id;
  model::Shape shape = shapes[id];
  if (shape.kind == ShapeKind::Sequence && type.isCollection())
    shape.element = withinType(shape.element, type.key ? *type.entry : *type.element);
  else if (shape.isOptional && type.is(TypeKind::Optional))
    shape.fields[1].shape = withinType(shape.fields[1].shape, *type.element);
  for (model::Field &field : shape.fields)
    if (const auto index = type.fieldIndex(field.name))
      field.shape = withinType(field.shape, *type.fields[*index].type);
  open.erase(id);
  shape.finite |= shape.kind == ShapeKind::Real && type.finite;
  if (shape.isScalar())
    narrowShape(shape, {type.least, type.greatest});
  const ShapeId copy = shapes.size();
  shapes.push_back(std::move(shape));
  copies.insert(copy);
  for (const TypeInvariant &invariant : type.invariants) {
    values[invariant.variable] = copy;
    Reader(*this, invariant.predicate).narrow({copy});
  }
  return copy;
}

} // namespace rbt::spec

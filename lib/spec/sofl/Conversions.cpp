#include "Conversions.h"

namespace rbt::spec::sofl {
namespace {

bool convertible(const Type &from, const Type &to) {
  if (from.is(TypeKind::Unknown) || to.is(TypeKind::Unknown) || sameRepresentation(from, to))
    return true;
  switch (to.kind) {
  case TypeKind::Bool: return isProgramInteger(from);
  case TypeKind::Char:
  case TypeKind::Integer: return isNumeric(from) && !from.is(TypeKind::Real);
  case TypeKind::Real: return isNumeric(from);
  case TypeKind::Map:
    return from.is(to.kind) && convertible(*from.key, *to.key) &&
           convertible(*from.element, *to.element);
  case TypeKind::Sequence:
  case TypeKind::Set:
  case TypeKind::Optional: return from.is(to.kind) && convertible(*from.element, *to.element);
  default: return false;
  }
}

ExprPtr around(Op op, const ExprPtr &value, const Type *type) {
  return makeExpr(op, type, {value}, value->text, value->place);
}

/// A literal collection or an `if` takes the new type itself, and its parts are converted.
ExprPtr convertParts(const Expr &value, const Type *type) {
  auto converted = std::make_shared<Expr>(value);
  converted->type = type;
  for (std::size_t index = value.op == Op::If ? 1 : 0; index < value.operands.size(); ++index) {
    const bool isKey = value.op == Op::MapOf && index % 2 == 0;
    const Type *partType = value.op == Op::If ? type : isKey ? type->key : type->element;
    converted->operands[index] = convert(value.operands[index], partType);
    if (!converted->operands[index])
      return nullptr;
  }
  return converted;
}

} // namespace

bool isNumeric(const Type &type) {
  return type.kind >= TypeKind::Char && type.kind <= TypeKind::Real;
}

bool isProgramInteger(const Type &type) { return type.is(TypeKind::Integer) && type.greatest; }

const Type *commonType(Specification &specification, const Type *left, const Type *right) {
  if (left == right || right->is(TypeKind::Unknown))
    return left;
  if (left->is(TypeKind::Unknown))
    return right;
  if (left->is(TypeKind::Optional) || right->is(TypeKind::Optional)) {
    const auto inside = [](const Type *type) {
      return type->is(TypeKind::Optional) ? type->element : type;
    };
    const Type *element = commonType(specification, inside(left), inside(right));
    return element ? specification.optionalOf(element) : nullptr;
  }
  if (isNumeric(*left) && isNumeric(*right)) {
    const auto admitsNaN = [](const Type *type) {
      return type->is(TypeKind::Real) && !type->finite;
    };
    if (left->is(TypeKind::Real) || right->is(TypeKind::Real))
      return admitsNaN(left) || admitsNaN(right) ? doubleType() : realType();
    return left->is(TypeKind::Char) && right->is(TypeKind::Char) ? charType() : intType();
  }
  if (left->is(TypeKind::Bool) || right->is(TypeKind::Bool))
    return convertible(*left, *boolType()) && convertible(*right, *boolType()) ? boolType()
                                                                               : nullptr;
  if (!left->isCollection() || left->kind != right->kind)
    return sameRepresentation(*left, *right) ? left : nullptr;
  Type common{.kind = left->kind};
  common.element = commonType(specification, left->element, right->element);
  common.key = left->key ? commonType(specification, left->key, right->key) : nullptr;
  // A string that may be nil is used as one where it joins keys that may not.
  if (left->key && common.key && (left->key->isString() || right->key->isString()) &&
      !left->key->is(TypeKind::Unknown) && !right->key->is(TypeKind::Unknown))
    common.key = left->key->isString() ? left->key : right->key;
  if (!common.element || (left->key && !common.key))
    return nullptr;
  return &specification.addType(std::move(common));
}

ExprPtr convert(const ExprPtr &value, const Type *type) {
  const Type &from = *value->type;
  if (type->is(TypeKind::Unknown) || sameRepresentation(from, *type))
    return value;
  const bool isLiteralCollection =
      value->op == Op::SetOf || value->op == Op::SequenceOf || value->op == Op::MapOf;
  if (value->op == Op::If || value->op == Op::NoCase ||
      (from.is(type->kind) && (isLiteralCollection || value->op == Op::Nil)))
    return convertParts(*value, type);
  if (!from.is(TypeKind::Unknown) && from.is(TypeKind::Optional) != type->is(TypeKind::Optional)) {
    if (value->op == Op::Nil)
      return nullptr;
    if (from.is(TypeKind::Optional))
      return convert(around(Op::Unwrap, value, from.element), type);
    const ExprPtr inner = convert(value, type->element);
    return inner ? around(Op::Wrap, inner, type) : nullptr;
  }
  const bool namesGiven = type->is(TypeKind::Given) && value->op == Op::Literal &&
                          (from.is(TypeKind::Integer) || from.isString());
  if (!namesGiven && !convertible(from, *type))
    return nullptr;
  if (value->op != Op::Literal || !isNumeric(from) || !isNumeric(*type))
    return around(Op::Convert, value, type);
  auto literal = std::make_shared<Expr>(*value);
  literal->type = type;
  literal->real = static_cast<double>(value->integer);
  return literal;
}

} // namespace rbt::spec::sofl

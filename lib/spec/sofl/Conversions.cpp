#include "Conversions.h"

#include <algorithm>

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

std::optional<Integer> power(Integer base, Integer exponent) {
  if (exponent < 0 || exponent > 126)
    return std::nullopt;
  Integer result = 1;
  for (; exponent > 0; --exponent)
    if (__builtin_mul_overflow(result, base, &result))
      return std::nullopt;
  return result;
}

/// None where the operator is not one on integers, is undefined, or overflows.
std::optional<Integer> compute(Op op, Integer a, Integer b) {
  Integer result = 0;
  const auto unless = [&](bool overflows) {
    return overflows ? std::nullopt : std::optional(result);
  };
  switch (op) {
  case Op::Negate: return -a;
  case Op::Complement: return ~a;
  case Op::Abs: return a < 0 ? -a : a;
  case Op::Add: return unless(__builtin_add_overflow(a, b, &result));
  case Op::Subtract: return unless(__builtin_sub_overflow(a, b, &result));
  case Op::Multiply: return unless(__builtin_mul_overflow(a, b, &result));
  case Op::Divide: return b ? std::optional(a / b) : std::nullopt;
  case Op::Remainder: return b ? std::optional(a % b) : std::nullopt;
  case Op::Power: return power(a, b);
  case Op::BitAnd: return a & b;
  case Op::BitOr: return a | b;
  case Op::BitXor: return a ^ b;
  case Op::ShiftLeft: return power(2, b) ? compute(Op::Multiply, a, *power(2, b)) : std::nullopt;
  case Op::ShiftRight: return b >= 0 && b < 127 ? std::optional(a >> b) : std::nullopt;
  default: return std::nullopt;
  }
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

ExprPtr fold(ExprPtr expr) {
  const std::vector<ExprPtr> &operands = expr->operands;
  const auto isLiteral = [](const ExprPtr &operand) { return operand->op == Op::Literal; };
  if (operands.empty() || operands.size() > 2 || !std::ranges::all_of(operands, isLiteral))
    return expr;
  Expr literal{Op::Literal, expr->type, expr->place, expr->text};
  if (expr->type->is(TypeKind::Real) && expr->op == Op::Negate) {
    literal.real = -operands[0]->real;
    return std::make_shared<Expr>(std::move(literal));
  }
  const std::optional<Integer> value =
      compute(expr->op, operands.front()->integer, operands.back()->integer);
  constexpr Integer limit = Integer{1} << 126;
  if (!expr->type->is(TypeKind::Integer) || !value || *value > limit || *value < -limit)
    return expr;
  literal.integer = *value;
  return std::make_shared<Expr>(std::move(literal));
}

} // namespace rbt::spec::sofl

#include "rbt/spec/Constants.h"

#include "Comparisons.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace rbt::spec {
namespace {

using model::ShapeKind;

/// The least Integer. It has no negation, so it counts as an overflow.
constexpr Integer overflowed = Integer{1} << 127;

std::optional<Integer> unlessOverflowed(Integer value) {
  return value == overflowed ? std::nullopt : std::optional(value);
}

std::optional<Integer> raised(Integer base, Integer exponent) {
  if (exponent <= 0)
    return exponent == 0 ? std::optional<Integer>(1) : std::nullopt;
  const auto root = raised(base, exponent / 2);
  const auto square = root ? calculate(Op::Multiply, *root, *root) : std::nullopt;
  return square && exponent % 2 ? calculate(Op::Multiply, *square, base) : square;
}

std::optional<Integer> divided(Op op, Integer left, Integer right) {
  if (right == 0)
    return std::nullopt;
  if (op == Op::Divide)
    return left / right;
  const Integer rest = left % right;
  return op == Op::Modulo && rest != 0 && (rest < 0) != (right < 0) ? rest + right : rest;
}

std::optional<Integer> shiftedBits(Op op, Integer value, Integer count) {
  if (count < 0)
    return std::nullopt;
  if (op == Op::ShiftRight || value == 0)
    return value >> std::min<Integer>(count, 127);
  return count < 127 ? calculate(Op::Multiply, value, Integer{1} << count) : std::nullopt;
}

std::optional<double> constantReal(const Expr &expression) {
  if (const auto integer = constantInteger(expression))
    return static_cast<double>(*integer);
  if (expression.op == Op::Literal)
    return expression.real;
  if (expression.op != Op::Negate && expression.op != Op::Convert)
    return std::nullopt;
  const auto operand = constantReal(expression.operand(0));
  return operand && expression.op == Op::Negate ? -*operand : operand;
}

std::optional<model::Value> constantScalar(const model::Shape &shape, const Expr &expression) {
  if (shape.kind == ShapeKind::Real) {
    const auto real = constantReal(expression);
    if (!real)
      return std::nullopt;
    return model::Value{
        std::bit_cast<model::Word>(shape.bits == 32 ? static_cast<float>(*real) : *real)};
  }
  const auto integer = constantInteger(expression);
  if (integer && expression.type->is(TypeKind::Enumeration))
    return model::Value{shape.enumerators[static_cast<std::size_t>(*integer)].value};
  if (!integer || *integer < numberOf(shape, shape.least) ||
      *integer > numberOf(shape, shape.greatest))
    return std::nullopt;
  return model::Value{static_cast<model::Word>(*integer)};
}

std::optional<model::Value> withinLengths(const model::Shape &shape, const model::Value &value) {
  const bool fits = shape.minLength <= value.items.size() && value.items.size() <= shape.maxLength;
  return fits ? std::optional(value) : std::nullopt;
}

std::optional<model::Value> constantMap(const model::ShapeTable &shapes, const model::Shape &shape,
                                        const Expr &expression) {
  const std::vector<model::Field> &pair = shapes[shape.element].fields;
  if (pair.size() != 2 || pair[0].name != "key")
    return std::nullopt;
  model::Value value;
  for (std::size_t i = 0; i < expression.operands.size(); i += 2) {
    const auto key = constantValue(shapes, pair[0].shape, expression.operand(i));
    const auto mapped = constantValue(shapes, pair[1].shape, expression.operand(i + 1));
    if (!key || !mapped)
      return std::nullopt;
    std::erase_if(value.items,
                  [&](const model::Value &earlier) { return earlier.items[0] == *key; });
    value.items.push_back({0, {*key, *mapped}});
  }
  return withinLengths(shape, value);
}

std::optional<model::Value> constantSequence(const model::ShapeTable &shapes,
                                             const model::Shape &shape, const Expr &expression) {
  model::Value value;
  if (expression.op == Op::MapOf)
    return constantMap(shapes, shape, expression);
  if (!llvm::is_contained({Op::Literal, Op::SequenceOf, Op::SetOf}, expression.op))
    return std::nullopt;
  for (const unsigned char byte : expression.bytes)
    value.items.push_back({byte});
  for (const ExprPtr &operand : expression.operands) {
    const auto item = constantValue(shapes, shape.element, *operand);
    if (!item)
      return std::nullopt;
    value.items.push_back(*item);
  }
  return withinLengths(shape, value);
}

std::optional<model::Value> constantRecord(const model::ShapeTable &shapes,
                                           const model::Shape &shape, const Expr &expression) {
  model::Value value;
  for (const model::Field &field : shape.fields) {
    const auto index = expression.type->fieldIndex(field.name);
    const auto item = index && expression.op == Op::RecordOf
                          ? constantValue(shapes, field.shape, expression.operand(*index))
                          : std::nullopt;
    if (!item)
      return std::nullopt;
    value.items.push_back(*item);
  }
  return value;
}

} // namespace

std::optional<model::Value> constantValue(const model::ShapeTable &shapes, model::ShapeId id,
                                          const Expr &expression) {
  const model::Shape &shape = shapes[id];
  if (shape.isScalar())
    return constantScalar(shape, expression);
  if (expression.op == Op::Convert)
    return constantValue(shapes, id, expression.operand(0));
  if (shape.kind == ShapeKind::Sequence)
    return constantSequence(shapes, shape, expression);
  if (shape.kind == ShapeKind::Record)
    return constantRecord(shapes, shape, expression);
  return std::nullopt;
}

Integer numberOf(const model::Shape &shape, model::Word word) {
  return shape.isSigned ? Integer{static_cast<std::int64_t>(word)} : Integer{word};
}

std::optional<Integer> calculate(Op op, Integer operand) {
  switch (op) {
  case Op::Not: return operand == 0;
  case Op::Negate: return calculate(Op::Subtract, 0, operand);
  case Op::Complement: return calculate(Op::Subtract, -1, operand);
  case Op::Abs: return operand < 0 ? calculate(Op::Negate, operand) : operand;
  default: return std::nullopt;
  }
}

std::optional<Integer> calculate(Op op, Integer left, Integer right) {
  if (left == overflowed || right == overflowed)
    return std::nullopt;
  if (const Orders admitted = ordersOf(op))
    return (admitted & (left < right ? Below : left == right ? Same : Above)) != 0;
  Integer result = 0;
  const auto unless = [&](bool overflows) {
    return unlessOverflowed(overflows ? overflowed : result);
  };
  switch (op) {
  case Op::And: return left && right;
  case Op::Or: return left || right;
  case Op::Implies: return !left || right;
  case Op::Equivalent: return !left == !right;
  case Op::Add: return unless(__builtin_add_overflow(left, right, &result));
  case Op::Subtract: return unless(__builtin_sub_overflow(left, right, &result));
  case Op::Multiply: return unless(__builtin_mul_overflow(left, right, &result));
  case Op::Divide:
  case Op::Remainder:
  case Op::Modulo: return divided(op, left, right);
  case Op::Power: return raised(left, right);
  case Op::BitAnd: return unlessOverflowed(left & right);
  case Op::BitOr: return left | right;
  case Op::BitXor: return unlessOverflowed(left ^ right);
  case Op::ShiftLeft:
  case Op::ShiftRight: return shiftedBits(op, left, right);
  case Op::Min: return std::min(left, right);
  case Op::Max: return std::max(left, right);
  default: return std::nullopt;
  }
}

std::optional<Integer> constantInteger(const Expr &expression) {
  const Op op = expression.op;
  if (expression.type->is(TypeKind::Real) || expression.type->kind >= TypeKind::Given)
    return std::nullopt;
  if (expression.operands.empty())
    return op == Op::Literal ? std::optional(expression.integer) : std::nullopt;
  std::optional<Integer> value = constantInteger(expression.operand(0));
  if (value && op == Op::If)
    return constantInteger(expression.operand(*value ? 1 : 2));
  if (value && op == Op::Convert)
    return expression.type->is(TypeKind::Bool) ? *value != 0 : *value;
  if (value && expression.operands.size() == 1)
    return calculate(op, *value);
  for (const ExprPtr &operand : llvm::drop_begin(expression.operands)) {
    if (value && (*value ? op == Op::Or : op == Op::And || op == Op::Implies))
      return op != Op::And;
    const auto next = value ? constantInteger(*operand) : std::nullopt;
    value = next ? calculate(op, *value, *next) : std::nullopt;
  }
  return value;
}

ExprPtr folded(ExprPtr expression) {
  // As large as a literal that is written out can be.
  constexpr Integer largest = Integer{1} << 126;
  const Type &type = *expression->type;
  const auto isLiteral = [](const ExprPtr &operand) { return operand->op == Op::Literal; };
  if (expression->operands.empty() || !llvm::all_of(expression->operands, isLiteral))
    return expression;
  Expr literal{Op::Literal, &type, expression->place, expression->text};
  if (type.is(TypeKind::Real) && expression->op == Op::Negate)
    literal.real = *constantReal(*expression);
  else if (const auto value = constantInteger(*expression);
           value && type.is(TypeKind::Integer) && -largest <= *value && *value <= largest)
    literal.integer = *value;
  else
    return expression;
  return std::make_shared<Expr>(std::move(literal));
}

} // namespace rbt::spec

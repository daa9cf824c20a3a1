
#include "rbt/spec/Constants.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <numeric>

namespace rbt::spec {
namespace {

using model::ShapeKind;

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

std::optional<Integer> constantInteger(const Expr &expression) {

  constexpr Integer largest = Integer{1} << 63;
  if (expression.type->is(TypeKind::Real) || expression.type->kind >= TypeKind::Given)
    return std::nullopt;
  if (expression.op == Op::Literal)
    return expression.integer;
  std::vector<Integer> values;
  for (const ExprPtr &operand : expression.operands) {
    const auto value = constantInteger(*operand);
    if (!value || *value > largest || *value < -largest)
      return std::nullopt;
    values.push_back(*value);
  }
  const bool isSmall = values.size() == 2 && values[1] >= 0 && values[1] < 64;
  switch (expression.op) {
  case Op::Convert: return values[0];
  case Op::Negate: return -values[0];
  case Op::Add: return std::accumulate(values.begin(), values.end(), Integer{0});
  case Op::Subtract: return values[0] - values[1];
  case Op::Multiply: return values[0] * values[1];
  case Op::Divide: return values[1] ? std::optional(values[0] / values[1]) : std::nullopt;
  case Op::ShiftLeft: return isSmall ? std::optional(values[0] << values[1]) : std::nullopt;
  case Op::Power:
    return isSmall && values[0] == 2 ? std::optional(Integer{1} << values[1]) : std::nullopt;
  default: return std::nullopt;
  }
}

} // namespace rbt::spec

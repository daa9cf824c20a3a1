#include "Values.h"

#include "../../harness/Literals.h"
#include "../../harness/Recipes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <bit>
#include <numeric>

namespace rbt::emit::binding {
namespace {

using model::ShapeKind;

std::string abstractScalar(Code &code, const spec::Type &type, const model::Shape &shape,
                           const model::Value *known) {
  std::string number;
  if (shape.kind == ShapeKind::Real)
    number = known ? realLiteral(known->word, false) : "rbt_next_real()";
  else if (known)
    number = integerLiteral(known->word, shape.isSigned);
  else
    number = shape.isSigned ? "rbt_next_signed()" : "*rbt_input++";
  const spec::Type &natural =
      shape.kind == ShapeKind::Real ? *spec::doubleType() : *spec::intType();
  if (!known)
    number = defineValue(code, natural, "number", number);
  if (!type.is(spec::TypeKind::Enumeration))
    return box(type.is(spec::TypeKind::Given) ? natural : type, number);
  std::string position;
  for (const auto &[index, enumerator] : llvm::enumerate(shape.enumerators))
    position += fmt::format("{} == {} ? {} : ", number,
                            integerLiteral(enumerator.value, shape.isSigned), index);
  return box(type, "(" + position + "0)");
}

std::string abstractCollection(Code &code, const Context &context, const spec::Type &given,
                               const model::Shape &shape, Datum datum) {
  const spec::Type &type = given.is(spec::TypeKind::Given) ? *spec::stringType() : given;
  if (datum.value() && type.isString())
    return fmt::format("rbt_of_bytes({}, {})", stringLiteral(bytesOf(*datum.value())),
                       datum.value()->items.size());
  const std::string items = defineValue(code, type, "items", "rbt_new_sequence(0)");
  const auto add = [&](const spec::Type &held, model::ShapeId heldShape, Datum item) {
    code.line("rbt_append(&{}, {});", items, abstractOf(code, context, held, heldShape, item));
  };
  datum.forEach(code, datum.length(code), [&](const std::string &, Datum item) {
    if (!type.is(spec::TypeKind::Map))
      return add(*type.element, shape.element, item);
    add(*type.key, context.shapes[shape.element].fields[0].shape, item.next());
    add(*type.element, context.shapes[shape.element].fields[1].shape, item.next());
  });
  if (type.is(spec::TypeKind::Sequence))
    return type.isString() ? "rbt_into_string(" + items + ")" : items;
  return fmt::format("rbt_into_{}({})", type.is(spec::TypeKind::Map) ? "map" : "set", items);
}

std::string abstractRecord(Code &code, const Context &context, const spec::Type &type,
                           const model::Shape &shape, Datum datum) {
  std::vector<std::string> values(type.fields.size(), "rbt_nil()");
  for (const model::Field &field : shape.fields) {
    const std::size_t index = *type.fieldIndex(field.name);
    values[index] =
        defineValue(code, type, field.name,
                    abstractOf(code, context, *type.fields[index].type, field.shape, datum.next()));
  }
  return fmt::format("rbt_record({}, {}, {})", fieldNames(type), values.size(),
                     llvm::join(values, ", "));
}

std::optional<double> constantReal(const spec::Expr &expression) {
  if (const auto integer = constantInteger(expression))
    return static_cast<double>(*integer);
  if (expression.op == spec::Op::Literal)
    return expression.real;
  if (expression.op != spec::Op::Negate && expression.op != spec::Op::Convert)
    return std::nullopt;
  const auto operand = constantReal(expression.operand(0));
  return operand && expression.op == spec::Op::Negate ? -*operand : operand;
}

std::optional<model::Value> constantScalar(const model::Shape &shape,
                                           const spec::Expr &expression) {
  if (shape.kind == ShapeKind::Real) {
    const auto real = constantReal(expression);
    if (!real)
      return std::nullopt;
    return model::Value{
        std::bit_cast<model::Word>(shape.bits == 32 ? static_cast<float>(*real) : *real)};
  }
  const auto integer = constantInteger(expression);
  if (integer && expression.type->is(spec::TypeKind::Enumeration))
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
                                        const spec::Expr &expression) {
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
                                             const model::Shape &shape,
                                             const spec::Expr &expression) {
  using spec::Op;
  model::Value value;
  if (expression.op == Op::MapOf)
    return constantMap(shapes, shape, expression);
  if (!llvm::is_contained({Op::Literal, Op::SequenceOf, Op::SetOf}, expression.op))
    return std::nullopt;
  for (const unsigned char byte : expression.bytes)
    value.items.push_back({byte});
  for (const spec::ExprPtr &operand : expression.operands) {
    const auto item = constantValue(shapes, shape.element, *operand);
    if (!item)
      return std::nullopt;
    value.items.push_back(*item);
  }
  return withinLengths(shape, value);
}

std::optional<model::Value> constantRecord(const model::ShapeTable &shapes,
                                           const model::Shape &shape,
                                           const spec::Expr &expression) {
  model::Value value;
  for (const model::Field &field : shape.fields) {
    const auto index = expression.type->fieldIndex(field.name);
    const auto item = index && expression.op == spec::Op::RecordOf
                          ? constantValue(shapes, field.shape, expression.operand(*index))
                          : std::nullopt;
    if (!item)
      return std::nullopt;
    value.items.push_back(*item);
  }
  return value;
}

} // namespace

model::ShapeId naturalShape(Binder &binder, const Item &item, const model::Shape &characters) {
  using spec::TypeKind;
  constexpr std::uint32_t intBits = 32;
  Context &context = binder.context;
  const spec::Type &type = *item.type;
  const auto inner = [&](const spec::Type *held) {
    if (held == &type)
      binder.refuse(item.place, "cannot-bind", "a recursive type needs a layout in the program");
    return naturalShape(binder, item.part(item.name, held), characters);
  };
  model::Shape shape =
      model::integerShape(type.is(TypeKind::Bool) ? 1 : intBits, !type.is(TypeKind::Bool));
  switch (type.kind) {
  case TypeKind::Bool: shape.kind = ShapeKind::Boolean; break;
  case TypeKind::Char: shape = characters; break;
  case TypeKind::Real: shape = {.kind = ShapeKind::Real, .bits = 64}; break;
  case TypeKind::Enumeration:
    shape.kind = ShapeKind::Enumeration;
    for (const spec::Enumerator &enumerator : type.enumerators)
      shape.enumerators.push_back({enumerator.name, static_cast<model::Word>(enumerator.value)});
    break;
  case TypeKind::Given:
    if (binder.isHeldByStrings(type))
      return inner(spec::stringType());
    break;
  case TypeKind::Sequence:
  case TypeKind::Set:
  case TypeKind::Map:
    return context.addSequence(inner(entryOf(binder, item).type),
                               {.uniqueness = uniquenessOf(type)});
  case TypeKind::Record:
    shape = {};
    for (const spec::RecordField &field : type.fields)
      shape.fields.push_back({field.name, inner(field.type)});
    break;
  case TypeKind::Optional:
    if (type.element->is(TypeKind::Record))
      binder.refuse(item.place, "cannot-bind", "an optional record needs a layout in the program");
    return context.addOptional(inner(type.element));
  default: break;
  }
  return context.addShape(std::move(shape));
}

std::string abstractOf(Code &code, const Context &context, const spec::Type &type,
                       model::ShapeId id, Datum datum) {
  const model::Shape &shape = context.shapes[id];
  if (shape.isScalar())
    return abstractScalar(code, type, shape, datum.value());
  if (shape.kind == ShapeKind::Sequence)
    return abstractCollection(code, context, type, shape, datum);
  if (shape.kind == ShapeKind::Record)
    return abstractRecord(code, context, type, shape, datum);
  std::string value = defineValue(code, type, "value", "rbt_nil()");
  datum.choose(code, 2, [&](std::size_t isPresent, Datum present) {
    if (isPresent)
      code.line("{} = {};", value,
                abstractOf(code, context, *type.element, shape.fields[1].shape, present));
  });
  return value;
}

std::optional<model::Value> constantValue(const model::ShapeTable &shapes, model::ShapeId id,
                                          const spec::Expr &expression) {
  const model::Shape &shape = shapes[id];
  if (shape.isScalar())
    return constantScalar(shape, expression);
  if (expression.op == spec::Op::Convert)
    return constantValue(shapes, id, expression.operand(0));
  if (shape.kind == ShapeKind::Sequence)
    return constantSequence(shapes, shape, expression);
  if (shape.kind == ShapeKind::Record)
    return constantRecord(shapes, shape, expression);
  return std::nullopt;
}

spec::Integer numberOf(const model::Shape &shape, model::Word word) {
  return shape.isSigned ? spec::Integer{static_cast<std::int64_t>(word)} : spec::Integer{word};
}

std::optional<spec::Integer> constantInteger(const spec::Expr &expression) {
  using spec::Op;
  constexpr spec::Integer largest = spec::Integer{1} << 63;
  if (expression.type->is(spec::TypeKind::Real) || expression.type->kind >= spec::TypeKind::Given)
    return std::nullopt;
  if (expression.op == Op::Literal)
    return expression.integer;
  std::vector<spec::Integer> values;
  for (const spec::ExprPtr &operand : expression.operands) {
    const auto value = constantInteger(*operand);
    if (!value || *value > largest || *value < -largest)
      return std::nullopt;
    values.push_back(*value);
  }
  const bool isSmall = values.size() == 2 && values[1] >= 0 && values[1] < 64;
  switch (expression.op) {
  case Op::Convert: return values[0];
  case Op::Negate: return -values[0];
  case Op::Add: return std::accumulate(values.begin(), values.end(), spec::Integer{0});
  case Op::Subtract: return values[0] - values[1];
  case Op::Multiply: return values[0] * values[1];
  case Op::Divide: return values[1] ? std::optional(values[0] / values[1]) : std::nullopt;
  case Op::ShiftLeft: return isSmall ? std::optional(values[0] << values[1]) : std::nullopt;
  case Op::Power:
    return isSmall && values[0] == 2 ? std::optional(spec::Integer{1} << values[1]) : std::nullopt;
  default: return std::nullopt;
  }
}

} // namespace rbt::emit::binding

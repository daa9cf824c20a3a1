
#include "AbstractValues.h"
#include "../values/Values.h"
#include "Queries.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

using model::ShapeKind;

std::string abstractScalar(Code &code, const spec::Type &type, const model::Shape &shape,
                           const model::Value *known) {
  std::string number;
  if (shape.kind == ShapeKind::Real)
    number = known ? model::realLiteral(known->word, false) : "rbt_next_real()";
  else if (known)
    number = model::integerLiteral(known->word, shape.isSigned);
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
                            model::integerLiteral(enumerator.value, shape.isSigned), index);
  return box(type, "(" + position + "0)");
}

std::string abstractCollection(Code &code, const spec::Type &given, const model::Shape &shape,
                               Datum datum) {
  const spec::Type &type = given.is(spec::TypeKind::Given) ? *spec::stringType() : given;
  if (datum.value() && type.isString())
    return fmt::format("rbt_of_bytes({}, {})", model::stringLiteral(bytesOf(*datum.value())),
                       datum.value()->items.size());
  const std::string items = defineValue(code, type, "items", "rbt_new_sequence(0)");
  const auto add = [&](const spec::Type &held, model::ShapeId heldShape, Datum item) {
    code.line("rbt_append(&{}, {});", items, abstractOf(code, held, heldShape, item));
  };
  datum.forEach(code, datum.length(code), [&](const std::string &, Datum item) {
    if (!type.is(spec::TypeKind::Map))
      return add(*type.element, shape.element, item);
    add(*type.key, code.shapes()[shape.element].fields[0].shape, item.next());
    add(*type.element, code.shapes()[shape.element].fields[1].shape, item.next());
  });
  if (type.is(spec::TypeKind::Sequence))
    return type.isString() ? "rbt_into_string(" + items + ")" : items;
  return fmt::format("rbt_into_{}({})", type.is(spec::TypeKind::Map) ? "map" : "set", items);
}

std::string abstractRecord(Code &code, const spec::Type &type, const model::Shape &shape,
                           Datum datum) {
  std::vector<std::string> values(type.fields.size(), "rbt_nil()");
  for (const model::Field &field : shape.fields) {
    const std::size_t index = *type.fieldIndex(field.name);
    values[index] =
        defineValue(code, type, field.name,
                    abstractOf(code, *type.fields[index].type, field.shape, datum.next()));
  }
  return fmt::format("rbt_record({}, {}, {})", fieldNames(type), values.size(),
                     llvm::join(values, ", "));
}

} // namespace

std::string callOracle(Code &code, const std::function<OracleFunction(Oracle &)> &compile,
                       const std::function<std::string(const Reading &)> &argument) {
  Oracle &compiler = code.files.oracle(code.source);
  const OracleFunction function = compile(compiler);
  const std::string definitions = compiler.takeDefinitions();
  for (const spec::Query *query : compiler.takeQueries())
    declareQuery(code.files, code.source, *query);
  code.files.add(code.source, definitions);
  return function.call(argument);
}

std::string clauseAt(const Code &code, const std::string &clause, const model::Place &place) {
  return fmt::format("{}, {}, {}", model::stringLiteral(clause),
                     model::stringLiteral(code.files.shownPath(place.file)), place.line);
}

std::string misread(const Code &code, const std::string &clause, const model::Place &place) {
  return fmt::format("rbt_misread({})", clauseAt(code, clause, place));
}

std::string mistyped(const Code &code, const std::string &clause, const model::Place &place) {
  return fmt::format("rbt_mistyped({})", clauseAt(code, clause, place));
}

std::string defineValue(Code &code, const spec::Type &type, std::string_view hint,
                        const std::string &value) {
  std::string name = code.fresh(hint);
  code.line("{} {} = {};", representation(type), name, value);
  return name;
}

std::string readIf(Code &code, const spec::Type &type, const std::string &condition,
                   const std::string &otherwise, const std::function<std::string()> &read) {
  std::string name = code.fresh("value");
  code.line("{} {};", representation(type), name);
  code.block(fmt::format("if ({})", condition), [&] { code.line("{} = {};", name, read()); });
  code.block("else", [&] { code.line("{} = {};", name, unbox(type, otherwise)); });
  return name;
}

std::string abstractOf(Code &code, const spec::Type &type, model::ShapeId id, Datum datum) {
  const model::Shape &shape = code.shapes()[id];
  if (shape.isScalar())
    return abstractScalar(code, type, shape, datum.value());
  if (shape.kind == ShapeKind::Sequence)
    return abstractCollection(code, type, shape, datum);
  if (shape.kind == ShapeKind::Record)
    return abstractRecord(code, type, shape, datum);
  std::string value = defineValue(code, type, "value", "rbt_nil()");
  datum.choose(code, 2, [&](std::size_t isPresent, Datum present) {
    if (isPresent)
      code.line("{} = {};", value, abstractOf(code, *type.element, shape.fields[1].shape, present));
  });
  return value;
}

std::string concreteScalar(const Code &code, const Reader &reader, const std::string &value) {
  if (!reader.item.type->is(spec::TypeKind::Enumeration))
    return code.cast(reader.holder, "(" + value + ")");
  const model::Shape &shape = code.shapes()[reader.shape];
  std::string choice;
  for (const auto &[position, enumerator] : llvm::enumerate(shape.enumerators))
    choice += fmt::format("{} == {} ? {} : ", value, position,
                          model::integerLiteral(enumerator.value, true));
  return code.cast(reader.holder, "(" + choice + "0)");
}

} // namespace rbt::emit

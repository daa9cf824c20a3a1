
#include "Holder.h"

namespace rbt::emit {
namespace {

HolderPtr holderOf(const Recipe &recipe) {
  for (const auto family : {scalarHolder, containerHolder, pointerHolder, recordHolder, fileHolder,
                            callbackHolder, objectHolder, handleHolder})
    if (HolderPtr holder = family(recipe))
      return holder;
  return layoutHolder(recipe);
}

} // namespace

std::string define(Code &code, const Recipe &recipe, std::string_view hint, Datum datum) {
  const auto whole = datum.value() ? literalOf(code, recipe, *datum.value()) : std::nullopt;
  if (!whole)
    return holderOf(recipe)->defineFrom(code, hint, datum);
  std::string name = code.fresh(hint);
  code.line("{} = {};", code.declare(recipe.type, name), whole->text);
  return name;
}

void fill(Code &code, const Recipe &recipe, const std::string &place, Datum datum) {
  const auto whole = datum.value() ? literalOf(code, recipe, *datum.value()) : std::nullopt;
  if (whole && whole->isExpression)
    code.line("{} = {};", place, whole->text);
  else
    holderOf(recipe)->fillFrom(code, place, datum);
}

std::string defineLasting(Code &code, const Recipe &recipe, std::string_view hint, Datum datum) {
  return code.localsLast() ? define(code, recipe, hint, datum)
                           : dereferenced(create(code, recipe, hint, datum, Storage::Test));
}

std::string create(Code &code, const Recipe &recipe, std::string_view hint, Datum datum,
                   Storage storage) {
  return holderOf(recipe)->createFrom(code, hint, datum, storage);
}

std::optional<Literal> literalOf(Code &code, const Recipe &recipe, const model::Value &value) {
  return holderOf(recipe)->literal(code, value);
}

std::string Holder::createFrom(Code &code, std::string_view hint, Datum datum,
                               Storage storage) const {
  const model::Type &made = code.type(type);
  if (made.kind != model::TypeKind::Standard &&
      !(made.isAggregate && needsArguments(code.program(), type))) {
    std::string pointer = allocate(code, type, hint, "", storage);
    fill(code, recipe, dereferenced(pointer), datum);
    return pointer;
  }
  const std::string value = code.moved(type, define(code, recipe, hint, datum));
  std::string pointer = code.fresh(hint);
  code.line("auto *{} = new {}({});", pointer, code.declare(type), value);
  deleteLater(code, pointer, storage);
  return pointer;
}

std::string Holder::defineFrom(Code &code, std::string_view hint, Datum datum) const {
  std::string name = defineEmpty(code, type, hint);
  fillFrom(code, name, datum);
  return name;
}

void Holder::fillFrom(Code &code, const std::string &place, Datum datum) const {
  code.line("{} = {};", place, code.moved(type, define(code, recipe, "part", datum)));
}

std::string defineEmpty(Code &code, model::TypeId type, std::string_view hint) {
  const model::Type &made = code.type(type);
  const bool isSimple = isScalar(made) || made.kind == model::TypeKind::Pointer;
  std::string name = code.fresh(hint);
  code.line("{}{};", code.declare(type, name), code.isCxx() ? "{}" : isSimple ? " = 0" : " = {0}");
  return name;
}

std::string allocate(Code &code, model::TypeId type, std::string_view hint,
                     const std::string &count, Storage storage) {
  std::string name = code.fresh(hint);
  const std::string declared = code.declarePointer(type, name);
  const bool isDeleted =
      storage == Storage::New || (storage == Storage::Heap && !code.files.plan.releasesWithFree);
  if (code.isCxx() && (isDeleted || !isPlainData(code.program(), type))) {
    const bool isArray = code.type(type).kind == model::TypeKind::Array;
    const std::string extent = !count.empty() ? "[" + count + "]" : isArray ? "[1]" : "";
    code.line("{} = new {}();", declared, code.declare(type, extent));
    if (extent.empty())
      deleteLater(code, name, storage);
    else if (storage == Storage::Test)
      code.line("rbt_delete_array_later({});", name);
    return name;
  }
  const model::Member *flexible = flexibleMemberOf(code.program(), code.type(type));
  code.line("{} = {}{}({}sizeof *{}{});", declared,
            code.isCxx() ? "(" + code.declarePointer(type) + ")" : "",
            storage == Storage::Heap ? "rbt_heap" : "rbt_allocate",
            count.empty() ? "" : count + " * ", name,
            flexible ? fmt::format(" + {} * sizeof *{}->{}", model::flexibleLength + 1, name,
                                   flexible->name)
                     : "");
  return name;
}

void deleteLater(Code &code, const std::string &pointer, Storage storage) {
  if (storage == Storage::Test)
    code.line("rbt_delete_later({});", pointer);
}

std::string defineRoom(Code &code, model::TypeId pointer, std::string_view hint,
                       const std::string &count) {
  return allocate(code, code.type(code.type(pointer).target).unqualified, hint, count,
                  Storage::Test);
}

std::string bytesOf(const model::Value &sequence) {
  std::string bytes;
  for (const model::Value &item : sequence.items)
    bytes += static_cast<char>(item.word);
  return bytes;
}

std::optional<std::string> listLiteral(Code &code, const Recipe &element,
                                       const model::Value &sequence) {
  // Filled from a string literal, it takes a line.
  if (sequence.items.size() > model::unboundedLength && isByte(code.type(element.type)))
    return std::nullopt;
  std::vector<std::string> items;
  for (const model::Value &item : sequence.items) {
    const auto literal = literalOf(code, element, item);
    if (!literal)
      return std::nullopt;
    items.push_back(literal->text);
  }
  return model::bracedList(items);
}

void fillElements(Code &code, const Recipe &element, const std::string &array,
                  const std::string &length, Datum datum) {
  if (datum.value() && isByte(code.type(element.type))) {
    if (!datum.value()->items.empty())
      code.line("rbt_copy(&{}[0], {}, {});", array, model::stringLiteral(bytesOf(*datum.value())),
                length);
    return;
  }
  datum.forEach(code, length, [&](const std::string &index, Datum item) {
    fill(code, element, fmt::format("{}[{}]", array, index), item);
  });
}

std::string defineBytes(Code &code, Datum datum) {
  const std::string length = datum.length(code);
  if (datum.value())
    return model::stringLiteral(bytesOf(*datum.value())) + ", " + length;
  return fmt::format("rbt_next_bytes({0}), {0}", length);
}

} // namespace rbt::emit

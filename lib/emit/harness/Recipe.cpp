#include "Recipe.h"

#include "rbt/model/TypeTraits.h"

namespace rbt::emit {

std::string Recipe::define(Code &code, std::string_view hint, Datum datum) const {
  const auto whole = datum.value() ? literal(code, *datum.value()) : std::nullopt;
  if (!whole)
    return defineFrom(code, hint, datum);
  std::string name = code.fresh(hint);
  code.line("{} = {};", code.declare(type, name), whole->text);
  return name;
}

void Recipe::fill(Code &code, const std::string &place, Datum datum) const {
  const auto whole = datum.value() ? literal(code, *datum.value()) : std::nullopt;
  if (whole && whole->isExpression)
    code.line("{} = {};", place, whole->text);
  else
    fillFrom(code, place, datum);
}

std::string Recipe::create(Code &code, std::string_view hint, Datum datum, Storage storage) const {
  const model::Type &made = code.type(type);
  if (made.kind != model::TypeKind::Standard &&
      !(made.isAggregate && needsArguments(code.files.program, type))) {
    std::string pointer = allocate(code, type, hint, "", storage);
    fill(code, dereferenced(pointer), datum);
    return pointer;
  }
  const std::string value = code.moved(type, define(code, hint, datum));
  std::string pointer = code.fresh(hint);
  code.line("auto *{} = new {}({});", pointer, code.declare(type), value);
  deleteLater(code, pointer, storage);
  return pointer;
}

std::string Recipe::defineLasting(Code &code, std::string_view hint, Datum datum) const {
  return code.localsLast() ? define(code, hint, datum)
                           : dereferenced(create(code, hint, datum, Storage::Test));
}

std::optional<Recipe::Literal> Recipe::literal(Code &, const model::Value &) const {
  return std::nullopt;
}

std::string Recipe::defineFrom(Code &code, std::string_view hint, Datum datum) const {
  std::string name = defineEmpty(code, type, hint);
  fillFrom(code, name, datum);
  return name;
}

void Recipe::fillFrom(Code &code, const std::string &place, Datum datum) const {
  code.line("{} = {};", place, code.moved(type, define(code, "part", datum)));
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
      storage == Storage::New || (storage == Storage::Heap && !code.files.callsFree());
  if (code.isCxx() && (isDeleted || !isPlainData(code.files.program, type))) {
    const bool isArray = code.type(type).kind == model::TypeKind::Array;
    const std::string extent = !count.empty() ? "[" + count + "]" : isArray ? "[1]" : "";
    code.line("{} = new {}();", declared, code.declare(type, extent));
    if (extent.empty())
      deleteLater(code, name, storage);
    else if (storage == Storage::Test)
      code.line("rbt_delete_array_later({});", name);
    return name;
  }
  const model::Member *flexible = flexibleMemberOf(code.files.program, code.type(type));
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

} // namespace rbt::emit


#include "PlainValues.h"
#include "../code/Elements.h"
#include "AbstractValues.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace {

bool isPlainText(const Code &code, const spec::Type &type) {
  return type.isString() || llvm::is_contained(code.files.plan.givenAsText, &type);
}

/// Null unless the program has the type's enumerators.
const EnumeratorValues *enumeratorsOf(const Code &code, const spec::Type &type) {
  const std::vector<EnumeratorValues> &all = code.files.plan.enumerations;
  const auto found = std::ranges::find(all, &type, &EnumeratorValues::type);
  return found == all.end() ? nullptr : &*found;
}

std::string readerOf(const Code &outer, const EnumeratorValues &known) {
  const spec::Type &type = *known.type;
  std::string name = outer.files.nameFor(
      fmt::format("enumerator {}", static_cast<const void *>(&type)), "read " + type.name);
  defineOnce(outer.files, outer.source, name, [&](Code &code) {
    for (const auto &[position, value] : llvm::enumerate(known.values))
      code.line("if (rbt_number == {})\nreturn {};", model::integerLiteral(value, true),
                box(type, std::to_string(position)));
    code.line(
        "return {};",
        mistyped(code, "'observe' gives an enumerator of " + spec::toString(type), type.place));
    return fmt::format("static rbt_value {}(long rbt_number)", name);
  });
  return name;
}

class PlainWriter {
public:
  explicit PlainWriter(Code &code) : code(code) {}

  std::string declare(const spec::Type &type, const std::string &name) {
    if (type.isPlainScalar())
      return fmt::format("{} {};", plainScalarType(code, type), name);
    if (!type.isCollection())
      return fmt::format("{} {};", nameOf(type), name);
    const std::string element = nameOf(elementOf(type));
    return fmt::format("{} {}; long {}_len;",
                       code.isCxx() ? "rbt_elements<" + element + " >" : element + " *", name,
                       name);
  }

  void assign(const spec::Type &type, const std::string &place, const std::string &boxed) {
    if (isPlainText(code, type))
      return code.line("{} = rbt_c_string({});", place, boxed);
    if (const EnumeratorValues *known = enumeratorsOf(code, type)) {
      std::string choice;
      for (const auto &[position, value] : llvm::enumerate(known->values))
        choice += fmt::format("{} == {} ? {} : ", unbox(type, boxed), position,
                              model::integerLiteral(value, true));
      return code.line("{} = {}0;", place, choice);
    }
    if (type.isPlainScalar())
      return code.line("{} = {};", place,
                       unbox(type.is(spec::TypeKind::Given) ? *spec::intType() : type, boxed));
    for (const auto &[index, field] : llvm::enumerate(type.fields))
      assign(*field.type, place + "." + field.name, fmt::format("{}.as.items[{}]", boxed, index));
    if (!type.isCollection())
      return;
    const std::string element = nameOf(elementOf(type));
    code.line("{}_len = {}.size;", place, boxed);
    code.line("{0}{1} = ({2} *)rbt_allocate({0}_len * sizeof({2}));", place,
              code.isCxx() ? ".items" : "", element);
    if (code.isCxx())
      code.line("{0}.count = {0}_len;", place);
    forEachIndex(code, place + "_len", [&](const std::string &index) {
      const std::string one = fmt::format("{}[{}]", place, index);
      if (!type.key)
        return assign(*type.element, one, fmt::format("{}.as.items[{}]", boxed, index));
      assign(*type.key, one + ".key", fmt::format("rbt_key_at({}, {})", boxed, index));
      assign(*type.element, one + ".value", fmt::format("rbt_value_at({}, {})", boxed, index));
    });
  }

private:
  static const spec::Type &elementOf(const spec::Type &collection) {
    return collection.entry ? *collection.entry : *collection.element;
  }

  std::string nameOf(const spec::Type &type) {
    if (type.isPlainScalar())
      return plainScalarType(code, type);
    if (!type.is(spec::TypeKind::Record))
      return declare(type, "");
    const std::string name =
        "struct " + code.files.nameFor(fmt::format("plain {}", static_cast<const void *>(&type)),
                                       type.name.empty() ? "entry" : type.name);
    if (code.files.isFirst(code.source, name)) {
      std::string members;
      for (const spec::RecordField &field : type.fields)
        members += "  " + declare(*field.type, field.name) + "\n";
      code.files.add(code.source, fmt::format("\n{} {{\n{}}};\n", name, members));
    }
    return name;
  }

  Code &code;
};

} // namespace

std::string plainScalarType(const Code &code, const spec::Type &type) {
  if (isPlainText(code, type))
    return "const char *";
  if (type.is(spec::TypeKind::Real))
    return "double";
  return type.is(spec::TypeKind::Char) ? "char" : is32Bit(code.program()) ? "long long" : "long";
}

std::string boxPlain(const Code &code, const spec::Type &type, const std::string &value) {
  if (isPlainText(code, type))
    return fmt::format("rbt_of_text({})", value);
  if (const EnumeratorValues *known = enumeratorsOf(code, type))
    return fmt::format("{}((long)({}))", readerOf(code, *known), value);
  const std::string_view cast = type.is(spec::TypeKind::Char)   ? "(unsigned char)"
                                : type.is(spec::TypeKind::Real) ? "(double)"
                                : type.is(spec::TypeKind::Bool) ? "!!"
                                                                : "(rbt_int)";
  return box(type.is(spec::TypeKind::Given) ? *spec::intType() : type,
             fmt::format("{}({})", cast, value));
}

void definePlain(Code &code, const spec::Variable &variable, const std::string &boxed) {
  PlainWriter writer(code);
  code.line("{}", writer.declare(*variable.type, variable.name));
  writer.assign(*variable.type, variable.name, boxed);
}

} // namespace rbt::emit

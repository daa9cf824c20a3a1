#include "PlainValues.h"

#include "layouts/Layout.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit::binding {
namespace {

bool isPlainText(const Binder &binder, const spec::Type &type) {
  return type.isString() || binder.isHeldByStrings(type);
}

class PlainWriter {
public:
  PlainWriter(Binder &binder, Code &code, const spec::Variable &variable)
      : binder(binder), code(code), variable(variable) {}

  std::string declare(const spec::Type &type, const std::string &name) {
    if (isPlainScalar(type))
      return fmt::format("{} {};", plainScalarType(binder, type), name);
    if (type.is(spec::TypeKind::Optional))
      binder.refuse(variable.place, "cannot-bind",
                    fmt::format("'setup' cannot be given '{}', since it has an optional part",
                                variable.name));
    if (!type.isCollection())
      return fmt::format("{} {};", nameOf(type), name);
    const std::string element = nameOf(elementOf(type));
    return fmt::format("{} {}; long {}_len;",
                       code.isCxx() ? "rbt_elements<" + element + " >" : element + " *", name,
                       name);
  }

  void assign(const spec::Type &type, const std::string &place, const std::string &boxed) {
    if (isPlainText(binder, type))
      return code.line("{} = rbt_c_string({});", place, boxed);
    if (isPlainScalar(type))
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
  const spec::Type &elementOf(const spec::Type &collection) {
    if (collection.element->isCollection() && !collection.element->isString() && !collection.key)
      binder.refuse(variable.place, "cannot-bind",
                    fmt::format("'setup' cannot be given '{}', whose elements are collections; put "
                                "each in a record",
                                variable.name));
    return collection.key ? *binder.entryOf(collection) : *collection.element;
  }

  std::string nameOf(const spec::Type &type) {
    if (isPlainScalar(type))
      return plainScalarType(binder, type);
    if (!type.is(spec::TypeKind::Record))
      return declare(type, "");
    const std::string name =
        "struct " + binder.nameFor(fmt::format("plain {}", static_cast<const void *>(&type)),
                                   type.name.empty() ? "entry" : type.name);
    if (code.files.isFirst(code.source, name)) {
      std::string members;
      for (const spec::RecordField &field : type.fields)
        members += "  " + declare(*field.type, field.name) + "\n";
      code.files.add(code.source, fmt::format("\n{} {{\n{}}};\n", name, members));
    }
    return name;
  }

  Binder &binder;
  Code &code;
  const spec::Variable &variable;
};

} // namespace

bool isPlainScalar(const spec::Type &type) {
  return type.kind <= spec::TypeKind::Given || type.isString();
}

std::string plainScalarType(const Binder &binder, const spec::Type &type) {
  if (isPlainText(binder, type))
    return "const char *";
  if (type.is(spec::TypeKind::Real))
    return "double";
  return type.is(spec::TypeKind::Char) ? "char" : "long";
}

std::string boxPlain(const Binder &binder, const spec::Type &type, const std::string &value) {
  if (isPlainText(binder, type))
    return fmt::format("rbt_of_text({})", value);
  const std::string_view cast = type.is(spec::TypeKind::Char)   ? "(unsigned char)"
                                : type.is(spec::TypeKind::Real) ? "(double)"
                                : type.is(spec::TypeKind::Bool) ? "!!"
                                                                : "(rbt_int)";
  return box(type.is(spec::TypeKind::Given) ? *spec::intType() : type,
             fmt::format("{}({})", cast, value));
}

void definePlain(Binder &binder, Code &code, const spec::Variable &variable,
                 const std::string &boxed) {
  PlainWriter writer(binder, code, variable);
  code.line("{}", writer.declare(*variable.type, variable.name));
  writer.assign(*variable.type, variable.name, boxed);
}

} // namespace rbt::emit::binding


#include "Describe.h"
#include "Elements.h"
#include "rbt/model/Containers.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

namespace rbt::emit {
namespace {

using model::TypeKind;

class Describer {
public:
  explicit Describer(Code &code) : code(code) {}

  void value(model::TypeId id, const std::string &object, bool isString = false) {
    const model::Type &type = code.type(valueType(code.program(), id));
    ++depth;
    if (isScalar(type))
      scalar(type, object);
    else if (type.kind == TypeKind::Pointer || isSmartPointer(type))
      pointer(object, isString && isText(code.type(type.target)));
    else if (depth > deepest)
      describeWords(code, "...");
    else if (type.kind == TypeKind::Array)
      array(type, object);
    else if (type.kind == TypeKind::Standard)
      standard(type, object);
    else
      record(type, object);
    --depth;
  }

private:
  static constexpr unsigned deepest = 4;
  static constexpr unsigned mostElements = 16;
  static constexpr unsigned mostCharacters = 80;

  void scalar(const model::Type &type, const std::string &object) {
    const std::string_view kind = type.kind == TypeKind::Real   ? "real"
                                  : type.kind == TypeKind::Bool ? "bool"
                                  : isText(type)                ? "char"
                                                                : "int";
    std::string named;
    for (const model::Enumerator &enumerator : type.enumerators)
      named += fmt::format("if ((long){} == {}) rbt_write({}); else ", object,
                           model::integerLiteral(enumerator.value, true),
                           model::stringLiteral(enumerator.name));
    code.line("{}rbt_write_value(0, rbt_of_{}({}{}));", named, kind,
              isText(type)                  ? "(unsigned char)"
              : type.kind == TypeKind::Enum ? "(long)"
                                            : "",
              object);
  }

  void text(const std::string &characters, const std::string &length) {
    code.line("rbt_write_value(0, rbt_of_bytes((const char *){}, rbt_lesser({}, {})));", characters,
              length, mostCharacters);
  }

  void pointer(const std::string &object, bool isString) {
    code.block(fmt::format("if ({})", object), [&] {
      if (isString)
        text(object, fmt::format("rbt_text_length({}, {})", object, mostCharacters));
      else
        describeWords(code, "...");
    });
    code.block("else", [&] { describeWords(code, "null"); });
  }

  /// `loop` is a head that `at` may count in.
  void elements(const std::function<std::string(const std::string &at)> &loop,
                const std::function<void(const std::string &at)> &one) {
    const std::string at = code.fresh("at");
    code.line("unsigned {} = 0;", at);
    describeWords(code, "[");
    code.block(loop(at), [&] {
      code.line("rbt_write({0} == {1} ? \", ...\" : {0} ? \", \" : \"\");", at, mostElements);
      code.line("if ({} == {})\nbreak;", at, mostElements);
      one(at);
      code.line("++{};", at);
    });
    describeWords(code, "]");
  }

  void array(const model::Type &type, const std::string &object) {
    const std::uint64_t length = type.length.value_or(0);
    if (isText(code.type(type.target)))
      return text(object, fmt::format("rbt_text_length((const char *){}, {})", object, length));
    elements([&](const std::string &at) { return fmt::format("while ({} < {})", at, length); },
             [&](const std::string &at) { value(type.target, fmt::format("{}[{}]", object, at)); });
  }

  void standard(const model::Type &type, const std::string &object) {
    const model::Container *container = containerOf(type);
    const auto pair = [&](const std::string &both, std::string_view between) {
      value(type.arguments[0], memberOf(both, "first"));
      describeWords(code, between);
      value(type.arguments[1], memberOf(both, "second"));
    };
    if (container && container->holds == model::Container::Holds::Text &&
        isText(code.type(type.arguments[0])))
      return text(memberOf(object, "data()"), memberOf(object, "size()"));
    if (type.name == "pair")
      return pair(object, " & ");
    if (type.name == "optional") {
      code.block(fmt::format("if ({})", object),
                 [&] { value(type.arguments[0], dereferenced(object)); });
      return code.block("else", [&] { describeWords(code, "nil"); });
    }
    if (!container)
      return describeWords(code, "...");
    const std::string element = code.fresh("element");
    elements(
        [&](const std::string &) {
          return fmt::format("for (auto &&{} : {})", element, rangeOf(type, object));
        },
        [&](const std::string &) {
          container->isMap() ? pair(element, " -> ") : value(type.arguments[0], element);
        });
  }

  void record(const model::Type &type, const std::string &object) {
    std::string_view separator;
    describeWords(code, "{");
    for (const model::Member &member : type.members) {
      if (type.isUnion || type.inSystemHeader || member.name.empty() ||
          isReference(code.type(member.type)))
        continue;
      describeWords(code, fmt::format("{}{} = ", std::exchange(separator, ", "), member.name));
      value(member.type, memberOf(object, member.name));
    }
    describeWords(code, "}");
  }

  Code &code;
  unsigned depth = 0;
};

} // namespace

void describeWords(Code &code, std::string_view words) {
  code.files.include(code.source, "\"rbt_sequences.h\"");
  if (!words.empty())
    code.line("rbt_write({});", model::stringLiteral(words));
}

void describeValue(Code &code, model::TypeId type, const std::string &object, bool isString) {
  Describer(code).value(type, object, isString);
}

} // namespace rbt::emit

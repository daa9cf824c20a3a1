// What a test sees of results and out-parameters: words in a harness, expectations in an export.
#include "Catalogue.h"
#include "Literals.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <cmath>

namespace rbt::emit {
namespace {

using model::TypeKind;
using Counter = std::function<std::string(const std::string &)>;

constexpr std::size_t mostObservedElements = 256;
constexpr unsigned deepestObservation = 4;

std::optional<Observer> observe(Context &context, model::TypeId id, unsigned depth);

/// "*p" for "(*p)", which needs no parentheses as an argument.
std::string bare(const std::string &object) {
  return object.starts_with("(*") && object.find(')') == object.size() - 1
             ? object.substr(1, object.size() - 2)
             : object;
}

void expectScalar(Code &code, model::TypeId id, const std::string &object, model::Word word) {
  const model::Type &type = code.type(id);
  if (type.kind == TypeKind::Bool)
    code.expect(word ? "EXPECT_TRUE" : "EXPECT_FALSE", "{}", object);
  else if (type.kind != TypeKind::Real)
    code.expect("EXPECT_EQ", "{}, {}", object, scalarLiteral(code, id, word));
  else if (std::isnan(std::bit_cast<double>(word)))
    code.expect("EXPECT_TRUE", "__builtin_isnan({})", object);
  else
    code.expect(type.bytes == sizeof(float) ? "EXPECT_FLOAT_EQ" : "EXPECT_DOUBLE_EQ", "{}, {}",
                object, scalarLiteral(code, id, word));
}

Observer scalarObserver(Context &context, model::TypeId id) {
  const model::Type &type = context.type(id);
  return {context.addShape(scalarShape(type)),
          [id, &type](Code &code, const std::string &object, Datum recorded) {
            const bool isNarrow = isByte(type) && type.kind != TypeKind::Integer;
            if (recorded.value())
              expectScalar(code, id, bare(object), recorded.value()->word);
            else if (type.kind == TypeKind::Real)
              code.line("rbt_output_real({});", object);
            else
              code.line("rbt_output(({}){});", isNarrow ? "unsigned char" : "rbt_word", object);
          }};
}

/// An address differs from run to run, so only whether it is null is seen.
Observer nullnessObserver(Context &context) {
  model::Shape shape = model::integerShape(1, false);
  shape.kind = model::ShapeKind::Enumeration;
  shape.enumerators = {{"null", 0}, {"not null", 1}};
  return {context.addShape(shape), [](Code &code, const std::string &object, Datum recorded) {
            if (recorded.value())
              code.expect("EXPECT_TRUE", "{} {} {}", bare(object),
                          recorded.value()->word ? "!=" : "==", code.null());
            else
              code.line("rbt_output({} != {});", object, code.null());
          }};
}

/// Gives the length to the driver or checks it, and gives the number of elements to visit.
std::string observeLength(Code &code, const std::string &count, Datum recorded, bool isChecked) {
  if (!recorded.value()) {
    std::string length = code.fresh("seen");
    code.line("const __SIZE_TYPE__ {} = rbt_lesser({}, {});", length, count, mostObservedElements);
    code.line("rbt_output({});", length);
    return length;
  }
  const std::size_t length = recorded.value()->items.size();
  if (isChecked && length < mostObservedElements)
    code.expect("ASSERT_EQ", "{}, {}u", count, length);
  else if (isChecked)
    code.expect("ASSERT_TRUE", "{} >= {}u", count, length);
  return std::to_string(length);
}

Observer indexedObserver(Context &context, model::TypeId elementType, const Observer &element,
                         const Counter &count, bool isChecked) {
  return {context.addSequence(element.shape),
          [=](Code &code, const std::string &object, Datum recorded) {
            const std::string length = observeLength(code, count(object), recorded, isChecked);
            if (recorded.value() && isByte(code.type(elementType))) {
              if (!recorded.value()->items.empty())
                code.expect("EXPECT_TRUE", "rbt_same_bytes(&{}[0], {}, {})", object,
                            stringLiteral(bytesOf(*recorded.value())), length);
              return;
            }
            recorded.forEach(code, length, [&](const std::string &index, Datum item) {
              element.write(code, fmt::format("{}[{}]", object, index), item);
            });
          }};
}

/// `characters` gives a pointer to a string that ends with a NUL.
Observer textObserver(Context &context, model::TypeId character, const Counter &count,
                      const Counter &characters) {
  const Observer general =
      indexedObserver(context, character, scalarObserver(context, character), count, true);
  return {general.shape, [=](Code &code, const std::string &object, Datum recorded) {
            const std::string bytes = recorded.value() ? bytesOf(*recorded.value()) : "";
            if (recorded.value() && bytes.size() < mostObservedElements &&
                bytes.find('\0') == std::string::npos)
              code.expect("EXPECT_STREQ", "{}, {}", bare(characters(object)), stringLiteral(bytes));
            else
              general.write(code, object, recorded);
          }};
}

Observer iteratedObserver(Context &context, const Observer &element) {
  return {context.addSequence(element.shape),
          [=](Code &code, const std::string &object, Datum recorded) {
            const std::string length =
                observeLength(code, memberOf(object, "size()"), recorded, true);
            if (length == "0")
              return;
            const std::string at = code.fresh("at");
            code.line("auto {} = {};", at, memberOf(object, "begin()"));
            recorded.forEach(code, length, [&](const std::string &, Datum item) {
              element.write(code, dereferenced(at), item);
              code.line("++{};", at);
            });
          }};
}

struct ObservedPart {
  std::string name;
  model::TypeId type;
  /// Gives the part of an object. When there is none, the part is the member called `name`.
  Counter select;
};

std::optional<Observer> partsObserver(Context &context, const std::vector<ObservedPart> &parts,
                                      unsigned depth) {
  std::vector<model::Field> fields;
  std::vector<std::pair<ObservedPart, Observer>> seen;
  for (const ObservedPart &part : parts)
    if (const auto observer = observe(context, part.type, depth + 1)) {
      fields.push_back({part.name, observer->shape});
      seen.emplace_back(part, *observer);
    }
  if (seen.empty())
    return std::nullopt;
  return Observer{
      context.addRecord(fields), [seen](Code &code, const std::string &object, Datum recorded) {
        for (const auto &[part, observer] : seen)
          observer.write(code, part.select ? part.select(object) : memberOf(object, part.name),
                         recorded.next());
      }};
}

std::optional<Observer> containerObserver(Context &context, const model::Type &type,
                                          unsigned depth) {
  const model::TypeId held = type.arguments[0];
  const Counter size = [](const std::string &object) { return memberOf(object, "size()"); };
  if (type.name == "basic_string" && isText(context.type(held)))
    return textObserver(context, held, size,
                        [](const std::string &object) { return memberOf(object, "c_str()"); });
  const bool isMap = type.name == "map" || type.name == "multimap";
  const auto element =
      isMap
          ? partsObserver(context, {{"first", held, {}}, {"second", type.arguments[1], {}}}, depth)
          : observe(context, held, depth + 1);
  if (!element)
    return std::nullopt;
  if (type.name == "vector" || type.name == "array" || type.name == "basic_string")
    return indexedObserver(context, held, *element, size, true);
  return iteratedObserver(context, *element);
}

Observer variantObserver(Context &context, const model::Type &type, unsigned depth) {
  std::vector<std::optional<Observer>> held;
  std::vector<model::Field> fields;
  for (const model::TypeId alternative : type.arguments) {
    held.push_back(observe(context, alternative, depth + 1));
    fields.push_back({llvm::StringRef(context.type(alternative).spelling).rtrim().str(),
                      held.back() ? held.back()->shape : context.addRecord({})});
  }
  return {context.addChoice(fields), [held](Code &code, const std::string &object, Datum recorded) {
            const std::string index = memberOf(object, "index()");
            const auto write = [&](std::size_t i, Datum value) {
              if (held[i])
                held[i]->write(code, fmt::format("std::get<{}>({})", i, bare(object)), value);
            };
            if (recorded.value()) {
              code.expect("ASSERT_EQ", "{}, {}u", index, recorded.value()->word);
              return write(recorded.value()->word, Datum(recorded.value()->items[0]));
            }
            code.line("rbt_output({});", index);
            for (std::size_t i = 0; i < held.size(); ++i)
              code.block(fmt::format("if ({} == {})", index, i), [&] { write(i, {}); });
          }};
}

std::optional<Observer> standardObserver(Context &context, const model::Type &type,
                                         unsigned depth) {
  const std::vector<model::TypeId> &arguments = type.arguments;
  if (isSmartPointer(type)) {
    const auto object = observe(context, arguments[0], depth + 1);
    return object ? nullableObserver(context, *object) : nullnessObserver(context);
  }
  if (type.name == "variant")
    return variantObserver(context, type, depth);
  if (type.name == "optional") {
    const auto value = observe(context, arguments[0], depth + 1);
    return value ? std::optional(nullableObserver(context, *value)) : std::nullopt;
  }
  if (type.name == "pair")
    return partsObserver(context, {{"first", arguments[0], {}}, {"second", arguments[1], {}}},
                         depth);
  if (type.name == "tuple") {
    std::vector<ObservedPart> parts;
    for (std::size_t i = 0; i < arguments.size(); ++i)
      parts.push_back({std::to_string(i), arguments[i], [i](const std::string &object) {
                         return fmt::format("std::get<{}>({})", i, object);
                       }});
    return partsObserver(context, parts, depth);
  }
  constexpr std::array ordered{"basic_string", "vector",   "array", "deque",   "list",
                               "set",          "multiset", "map",   "multimap"};
  return llvm::is_contained(ordered, type.name) ? containerObserver(context, type, depth)
                                                : std::nullopt;
}

std::optional<Observer> observe(Context &context, model::TypeId id, unsigned depth) {
  const model::Type &type = context.type(id);
  if (depth > deepestObservation || type.name == "_IO_FILE" ||
      (type.kind == TypeKind::Integer && type.bytes > sizeof(model::Word)))
    return std::nullopt;
  if (isScalar(type))
    return scalarObserver(context, type.unqualified);
  if (type.kind == TypeKind::Pointer)
    return nullnessObserver(context);
  if (type.kind == TypeKind::Standard)
    return standardObserver(context, type, depth);
  if (type.kind == TypeKind::Array && type.length > 0U) {
    const auto element = observe(context, type.target, depth + 1);
    // What follows a string's end is often left as it was found.
    const Counter count =
        [&type, isString = isText(context.type(type.target))](const std::string &object) {
          return isString ? fmt::format("rbt_text_length({}, {})", object, *type.length)
                          : std::to_string(*type.length);
        };
    return element ? std::optional(indexedObserver(context, type.target, *element, count,
                                                   isText(context.type(type.target))))
                   : std::nullopt;
  }
  std::vector<ObservedPart> parts;
  for (const model::Member &member : type.members)
    if (!type.isUnion && member.access == model::Access::Public && !member.name.empty() &&
        !member.name.starts_with("__"))
      parts.push_back({member.name, member.type, {}});
  return partsObserver(context, parts, depth);
}

} // namespace

std::optional<Observer> observerFor(Context &context, model::TypeId type) {
  return observe(context, valueType(context.program, type), 0);
}

Observer nullableObserver(Context &context, const Observer &pointee, bool isGiven,
                          bool dereferences) {
  return {context.addOptional(pointee.shape),
          [=](Code &code, const std::string &object, Datum recorded) {
            const std::string present = dereferences ? dereferenced(object) : object;
            if (!recorded.value()) {
              code.line("rbt_output(!!{});", object);
              code.block(fmt::format("if ({})", object), [&] { pointee.write(code, present, {}); });
            } else if (recorded.value()->word) {
              if (!isGiven)
                code.expect("ASSERT_TRUE", "{}", object);
              pointee.write(code, present, Datum(recorded.value()->items[0]));
            } else if (!isGiven) {
              code.expect("EXPECT_FALSE", "{}", object);
            }
          }};
}

Observer stringObserver(Context &context, model::TypeId pointer, bool isGiven) {
  const Counter length = [](const std::string &object) {
    return fmt::format("rbt_text_length({}, {})", object, mostObservedElements);
  };
  return nullableObserver(
      context, textObserver(context, context.type(pointer).target, length, std::identity()),
      isGiven, false);
}

std::optional<Observer> elementsObserver(Context &context, model::TypeId element,
                                         const Counter &count) {
  const auto each = context.type(element).kind == TypeKind::Void ? scalarObserver(context, element)
                                                                 : observe(context, element, 1);
  return each ? std::optional(indexedObserver(context, element, *each, count, false))
              : std::nullopt;
}

} // namespace rbt::emit

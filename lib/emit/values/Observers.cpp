
#include "Observers.h"
#include "../code/Elements.h"
#include "Values.h"
#include "rbt/model/Containers.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <cmath>

namespace rbt::emit {
namespace {

using model::TypeKind;
using Seen = Observer::Kind;

constexpr std::size_t mostObservedElements = 256;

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

void observeScalar(Code &code, model::TypeId id, const std::string &object, Datum recorded) {
  const model::Type &type = code.type(id);
  const bool isNarrow = isByte(type) && type.kind != TypeKind::Integer;
  if (recorded.value())
    expectScalar(code, id, bare(object), recorded.value()->word);
  else if (type.kind == TypeKind::Real)
    code.line("rbt_output_real({});", object);
  else
    code.line("rbt_output(({}){});", isNarrow ? "unsigned char" : "rbt_word", object);
}

void observeNullness(Code &code, const std::string &object, Datum recorded) {
  if (recorded.value())
    code.expect("EXPECT_TRUE", "{} {} {}", bare(object),
                recorded.value()->word ? "!=" : "==", code.null());
  else
    code.line("rbt_output({} != {});", object, code.null());
}

void observeOrdering(Code &code, const std::string &object, Datum recorded) {
  constexpr std::array tests{"{0} < 0", "{0} == 0", "{0} > 0", "!({0} < 0) && !({0} >= 0)"};
  if (recorded.value())
    code.expect("EXPECT_TRUE", "{}",
                fmt::format(fmt::runtime(tests[recorded.value()->word % tests.size()]), object));
  else
    code.line("rbt_output({0} < 0 ? 0 : {0} == 0 ? 1 : {0} > 0 ? 2 : 3);", object);
}

void observeCharacters(Code &code, const std::string &pointer, Datum recorded) {
  if (recorded.value())
    code.expect("EXPECT_STREQ", "{}, {}", pointer,
                model::stringLiteral(bytesOf(*recorded.value())));
  else
    code.line("rbt_output_text({}, {});", pointer, mostObservedElements);
}

void observeIndexed(Code &code, const Observer &element, const std::string &object, Datum recorded,
                    const std::string &count, bool isChecked) {
  const std::string length = observeLength(code, count, recorded, isChecked);
  if (recorded.value() && element.kind == Seen::Scalar && isByte(code.type(element.type))) {
    if (!recorded.value()->items.empty())
      code.expect("EXPECT_TRUE", "rbt_same_bytes(&{}[0], {}, {})", object,
                  model::stringLiteral(bytesOf(*recorded.value())), length);
    return;
  }
  recorded.forEach(code, length, [&](const std::string &index, Datum item) {
    observe(code, element, fmt::format("{}[{}]", object, index), item);
  });
}

/// `characters` points to a string that ends with a NUL.
void observeText(Code &code, const Observer &character, const std::string &object, Datum recorded,
                 const std::string &count, const std::string &characters) {
  const std::string bytes = recorded.value() ? bytesOf(*recorded.value()) : "";
  if (recorded.value() && bytes.size() < mostObservedElements &&
      bytes.find('\0') == std::string::npos)
    code.expect("EXPECT_STREQ", "{}, {}", bare(characters), model::stringLiteral(bytes));
  else
    observeIndexed(code, character, object, recorded, count, true);
}

void observeArray(Code &code, const Observer &observer, const std::string &object, Datum recorded) {
  const model::Type &array = code.type(observer.type);
  // What follows a string's end is often left as it was found.
  const bool isString = isText(code.type(array.target));
  if (isString && recorded.value() &&
      recorded.value()->items.size() < std::min<std::uint64_t>(*array.length, mostObservedElements))
    return observeCharacters(code, object, recorded);
  observeIndexed(code, observer.parts[0], object, recorded,
                 isString ? fmt::format("rbt_text_length({}, {})", object, *array.length)
                          : std::to_string(*array.length),
                 isString);
}

void observeContainer(Code &code, const Observer &observer, const std::string &object,
                      Datum recorded) {
  const model::Type &type = code.type(observer.type);
  const Observer &element = observer.parts[0];
  const std::string size = sizeOf(type, object);
  if (containerOf(type)->holds == model::Container::Holds::Text && isText(code.type(element.type)))
    return observeText(code, element, object, recorded, size, memberOf(object, "c_str()"));
  if (containerOf(type)->isIndexed)
    return observeIndexed(code, element, object, recorded, size, true);
  const std::string length = observeLength(code, size, recorded, true);
  if (length == "0")
    return;
  const std::string at = code.fresh("at");
  code.line("auto {} = {};", at, memberOf(rangeOf(type, object), "begin()"));
  recorded.forEach(code, length, [&](const std::string &, Datum item) {
    observe(code, element, dereferenced(at), item);
    code.line("++{};", at);
  });
}

void observeVariant(Code &code, const std::vector<Observer> &held, const std::string &object,
                    Datum recorded) {
  const std::string index = memberOf(object, "index()");
  const auto write = [&](std::size_t i, Datum value) {
    observe(code, held[i], fmt::format("std::get<{}>({})", i, bare(object)), value);
  };
  if (recorded.value()) {
    code.expect("ASSERT_EQ", "{}, {}u", index, recorded.value()->word);
    return write(recorded.value()->word, Datum(recorded.value()->items[0]));
  }
  code.line("rbt_output({});", index);
  for (std::size_t i = 0; i < held.size(); ++i)
    code.block(fmt::format("if ({} == {})", index, i), [&] { write(i, {}); });
}

void observeNullable(Code &code, const Observer &observer, const std::string &object,
                     Datum recorded) {
  const Observer &pointee = observer.parts[0];
  const std::string present = pointee.kind != Seen::String ? dereferenced(object) : object;
  if (!recorded.value()) {
    code.line("rbt_output(!!{});", object);
    code.block(fmt::format("if ({})", object), [&] { observe(code, pointee, present, {}); });
  } else if (recorded.value()->word) {
    if (!observer.isGiven)
      code.expect("ASSERT_TRUE", "{}", object);
    observe(code, pointee, present, Datum(recorded.value()->items[0]));
  } else if (!observer.isGiven) {
    code.expect("EXPECT_FALSE", "{}", object);
  }
}

} // namespace

void observe(Code &code, const Observer &observer, const std::string &object, Datum recorded,
             const std::string &count) {
  switch (observer.kind) {
  case Seen::Nothing: return;
  case Seen::Scalar: return observeScalar(code, observer.type, object, recorded);
  case Seen::Ordering: return observeOrdering(code, object, recorded);
  case Seen::Text: return observeCharacters(code, object, recorded);
  case Seen::Nullness: return observeNullness(code, object, recorded);
  case Seen::Elements:
    return observeIndexed(code, observer.parts[0], object, recorded,
                          fmt::format("({} ? {} : 0)", object, count), false);
  case Seen::String:
    return observeText(code, observer.parts[0], object, recorded,
                       fmt::format("rbt_text_length({}, {})", object, mostObservedElements),
                       object);
  case Seen::Array: return observeArray(code, observer, object, recorded);
  case Seen::Container: return observeContainer(code, observer, object, recorded);
  case Seen::Variant: return observeVariant(code, observer.parts, object, recorded);
  case Seen::Nullable: return observeNullable(code, observer, object, recorded);
  case Seen::Members:
  case Seen::Tuple:
    for (const Observer &part : observer.parts)
      observe(code, part,
              observer.kind == Seen::Tuple ? fmt::format("std::get<{}>({})", part.name, object)
                                           : memberOf(object, part.name),
              recorded.next());
  }
}

} // namespace rbt::emit

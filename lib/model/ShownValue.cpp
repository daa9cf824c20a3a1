// Values as JSON that a person can read and that reads back exactly.
#include "rbt/model/Json.h"
#include "rbt/model/Value.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace rbt::model {
namespace {

constexpr Word infinityBits = 0x7ff0000000000000;
constexpr Word quietNanBits = 0x7ff8000000000000;
constexpr Word signBit = Word{1} << 63;

/// JSON has no number for NaN and the infinities.
Json realToJson(Word bits) {
  const auto real = std::bit_cast<double>(bits);
  if (std::isfinite(real))
    return real;
  if (std::isinf(real))
    return real < 0 ? "-inf" : "inf";
  return bits == quietNanBits ? "nan" : "nan:" + llvm::utohexstr(bits, true);
}

std::optional<Word> realFromJson(const Json &json) {
  if (json.is_number())
    return std::bit_cast<Word>(json.get<double>());
  if (!json.is_string())
    return std::nullopt;
  llvm::StringRef text = json.get_ref<const std::string &>();
  if (text == "inf" || text == "-inf")
    return infinityBits | (text == "inf" ? 0 : signBit);
  Word bits = quietNanBits;
  if (text == "nan" || (text.consume_front("nan:") && !text.getAsInteger(16, bits)))
    return bits;
  return std::nullopt;
}

/// None when some character is no Unicode code point.
std::optional<std::string> asText(const std::vector<Value> &characters) {
  std::string text;
  for (const Value &character : characters) {
    char bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT];
    char *end = bytes;
    if (character.word > 0x10FFFF || !llvm::ConvertCodePointToUTF8(character.word, end))
      return std::nullopt;
    text.append(bytes, end);
  }
  return text;
}

Json codePoints(const std::string &text) {
  std::wstring wide;
  llvm::ConvertUTF8toWide(text, wide);
  return std::vector<Word>(wide.begin(), wide.end());
}

/// An optional is null or its value, unless that value can be null itself.
bool showsAsNullable(const ShapeTable &shapes, const Shape &shape) {
  return shape.isOptional && !shapes[shape.fields[1].shape].isOptional;
}

Json scalarToJson(const Shape &shape, const Value &value) {
  if (shape.kind == ShapeKind::Boolean)
    return value.word != 0;
  if (shape.kind == ShapeKind::Real)
    return realToJson(value.word);
  if (shape.kind == ShapeKind::Character)
    if (const auto text = asText({value}))
      return *text;
  for (const NamedInteger &enumerator : shape.enumerators)
    if (enumerator.value == value.word)
      return enumerator.name;
  return shape.isSigned ? Json(static_cast<std::int64_t>(value.word)) : Json(value.word);
}

Json valueToJson(const ShapeTable &shapes, ShapeId id, const Value &value) {
  const Shape &shape = shapes[id];
  if (shape.isScalar())
    return scalarToJson(shape, value);
  if (shape.kind == ShapeKind::Sequence) {
    if (shapes[shape.element].kind == ShapeKind::Character)
      if (const auto text = asText(value.items))
        return *text;
    Json elements = Json::array();
    for (const Value &item : value.items)
      elements.push_back(valueToJson(shapes, shape.element, item));
    return elements;
  }
  Json object = Json::object();
  if (shape.kind == ShapeKind::Choice) {
    const Field &alternative = shape.fields[value.word];
    Json inner = valueToJson(shapes, alternative.shape, value.items[0]);
    if (showsAsNullable(shapes, shape))
      return value.word ? inner : Json(nullptr);
    object[alternative.name] = std::move(inner);
    return object;
  }
  for (std::size_t i = 0; i < shape.fields.size(); ++i) {
    const Field &field = shape.fields[i];
    object[field.name] = valueToJson(shapes, field.shape, value.items[i]);
    if (!field.lengthName.empty()) {
      const bool nullable = shapes[field.shape].kind == ShapeKind::Choice;
      object[field.lengthName] = (nullable ? value.items[i].items[0] : value.items[i]).items.size();
    }
  }
  return object;
}

bool withinBounds(const Shape &shape, Word word) {
  return word - shape.least <= shape.greatest - shape.least;
}

std::optional<Word> scalarFromJson(const Shape &shape, const Json &json) {
  if (shape.kind == ShapeKind::Boolean)
    return json == true;
  if (shape.kind == ShapeKind::Real)
    return realFromJson(json);
  if (json.is_string()) {
    for (const NamedInteger &enumerator : shape.enumerators)
      if (json == enumerator.name)
        return enumerator.value;
    const Json characters = codePoints(json);
    const bool isCharacter = shape.kind == ShapeKind::Character && characters.size() == 1;
    return isCharacter ? scalarFromJson(shape, characters[0]) : std::nullopt;
  }
  if (json.is_number_integer() &&
      (shape.kind == ShapeKind::Enumeration || withinBounds(shape, json.get<Word>())))
    return json.get<Word>();
  return std::nullopt;
}

Value valueFromJson(const ShapeTable &shapes, ShapeId id, const Json &json) {
  const Shape &shape = shapes[id];
  Value value = simplestValue(shapes, id);
  if (shape.isScalar()) {
    value.word = scalarFromJson(shape, json).value_or(value.word);
  } else if (shape.kind == ShapeKind::Sequence) {
    const Json elements = json.is_string() ? codePoints(json) : json;
    const std::size_t count =
        elements.is_array() ? std::min<std::size_t>(elements.size(), shape.maxLength) : 0;
    value.items.resize(std::max(count, value.items.size()));
    for (std::size_t i = 0; i < count; ++i)
      value.items[i] = valueFromJson(shapes, shape.element, elements[i]);
  } else if (showsAsNullable(shapes, shape)) {
    if (!json.is_null())
      value = {1, {valueFromJson(shapes, shape.fields[1].shape, json)}};
  } else {
    for (std::size_t i = 0; i < shape.fields.size(); ++i) {
      const auto found = json.find(shape.fields[i].name);
      if (found == json.end())
        continue;
      Value part = valueFromJson(shapes, shape.fields[i].shape, *found);
      if (shape.kind == ShapeKind::Choice)
        return {i, {std::move(part)}};
      value.items[i] = std::move(part);
    }
  }
  return value;
}

} // namespace

std::vector<ShownValue> show(const ShapeTable &shapes, ShapeId record, const Value &value) {
  const Json object = valueToJson(shapes, record, value);
  std::vector<ShownValue> fields;
  for (const auto &[name, json] : object.items())
    fields.push_back({name, dump(json)});
  return fields;
}

Value fromShown(const ShapeTable &shapes, ShapeId record, const std::vector<ShownValue> &fields) {
  Json object = Json::object();
  for (const auto &[name, json] : fields)
    object[name] = Json::parse(json);
  return valueFromJson(shapes, record, object);
}

} // namespace rbt::model

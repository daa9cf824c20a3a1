// Values as JSON that a person can read and that reads back exactly.
#include "rbt/model/Json.h"
#include "rbt/model/Runs.h"
#include "rbt/model/StoredValue.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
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
/// No test holds more.
constexpr std::size_t mostElementsInRuns = 1 << 21;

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
std::optional<std::string> asText(std::span<const Value> characters) {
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
    if (const auto text = asText({&value, 1}))
      return *text;
  for (const NamedInteger &enumerator : shape.enumerators)
    if (enumerator.value == value.word)
      return enumerator.name;
  return shape.isSigned ? Json(static_cast<std::int64_t>(value.word)) : Json(value.word);
}

bool mayHaveRuns(const ShapeTable &shapes, const Shape &sequence) {
  return sequence.maxLength == unboundedLength && shapes[sequence.element].isScalar();
}

Json valueToJson(const ShapeTable &shapes, ShapeId id, const Value &value);

Json elementsToJson(const ShapeTable &shapes, ShapeId element, std::span<const Value> items) {
  if (shapes[element].kind == ShapeKind::Character)
    if (const auto text = asText(items))
      return *text;
  Json elements = Json::array();
  for (const Value &item : items)
    elements.push_back(valueToJson(shapes, element, item));
  return elements;
}

Json runsToJson(const ShapeTable &shapes, ShapeId element, std::span<const Value> items) {
  Words words(items.size());
  std::ranges::transform(items, words.begin(), &Value::word);
  Json runs = Json::array();
  for (const Run &run : runsOf(words))
    runs.push_back(Json::array(
        {elementsToJson(shapes, element, items.subspan(run.at, run.length)), run.times}));
  Json object = Json::object();
  object[runsKey] = std::move(runs);
  return object;
}

Json valueToJson(const ShapeTable &shapes, ShapeId id, const Value &value) {
  const Shape &shape = shapes[id];
  if (shape.isScalar())
    return scalarToJson(shape, value);
  if (shape.kind == ShapeKind::Sequence)
    return value.items.size() > unboundedLength && mayHaveRuns(shapes, shape)
               ? runsToJson(shapes, shape.element, value.items)
               : elementsToJson(shapes, shape.element, value.items);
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
    if ((field.role == Role::Mishap && value.items[i].word == 0) ||
        (field.role == Role::Device && value.items[i].items.empty()))
      continue;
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
    return json == true || json == 1 ? 1 : json == false || json == 0 ? 0 : std::optional<Word>();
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
  if (json.is_boolean())
    return scalarFromJson(shape, int{json.get<bool>()});
  if (json.is_number_integer() &&
      (shape.kind == ShapeKind::Enumeration || withinBounds(shape, json.get<Word>())))
    return json.get<Word>();
  return std::nullopt;
}

/// What a new name for a variable or a function leaves of a field's name: "()" of "read()", and all
/// of one that rbt made up, such as "earlier calls".
std::string kindOfName(llvm::StringRef name) {
  if (const std::size_t call = name.find("()"); call != llvm::StringRef::npos)
    return name.substr(call).str();
  return name.contains(' ') || name == "this" || name == "stdin" ? name.str() : "";
}

/// An object that the program's functions make, if it was stored in an earlier form: with a second
/// list of calls, with no list, or as its owner and one of the owner's methods.
std::optional<Json> inPresentForm(const Shape &record, const Json &stored) {
  constexpr const char *secondHistoryName = "and then";
  if (record.fields.size() != 2)
    return std::nullopt;
  const std::string &first = record.fields[0].name, &second = record.fields[1].name;
  if (first == producerName && !stored.contains(producerName))
    return Json{{producerName, stored}};
  if (first == producerName && stored.contains(secondHistoryName)) {
    Json calls = stored.value(historyName, Json::array());
    for (const Json &call : stored[secondHistoryName])
      if (calls.is_array())
        calls.push_back(call);
    return Json{{producerName, stored[producerName]}, {historyName, calls}};
  }
  if (second == giverName && stored.size() == 2 && stored.contains(first) &&
      !stored.contains(giverName)) {
    Json giver = stored;
    giver.erase(first);
    return Json{{first, stored[first]}, {giverName, giver}};
  }
  return std::nullopt;
}

class ValueReader {
public:
  explicit ValueReader(const ShapeTable &shapes) : shapes(shapes) {}

  /// The first thing that did not fit.
  std::string misfit;

  Value read(ShapeId id, const Json &json, const std::string &name) {
    const Shape &shape = shapes[id];
    if (shape.isScalar()) {
      if (const auto word = scalarFromJson(shape, json))
        return {*word};
    } else if (showsAsNullable(shapes, shape)) {
      return json.is_null() ? simplestValue(shapes, id)
                            : Value{1, {read(shape.fields[1].shape, json, name)}};
    } else if (shape.kind == ShapeKind::Sequence) {
      if (json.is_string() || json.is_array())
        return readSequence(id, json.is_string() ? codePoints(json) : json, name);
      if (json.contains(runsKey) && mayHaveRuns(shapes, shape))
        if (std::optional<Value> whole = readRuns(shape, json[runsKey], name))
          return std::move(*whole);
    } else if (json.is_object() && shape.kind == ShapeKind::Record) {
      // One of several producers is now the only one.
      if (name == producerName && json.size() == 1 && json.front().is_object() &&
          !unknownKeys(shape.fields, json).empty())
        return readRecord(id, json.front()).value;
      const std::optional<Json> migrated = inPresentForm(shape, json);
      return readRecord(id, migrated ? *migrated : json).value;
    } else if (json.is_array() && shape.kind == ShapeKind::Record && shape.fields.empty()) {
      // Bytes that nothing reads are no longer an input.
      return {};
    } else if (json.is_object()) {
      for (const auto &[index, alternative] : llvm::enumerate(shape.fields))
        if (const auto found = json.find(alternative.name); found != json.end())
          return {index, {read(alternative.shape, *found, name)}};
      if (std::optional<Value> chosen = readUnchosen(shape, json, name))
        return std::move(*chosen);
    }
    constexpr std::size_t mostShown = 40;
    note(fmt::format("{} cannot hold {}", name, json.dump(-1, ' ', true).substr(0, mostShown)));
    return simplestValue(shapes, id);
  }

  StoredValue readRecord(ShapeId id, const Json &object) {
    const std::vector<Field> &fields = shapes[id].fields;
    std::vector<std::string> spare = unknownKeys(fields, object);
    StoredValue stored{simplestValue(shapes, id)};
    for (const auto &[field, item] : llvm::zip(fields, stored.value.items)) {
      const auto found = object.find(
          object.contains(field.name) ? field.name : takeFormerName(field, object, spare));
      if (found == object.end()) {
        if (field.role != Role::Mishap && field.role != Role::Device)
          stored.absent.push_back(field.name);
        continue;
      }
      item = read(field.shape, *found, field.name);
      // A length follows its sequence, and says nothing more.
      if (const auto next = std::next(found);
          !field.lengthName.empty() && !object.contains(field.lengthName) && next != object.end())
        std::erase(spare, next.key());
    }
    if (!spare.empty())
      note("there is no longer a " + spare.front());
    return stored;
  }

private:
  void note(std::string cause) {
    if (misfit.empty())
      misfit = std::move(cause);
  }

  /// What had no alternatives when it was stored: the first producer's arguments, or an object that
  /// no other gave.
  std::optional<Value> readUnchosen(const Shape &choice, const Json &json,
                                    const std::string &name) const {
    for (const auto &[index, alternative] : llvm::enumerate(choice.fields)) {
      if ((name != producerName || index > 0) && alternative.name != unrelatedName &&
          alternative.name != constructedName)
        continue;
      ValueReader trial(shapes);
      if (Value value = trial.read(alternative.shape, json, name); trial.misfit.empty())
        return Value{index, {std::move(value)}};
    }
    return std::nullopt;
  }

  Value readSequence(ShapeId id, const Json &elements, const std::string &name) {
    const Shape &shape = shapes[id];
    if (elements.size() > shape.maxLength)
      note(fmt::format("{} cannot hold {} elements", name, elements.size()));
    Value value = simplestValue(shapes, id);
    const std::size_t count = std::min<std::size_t>(elements.size(), shape.maxLength);
    value.items.resize(std::max(count, value.items.size()));
    for (std::size_t i = 0; i < count; ++i)
      value.items[i] = read(shape.element, elements[i], name);
    return value;
  }

  std::optional<Value> readRuns(const Shape &shape, const Json &runs, const std::string &name) {
    Value whole;
    for (const Json &run : runs) {
      if (!run.is_array() || run.size() != 2 || !run[1].is_number_unsigned())
        return std::nullopt;
      std::vector<Value> part;
      for (const Json &element : run[0].is_string() ? codePoints(run[0]) : run[0])
        part.push_back(read(shape.element, element, name));
      const auto times = run[1].get<std::size_t>();
      if (part.empty() || times > (mostElementsInRuns - whole.items.size()) / part.size())
        return std::nullopt;
      for (std::size_t i = 0; i < times; ++i)
        llvm::append_range(whole.items, part);
    }
    return whole.items.size() > unboundedLength ? std::optional(std::move(whole)) : std::nullopt;
  }

  static std::vector<std::string> unknownKeys(const std::vector<Field> &fields,
                                              const Json &object) {
    std::vector<std::string> keys;
    for (const auto &entry : object.items())
      if (llvm::none_of(fields, [&](const Field &field) {
            return field.name == entry.key() || field.lengthName == entry.key();
          }))
        keys.push_back(entry.key());
    return keys;
  }

  /// The first of the spare keys whose value the field can hold, or "".
  std::string takeFormerName(const Field &field, const Json &object,
                             std::vector<std::string> &spare) const {
    const auto former = llvm::find_if(spare, [&](const std::string &key) {
      ValueReader trial(shapes);
      trial.read(field.shape, object[key], key);
      return kindOfName(key) == kindOfName(field.name) && trial.misfit.empty();
    });
    if (former == spare.end())
      return "";
    std::string key = *former;
    spare.erase(former);
    return key;
  }

  const ShapeTable &shapes;
};

} // namespace

std::vector<ShownValue> show(const ShapeTable &shapes, ShapeId record, const Value &value) {
  const Json object = valueToJson(shapes, record, value);
  std::vector<ShownValue> fields;
  for (const auto &[name, json] : object.items())
    fields.push_back({name, dump(json)});
  return fields;
}

StoredValue readStored(const ShapeTable &shapes, ShapeId record,
                       const std::vector<ShownValue> &fields) {
  Json object = Json::object();
  for (const auto &[name, json] : fields)
    object[name] = Json::parse(json);
  ValueReader reader(shapes);
  StoredValue stored = reader.readRecord(record, object);
  stored.misfit = std::move(reader.misfit);
  return stored;
}

Value fromShown(const ShapeTable &shapes, ShapeId record, const std::vector<ShownValue> &fields) {
  return readStored(shapes, record, fields).value;
}

std::optional<std::vector<ShownValue>> namedByPosition(const ShapeTable &shapes, ShapeId record,
                                                       std::vector<ShownValue> fields) {
  const std::vector<ShownValue> present = show(shapes, record, simplestValue(shapes, record));
  if (present.size() != fields.size())
    return std::nullopt;
  const Value byName = fromShown(shapes, record, fields);
  for (const auto &[field, now] : llvm::zip(fields, present))
    field.name = now.name;
  const StoredValue byPosition = readStored(shapes, record, fields);
  return byPosition.misfit.empty() && byPosition.value != byName ? std::optional(fields)
                                                                 : std::nullopt;
}

} // namespace rbt::model

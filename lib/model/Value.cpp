#include "rbt/model/Value.h"

#include <algorithm>

namespace rbt::model {
namespace {

void appendWords(const ShapeTable &shapes, ShapeId id, const Value &value, Words &words) {
  const Shape &shape = shapes[id];
  switch (shape.kind) {
  case ShapeKind::Sequence:
    words.push_back(value.items.size());
    for (const Value &item : value.items)
      appendWords(shapes, shape.element, item, words);
    break;
  case ShapeKind::Record:
    for (std::size_t i = 0; i < shape.fields.size(); ++i)
      appendWords(shapes, shape.fields[i].shape, value.items[i], words);
    break;
  case ShapeKind::Choice:
    words.push_back(value.word);
    appendWords(shapes, shape.fields[value.word].shape, value.items[0], words);
    break;
  default: words.push_back(value.word);
  }
}

bool takeWords(const ShapeTable &shapes, ShapeId id, std::span<const Word> &words, Value &value) {
  const Shape &shape = shapes[id];
  const auto takeItem = [&](ShapeId item) {
    return takeWords(shapes, item, words, value.items.emplace_back());
  };
  if (shape.kind == ShapeKind::Record)
    return std::ranges::all_of(shape.fields, takeItem, &Field::shape);
  if (words.empty())
    return false;
  const Word head = words.front();
  words = words.subspan(1);
  if (shape.kind == ShapeKind::Sequence) {
    for (Word i = 0; i < head; ++i)
      if (!takeItem(shape.element))
        return false;
    return true;
  }
  value.word = head;
  return shape.isScalar() || (head < shape.fields.size() && takeItem(shape.fields[head].shape));
}

Word wordNearestZero(const Shape &shape) {
  if (shape.kind == ShapeKind::Enumeration && !shape.enumerators.empty())
    return shape.enumerators.front().value;
  if (shape.kind != ShapeKind::Integer && shape.kind != ShapeKind::Character)
    return 0;
  if (!shape.isSigned)
    return shape.least;
  return std::clamp<std::int64_t>(0, shape.least, shape.greatest);
}

} // namespace

Words encode(const ShapeTable &shapes, ShapeId shape, const Value &value) {
  Words words;
  appendWords(shapes, shape, value, words);
  return words;
}

std::optional<Value> decode(const ShapeTable &shapes, ShapeId shape, std::span<const Word> words) {
  Value value;
  return takeWords(shapes, shape, words, value) ? std::optional(std::move(value)) : std::nullopt;
}

ShapeId shapeOfItem(const Shape &shape, const Value &value, std::size_t index) {
  if (shape.kind == ShapeKind::Sequence)
    return shape.element;
  return shape.fields[shape.kind == ShapeKind::Choice ? value.word : index].shape;
}

bool isString(const ShapeTable &shapes, const Shape &shape) {
  return shape.kind == ShapeKind::Sequence && shapes[shape.element].kind == ShapeKind::Character;
}

Value simplestValue(const ShapeTable &shapes, ShapeId id) {
  const Shape &shape = shapes[id];
  Value value{wordNearestZero(shape)};
  if (shape.kind == ShapeKind::Sequence && shape.minLength > 0)
    value.items.assign(shape.minLength, simplestValue(shapes, shape.element));
  else if (shape.kind == ShapeKind::Choice)
    value.items.push_back(simplestValue(shapes, shape.fields.front().shape));
  else if (shape.kind == ShapeKind::Record)
    for (const Field &field : shape.fields)
      value.items.push_back(simplestValue(shapes, field.shape));
  return value;
}

} // namespace rbt::model

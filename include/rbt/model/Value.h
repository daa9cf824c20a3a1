// A value of a shape, as a tree. The search's hot loop works on the same value as flat words.
#pragma once

#include "rbt/model/Shape.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace rbt::model {

struct Value {
  /// A scalar's word, or a choice's alternative.
  Word word = 0;
  /// A sequence's elements, a record's fields, or the one value of a choice.
  std::vector<Value> items;

  bool operator==(const Value &) const = default;
};

using Words = std::vector<Word>;

/// The shape of `value.items[index]`.
ShapeId shapeOfItem(const Shape &shape, const Value &value, std::size_t index);

/// Whether it is a sequence of characters.
bool isString(const ShapeTable &shapes, const Shape &shape);

Words encode(const ShapeTable &shapes, ShapeId shape, const Value &value);

/// None when the words end early or name an alternative that does not exist.
std::optional<Value> decode(const ShapeTable &shapes, ShapeId shape, std::span<const Word> words);

/// The shortest value, with each scalar as near zero as its bounds allow.
Value simplestValue(const ShapeTable &shapes, ShapeId shape);

/// One field of an input or output, as reports show it.
struct ShownValue {
  std::string name;
  /// JSON text. A string has one code point for each character, so that any bytes survive.
  std::string json;

  bool operator==(const ShownValue &) const = default;
};

/// The fields of a record, and the lengths that they give to other parameters.
std::vector<ShownValue> show(const ShapeTable &shapes, ShapeId record, const Value &value);

/// The reverse of `show`, for a shape that may have changed since: what is absent or no longer
/// fits gets its simplest value.
Value fromShown(const ShapeTable &shapes, ShapeId record, const std::vector<ShownValue> &fields);

} // namespace rbt::model

#include "SharedKeys.h"

#include "rbt/generate/Scalars.h"

#include <algorithm>
#include <functional>

namespace rbt::generate {
namespace {

using model::ShapeId;
using model::ShapeKind;
using model::ShapeTable;
using model::Value;

/// Inner ones first. Strings are not visited.
void forEachCollection(const ShapeTable &shapes, ShapeId id, Value &value,
                       const std::function<void(const Shape &, Value &)> &visit) {
  const Shape &shape = shapes[id];
  if (model::isString(shapes, shape))
    return;
  for (std::size_t i = 0; i < value.items.size(); ++i)
    forEachCollection(shapes, model::shapeOfItem(shape, value, i), value.items[i], visit);
  if (shape.kind == ShapeKind::Sequence)
    visit(shape, value);
}

/// The value is null for an element that starts with neither a scalar nor a string.
std::pair<ShapeId, Value *> keyOf(const ShapeTable &shapes, ShapeId id, Value &element) {
  const Shape &shape = shapes[id];
  if (shape.kind == ShapeKind::Record && !shape.fields.empty())
    return keyOf(shapes, shape.fields[0].shape, element.items[0]);
  return {id, shape.isScalar() || model::isString(shapes, shape) ? &element : nullptr};
}

bool hasKey(const ShapeTable &shapes, ShapeId id, Value &element, const Key &key) {
  const auto [shape, own] = keyOf(shapes, id, element);
  return own && shapes[shape].kind == shapes[key.shape].kind && *own == key.value;
}

} // namespace

bool canHold(const ShapeTable &shapes, const Shape &shape, const Value &key) {
  if (shape.isScalar())
    return fit(shape, key.word) == key.word;
  return key.items.size() >= shape.minLength && key.items.size() <= shape.maxLength &&
         std::ranges::all_of(key.items, [&](const Value &character) {
           return canHold(shapes, shapes[shape.element], character);
         });
}

std::vector<Key> keysIn(const ShapeTable &shapes, ShapeId shape, Value value) {
  std::vector<Key> keys;
  forEachCollection(shapes, shape, value, [&](const Shape &sequence, Value &collection) {
    if (sequence.uniqueness == model::Uniqueness::None)
      return;
    for (Value &element : collection.items)
      if (const auto [id, key] = keyOf(shapes, sequence.element, element); key)
        keys.push_back({id, *key});
  });
  return keys;
}

void copyKey(const ShapeTable &shapes, ShapeId shape, Value &value, const Key &key,
             const Value &other) {
  forEachCollection(shapes, shape, value, [&](const Shape &sequence, Value &collection) {
    std::vector<Value> &items = collection.items;
    for (std::size_t i = items.size(); i-- > 0 && items.size() < sequence.maxLength;) {
      if (!hasKey(shapes, sequence.element, items[i], key))
        continue;
      Value copy = items[i];
      const auto [id, own] = keyOf(shapes, sequence.element, copy);
      if (!canHold(shapes, shapes[id], other))
        return;
      *own = other;
      items.insert(items.begin() + static_cast<std::ptrdiff_t>(i), std::move(copy));
    }
  });
}

void removeKey(const ShapeTable &shapes, ShapeId shape, Value &value, const Key &key) {
  forEachCollection(shapes, shape, value, [&](const Shape &sequence, Value &collection) {
    std::vector<Value> &items = collection.items;
    for (std::size_t i = items.size(); i-- > 0 && items.size() > sequence.minLength;)
      if (hasKey(shapes, sequence.element, items[i], key))
        items.erase(items.begin() + static_cast<std::ptrdiff_t>(i));
  });
}

} // namespace rbt::generate

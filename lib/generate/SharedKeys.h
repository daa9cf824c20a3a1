// Invariants often tie collections together by their keys, as in `elems(order) = dom(values)`.
// An edit of one collection breaks such a tie, and the same edit of all of them keeps it.
#pragma once

#include "rbt/model/Value.h"

namespace rbt::generate {

/// The scalar or string that an element starts with.
struct Key {
  model::ShapeId shape = 0;
  model::Value value;
};

/// Whether a scalar or a string is a value of a shape of its kind.
bool canHold(const model::ShapeTable &shapes, const model::Shape &shape, const model::Value &key);

/// The keys of the elements of every set and map in the value.
std::vector<Key> keysIn(const model::ShapeTable &shapes, model::ShapeId shape, model::Value value);

/// Beside each element with that key, in any sequence that has room, puts a copy with `other`.
void copyKey(const model::ShapeTable &shapes, model::ShapeId shape, model::Value &value,
             const Key &key, const model::Value &other);
/// Removes each element with that key, from any sequence that may be shorter.
void removeKey(const model::ShapeTable &shapes, model::ShapeId shape, model::Value &value,
               const Key &key);

} // namespace rbt::generate

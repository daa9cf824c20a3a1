#include "rbt/generate/Normalize.h"

#include "rbt/generate/Input.h"
#include "rbt/generate/Scalars.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <set>

namespace rbt::generate {
namespace {

using model::ShapeKind;

/// The index of the first field that gives its length to the same name.
std::size_t firstOfItsLength(const Shape &record, std::size_t field) {
  const std::string &name = record.fields[field].lengthName;
  return name.empty() ? field
                      : std::ranges::find(record.fields, name, &model::Field::lengthName) -
                            record.fields.begin();
}

bool isConstrained(const ShapeTable &shapes, ShapeId id, std::set<ShapeId> &seen) {
  const Shape &shape = shapes[id];
  if (!seen.insert(id).second)
    return false;
  if (shape.kind == ShapeKind::Sequence)
    return shape.uniqueness != model::Uniqueness::None || shape.order != model::Order::None ||
           isConstrained(shapes, shape.element, seen);
  for (std::size_t i = 0; i < shape.fields.size(); ++i)
    if (firstOfItsLength(shape, i) != i || isConstrained(shapes, shape.fields[i].shape, seen))
      return true;
  return false;
}

void putInOrder(const Shape &element, model::Order order, std::span<Word> items) {
  const bool isReversed = order == model::Order::Descending || order == model::Order::MinHeap;
  const auto rank = [&](Word item) {
    const Wide place = position(element, item);
    return isReversed ? -place : place;
  };
  if (order == model::Order::MaxHeap || order == model::Order::MinHeap)
    std::ranges::make_heap(items, {}, rank);
  else
    std::ranges::sort(items, {}, rank);
}

/// Each function takes where a value starts, and gives where it ends.
struct NormalCopy {
  const ShapeTable &shapes;
  Words &out;

  const Word *value(ShapeId id, const Word *in) {
    const Shape &shape = shapes[id];
    if (shape.kind == ShapeKind::Record)
      return record(shape, in);
    if (shape.kind == ShapeKind::Sequence)
      return sequence(shape, in, shape.minLength, shape.maxLength);
    out.push_back(*in);
    return shape.kind == ShapeKind::Choice ? value(shape.fields[*in].shape, in + 1) : in + 1;
  }

  const Word *record(const Shape &shape, const Word *in) {
    llvm::SmallVector<std::size_t, 16> starts;
    for (std::size_t i = 0; i < shape.fields.size(); ++i) {
      starts.push_back(out.size());
      const Shape &field = shapes[shape.fields[i].shape];
      const std::size_t first = firstOfItsLength(shape, i);
      if (first == i || field.kind != ShapeKind::Sequence ||
          shapes[shape.fields[first].shape].kind != ShapeKind::Sequence) {
        in = value(shape.fields[i].shape, in);
        continue;
      }
      const Word length = std::clamp<Word>(out[starts[first]], field.minLength, field.maxLength);
      in = sequence(field, in, length, length);
    }
    return in;
  }

  /// Whether the element at `start`, or its key, is the same as that of an earlier one.
  bool isDuplicate(const Shape &shape, std::span<const std::size_t> earlier, std::size_t start) {
    if (shape.uniqueness == model::Uniqueness::None)
      return false;
    const bool byKey = shape.uniqueness == model::Uniqueness::Keys;
    const Word *key = out.data() + start;
    const Word *end =
        skipValue(shapes, byKey ? shapes[shape.element].fields[0].shape : shape.element, key);
    return std::ranges::any_of(
        earlier, [&](std::size_t other) { return std::equal(key, end, &out[other]); });
  }

  const Word *sequence(const Shape &shape, const Word *in, Word least, Word greatest) {
    const std::size_t head = out.size();
    out.push_back(0);
    llvm::SmallVector<std::size_t, 32> starts;
    for (Word left = *in++; left > 0; --left) {
      const std::size_t start = out.size();
      in = value(shape.element, in);
      if (starts.size() == greatest || isDuplicate(shape, starts, start))
        out.resize(start);
      else
        starts.push_back(start);
    }
    // A length outranks uniqueness: the contract rejects what is left.
    if (starts.size() < least) {
      const Words filler =
          starts.empty()
              ? model::encode(shapes, shape.element, model::simplestValue(shapes, shape.element))
              : Words(out.begin() + starts.back(), out.end());
      for (Word length = starts.size(); length < least; ++length)
        out.insert(out.end(), filler.begin(), filler.end());
    }
    out[head] = std::max<Word>(starts.size(), least);
    if (shape.order != model::Order::None && out[head] > shape.unorderedTail)
      putInOrder(shapes[shape.element], shape.order,
                 {&out[head + 1], out[head] - shape.unorderedTail});
    return in;
  }
};

} // namespace

bool needsNormalizing(const ShapeTable &shapes, ShapeId shape) {
  std::set<ShapeId> seen;
  return isConstrained(shapes, shape, seen);
}

void appendNormal(const ShapeTable &shapes, ShapeId shape, const Word *words, Words &out) {
  NormalCopy{shapes, out}.value(shape, words);
}

void normalize(const ShapeTable &shapes, ShapeId shape, model::Value &value) {
  Words normal;
  appendNormal(shapes, shape, model::encode(shapes, shape, value).data(), normal);
  value = *model::decode(shapes, shape, normal);
}

} // namespace rbt::generate

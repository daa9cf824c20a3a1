#include "rbt/generate/Generator.h"

#include <algorithm>
#include <set>

namespace rbt::generate {
namespace {

using model::ShapeKind;
using model::Value;

/// Below this depth of sequences and choices, values take their simplest form.
constexpr unsigned deepestDraw = 7;

const model::Field &firstOfItsLength(const Shape &record, const model::Field &field) {
  return field.lengthName.empty()
             ? field
             : *std::ranges::find(record.fields, field.lengthName, &model::Field::lengthName);
}

bool isConstrained(const ShapeTable &shapes, ShapeId id, std::set<ShapeId> &seen) {
  const Shape &shape = shapes[id];
  if (!seen.insert(id).second)
    return false;
  if (shape.kind == ShapeKind::Sequence)
    return shape.uniqueness != model::Uniqueness::None || shape.order != model::Order::None ||
           isConstrained(shapes, shape.element, seen);
  return std::ranges::any_of(shape.fields, [&](const model::Field &field) {
    return &firstOfItsLength(shape, field) != &field || isConstrained(shapes, field.shape, seen);
  });
}

/// Sequences that give their length to one name are as long as the first of them.
void matchLengths(const ShapeTable &shapes, const Shape &record, Value &value) {
  for (std::size_t i = 0; i < record.fields.size(); ++i) {
    const std::size_t first = &firstOfItsLength(record, record.fields[i]) - record.fields.data();
    const Shape &shape = shapes[record.fields[i].shape];
    if (first == i || shape.kind != ShapeKind::Sequence ||
        shapes[record.fields[first].shape].kind != ShapeKind::Sequence)
      continue;
    std::vector<Value> &items = value.items[i].items;
    const Value filler = items.empty() ? model::simplestValue(shapes, shape.element) : items.back();
    items.resize(
        std::clamp<std::size_t>(value.items[first].items.size(), shape.minLength, shape.maxLength),
        filler);
  }
}

/// A node with many pointers counts for several levels, or random trees would be huge.
unsigned depthOf(const ShapeTable &shapes, ShapeId alternative) {
  const std::size_t pointers =
      std::ranges::count_if(shapes[alternative].fields, [&](const model::Field &field) {
        return shapes[field.shape].kind == ShapeKind::Choice;
      });
  return std::clamp<std::size_t>(pointers, 1, 3);
}

void dropDuplicates(const Shape &shape, std::vector<Value> &items) {
  const bool byKey = shape.uniqueness == model::Uniqueness::Keys;
  std::vector<Value> kept;
  for (Value &item : items) {
    const auto same = [&](const Value &other) {
      return byKey ? other.items[0] == item.items[0] : other == item;
    };
    if (std::ranges::none_of(kept, same))
      kept.push_back(std::move(item));
  }
  // A fixed length outranks uniqueness: the contract rejects what is left.
  if (!kept.empty() && kept.size() < shape.minLength)
    kept.resize(shape.minLength, Value(kept.back()));
  items = std::move(kept);
}

void putInOrder(const Shape &element, model::Order order, std::span<Value> items) {
  const bool isReversed = order == model::Order::Descending || order == model::Order::MinHeap;
  const auto rank = [&](const Value &item) {
    const Wide place = position(element, item.word);
    return isReversed ? -place : place;
  };
  if (order == model::Order::MaxHeap || order == model::Order::MinHeap)
    std::ranges::make_heap(items, {}, rank);
  else
    std::ranges::sort(items, {}, rank);
}

} // namespace

void normalize(const ShapeTable &shapes, ShapeId id, Value &value) {
  const Shape &shape = shapes[id];
  if (shape.kind == ShapeKind::Choice)
    return normalize(shapes, shape.fields[value.word].shape, value.items[0]);
  for (std::size_t i = 0; i < value.items.size(); ++i)
    normalize(shapes, shape.kind == ShapeKind::Record ? shape.fields[i].shape : shape.element,
              value.items[i]);
  matchLengths(shapes, shape, value);
  if (shape.uniqueness != model::Uniqueness::None)
    dropDuplicates(shape, value.items);
  if (shape.order != model::Order::None && value.items.size() > shape.unorderedTail)
    putInOrder(shapes[shape.element], shape.order,
               {value.items.begin(), value.items.end() - shape.unorderedTail});
}

Generator::Generator(const ShapeTable &shapes, ShapeId root, const Dictionary &dictionary,
                     Random &random, std::size_t capacity)
    : shapes(shapes), root(root), dictionary(dictionary), random(random), capacity(capacity) {
  std::set<ShapeId> seen;
  needsNormalizing = isConstrained(shapes, root, seen);
}

void Generator::normalize(Words &words) const {
  if (!needsNormalizing)
    return;
  Value value = *model::decode(shapes, root, words);
  generate::normalize(shapes, root, value);
  words = model::encode(shapes, root, value);
}

std::size_t Generator::finish(Word *out, std::size_t size) {
  if (!needsNormalizing)
    return size;
  piece.assign(out, out + size);
  normalize(piece);
  return std::ranges::copy(piece, out).out - out;
}

std::size_t Generator::drawLength(const Shape &sequence, unsigned depth) {
  const bool flat = shapes[sequence.element].isScalar();
  const std::size_t usual = depth >= deepestDraw ? 0 : (flat ? usualLength : 8) >> depth / 2;
  const std::size_t extra =
      random.oneIn(2) ? random.below(usual + 1) : random.mostlySmall(usual + 1);
  return std::min<std::size_t>(sequence.minLength + extra, sequence.maxLength);
}

void Generator::append(ShapeId id, Words &out, unsigned depth) {
  const Shape &shape = shapes[id];
  if (out.size() > capacity / 4)
    depth = deepestDraw;
  if (shape.isScalar()) {
    out.push_back(drawScalar(shape, dictionary, random));
  } else if (shape.kind == ShapeKind::Record) {
    for (const model::Field &field : shape.fields)
      append(field.shape, out, depth);
  } else if (shape.kind == ShapeKind::Choice) {
    const Word free = shape.isOptional ? !random.oneIn(4) : random.below(shape.fields.size());
    out.push_back(depth >= deepestDraw ? 0 : free);
    const ShapeId alternative = shape.fields[out.back()].shape;
    append(alternative, out, depth + depthOf(shapes, alternative));
  } else {
    out.push_back(drawLength(shape, depth));
    for (Word left = out.back(); left > 0; --left)
      append(shape.element, out, depth + 1);
  }
}

std::size_t Generator::draw(Word *out) {
  part.clear();
  append(root, part, 0);
  if (part.size() > capacity)
    part = model::encode(shapes, root, model::simplestValue(shapes, root));
  std::ranges::copy(part, out);
  return finish(out, part.size());
}

Value Generator::drawValue(ShapeId shape) {
  part.clear();
  append(shape, part, 0);
  return *model::decode(shapes, shape, part);
}

} // namespace rbt::generate

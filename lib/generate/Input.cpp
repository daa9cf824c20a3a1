#include "rbt/generate/Input.h"

#include "rbt/generate/Scalars.h"

#include <algorithm>

namespace rbt::generate {
namespace {

std::uint32_t indexValue(const ShapeTable &shapes, ShapeId id, std::uint32_t at,
                         std::uint32_t sequence, Input &input) {
  const Shape &shape = shapes[id];
  if (shape.isScalar()) {
    if (sequence == Node::none)
      input.fields.push_back(input.scalars.size());
    input.scalars.push_back({at, 1, id, sequence});
    return at + 1;
  }
  if (shape.kind == model::ShapeKind::Record) {
    for (const model::Field &field : shape.fields)
      at = indexValue(shapes, field.shape, at, Node::none, input);
    return at;
  }
  const auto self = static_cast<std::uint32_t>(input.containers.size());
  input.containers.push_back({at, 0, id, sequence});
  const Word head = input.words[at];
  std::uint32_t end = at + 1;
  if (shape.kind == model::ShapeKind::Choice)
    end = indexValue(shapes, shape.fields[head].shape, end, Node::none, input);
  else
    for (Word i = 0; i < head; ++i)
      end = indexValue(shapes, shape.element, end, self, input);
  input.containers[self].size = end - at;
  return end;
}

} // namespace

Input::Input(const ShapeTable &shapes, ShapeId shape, Words values) : words(std::move(values)) {
  scalars.reserve(words.size());
  indexValue(shapes, shape, 0, Node::none, *this);
  for (std::uint32_t i = 0, end = 0; i < containers.size(); ++i)
    if (containers[i].at >= end) {
      outermost.push_back(i);
      end = containers[i].at + containers[i].size;
    }
}

std::uint32_t LeastSizes::count(ShapeId id) {
  const Shape &shape = shapes[id];
  // So that a shape which must hold itself has no finite size.
  sizes[id] = beyondCounting;
  std::uint64_t size = shape.kind != model::ShapeKind::Record;
  if (shape.kind == model::ShapeKind::Sequence && shape.minLength > 0)
    size += std::uint64_t{shape.minLength} * of(shape.element);
  else if (shape.kind == model::ShapeKind::Choice)
    size += of(shape.fields.front().shape);
  else if (shape.kind == model::ShapeKind::Record)
    for (const model::Field &field : shape.fields)
      size += of(field.shape);
  return sizes[id] = std::min<std::uint64_t>(size, beyondCounting);
}

const Word *skipValue(const ShapeTable &shapes, ShapeId id, const Word *words) {
  const Shape &shape = shapes[id];
  switch (shape.kind) {
  case model::ShapeKind::Record:
    for (const model::Field &field : shape.fields)
      words = skipValue(shapes, field.shape, words);
    return words;
  case model::ShapeKind::Choice: return skipValue(shapes, shape.fields[*words].shape, words + 1);
  case model::ShapeKind::Sequence:
    for (Word left = *words++; left > 0; --left)
      words = skipValue(shapes, shape.element, words);
    return words;
  default: return words + 1;
  }
}

Words spliced(const ShapeTable &shapes, const Words &words, const Node &sequence, std::size_t index,
              std::size_t removed, std::span<const Word> inserted) {
  const Shape &shape = shapes[sequence.shape];
  const Shape &element = shapes[shape.element];
  const std::size_t start = sequence.at + 1;
  const auto elements = words.begin() + start;
  const auto end = elements + words[sequence.at];
  Words result;
  result.reserve(words.size() + inserted.size());
  result.assign(words.begin(), elements + index);
  for (const Word word : inserted)
    result.push_back(fit(element, word));
  result.insert(result.end(), std::min(elements + index + removed, end), end);
  result[sequence.at] = std::clamp<Word>(result.size() - start, shape.minLength, shape.maxLength);
  result.resize(start + result[sequence.at], fit(element, 0));
  result.insert(result.end(), end, words.end());
  return result;
}

Words resized(const ShapeTable &shapes, const Words &words, const Node &sequence, Wide length) {
  const Shape &shape = shapes[sequence.shape];
  const Word before = words[sequence.at];
  const auto wanted = static_cast<Word>(std::clamp<Wide>(length, shape.minLength, shape.maxLength));
  if (wanted <= before)
    return spliced(shapes, words, sequence, wanted, before - wanted, {});
  const bool isText = shapes[shape.element].kind == model::ShapeKind::Character;
  Words padding(wanted - before, before ? words[sequence.at + before] : isText ? 'a' : 0);
  if (shape.uniqueness != model::Uniqueness::None)
    for (Word i = 0; i < padding.size(); ++i)
      padding[i] += shape.order == model::Order::Descending ? ~i : i + 1;
  return spliced(shapes, words, sequence, before, 0, padding);
}

} // namespace rbt::generate

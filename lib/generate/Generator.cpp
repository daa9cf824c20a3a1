#include "rbt/generate/Generator.h"

#include "rbt/model/Diagnostic.h"

#include <algorithm>

namespace rbt::generate {
namespace {

using model::ShapeKind;
using model::Value;

/// Below this depth of sequences and choices, values take their simplest form.
constexpr unsigned deepestDraw = 7;

/// A node with many pointers counts for several levels, or random trees would be huge.
unsigned depthOf(const ShapeTable &shapes, ShapeId alternative) {
  const std::size_t pointers =
      std::ranges::count_if(shapes[alternative].fields, [&](const model::Field &field) {
        return shapes[field.shape].kind == ShapeKind::Choice;
      });
  return std::clamp<std::size_t>(pointers, 1, 3);
}

} // namespace

Generator::Generator(const ShapeTable &shapes, ShapeId root, const Dictionary &dictionary,
                     Random &random, std::size_t capacity)
    : shapes(shapes), root(root), dictionary(dictionary), random(random), capacity(capacity),
      leastSizes(shapes), normalizes(needsNormalizing(shapes, root)) {
  if (!fits(root))
    throw model::InputError("the smallest input is longer than a test can be");
}

Word *Generator::buffer() {
  scratch.resize(capacity);
  return scratch.data();
}

void Generator::normalize(Words &words) const {
  Words normal;
  appendNormal(shapes, root, words.data(), normal);
  words = std::move(normal);
}

std::size_t Generator::finish(Word *out, std::size_t size) {
  if (!normalizes)
    return size;
  piece.clear();
  appendNormal(shapes, root, out, piece);
  return piece.size() > capacity ? size : std::ranges::copy(piece, out).out - out;
}

std::size_t Generator::drawLength(const Shape &sequence, unsigned depth) {
  const bool flat = shapes[sequence.element].isScalar();
  const std::size_t usual =
      depth >= deepestDraw || !fits(sequence.element) ? 0 : (flat ? usualLength : 8) >> depth / 2;
  const std::size_t extra =
      random.oneIn(2) ? random.below(usual + 1) : random.mostlySmall(usual + 1);
  return std::min<std::size_t>(sequence.minLength + extra, sequence.maxLength);
}

bool Generator::appendCopy(ShapeId id, const Node &from, const Word *words, Words &out) {
  const Shape &shape = shapes[id];
  const Shape &source = shapes[from.shape];
  if (shape.kind != source.kind)
    return false;
  if (shape.isScalar()) {
    out.push_back(fit(shape, words[from.at]));
    return true;
  }
  const Word length = words[from.at];
  if (shape.kind != ShapeKind::Sequence || !shapes[shape.element].isScalar() ||
      shapes[shape.element].kind != shapes[source.element].kind || length < shape.minLength ||
      length > shape.maxLength)
    return false;
  // `words` may lie in `out`.
  piece.assign(words + from.at + 1, words + from.at + from.size);
  out.push_back(length);
  for (const Word word : piece)
    out.push_back(fit(shapes[shape.element], word));
  return true;
}

bool Generator::appendKeyword(const Shape &sequence, Words &out) {
  const Shape &element = shapes[sequence.element];
  if (element.kind != ShapeKind::Character || dictionary.strings.empty())
    return false;
  const std::string &keyword = random.pick(dictionary.strings);
  if (keyword.size() < sequence.minLength || keyword.size() > sequence.maxLength)
    return false;
  out.push_back(keyword.size());
  for (const char character : keyword)
    out.push_back(fit(element, static_cast<unsigned char>(character)));
  return true;
}

void Generator::append(ShapeId id, Words &out, unsigned depth) {
  const Shape &shape = shapes[id];
  const auto start = static_cast<std::uint32_t>(out.size());
  const bool mayRepeat =
      repeats && shape.kind != ShapeKind::Character && shape.kind != ShapeKind::Record;
  if (mayRepeat && !drawn.empty() && !random.oneIn(3) &&
      appendCopy(id, random.pick(drawn), out.data(), out))
    return;
  if (out.size() > capacity / 4)
    depth = deepestDraw;
  if (shape.isScalar()) {
    out.push_back(drawScalar(shape, dictionary, random));
  } else if (shape.kind == ShapeKind::Record) {
    for (const model::Field &field : shape.fields)
      append(field.shape, out, depth);
  } else if (shape.kind == ShapeKind::Choice) {
    const Word free = shape.isOptional ? !random.oneIn(4) : random.below(shape.fields.size());
    out.push_back(depth >= deepestDraw || !fits(shape.fields[free].shape) ? 0 : free);
    const ShapeId alternative = shape.fields[out.back()].shape;
    append(alternative, out, depth + depthOf(shapes, alternative));
  } else if (!random.oneIn(4) || !appendKeyword(shape, out)) {
    out.push_back(drawLength(shape, depth));
    for (Word left = out.back(); left > 0; --left)
      append(shape.element, out, depth + 1);
  }
  if (mayRepeat)
    drawn.push_back({start, static_cast<std::uint32_t>(out.size() - start), id});
}

std::size_t Generator::draw(Word *out) {
  part.clear();
  // Independent draws would seldom make a key that is in its table, or a value that occurs thrice.
  repeats = random.oneIn(2);
  drawn.clear();
  append(root, part, 0);
  repeats = false;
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

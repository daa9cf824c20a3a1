// Generator's mutants. This is the search's inner loop, so it works in place on flat words.
#include "rbt/generate/Generator.h"

#include "SharedKeys.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <ranges>

namespace rbt::generate {

constexpr Word mostCopiesOfKey = 4;

void Generator::mutateScalarAt(const Input &parent, Word *out) {
  std::size_t index = random.below(parent.scalars.size());
  // A field is not to drown among the elements of a long sequence.
  if (!parent.fields.empty())
    index = random.pick(std::array<std::size_t, 2>{index, random.pick(parent.fields)});
  const Node &node = parent.scalars[index];
  const Shape &shape = shapes[node.shape];
  const Node &other = random.pick(parent.scalars);
  // Faults gather where two inputs are equal, or nearly so.
  if (parent.scalars.size() > 1 && random.oneIn(8) && shapes[other.shape].kind == shape.kind)
    out[node.at] = fit(shape, out[other.at] + (random.oneIn(2) ? 0 : random.below(3) - 1));
  else
    out[node.at] = mutateScalar(shape, out[node.at], dictionary, random);
}

void Generator::replaceEverywhere(const Input &parent, Word *out) {
  const Node &chosen = random.pick(parent.scalars);
  const Word from = out[chosen.at];
  const Word to = mutateScalar(shapes[chosen.shape], from, dictionary, random);
  for (const Node &node : parent.scalars)
    if (out[node.at] == from && shapes[node.shape].kind == shapes[chosen.shape].kind)
      out[node.at] = fit(shapes[node.shape], to);
}

/// Puts one piece into every sequence of scalars, at the same distance from the start or the end.
std::size_t Generator::insertEverywhere(const Input &parent, const Input &donor, Word *out) {
  const bool fromEnd = random.oneIn(4);
  std::size_t size = parent.words.size();
  std::optional<Word> distance;
  for (const Node &node : parent.containers | std::views::reverse) {
    const Shape &shape = shapes[node.shape];
    if (shape.kind != model::ShapeKind::Sequence || !shapes[shape.element].isScalar())
      continue;
    Word *const head = out + node.at;
    if (!distance) {
      part.assign(head, head + node.size);
      drawPiece(shape, donor);
      distance = random.mostlySmall(*head + 1);
    }
    if (*head + piece.size() > shape.maxLength || size + piece.size() > capacity)
      continue;
    const Word offset = std::min(*distance, *head);
    Word *const gap = head + 1 + (fromEnd ? *head - offset : offset);
    std::copy_backward(gap, out + size, out + size + piece.size());
    std::ranges::transform(piece, gap, [&](Word word) { return fit(shapes[shape.element], word); });
    *head += piece.size();
    size += piece.size();
  }
  return size;
}

std::size_t Generator::editKeyEverywhere(const Input &parent, Word *out) {
  model::Value value = *model::decode(shapes, root, parent.words);
  const std::vector<Key> keys = keysIn(shapes, root, value);
  if (keys.empty())
    return 0;
  const Key &key = random.pick(keys);
  if (keys.size() > 4 * usualLength || random.oneIn(4))
    removeKey(shapes, root, value, key);
  else
    for (Word copies = 1 + random.mostlySmall(mostCopiesOfKey); copies > 0; --copies)
      copyKey(shapes, root, value, key, drawValue(key.shape));
  // A capacity that was just enough would now be too small.
  if (shapes[root].kind == model::ShapeKind::Record && random.oneIn(2))
    for (std::size_t i = 0; i < value.items.size(); ++i)
      if (const Shape &field = shapes[shapes[root].fields[i].shape];
          field.kind == model::ShapeKind::Integer && value.items[i].word <= keys.size() &&
          random.oneIn(2))
        value.items[i].word = fit(field, value.items[i].word + mostCopiesOfKey);
  const Words words = model::encode(shapes, root, value);
  return words.size() > capacity ? 0 : std::ranges::copy(words, out).out - out;
}

const Node *Generator::pickLike(const Node &node, const Input &donor) {
  const std::size_t count = donor.containers.size();
  for (std::size_t i = 0, start = count ? random.below(count) : 0; i < count; ++i)
    if (const Node &other = donor.containers[(start + i) % count];
        other.shape == node.shape && &other != &node)
      return &other;
  return nullptr;
}

bool Generator::copyLike(const Node &node, const Input &donor) {
  const Node *other = pickLike(node, donor);
  if (other)
    part.assign(&donor.words[other->at], &donor.words[other->at] + other->size);
  return other != nullptr;
}

bool Generator::crossRecords(const Node &node, const Word *words, const Input &donor) {
  const Shape &shape = shapes[node.shape];
  const Node *other = pickLike(node, donor);
  if (!other || donor.words[other->at] == 0)
    return false;
  const auto after = [&](const Word *start, Word elements) {
    while (elements--)
      start = skipValue(shapes, shape.element, start);
    return start;
  };
  const Word *theirs = &donor.words[other->at];
  const Word kept = random.below(words[0] + 1);
  const Word skipped = random.below(theirs[0]);
  const Word taken = 1 + random.mostlySmall(theirs[0] - skipped);
  if (words[0] + taken > std::min<Word>(shape.maxLength, shape.minLength + usualLength))
    return false;
  const Word *cut = after(words + 1, kept);
  const Word *first = after(theirs + 1, skipped);
  part.assign(words, cut);
  part.insert(part.end(), first, after(first, taken));
  part.insert(part.end(), cut, words + node.size);
  part[0] += taken;
  return true;
}

void Generator::mutateChoice(const Node &node) {
  const Shape &shape = shapes[node.shape];
  const Word alternative = random.below(shape.fields.size());
  part.assign(1, fits(shape.fields[alternative].shape) ? alternative : 0);
  append(shape.fields[part[0]].shape, part, 2 + random.below(6));
}

/// Appends copies of the element at `original` to `part`. In a map each gets a new key.
void Generator::insertRun(const Shape &sequence, const Word *original, Word count) {
  const Word *end = skipValue(shapes, sequence.element, original);
  const bool hasKey = sequence.uniqueness == model::Uniqueness::Keys;
  const ShapeId key = hasKey ? shapes[sequence.element].fields[0].shape : 0;
  for (; count > 0; --count) {
    if (hasKey)
      append(key, part, 2);
    part.insert(part.end(), hasKey ? skipValue(shapes, key, original) : original, end);
  }
}

void Generator::mutateRecords(const Node &node, const Word *words) {
  const Shape &shape = shapes[node.shape];
  const Word length = words[0];
  const auto element = [&](Word index) {
    const Word *start = words + 1;
    while (index--)
      start = skipValue(shapes, shape.element, start);
    return start;
  };
  const Word longest =
      fits(shape.element) ? std::min<Word>(shape.maxLength, shape.minLength + usualLength) : 0;
  // Every element more often keeps the proportions that an invariant may ask for.
  if (const Word times = 2 + random.below(3);
      length > 1 && length * times <= longest && random.oneIn(4)) {
    part.assign(words, words + node.size);
    part[0] *= times;
    for (Word index = 0; index < length; ++index)
      insertRun(shape, element(index), times - 1);
    return;
  }
  const bool removes = length > 0 && (length >= longest || random.oneIn(2));
  const bool inserts = removes ? length <= shape.minLength || random.oneIn(3) : length < longest;
  const Word count = !inserts  ? 0
                     : removes ? 1
                               : 1 + random.mostlySmall(std::min<Word>(longest - length, 8));
  const Word *cut = element(random.below(length + !removes));
  part.assign(words, cut);
  part[0] += count - removes;
  if (inserts && length > 0 && random.oneIn(3)) {
    insertRun(shape, element(random.below(length)), count);
  } else if (inserts) {
    Words original;
    append(shape.element, original, 2);
    insertRun(shape, original.data(), count);
  }
  part.insert(part.end(), removes ? skipValue(shapes, shape.element, cut) : cut, words + node.size);
}

/// One beyond ASCII, in UTF-8. A reader refuses its bytes one by one, so no search finds them.
void Generator::drawCodePoint() {
  // The ends of each length and of the surrogates, line ends, and the byte order mark.
  constexpr std::array<Word, 14> special = {0x80,   0x85,   0xA0,    0x7FF,   0x800,
                                            0x2028, 0x2029, 0xD7FF,  0xE000,  0xFEFF,
                                            0xFFFD, 0xFFFF, 0x10000, 0x10FFFF};
  const Word point =
      random.oneIn(4) ? 0x80 + random.mostlySmall(0x110000 - 0x80) : random.pick(special);
  unsigned tail = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  piece.push_back((0xFF80 >> tail & 0xFF) | point >> 6 * tail);
  while (tail-- > 0)
    piece.push_back(0x80 | (point >> 6 * tail & 0x3F));
}

/// A few elements to insert or to write over others, in `piece`.
void Generator::drawPiece(const Shape &sequence, const Input &donor) {
  const Shape &element = shapes[sequence.element];
  const bool isText = element.bits == 8 || element.kind == model::ShapeKind::Character;
  const auto takeRun = [&](const Word *from, std::size_t length) {
    const std::size_t start = random.oneIn(2) ? 0 : random.below(length);
    const std::size_t rest = length - start;
    piece.assign(from + start,
                 from + start + (random.oneIn(3) ? rest : random.mostlySmall(rest + 1)));
  };
  piece.clear();
  const std::uint64_t kind = random.below(isText ? 10 : 6);
  if (kind == 0) {
    takeRun(part.data() + 1, part.size() - 1);
    if (const std::size_t run = piece.size(); slack > 0 && run > 0 && random.oneIn(2))
      for (std::size_t i = 0, more = random.mostlySmall(usualLength / run + 1) * run; i < more; ++i)
        piece.push_back(Word{piece[i]});
  } else if (kind <= 2 && !donor.containers.empty()) {
    const Node &node = random.pick(donor.containers);
    const Shape &shape = shapes[node.shape];
    if (shape.kind == model::ShapeKind::Sequence && shapes[shape.element].kind == element.kind)
      takeRun(&donor.words[node.at] + 1, node.size - 1);
  } else if (kind == 3) {
    piece.assign(1 + random.mostlySmall(usualLength), drawScalar(element, dictionary, random));
  } else if (kind == 6) {
    char digits[24];
    const Word number = random.oneIn(2) ? random.mostlySmall(100) : random.mostlySmall(~Word{0});
    piece.assign(digits, std::to_chars(digits, std::end(digits), number).ptr);
  } else if (kind == 7 && element.bits == 8 && random.oneIn(2)) {
    drawCodePoint();
  } else if (kind >= 8 && !dictionary.strings.empty()) {
    for (const char character : random.pick(dictionary.strings))
      piece.push_back(static_cast<unsigned char>(character));
  }
  if (piece.empty())
    piece.push_back(drawScalar(element, dictionary, random));
  for (Word &word : piece)
    word = fit(element, word);
}

void Generator::editScalars(const Shape &sequence, const Input &donor) {
  const Shape &element = shapes[sequence.element];
  const std::size_t length = part.size() - 1;
  const auto at = [&](std::size_t index) { return part.begin() + 1 + index; };
  const std::size_t index = random.below(length + 1);
  const std::size_t rest = length - index;
  switch (length == 0 ? 15 : random.below(16)) {
  case 0:
  case 1:
  case 2: part.erase(at(index), at(index + std::min(rest, 1 + random.mostlySmall(rest)))); return;
  case 3: part.erase(at(index), part.end()); return;
  case 4: std::iter_swap(at(random.below(length)), at(random.below(length))); return;
  case 5:
    if (element.bits != 8) {
      std::ranges::sort(at(0), part.end(), {}, [&](Word word) { return position(element, word); });
      return;
    }
    [[fallthrough]];
  case 6:
  case 7:
  case 8:
    drawPiece(sequence, donor);
    part.resize(std::max(part.size(), 1 + index + piece.size()));
    std::ranges::copy(piece, at(index));
    return;
  default:
    drawPiece(sequence, donor);
    part.insert(at(random.oneIn(4) ? length : index), piece.begin(), piece.end());
  }
}

void Generator::mutateScalars(const Node &node, const Word *words, const Input &donor) {
  const Shape &shape = shapes[node.shape];
  if (random.oneIn(32) && appendKeyword(shape, part))
    return;
  part.assign(words, words + node.size);
  do
    editScalars(shape, donor);
  while (random.oneIn(3));
  const std::size_t longest =
      std::max<std::size_t>(words[0] + slack, shape.minLength + usualLength);
  part[0] = std::clamp<Word>(std::min(part.size() - 1, longest), shape.minLength, shape.maxLength);
  part.resize(1 + part[0], fit(shapes[shape.element], 0));
}

std::size_t Generator::mutate(const Input &parent, const Input &donor, Word *out) {
  std::size_t size = parent.words.size();
  std::memcpy(out, parent.words.data(), size * sizeof(Word));
  if (parent.scalars.size() > 2 && random.oneIn(16)) {
    replaceEverywhere(parent, out);
    return finish(out, size);
  }
  if (parent.containers.size() > 1 && random.oneIn(12))
    return finish(out, insertEverywhere(parent, donor, out));
  if (normalizes && parent.containers.size() > 1 && random.oneIn(12))
    if (const std::size_t edited = editKeyEverywhere(parent, out))
      return finish(out, edited);
  const bool reshapes = !parent.containers.empty() && (parent.scalars.empty() || random.oneIn(2));
  if (!parent.scalars.empty() && (!reshapes || random.oneIn(4))) {
    do
      mutateScalarAt(parent, out);
    while (random.oneIn(parent.scalars.size() > 1 ? 3 : 8));
  }
  if (!reshapes)
    return finish(out, size);

  // The outer containers are not to drown among those that they hold.
  const std::size_t containers = parent.containers.size();
  const Node &node =
      parent.containers[containers > 4 && random.oneIn(2) ? random.pick(parent.outermost)
                                                          : random.below(containers)];
  const Shape &shape = shapes[node.shape];
  Word *const start = out + node.at;
  part.clear();
  const bool copies =
      parent.containers.size() > 1 && random.oneIn(parent.containers.size() > 2 ? 4 : 16);
  // A part of the same input makes two objects equal.
  if (shape.kind == model::ShapeKind::Choice) {
    if (!random.oneIn(3) || !copyLike(node, random.oneIn(3) ? parent : donor))
      mutateChoice(node);
  } else if (!shapes[shape.element].isScalar()) {
    if (!random.oneIn(5) || !crossRecords(node, start, donor))
      mutateRecords(node, start);
  } else if (!copies || !appendCopy(node.shape, random.pick(parent.containers), out, part)) {
    mutateScalars(node, start, random.oneIn(2) ? donor : parent);
  }
  if (size - node.size + part.size() <= capacity) {
    std::memmove(start + part.size(), start + node.size,
                 (size - node.at - node.size) * sizeof(Word));
    std::ranges::copy(part, start);
    size += part.size() - node.size;
  }
  return finish(out, size);
}

} // namespace rbt::generate

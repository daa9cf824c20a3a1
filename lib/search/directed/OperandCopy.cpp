#include "OperandCopy.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>
#include <ranges>

namespace rbt::search {
namespace {

using generate::Input;
using generate::Node;
using model::ShapeKind;

constexpr std::size_t maxPlaces = 6;

bool holdsBytes(const model::ShapeTable &shapes, const Node &container) {
  const model::Shape &shape = shapes[container.shape];
  if (shape.kind != ShapeKind::Sequence)
    return false;
  const model::Shape &element = shapes[shape.element];
  return element.kind == ShapeKind::Character ||
         (element.kind == ShapeKind::Integer && element.bits == 8);
}

Words wordsOf(std::string_view text) {
  const llvm::ArrayRef<std::uint8_t> bytes = llvm::arrayRefFromStringRef(text);
  return {bytes.begin(), bytes.end()};
}

/// The operand as a word of the shape, after the conversion that C would have made.
std::optional<Word> asWordOf(const model::Shape &shape, unsigned kind, Word operand) {
  if ((shape.kind == ShapeKind::Real) == (kind == RBT_REAL))
    return generate::fit(shape, operand);
  if (shape.kind == ShapeKind::Real)
    return generate::fit(shape,
                         generate::asWord(static_cast<double>(static_cast<std::int64_t>(operand))));
  const double real = generate::asReal(operand);
  if (!(std::abs(real) < 0x1p63))
    return std::nullopt;
  return generate::fit(shape, static_cast<std::int64_t>(real));
}

void copyIntoLengths(const model::ShapeTable &shapes, const Input &input, Word from, Word to,
                     std::vector<Words> &candidates) {
  for (const Node &container : input.containers | std::views::take(4 * maxPlaces)) {
    const model::Shape &shape = shapes[container.shape];
    if (shape.kind != ShapeKind::Sequence || !shapes[shape.element].isScalar())
      continue;
    const Word length = input.words[container.at];
    if (length == from && to <= shape.maxLength && to >= shape.minLength)
      candidates.push_back(generate::resized(shapes, input.words, container, to));
    // A read at the end of a text gives 0, or EOF, and there is no element to change.
    if ((from == 0 || from == ~Word{0}) && to + 128 < 384 && holdsBytes(shapes, container))
      candidates.push_back(generate::spliced(shapes, input.words, container, length, 0, {&to, 1}));
  }
}

} // namespace

void copyNumber(const model::ShapeTable &shapes, const Input &input, unsigned kind, Word from,
                Word to, std::vector<Words> &candidates) {
  std::size_t places = 0;
  // Changing all the places at once keeps them equal.
  Words everywhere;
  for (const Node &node : input.scalars) {
    const model::Shape &shape = shapes[node.shape];
    const Word word = input.words[node.at];
    const bool isReal = shape.kind == ShapeKind::Real;
    // A byte may have been widened with either sign.
    const bool matches = isReal != (kind == RBT_REAL) ? asWordOf(shape, kind, from) == word
                         : shape.bits == 8            ? from + 128 < 384 && (from ^ word) % 256 == 0
                                                      : from == word;
    if (!matches || (shape.bits == 8 && kind != RBT_REAL && to + 128 >= 384))
      continue;
    const bool isWanted = places++ < maxPlaces;
    if (to == 0 && node.sequence != Node::none && generate::fit(shape, 0) != 0) {
      const Node &text = input.containers[node.sequence];
      if (!isWanted)
        break;
      candidates.push_back(generate::resized(shapes, input.words, text, node.at - text.at - 1));
    } else if (const auto copied = asWordOf(shape, kind, to)) {
      if (everywhere.empty())
        everywhere = input.words;
      everywhere[node.at] = *copied;
      if (isWanted)
        candidates.emplace_back(input.words)[node.at] = *copied;
    }
  }
  if (places > 1 && !everywhere.empty())
    candidates.push_back(std::move(everywhere));
  if (kind != RBT_REAL)
    copyIntoLengths(shapes, input, from, to, candidates);
}

void copyText(const model::ShapeTable &shapes, const Input &input, std::string_view from,
              std::string_view to, std::vector<Words> &candidates) {
  const Words replacement = wordsOf(to);
  // The code may have changed the input's case, and have dealt with the exact text before that.
  const std::string lower = llvm::StringRef(to).lower();
  const Words otherCase = wordsOf(lower == to ? llvm::StringRef(to).upper() : lower);
  const auto sameLetter = [](Word word, char character) {
    return llvm::toLower(static_cast<char>(word)) == llvm::toLower(character);
  };
  // A block of bytes may run on past the end of the text that it begins with.
  const std::string_view sought = from.substr(0, from.find_last_not_of('\0') + 1);
  std::size_t places = 0;
  for (const Node &container : input.containers) {
    if (!holdsBytes(shapes, container))
      continue;
    const std::span<const Word> text(&input.words[container.at] + 1, container.size - 1);
    const auto replaceAt = [&](std::size_t index) {
      ++places;
      candidates.push_back(
          generate::spliced(shapes, input.words, container, index, from.size(), replacement));
      if (otherCase != replacement)
        candidates.push_back(
            generate::spliced(shapes, input.words, container, index, from.size(), otherCase));
    };
    if (sought.empty())
      replaceAt(text.size());
    for (std::size_t index = 0;
         index < text.size() && index + sought.size() <= text.size() && places < 4 * maxPlaces;
         ++index)
      if (std::ranges::equal(text.subspan(index, sought.size()), sought, sameLetter))
        replaceAt(index);
  }
}

void copyKeyword(const model::ShapeTable &shapes, const Input &input, std::string_view keyword,
                 std::vector<Words> &candidates) {
  const Words replacement = wordsOf(keyword);
  const auto isLetter = [](Word word) {
    return word < 128 && llvm::isAlnum(static_cast<char>(word));
  };
  std::size_t places = 0;
  for (const Node &container : input.containers) {
    if (!holdsBytes(shapes, container))
      continue;
    const std::span<const Word> text(&input.words[container.at] + 1, container.size - 1);
    for (auto start = text.begin(); places++ < 2 * maxPlaces;) {
      start = std::find_if(start, text.end(), isLetter);
      const auto end = std::find_if_not(start, text.end(), isLetter);
      candidates.push_back(generate::spliced(shapes, input.words, container, start - text.begin(),
                                             end - start, replacement));
      if (start == text.end())
        break;
      start = end;
    }
  }
}

} // namespace rbt::search

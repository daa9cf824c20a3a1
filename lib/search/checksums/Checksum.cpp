#include "Checksum.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::search {
namespace {

constexpr int firstVotes = 4;
constexpr int mostVotes = 16;
constexpr std::size_t maxAnchoredPlaces = 4;
constexpr std::size_t maxChecksumPlaces = 24;
constexpr int creditPerFailure = 2;

generate::Wide radixOf(const Numeral &numeral) {
  return numeral.alphabet.empty() ? generate::Wide{1} << numeral.bits : numeral.alphabet.size();
}

} // namespace

generate::Wide Numeral::range() const {
  generate::Wide product = 1;
  for (std::uint32_t i = 0; i < digits; ++i)
    product *= radixOf(*this);
  return product;
}

std::optional<Word> Numeral::read(const generate::Input &input, std::size_t place) const {
  const auto radix = static_cast<Word>(radixOf(*this));
  Word number = 0;
  for (std::uint32_t i = 0; i < digits; ++i) {
    const Word word = input.words[input.scalars[place + (bigEndian ? i : digits - 1 - i)].at];
    const Word digit =
        alphabet.empty() ? word & (radix - 1) : llvm::hexDigitValue(static_cast<char>(word));
    if (!alphabet.empty() && digit >= radix)
      return std::nullopt;
    number = number * radix + digit;
  }
  return number;
}

void Numeral::write(const model::ShapeTable &shapes, const generate::Input &input,
                    std::size_t place, Word number, Words &words) const {
  for (std::uint32_t i = 0; i < digits; ++i) {
    const generate::Node &node = input.scalars[place + (bigEndian ? digits - 1 - i : i)];
    const auto digit = static_cast<Word>(number % radixOf(*this));
    words[node.at] = generate::fit(shapes[node.shape], alphabet.empty() ? digit : alphabet[digit]);
    number = static_cast<Word>(number / radixOf(*this));
  }
}

Correction::Row Correction::reduced(Row row) const {
  for (const Row &known : rows)
    if (row.effect & std::bit_floor(known.effect))
      row = {row.effect ^ known.effect, row.cause ^ known.cause};
  return row;
}

Checksum::Checksum(AtomId atom, std::uint32_t ordinal, const generate::Input &input,
                   std::uint32_t place, Numeral numeral, Correction correction)
    : atom(atom), ordinal(ordinal), numeral(numeral), correction(std::move(correction)),
      sequence(input.scalars[place].sequence) {
  for (auto &&[anchor, landmark] : llvm::zip(anchors, landmarksOf(input)))
    anchor = {place - landmark, firstVotes};
}

Checksum::Landmarks Checksum::landmarksOf(const generate::Input &input) const {
  const auto count = static_cast<std::int64_t>(input.scalars.size());
  Landmarks landmarks{count, 0, count, 0};
  if (sequence >= input.containers.size())
    return landmarks;
  const generate::Node &node = input.containers[sequence];
  const std::int64_t start =
      std::ranges::lower_bound(input.scalars, node.at, {}, &generate::Node::at) -
      input.scalars.begin();
  landmarks[0] = start + node.size - 1;
  landmarks[1] = start;
  for (std::size_t i = 4; i < landmarkCount; ++i)
    landmarks[i] = start + (i - 3 < node.size ? input.words[node.at + i - 3] & 0xffff : 0);
  return landmarks;
}

bool Checksum::fitsAt(const model::ShapeTable &shapes, const generate::Input &input,
                      std::int64_t place) const {
  if (place < 0 || static_cast<std::size_t>(place) + numeral.digits > input.scalars.size())
    return false;
  const std::span scalars = std::span(input.scalars).subspan(place, numeral.digits);
  return std::ranges::all_of(scalars, [&](const generate::Node &node) {
    return shapes[node.shape].bits == numeral.bits && node.sequence == scalars.front().sequence;
  });
}

bool Checksum::isStoredAt(const generate::Input &input, std::size_t place,
                          const Operands &operands) const {
  if (correction.kind == Correction::CopyBytes)
    return std::ranges::equal(
        std::span(input.scalars).subspan(place, numeral.digits),
        stored == Side::Left ? operands.leftText : operands.rightText, {},
        [&](const generate::Node &node) { return static_cast<char>(input.words[node.at]); });
  const Word operand = stored == Side::Left ? operands.left : operands.right;
  // A number may have been widened with either sign.
  return numeral.read(input, place) ==
         (numeral.alphabet.empty() ? operand & static_cast<Word>(numeral.range() - 1) : operand);
}

Checksum::Places Checksum::anchoredPlaces(const model::ShapeTable &shapes,
                                          const generate::Input &input,
                                          std::uint32_t evaluation) const {
  // A loop may compare one part of the number after another.
  const std::int64_t shift = (std::int64_t{evaluation} - ordinal) * numeral.digits;
  const Landmarks landmarks = landmarksOf(input);
  // Any scalar can mend a sum, and the last is the likeliest to be meant for that.
  const bool prefersLast = stored == Side::Neither && !isLength &&
                           (correction.kind == Correction::Sum ||
                            correction.kind == Correction::EndAroundSum || numeral.digits == 1);
  llvm::SmallVector<std::tuple<int, std::int64_t, std::int64_t>, landmarkCount> ranked;
  for (std::size_t i = 0; i < landmarkCount; ++i)
    if (const std::int64_t place = landmarks[i] + anchors[i].offset + shift;
        fitsAt(shapes, input, place))
      ranked.emplace_back(-std::min(anchors[i].votes, prefersLast ? firstVotes : mostVotes),
                          prefersLast ? -place : static_cast<std::int64_t>(i), place);
  std::ranges::sort(ranked);
  Places places;
  for (const auto &[votes, order, place] : ranked)
    if (places.size() < maxAnchoredPlaces && !llvm::is_contained(places, place))
      places.push_back(place);
  return places;
}

Checksum::Places Checksum::placesIn(const model::ShapeTable &shapes, const generate::Input &input,
                                    const Operands &operands, std::uint32_t evaluation) const {
  const Places anchored = anchoredPlaces(shapes, input, evaluation);
  const auto mayHold = [&](std::uint32_t place) {
    return stored == Side::Neither || isStoredAt(input, place, operands);
  };
  Places places(llvm::make_filter_range(anchored, mayHold));
  if (!isProven || credit < 0 || isLength)
    return places;
  const std::size_t first = places.size();
  for (std::uint32_t place = input.scalars.size(); place-- > 0;)
    if (fitsAt(shapes, input, place) && mayHold(place) && !llvm::is_contained(anchored, place))
      places.push_back(place);
  if (stored != Side::Neither && !anchored.empty())
    std::ranges::sort(places.begin() + first, places.end(), {}, [&](std::uint32_t place) {
      return std::pair(std::abs(std::int64_t{place} - anchored.front()), place);
    });
  places.truncate(std::min(places.size(), maxChecksumPlaces));
  return places;
}

std::optional<Words> Checksum::rewritten(const model::ShapeTable &shapes,
                                         const generate::Input &input, std::uint32_t place,
                                         const Operands &operands) const {
  Words words = input.words;
  if (correction.kind == Correction::CopyBytes) {
    if (operands.leftText.size() != numeral.digits || operands.rightText.size() != numeral.digits)
      return std::nullopt;
    for (std::uint32_t i = 0; i < numeral.digits; ++i) {
      const generate::Node &node = input.scalars[place + i];
      const auto flipped = static_cast<std::uint8_t>(operands.leftText[i] ^ operands.rightText[i]);
      words[node.at] = generate::fit(shapes[node.shape], words[node.at] ^ flipped);
    }
    return words;
  }
  std::optional<Word> number = numeral.read(input, place);
  if (!number)
    return std::nullopt;
  if (correction.kind == Correction::Copy) {
    *number ^= operands.left ^ operands.right;
  } else if (correction.kind == Correction::Parity) {
    const Correction::Row rest = correction.reduced({operands.left ^ operands.right, 0});
    if (rest.effect != 0)
      return std::nullopt;
    *number ^= rest.cause;
  } else {
    const generate::Wide modulus = numeral.range() - (correction.kind == Correction::EndAroundSum);
    const generate::Wide change = static_cast<std::int64_t>(operands.left - operands.right);
    number =
        static_cast<Word>(((*number + correction.sign * change) % modulus + modulus) % modulus);
  }
  numeral.write(shapes, input, place, *number, words);
  return words == input.words ? std::nullopt : std::optional(std::move(words));
}

void Checksum::noteSuccess(const generate::Input &input, std::uint32_t place,
                           std::uint32_t evaluation) {
  ++successes;
  credit = std::min(credit + 1, mostCredit);
  if (evaluation != ordinal)
    return;
  for (auto &&[anchor, landmark] : llvm::zip(anchors, landmarksOf(input)))
    if (landmark + anchor.offset == place)
      anchor.votes = std::min(anchor.votes + 1, mostVotes);
    else if (anchor.votes-- == 0)
      anchor = {place - landmark, 0};
}

void Checksum::noteFailure() {
  ++failures;
  credit = std::max(credit - creditPerFailure, -mostCredit);
}

} // namespace rbt::search

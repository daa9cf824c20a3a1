#include "rbt/generate/Scalars.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <limits>

namespace rbt::generate {
namespace {

using model::ShapeKind;

constexpr std::size_t dictionaryLimit = 1024;
constexpr Word signBit = Word{1} << 63;
constexpr Word lowHalf = 0xFFFFFFFF;
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::array specialReals = {0.0,
                                     1.0,
                                     2.0,
                                     0.5,
                                     3.0,
                                     10.0,
                                     0.1,
                                     1.5,
                                     DBL_MIN,
                                     DBL_MAX,
                                     DBL_TRUE_MIN,
                                     DBL_EPSILON,
                                     infinity,
                                     std::numeric_limits<double>::quiet_NaN(),
                                     double{FLT_MAX},
                                     double{FLT_MIN},
                                     0x1p31,
                                     0x1p53,
                                     M_PI};

template <class T> void addOnce(std::vector<T> &items, const T &item) {
  if (items.size() < dictionaryLimit && std::ranges::find(items, item) == items.end())
    items.push_back(item);
}

Word fitReal(const Shape &shape, Word word) {
  double real = asReal(word);
  if (shape.finite && !std::isfinite(real))
    real = std::isnan(real) ? 0 : std::copysign(DBL_MAX, real);
  if (shape.bits != 32)
    return asWord(real);
  if (std::isfinite(real))
    real = std::clamp<double>(real, -FLT_MAX, FLT_MAX);
  return asWord(static_cast<float>(real));
}

Word fitEnumeration(const Shape &shape, Word word) {
  const auto &all = shape.enumerators;
  const bool named = std::ranges::find(all, word, &model::NamedInteger::value) != all.end();
  return named || all.empty() ? word : all[word % all.size()].value;
}

std::ranges::minmax_result<Word> enumeratorEnds(const Shape &shape) {
  const auto [least, greatest] =
      std::ranges::minmax_element(shape.enumerators, {}, [&](const model::NamedInteger &named) {
        return position(shape, named.value);
      });
  return {least->value, greatest->value};
}

Word smallStep(Random &random) { return random.below(9) - 4; }
Word maybeNegated(Word word, Random &random) { return word * (1 - 2 * random.below(2)); }

Word drawInteger(const Shape &shape, const Dictionary &dictionary, Random &random) {
  switch (random.below(8)) {
  case 0: return random.oneIn(2) ? shape.least + random.below(2) : shape.greatest - random.below(2);
  case 1: return shape.least + random.below(shape.greatest - shape.least);
  case 2: return maybeNegated((Word{1} << random.below(shape.bits)) + random.below(3) - 1, random);
  case 3: return maybeNegated(random.next() >> (63 - random.below(shape.bits)), random);
  case 4:
  case 5:
    if (!dictionary.integers.empty())
      return random.pick(dictionary.integers) + (random.oneIn(2) ? 0 : random.below(3) - 1);
    [[fallthrough]];
  default:
    return shape.isSigned && random.oneIn(4) ? -random.mostlySmall(17) : random.mostlySmall(17);
  }
}

/// Code that takes a double apart compares its upper half with integer constants.
Word drawRealBits(const Dictionary &dictionary, Random &random) {
  const Word high = dictionary.integers.empty() ? random.next() : random.pick(dictionary.integers);
  return (high + random.below(3) - 1) << 32 | (random.oneIn(2) ? 0 : random.mostlySmall(lowHalf));
}

Word drawMagnitude(const Dictionary &dictionary, Random &random) {
  switch (random.below(9)) {
  case 0: return random.next();
  case 1: return random.below(2048) << 52;
  case 2: return (1023 + random.below(129) - 64) << 52 | random.next() >> 12;
  case 3: return asWord(random.mostlySmall(2100) / static_cast<double>(1 << random.below(3)));
  case 4: return random.next() >> random.below(64);
  case 5: return drawRealBits(dictionary, random);
  case 6:
    if (!dictionary.reals.empty())
      return asWord(random.pick(dictionary.reals));
    [[fallthrough]];
  case 7:
    if (!dictionary.integers.empty())
      return asWord(
          static_cast<double>(static_cast<std::int64_t>(random.pick(dictionary.integers))));
    [[fallthrough]];
  default: return asWord(random.pick(specialReals));
  }
}

/// Here and below every mutant is computed and one is picked: that is quicker than a jump that the
/// processor cannot predict.
Word mutateReal(Word word, Random &random) {
  const Word below = (Word{1} << random.below(53)) - 1;
  const Word noise = random.next();
  const Word small = smallStep(random);
  const Word sign = 1 - (noise >> 62 & 2);
  return random.pick(std::array<Word, 9>{
      word ^ signBit, word ^ Word{1} << noise % 64, word + sign * (1 + (noise & below)),
      word + (sign * (1 + ((noise >> 52 & 2047) >> noise % 12)) << 52), word & ~below,
      word ^ (noise & below), asWord(asReal(word) + static_cast<std::int64_t>(small) / 2.0),
      word + (small << 32), word + small});
}

Word mutateInteger(const Shape &shape, Word word, Random &random) {
  const Word bit = Word{1} << random.below(shape.bits);
  const Word noise = random.next();
  const Word sign = 1 - (noise >> 62 & 2);
  const Word near = word + sign * (1 + noise % 8);
  return random.pick(std::array<Word, 12>{word ^ bit, word ^ bit, word ^ bit, word ^ bit,
                                          word + sign * (noise & (2 * bit - 1)), word + sign * bit,
                                          word + sign, near, near, -word, word * 2, word / 2});
}

} // namespace

void Dictionary::addByte(unsigned char byte) {
  if (std::ranges::find(bytes, byte) != bytes.end())
    return;
  bytes.push_back(byte);
  weighBytes();
}

/// In eighths: any byte, digits, letters, printable ASCII, small numbers, and three for constants.
void Dictionary::weighBytes() {
  constexpr std::size_t eighth = 256;
  static_assert(sizeof weightedBytes == 8 * eighth);
  Random random(0);
  for (std::size_t i = 0; i < eighth; ++i) {
    const auto constant = [&](std::size_t n) {
      return bytes.empty() ? n % 128 : bytes[n % bytes.size()];
    };
    const std::array<std::size_t, 8> kinds = {i,
                                              '0' + i % 10,
                                              (i % 2 ? 'a' : 'A') + random.mostlySmall(26),
                                              ' ' + i % 95,
                                              i % 4 == 0 ? 255 : random.mostlySmall(256),
                                              constant(3 * i),
                                              constant(3 * i + 1),
                                              constant(3 * i + 2)};
    std::ranges::copy(kinds, &weightedBytes[8 * i]);
  }
}

void Dictionary::addInteger(Word integer) {
  addOnce(integers, integer);
  if (integer < 256)
    addByte(integer);
}

void Dictionary::addReal(double real) {
  if (!std::isnan(real))
    addOnce(reals, real);
}

void Dictionary::addString(std::string_view text) {
  if (text.empty())
    return;
  addOnce(strings, std::string(text));
  if (text.size() <= 16)
    for (const char character : text)
      addByte(character);
}

Word fit(const Shape &shape, Word word) {
  switch (shape.kind) {
  case ShapeKind::Boolean: return word & 1;
  case ShapeKind::Real: return fitReal(shape, word);
  case ShapeKind::Enumeration: return fitEnumeration(shape, word);
  default: break;
  }
  const unsigned unused = 64 - shape.bits;
  word = shape.isSigned ? static_cast<std::int64_t>(word << unused) >> unused
                        : word << unused >> unused;
  const Word span = shape.greatest - shape.least;
  return word - shape.least <= span ? word : shape.least + word % (span + 1);
}

Wide position(const Shape &shape, Word word) {
  if (shape.kind == ShapeKind::Real)
    return word & signBit ? -Wide{word ^ signBit} : Wide{word};
  return shape.isSigned ? Wide{static_cast<std::int64_t>(word)} : Wide{word};
}

Word atPosition(const Shape &shape, Wide target) {
  if (shape.kind == ShapeKind::Real) {
    const auto magnitude =
        static_cast<Word>(std::min<Wide>(target < 0 ? -target : target, ~signBit));
    return fitReal(shape, target < 0 ? magnitude | signBit : magnitude);
  }
  const Wide bounded =
      std::clamp(target, position(shape, leastOf(shape)), position(shape, greatestOf(shape)));
  return shape.kind == ShapeKind::Enumeration ? fitEnumeration(shape, bounded) : bounded;
}

Word leastOf(const Shape &shape) {
  if (shape.kind == ShapeKind::Real)
    return fitReal(shape, asWord(-DBL_MAX));
  if (!shape.enumerators.empty())
    return enumeratorEnds(shape).min;
  return shape.kind == ShapeKind::Boolean ? 0 : shape.least;
}

Word greatestOf(const Shape &shape) {
  if (shape.kind == ShapeKind::Real)
    return fitReal(shape, asWord(DBL_MAX));
  if (!shape.enumerators.empty())
    return enumeratorEnds(shape).max;
  return shape.kind == ShapeKind::Boolean ? 1 : shape.greatest;
}

Word drawScalar(const Shape &shape, const Dictionary &dictionary, Random &random) {
  if (shape.kind == ShapeKind::Real)
    return fitReal(shape, drawMagnitude(dictionary, random) ^ (random.oneIn(3) ? signBit : 0));
  if (shape.kind == ShapeKind::Boolean || !shape.enumerators.empty())
    return fit(shape, random.next());
  const bool isByte = shape.bits == 8 || (shape.kind == ShapeKind::Character && random.oneIn(2));
  return fit(shape, isByte ? random.pick(dictionary.weightedBytes)
                           : drawInteger(shape, dictionary, random));
}

Word mutateScalar(const Shape &shape, Word word, const Dictionary &dictionary, Random &random) {
  if (shape.kind == ShapeKind::Boolean)
    return word ^ 1;
  if (!shape.enumerators.empty() || random.below(8) < (shape.bits == 8 ? 5 : 3))
    return drawScalar(shape, dictionary, random);
  if (shape.kind == ShapeKind::Real)
    return fitReal(shape, mutateReal(word, random));
  return fit(shape, mutateInteger(shape, word, random));
}

} // namespace rbt::generate

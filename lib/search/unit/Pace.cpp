#include "Pace.h"

#include "rbt/generate/Scalars.h"

#include <algorithm>

namespace rbt::search {
namespace {

using model::Word;

/// A number with this many fewer bits makes a loop over it quick.
constexpr unsigned marginBits = 6;
constexpr unsigned leastLimitBits = 10;
constexpr std::uint64_t mutantsPerUntamed = 512;

unsigned significantBits(const model::Shape &shape, Word word) {
  return std::bit_width(generate::position(shape, word) < 0 ? ~word : word);
}

bool hasLayoutOf(const generate::Input &parent, std::span<const Word> mutant) {
  return mutant.size() == parent.words.size() &&
         std::ranges::all_of(parent.containers, [&](const generate::Node &node) {
           return mutant[node.at] == parent.words[node.at];
         });
}

} // namespace

void Pace::blame(const generate::Input &parent, std::span<const Word> mutant) {
  if (!hasLayoutOf(parent, mutant))
    return;
  std::vector<Limit> grown;
  for (std::uint32_t field = 0; field < parent.fields.size(); ++field) {
    const generate::Node &node = parent.scalars[parent.fields[field]];
    const model::Shape &shape = shapes[node.shape];
    const unsigned bits = significantBits(shape, mutant[node.at]);
    if (shape.kind == model::ShapeKind::Integer && mutant[node.at] != parent.words[node.at] &&
        bits > leastLimitBits)
      grown.push_back({field, std::max(bits - marginBits, leastLimitBits)});
  }
  if (grown.size() != 1)
    return;
  const auto known = std::ranges::find(limits, grown.front().field, &Limit::field);
  if (known == limits.end())
    limits.push_back(grown.front());
  else
    known->bits = std::min(known->bits, grown.front().bits);
}

void Pace::shorten(const generate::Input &parent, std::span<Word> mutant) {
  if (random.oneIn(mutantsPerUntamed) || !hasLayoutOf(parent, mutant))
    return;
  for (const Limit &limit : limits) {
    if (limit.field >= parent.fields.size())
      continue;
    const generate::Node &node = parent.scalars[parent.fields[limit.field]];
    const model::Shape &shape = shapes[node.shape];
    const unsigned bits = significantBits(shape, mutant[node.at]);
    if (shape.kind == model::ShapeKind::Integer && bits > limit.bits)
      mutant[node.at] = generate::atPosition(shape, generate::position(shape, mutant[node.at]) >>
                                                        (bits - limit.bits));
  }
}

} // namespace rbt::search

#include "Influence.h"

#include <llvm/ADT/StringExtras.h>

#include <numeric>

namespace rbt::search {
namespace {

using generate::Node;
using model::ShapeKind;

constexpr std::size_t lastMovedScalars = 8;
constexpr std::size_t maxCombinedMoves = 32;
constexpr std::size_t maxSingleSolutions = 6;
constexpr std::size_t paddingLength = 32;
constexpr std::size_t maxAlternativeChecksums = 4;
constexpr int eliminationRounds = 4;
constexpr Wide greatestFactor = 1 << 16;

/// The direction in which a character stays in its class.
std::int64_t stepOfByte(Word byte) {
  if (byte == 'a' || byte == 'A' || byte == 1)
    return 1;
  return byte == 'z' || byte == 'Z' || byte == 'f' || byte == 'F' || byte & 1 ? -1 : 1;
}

Wide floorDivide(Wide a, Wide b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }

} // namespace

bool Move::sharesScalarWith(const Move &other) const {
  return std::ranges::any_of(terms, [&](const Term &term) {
    return std::ranges::find(other.terms, term.scalar, &Term::scalar) != other.terms.end();
  });
}

Influence::Influence(Campaign &campaign, ChecksumFinder &finder, const Words &words)
    : input(campaign.context.shapes, campaign.shape, words),
      trace(traceOf(campaign, words, "perturbation", finder.mender.noise)),
      slopes(trace.logs.size()), campaign(campaign), finder(finder),
      spared(finder.mender.statesIn(trace.logs).broken) {
  if (trace.status == Status::Cut || trace.logs.empty())
    return;
  addFirstMoves();
  finder.begin(trace);
  measureNewMoves();
  finder.conclude(*this);
}

void Influence::mend(std::span<Words> candidates) const {
  if (!finder.mender.knowsChecksums())
    return;
  // A stated length follows the true one, but a change to it alone is meant.
  std::vector<Mending> mendings;
  for (const Words &candidate : candidates)
    mendings.push_back({.spared = spared, .lengths = candidate.size() != input.words.size()});
  finder.mender.mend(candidates, mendings);
}

void Influence::runMended(std::vector<Words> candidates, std::string_view wonBy) const {
  mend(candidates);
  campaign.run(candidates, wonBy);
}

void Influence::traceMended(std::span<const Words> candidates, std::string_view wonBy,
                            const ResultHandler &handler) const {
  const ChecksumMender &mender = finder.mender;
  if (!mender.knowsChecksums())
    return campaign.trace(candidates, wonBy, handler);
  std::vector<Words> mended(candidates.begin(), candidates.end());
  mend(mended);
  std::vector<Log> logs;
  campaign.trace(mended, wonBy, [&](Result result) {
    logs.clear();
    llvm::copy_if(result.logs, std::back_inserter(logs),
                  [&](const Log &log) { return !mender.noise.contains(log.atom); });
    result.logs = logs;
    handler(result);
  });
}

void Influence::runWithEachChecksumMended() const {
  const std::uint64_t broken = finder.mender.statesIn(trace.logs).broken;
  std::vector<Mending> mendings;
  for (std::uint64_t rest = broken; rest && mendings.size() < maxAlternativeChecksums;
       rest &= rest - 1)
    mendings.push_back({.spared = broken ^ rest});
  std::vector<Words> inputs(mendings.size(), input.words);
  finder.mender.mend(inputs, mendings);
  campaign.run(inputs, "checksum");
}

const model::Shape &Influence::shapeOf(std::uint32_t scalar) const {
  return campaign.limiter.shapes()[input.scalars[scalar].shape];
}

void Influence::addScalarMoves(std::uint32_t scalar, unsigned bitsBetweenSteps) {
  const model::Shape &shape = shapeOf(scalar);
  const Word word = input.words[input.scalars[scalar].at];
  const auto add = [&](std::int64_t step) {
    for (const std::int64_t signedStep : {step, -step})
      if (generate::fit(shape, word + signedStep) == word + signedStep) {
        moves.push_back({{{scalar, signedStep}}});
        return;
      }
  };
  // Flipping a bit carries into no other, so what a shift or a mask keeps of it is exact.
  const auto addFlip = [&](unsigned bit) {
    add(word >> bit & 1 ? -(std::int64_t{1} << bit) : std::int64_t{1} << bit);
  };
  if (shape.kind == ShapeKind::Real) {
    for (const unsigned bit : {shape.bits == 32 ? 29U : 0U, 32U, 52U})
      addFlip(bit);
    return;
  }
  add(shape.bits <= 8 ? stepOfByte(word) : word & 1 ? -1 : 1);
  for (unsigned bit = bitsBetweenSteps; bit + 1 < shape.bits; bit += bitsBetweenSteps)
    addFlip(bit);
  // Only a long step carries into the high byte of a sum, which may be compared on its own.
  if (shape.bits == 8 && bitsBetweenSteps <= 8 && finder.mender.knowsChecksums())
    addFlip(7);
}

void Influence::addFirstMoves() {
  const std::size_t count = input.scalars.size();
  const unsigned bitsBetweenSteps = count <= 16 ? 4 : count <= 64 ? 8 : 16;
  // Of a long input, the fields, a window of the elements, and the end.
  const std::size_t window = count <= maxMovedScalars || campaign.context.random.oneIn(2)
                                 ? 0
                                 : campaign.context.random.below(count - maxMovedScalars);
  std::size_t fields = 0;
  for (std::uint32_t i = 0; i < count; ++i)
    if (i - window < maxMovedScalars || i + lastMovedScalars >= count ||
        (input.scalars[i].sequence == Node::none && ++fields < maxMovedScalars))
      addScalarMoves(i, bitsBetweenSteps);
  // Lengths that must match, or keep their order, can only grow together.
  Move together;
  for (std::uint32_t i = 0; i < std::min(input.containers.size(), maxCombinedMoves); ++i) {
    const model::Shape &shape = campaign.context.shapes[input.containers[i].shape];
    if (shape.kind == ShapeKind::Sequence &&
        input.words[input.containers[i].at] < shape.maxLength &&
        campaign.context.shapes[shape.element].isScalar()) {
      moves.push_back({.sequences = {i}});
      together.sequences.push_back(i);
    }
  }
  if (together.sequences.size() > 1)
    moves.push_back(std::move(together));
}

std::optional<Words> Influence::paddedFor(std::size_t index) const {
  std::optional<Words> padded;
  for (std::size_t move = moves.size(); move-- > 0;) {
    if (moves[move].sequences.size() != 1 || divergences[move] >= index)
      continue;
    const Node &sequence = input.containers[moves[move].sequences.front()];
    const model::ShapeTable &shapes = campaign.context.shapes;
    const bool endsAtZero = generate::fit(shapes[shapes[sequence.shape].element], 0) != 0;
    padded = generate::spliced(shapes, padded.value_or(input.words), sequence, sequence.size - 1, 0,
                               Words(paddingLength, endsAtZero ? 'a' : 0));
  }
  return padded;
}

Words Influence::moved(const Words &words, const Move &move, Wide steps) const {
  Words result = words;
  for (const std::uint32_t sequence : llvm::reverse(move.sequences))
    result = generate::resized(campaign.context.shapes, result, input.containers[sequence],
                               Wide{words[input.containers[sequence].at]} + steps);
  for (const Move::Term &term : move.terms) {
    Word &word = result[input.scalars[term.scalar].at];
    word = generate::fit(shapeOf(term.scalar),
                         word + static_cast<Word>(steps) * static_cast<Word>(term.step));
  }
  return result;
}

void Influence::measureNewMoves() {
  const std::size_t first = divergences.size();
  std::vector<Words> perturbed;
  for (std::size_t i = first; i < moves.size(); ++i)
    perturbed.push_back(moved(input.words, moves[i], 1));
  divergences.resize(moves.size());
  isCombined.resize(moves.size());
  traceMended(perturbed, "perturbation", [&](const Result &result) {
    const auto move = static_cast<std::uint32_t>(first + result.test);
    finder.observe(move, result.logs);
    const std::size_t end = firstDivergence(campaign.context.probes, trace.logs, result.logs);
    divergences[move] = end;
    for (std::size_t i = 0; i <= end && i < std::min(trace.logs.size(), result.logs.size()); ++i) {
      const Log &before = trace.logs[i];
      const Log &now = result.logs[i];
      if (before.atom != now.atom || before.kind != now.kind || !isNumeric(before) ||
          (before.left == now.left && before.right == now.right))
        continue;
      if (const Wide change = differenceOf(now) - differenceOf(before); change != 0)
        slopes[i].push_back({move, change});
    }
  });
}

/// The sum of multiples of two moves whose effects on one evaluation cancel.
std::optional<Move> Influence::combined(const Slope &broken, const Slope &mending) const {
  if (magnitudeOf(broken.perStep) > greatestFactor || magnitudeOf(mending.perStep) > greatestFactor)
    return std::nullopt;
  const auto a = static_cast<std::int64_t>(broken.perStep);
  const auto b = static_cast<std::int64_t>(mending.perStep);
  const std::int64_t divisor = std::gcd(a, b);
  Move sum;
  const auto add = [&](const Move &move, std::int64_t factor) {
    for (const Move::Term &term : move.terms) {
      auto *same = std::ranges::find(sum.terms, term.scalar, &Move::Term::scalar);
      if (same == sum.terms.end())
        same = &sum.terms.emplace_back(Move::Term{term.scalar});
      same->step += static_cast<Word>(term.step) * factor;
    }
  };
  add(moves[broken.move], b / divisor);
  add(moves[mending.move], -a / divisor);
  llvm::erase_if(sum.terms, [](const Move::Term &term) { return term.step == 0; });
  return sum.terms.empty() ? std::nullopt : std::optional(std::move(sum));
}

/// Gaussian elimination, in which each new row is measured rather than computed.
void Influence::keepEqualitiesBefore(std::size_t index) {
  for (int round = 0; round < eliminationRounds; ++round) {
    const std::size_t known = moves.size();
    for (std::uint32_t move = 0; move < known && moves.size() < known + maxCombinedMoves; ++move) {
      const std::size_t at = divergences[move];
      if (isCombined[move] || at >= index || trace.logs[at].distance > 1 ||
          moves[move].terms.empty())
        continue;
      isCombined[move] = true;
      const auto *broken = std::ranges::find(slopes[at], move, &Slope::move);
      if (broken == slopes[at].end())
        continue;
      const Slope *gentlest = nullptr;
      for (const Slope &other : slopes[at])
        if (!moves[other.move].terms.empty() && !moves[other.move].sharesScalarWith(moves[move]) &&
            (!gentlest || magnitudeOf(other.perStep) < magnitudeOf(gentlest->perStep)))
          gentlest = &other;
      if (auto sum = gentlest ? combined(*broken, *gentlest) : std::nullopt)
        moves.push_back(std::move(*sum));
    }
    if (moves.size() == known)
      return;
    measureNewMoves();
  }
}

/// Bytes that are the digits of a number, in base 256 or in text. The steepest comes first.
void Influence::solveDigits(const Words &words, std::span<const Slope> digits, Wide change,
                            bool asText, std::vector<Words> &candidates) const {
  struct Digit {
    Word *word;
    Wide weight, least, greatest;
  };
  Words result = words;
  llvm::SmallVector<Digit> places;
  for (const Slope &slope : digits) {
    const Move::Term &term = moves[slope.move].terms.front();
    const model::Shape &shape = shapeOf(term.scalar);
    Digit digit{&result[input.scalars[term.scalar].at], slope.perStep * term.step,
                asText ? '0' : generate::position(shape, shape.least),
                asText ? '9' : generate::position(shape, shape.greatest)};
    // Start from the end of its range that makes the difference least, then only add.
    const Wide start = digit.weight > 0 ? digit.least : digit.greatest;
    change -= (start - generate::position(shape, *digit.word)) * digit.weight;
    *digit.word = start;
    places.push_back(digit);
  }
  for (const Digit &digit : places) {
    const Wide steps =
        std::clamp<Wide>(change / magnitudeOf(digit.weight), 0, digit.greatest - digit.least);
    change -= steps * magnitudeOf(digit.weight);
    *digit.word += digit.weight > 0 ? steps : -steps;
  }
  candidates.push_back(std::move(result));
}

void Influence::solve(const Words &words, std::size_t index, Wide change, const Move &fixed,
                      std::vector<Words> &candidates) const {
  llvm::SmallVector<Slope, 8> usable;
  for (const Slope &slope : slopes[index])
    if (!moves[slope.move].sharesScalarWith(fixed))
      usable.push_back(slope);
  if (change == 0 || usable.empty())
    return;
  std::ranges::sort(usable, {},
                    [](const Slope &s) { return std::pair(magnitudeOf(s.perStep), s.move); });

  std::size_t solutions = 0;
  llvm::SmallVector<const Move *, 8> used;
  for (const Slope &slope : usable) {
    const Move &move = moves[slope.move];
    const auto isCoarser = [&](const Move *finer) {
      return finer->terms.size() == move.terms.size() && finer->sharesScalarWith(move);
    };
    if (std::ranges::any_of(used, isCoarser))
      continue;
    used.push_back(&move);
    const Wide steps = floorDivide(change, slope.perStep);
    const bool leavesByte = !move.terms.empty() && shapeOf(move.terms.front().scalar).bits <= 8 &&
                            magnitudeOf(steps) > 255;
    if (leavesByte || ++solutions > maxSingleSolutions)
      continue;
    for (Wide tried = steps; tried <= steps + (change % slope.perStep != 0); ++tried)
      if (tried != 0)
        candidates.push_back(moved(words, move, tried));
  }

  llvm::SmallVector<Slope, 8> digits;
  bool allText = true;
  for (const Slope &slope : llvm::reverse(usable)) {
    const auto &terms = moves[slope.move].terms;
    if (terms.size() != 1 || shapeOf(terms[0].scalar).bits != 8 || std::abs(terms[0].step) != 1)
      continue;
    digits.push_back(slope);
    allText &= llvm::isDigit(static_cast<char>(words[input.scalars[terms[0].scalar].at]));
  }
  if (digits.size() > 1)
    solveDigits(words, digits, change, false, candidates);
  if (digits.size() > 1 && allText)
    solveDigits(words, digits, change, true, candidates);
}

} // namespace rbt::search

#include "Trial.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include <bitset>
#include <numeric>
#include <set>

namespace rbt::search {
namespace {

/// Fewer inputs than this are simply compared with each other, or added up.
constexpr std::size_t leastCovered = 3;
constexpr std::size_t maxSamples = 8;
constexpr std::size_t residueWidthsTried = 2;
constexpr std::size_t longestLength = 4;
constexpr int leastScrambledOutcomes = 3;
constexpr std::uint32_t firstScalarsSampled = 12;
constexpr std::array<std::string_view, 4> alphabets = {"0123456789ABCDEF", "0123456789abcdef",
                                                       "0123456789", "01234567"};

class ChecksumTrial {
public:
  using Effect = ChecksumFinder::Effect;

  ChecksumTrial(Campaign &campaign, ChecksumMender &mender, const Influence &influence,
                const ChecksumFinder::Suspect &suspect)
      : campaign(campaign), mender(mender), influence(influence), input(influence.input),
        suspect(suspect), log(influence.trace.logs[suspect.index]) {
    for (const Effect &effect : suspect.effects)
      if (influence.moves[effect.move].terms.empty()) {
        if (magnitudeOf(effect.change) == 1)
          lengthening = &influence.moves[effect.move];
      } else if (influence.shapeOf(scalarOf(effect)).kind != model::ShapeKind::Real) {
        effects.push_back(effect);
      }
  }

  TrialOutcome run() {
    if (effects.empty())
      return TrialOutcome::Dismissed;
    if (tryStored(Checksum::Side::Left) || tryStored(Checksum::Side::Right) || tryResidue()) {
      learnNoise();
      return TrialOutcome::Proven;
    }
    if (tryLength())
      return TrialOutcome::Proven;
    return hasRun ? TrialOutcome::Failed : TrialOutcome::Dismissed;
  }

private:
  /// Neighbours in Input::scalars.
  struct Run {
    std::uint32_t place = 0;
    std::uint32_t count = 0;
  };

  std::uint32_t scalarOf(const Effect &effect) const {
    return influence.moves[effect.move].terms.front().scalar;
  }

  /// The last scalars with an effect that are neighbours and of one kind.
  Run lastRunOf(std::span<const Effect> some) const {
    if (some.empty())
      return {};
    Run run{scalarOf(some.back()), 1};
    for (const Effect &effect : llvm::reverse(some))
      if (const std::uint32_t scalar = scalarOf(effect);
          scalar + 1 == run.place &&
          input.scalars[scalar].sequence == input.scalars[run.place].sequence &&
          influence.shapeOf(scalar).bits == influence.shapeOf(run.place).bits)
        run = {scalar, run.count + 1};
    return run;
  }

  /// A byte counts once, and a wider scalar once for each slope that it has.
  std::size_t varietyOf(std::span<const Effect> some) const {
    std::set<std::pair<std::uint32_t, Wide>> slopes;
    for (const Effect &effect : some) {
      const Move::Term &term = influence.moves[effect.move].terms.front();
      const bool isWide = influence.shapeOf(term.scalar).bits > 8;
      slopes.emplace(term.scalar, isWide ? Wide{effect.change} / term.step : 0);
    }
    return slopes.size();
  }

  /// A byte that is looked up in the input depends on all that decides where to look, and is no
  /// checksum. A part of one may be small enough to pass for such a byte.
  bool isLookedUp(std::span<const Effect> some) const {
    if (log.kind == RBT_STRING || mender.knowsChecksums())
      return false;
    const auto folded = [](Word word) {
      return static_cast<std::uint8_t>(llvm::toLower(static_cast<char>(word)));
    };
    std::bitset<256> bytes(1);
    for (const generate::Node &node : input.scalars)
      bytes.set(folded(input.words[node.at]));
    const auto isComputed = [&](const Effect &effect) {
      const Word operand = effect.movesLeft ? log.left + effect.change : log.right - effect.change;
      const Move::Term &term = influence.moves[effect.move].terms.front();
      return operand + 128 >= 384 ||
             (!bytes[folded(operand)] &&
              folded(operand) != folded(input.words[input.scalars[term.scalar].at] + term.step));
    };
    return llvm::count_if(some, isComputed) < 2;
  }

  /// The first effects, since a trace keeps only the first turns of a loop, and some of the rest.
  void takeSamples(std::span<const Effect> some) {
    samples = {input.words};
    const std::size_t stride = std::max<std::size_t>(some.size() / (maxSamples / 2), 1) | 1;
    for (std::size_t i = 0; i < some.size(); i += i < maxSamples / 2 ? 1 : stride)
      samples.push_back(influence.moved(input.words, influence.moves[some[i].move], 1));
  }

  bool tryStored(Checksum::Side side) {
    std::vector<Effect> own;
    std::vector<Effect> others;
    for (const Effect &effect : effects)
      if (effect.movesLeft != effect.movesRight)
        (effect.movesLeft == (side == Checksum::Side::Left) ? own : others).push_back(effect);
    const Run run = lastRunOf(own);
    if (run.count == 0 || varietyOf(others) < std::max<std::size_t>(leastCovered, run.count + 1) ||
        isLookedUp(others))
      return false;
    takeSamples(others);
    const bool isLeft = side == Checksum::Side::Left;
    if (log.kind == RBT_STRING)
      return (isLeft ? suspect.operands.leftText : suspect.operands.rightText).size() ==
                 run.count &&
             tryOut(run, {.digits = run.count}, {Correction::CopyBytes}, side);
    for (const Numeral &numeral : numeralsAt(run)) {
      const Wide operand = isLeft ? log.left : log.right;
      if (*numeral.read(input, run.place) == operand % numeral.range() &&
          tryOut(run, numeral, {Correction::Copy}, side))
        return true;
    }
    return tryEveryCorrection(run);
  }

  bool tryResidue() {
    const auto isElement = [&](const Effect &effect) {
      return input.scalars[scalarOf(effect)].sequence != generate::Node::none;
    };
    if (log.kind == RBT_STRING || std::ranges::none_of(effects, isElement) ||
        (std::ranges::any_of(effects, &Effect::movesLeft) &&
         std::ranges::any_of(effects, &Effect::movesRight)))
      return false;
    // A state that many bytes can upset is tested again and again, or has only one other value.
    if (std::ranges::count(influence.trace.logs, log.atom, &Log::atom) > 1 ||
        llvm::all_equal(llvm::map_range(effects, std::mem_fn(&Effect::change))))
      return false;
    // The other operand may be read from scalars that were not perturbed.
    if (input.scalars.size() > Influence::maxMovedScalars || isLookedUp(effects))
      return false;
    Word reach = 0;
    for (const Effect &effect : effects)
      reach |= static_cast<Word>(magnitudeOf(effect.change));
    const Run last = lastRunOf(effects);
    const std::size_t covered = varietyOf(effects);
    takeSamples(effects);
    std::size_t tried = 0;
    for (const std::uint32_t width : {1, 2, 3, 4, 8})
      if (width <= last.count && influence.shapeOf(last.place).bits >= 8 && width + 2 <= covered &&
          llvm::isUIntN(width * influence.shapeOf(last.place).bits, reach) &&
          tried++ < residueWidthsTried &&
          tryEveryCorrection({last.place + last.count - width, width}))
        return true;
    return false;
  }

  /// Only worth its tests where mutants are mended anyway.
  bool tryLength() {
    const Run run = lastRunOf(effects);
    if (!mender.knowsChecksums() || log.kind == RBT_STRING || !lengthening ||
        run.count > longestLength || run.place != scalarOf(effects.front()))
      return false;
    samples.clear();
    for (const int steps : {1, 2, 3, 5})
      samples.push_back(influence.moved(input.words, *lengthening, steps));
    isLength = true;
    for (const Numeral &numeral : numeralsAt(run))
      for (const int sign : {1, -1})
        if (tryOut(run, numeral, {Correction::Sum, sign}, Checksum::Side::Neither))
          return true;
    return false;
  }

  /// The ways in which the scalars can be read as a number.
  std::vector<Numeral> numeralsAt(Run run) const {
    const std::uint32_t bits = influence.shapeOf(run.place).bits;
    std::vector<Numeral> numerals;
    if (bits >= 8 && run.count * bits <= 64) {
      numerals.push_back({run.count, bits, true});
      if (run.count > 1)
        numerals.push_back({run.count, bits, false});
    }
    for (const std::string_view alphabet : alphabets)
      if (const Numeral text{run.count, bits, true, alphabet};
          bits == 8 && run.count <= 16 && text.read(input, run.place))
        numerals.push_back(text);
    return numerals;
  }

  bool tryEveryCorrection(Run run) {
    const std::vector<Numeral> numerals = numeralsAt(run);
    for (const Numeral &numeral : numerals)
      for (const Correction::Kind kind : {Correction::Sum, Correction::EndAroundSum})
        for (const int sign : {1, -1})
          if (tryOut(run, numeral, {kind, sign}, Checksum::Side::Neither))
            return true;
    return !numerals.empty() && numerals.front().alphabet.empty() &&
           tryOut(run, numerals.front(), measureParity(run, numerals.front()),
                  Checksum::Side::Neither);
  }

  const Log *evaluationIn(std::span<const Log> logs) const {
    std::uint32_t ordinal = 0;
    const auto found = std::ranges::find_if(logs, [&](const Log &other) {
      return other.atom == log.atom && ordinal++ == suspect.ordinal;
    });
    return found == logs.end() ? nullptr : &*found;
  }

  Correction measureParity(Run run, const Numeral &numeral) {
    std::vector<Words> flipped(numeral.digits * numeral.bits, input.words);
    for (std::size_t bit = 0; bit < flipped.size(); ++bit)
      numeral.write(campaign.context.shapes, input, run.place,
                    *numeral.read(input, run.place) ^ Word{1} << bit, flipped[bit]);
    Correction correction{Correction::Parity};
    influence.traceMended(flipped, "perturbation", [&](const Result &result) {
      if (const Log *now = evaluationIn(result.logs))
        if (const Correction::Row row = correction.reduced(
                {now->left ^ now->right ^ log.left ^ log.right, Word{1} << result.test});
            row.effect != 0)
          correction.rows.push_back(row);
    });
    return correction;
  }

  bool tryOut(Run run, const Numeral &numeral, Correction correction, Checksum::Side stored) {
    hasRun = true;
    isText = !numeral.alphabet.empty();
    Checksum checksum(log.atom, suspect.ordinal, input, run.place, numeral, std::move(correction));
    checksum.stored = stored;
    checksum.isLength = isLength;
    return mender.tryOut(std::move(checksum), samples,
                         std::span(influence.trace.logs).first(suspect.index));
  }

  /// For each atom, how it went before the checksum's evaluation.
  using Outcomes = std::map<AtomId, std::vector<bool>>;
  Outcomes outcomesBeforeChecksum(std::span<const Log> logs) const {
    Outcomes outcomes;
    if (const Log *checksum = evaluationIn(logs))
      for (const Log &earlier : std::span(logs.data(), checksum))
        outcomes[earlier.atom].push_back(earlier.outcome);
    return outcomes;
  }

  /// A parser's conditions must not be taken for noise, so it is not enough that an atom goes
  /// another way. A CRC's loop takes as many turns as before, and many of them differ.
  bool isScrambled(AtomId atom, const std::vector<bool> &usual,
                   const std::vector<bool> &now) const {
    if (usual == now || mender.hasChecksumAt(atom))
      return false;
    // Each digit that is mended may be of another class.
    if (isText)
      return true;
    if (usual.size() != now.size())
      return isOfOperation(campaign.context.probes, campaign.context.probes.atoms[atom]);
    return std::transform_reduce(usual.begin(), usual.end(), now.begin(), 0, std::plus(),
                                 std::not_equal_to()) >= leastScrambledOutcomes;
  }

  void learnNoise() {
    // A trace keeps only the first turns of a loop, and of a long input other bytes were perturbed.
    for (std::uint32_t i = 0; i < std::min(scalarOf(effects.front()), firstScalarsSampled); ++i)
      samples.push_back(influence.moved(input.words, Move{.terms = {{i, 1}}}, 1));
    Outcomes usual = outcomesBeforeChecksum(influence.trace.logs);
    std::map<AtomId, unsigned> deviations;
    influence.traceMended(samples, "perturbation", [&](const Result &result) {
      for (const auto &[atom, outcomes] : outcomesBeforeChecksum(result.logs))
        if (isScrambled(atom, usual[atom], outcomes) && ++deviations[atom] > 1)
          mender.noise.insert(atom);
    });
  }

  Campaign &campaign;
  ChecksumMender &mender;
  const Influence &influence;
  const generate::Input &input;
  const ChecksumFinder::Suspect &suspect;
  const Log &log;
  /// Of the moves of integers, in the order of their scalars.
  std::vector<Effect> effects;
  /// A move that adds an element, and one to an operand.
  const Move *lengthening = nullptr;
  std::vector<Words> samples;
  bool isLength = false;
  bool isText = false;
  bool hasRun = false;
};

} // namespace

TrialOutcome tryAsChecksum(Campaign &campaign, ChecksumMender &mender, const Influence &influence,
                           const ChecksumFinder::Suspect &suspect) {
  return ChecksumTrial(campaign, mender, influence, suspect).run();
}

} // namespace rbt::search

#include "Finder.h"

#include "Trial.h"

#include <llvm/Support/xxhash.h>

namespace rbt::search {
namespace {

constexpr std::uint64_t sightingsAlwaysLookedAt = 8;
constexpr unsigned longestBackOff = 20;
constexpr unsigned maxExamplesPerAtom = 6;
constexpr std::size_t mutantsPerExample = 192;
constexpr std::size_t longestExample = 128;
constexpr std::size_t examplePadding = 24;
constexpr int leastScrambledBits = 5;

Word identityOf(const Log &log, Word operand, const execute::Executor &executor) {
  return log.kind == RBT_STRING ? llvm::xxh3_64bits(executor.operand(operand)) : operand;
}

} // namespace

bool ChecksumFinder::isWorthALook(const Log &log) {
  const model::ProbeTable &probes = campaign.context.probes;
  const model::Atom &atom = probes.atoms[log.atom];
  const bool isOfIntegers = log.kind == RBT_SIGNED || log.kind == RBT_UNSIGNED;
  const bool isOfBytes = log.kind == RBT_STRING && !atom.leftIsConstant && !atom.rightIsConstant;
  if (atom.op > model::AtomOperator::NotEqual || !(isOfIntegers || isOfBytes) ||
      atom.origin != model::AtomOrigin::Program || mender.hasChecksumAt(log.atom) ||
      isOfOperation(probes, atom))
    return false;
  Schedule &schedule = schedules[log.atom];
  if (schedule.sightings++ < schedule.nextLook)
    return false;
  schedule.nextLook = schedule.sightings + schedule.sightings / sightingsAlwaysLookedAt;
  return true;
}

void ChecksumFinder::begin(const Trace &trace) {
  watched.clear();
  // Outside `pre` each test needs a process of its own.
  if (campaign.region == Region::OutsidePre)
    return;
  llvm::SmallDenseSet<AtomId, 32> seen;
  for (const auto &[index, log] : llvm::enumerate(trace.logs)) {
    if (seen.insert(log.atom).second ? !isWorthALook(log) : !watched.contains(log.atom))
      continue;
    Watched &atom = watched[log.atom];
    Operands operands{log.left, log.right};
    if (log.kind == RBT_STRING)
      operands = {llvm::xxh3_64bits(trace.texts[log.left]),
                  llvm::xxh3_64bits(trace.texts[log.right]), trace.texts[log.left],
                  trace.texts[log.right]};
    atom.suspects.resize(atom.suspects.empty() ? 1 : 2);
    atom.suspects.back() = {index, atom.evaluations++, std::move(operands)};
  }
}

void ChecksumFinder::observe(std::uint32_t move, std::span<const Log> logs) {
  if (watched.empty())
    return;
  for (auto &[id, atom] : watched)
    atom.evaluations = 0;
  for (const Log &log : logs) {
    const auto found = watched.find(log.atom);
    if (found == watched.end())
      continue;
    const std::uint32_t ordinal = found->second.evaluations++;
    for (Suspect &suspect : found->second.suspects) {
      if (suspect.ordinal != ordinal)
        continue;
      const Word left = identityOf(log, log.left, *campaign.executor) - suspect.operands.left;
      const Word right = identityOf(log, log.right, *campaign.executor) - suspect.operands.right;
      if (left != right)
        suspect.effects.push_back(
            {move, left != 0, right != 0, static_cast<std::int64_t>(left - right)});
    }
  }
}

/// Two wide values that are far apart, in an input with bytes that they might be made of.
bool ChecksumFinder::looksLikeChecksum(const Influence &influence, const Suspect &suspect) const {
  const Log &log = influence.trace.logs[suspect.index];
  const model::Atom &atom = campaign.context.probes.atoms[log.atom];
  const auto movesByte = [&](const Effect &effect) {
    const Move &move = influence.moves[effect.move];
    return !move.terms.empty() && influence.shapeOf(move.terms.front().scalar).bits == 8;
  };
  return isNumeric(log) && !atom.leftIsConstant && !atom.rightIsConstant &&
         std::ranges::any_of(suspect.effects, movesByte) &&
         std::ranges::any_of(std::array{log.left, log.right}, [](Word operand) {
           const Word size = std::min(operand, -operand);
           return size > UINT8_MAX && std::popcount(size) >= leastScrambledBits;
         });
}

/// The corpus may hold only frames that are empty or too long to perturb whole, since those between
/// show nothing new. The mutant that does the most before it comes to the atom has more to show.
void ChecksumFinder::seekExample(const Influence &influence, AtomId atom) {
  const model::ShapeTable &shapes = campaign.context.shapes;
  Words padded = influence.input.words;
  for (const generate::Node &node : llvm::reverse(influence.input.containers))
    if (const model::Shape &shape = shapes[node.shape]; shape.kind == model::ShapeKind::Sequence &&
                                                        node.sequence == generate::Node::none &&
                                                        shapes[shape.element].bits == 8)
      padded = generate::resized(shapes, padded, node, Wide{node.size} + examplePadding);
  const generate::Input longer(shapes, campaign.shape, std::move(padded));
  std::vector<Words> mutants;
  for (std::size_t i = 0; i < mutantsPerExample; ++i)
    if (Words mutant = campaign.generator.mutate(i % 2 ? longer : influence.input, longer);
        mutant.size() <= longestExample)
      mutants.push_back(std::move(mutant));
  std::ptrdiff_t longestWay = 0;
  influence.traceMended(mutants, "mutation", [&](const Result &result) {
    const auto arrival = std::ranges::find(result.logs, atom, &Log::atom);
    if (arrival != result.logs.end() && arrival - result.logs.begin() >= longestWay) {
      longestWay = arrival - result.logs.begin();
      example.emplace(result.input.begin(), result.input.end());
      schedules[atom].nextLook = 0;
    }
  });
}

void ChecksumFinder::conclude(const Influence &influence) {
  for (const auto &[id, atom] : watched.takeVector())
    for (const Suspect &suspect : atom.suspects) {
      const TrialOutcome outcome = tryAsChecksum(campaign, mender, influence, suspect);
      // What the later suspects showed, they showed with this checksum broken.
      if (outcome == TrialOutcome::Proven) {
        for (auto &[other, schedule] : schedules)
          schedule = {};
        return;
      }
      Schedule &schedule = schedules[id];
      if (outcome == TrialOutcome::Failed)
        schedule.nextLook += std::uint64_t{1} << std::min(schedule.failedTrials++, longestBackOff);
      if (!example && influence.input.words.size() <= longestExample &&
          looksLikeChecksum(influence, suspect) && schedule.examples++ < maxExamplesPerAtom)
        seekExample(influence, id);
    }
}

} // namespace rbt::search

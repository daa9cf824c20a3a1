#include "Flips.h"

#include "OperandCopy.h"
#include "Repair.h"
#include "rbt/generate/Keywords.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/xxhash.h>

namespace rbt::search {
namespace {

/// In words of input, so that long inputs get fewer candidates.
constexpr std::size_t maxCandidateWords = 1 << 17;
constexpr std::size_t maxOpenEvaluations = 48;
constexpr std::size_t evaluationsPerOpenAtom = 4;
constexpr std::size_t coveredCasesTried = 24;
constexpr std::uint64_t freeFlipsPerTurn = 8;

/// The differences to aim at, and whether any is for an open outcome.
struct Aims {
  llvm::SmallVector<Wide, 4> differences;
  bool isOpen = false;
};

Aims aimsFor(Campaign &campaign, const Log &log) {
  const model::Atom &atom = campaign.context.probes.atoms[log.atom];
  Aims aims;
  if (atom.op != model::AtomOperator::Switch) {
    const ProbeId other = log.outcome ? atom.whenFalse : atom.whenTrue;
    aims.isOpen = other != noId && campaign.isOpen(other);
    aims.differences = {0};
    if (atom.op > model::AtomOperator::NotEqual || log.distance == 0)
      aims.differences.append({-1, 1});
    return aims;
  }
  const auto isWanted = [&](ProbeId outcome) {
    const bool isOpen = outcome != noId && campaign.isOpen(outcome);
    aims.isOpen |= isOpen;
    return isOpen || campaign.context.random.below(atom.cases.size()) < coveredCasesTried;
  };
  for (const model::SwitchCase &label : atom.cases)
    if (isWanted(label.probe))
      aims.differences.push_back(differenceOf({.kind = log.kind, .left = label.low}));
  if (isWanted(atom.whenFalse))
    aims.differences.push_back(differenceFor(atom, log, atom.whenFalse));
  return aims;
}

/// The word whose rank is `change` from the operand's.
Word offsetBy(unsigned kind, Word operand, Wide change) {
  const bool isNegativeReal = kind == RBT_REAL && static_cast<std::int64_t>(operand) < 0;
  if (kind == RBT_REAL && operand << 1 == 0 && change != 0)
    return change < 0 ? Word{1} << 63 | static_cast<Word>(-change) : static_cast<Word>(change);
  return operand + static_cast<Word>(isNegativeReal ? -change : change);
}

void addCandidates(Campaign &campaign, const Influence &influence, std::size_t index,
                   const Aims &aims, std::vector<Words> &candidates) {
  const model::ShapeTable &shapes = campaign.context.shapes;
  const Log &log = influence.trace.logs[index];
  const model::Atom &atom = campaign.context.probes.atoms[log.atom];
  if (log.kind == RBT_STRING) {
    const std::string &left = influence.trace.texts[log.left];
    const std::string &right = influence.trace.texts[log.right];
    if (!atom.leftIsConstant)
      copyText(shapes, influence.input, left, right, candidates);
    if (!atom.rightIsConstant)
      copyText(shapes, influence.input, right, left, candidates);
    return;
  }
  if (!isNumeric(log))
    return;
  for (const Wide aim : aims.differences) {
    influence.solve(influence.input.words, index, aim - differenceOf(log), {}, candidates);
    if (log.kind == RBT_POINTER || aim == differenceOf(log))
      continue;
    if (!atom.leftIsConstant)
      copyNumber(shapes, influence.input, log.kind, log.left, offsetBy(log.kind, log.right, aim),
                 candidates);
    if (!atom.rightIsConstant && atom.op != model::AtomOperator::Switch)
      copyNumber(shapes, influence.input, log.kind, log.right, offsetBy(log.kind, log.left, -aim),
                 candidates);
  }
}

void addKeywords(Campaign &campaign, const generate::Input &input, AtomId id,
                 std::vector<Words> &candidates) {
  const model::ProbeTable &probes = campaign.context.probes;
  std::string source = probes.atoms[id].text;
  for (const model::SwitchCase &label : probes.atoms[id].cases)
    if (label.probe != noId && campaign.isOpen(label.probe))
      source += " " + probes.probes[label.probe].label;
  if (!input.containers.empty())
    for (const std::string &keyword : generate::keywordsIn(source))
      copyKeyword(campaign.context.shapes, input, keyword, candidates);
}

/// Drops the candidates from `first` on that have been seen before, and says how many words remain.
std::size_t dropRepeats(std::vector<Words> &candidates, std::size_t first,
                        llvm::DenseSet<std::uint64_t> &seen) {
  std::size_t words = 0;
  const auto isRepeat = [&](const Words &candidate) {
    const llvm::ArrayRef bytes(reinterpret_cast<const std::uint8_t *>(candidate.data()),
                               candidate.size() * sizeof(Word));
    // The two greatest keys are the set's own markers.
    const bool isNew = seen.insert(llvm::xxh3_64bits(bytes) >> 1).second;
    words += isNew ? candidate.size() + 16 : 0;
    return !isNew;
  };
  candidates.erase(std::remove_if(candidates.begin() + first, candidates.end(), isRepeat),
                   candidates.end());
  return words;
}

/// For each evaluation, a hash of the way to it and of its own outcome.
std::vector<std::uint64_t> pathHashes(const model::ProbeTable &probes, std::span<const Log> logs) {
  std::vector<std::uint64_t> hashes;
  hashes.reserve(logs.size());
  std::uint64_t hash = 0;
  for (const Log &log : logs) {
    hash = (hash + log.atom + outcomeOf(probes.atoms[log.atom], log)) * 0x9E3779B97F4A7C15;
    hashes.push_back(hash ^= hash >> 32);
  }
  return hashes;
}

std::uint32_t turnAt(std::span<const Log> logs, std::size_t index) {
  const Log &before = logs[index - (index > 0)];
  return (before.atom * 2 + before.outcome) * 40503 + logs[index].atom * 2 + logs[index].outcome;
}

} // namespace

/// An input shares the start of its path with the one that it was made from, which has had its
/// turn.
bool Flips::isWorthFlipping(std::uint64_t path, std::uint32_t turn) {
  auto seen = flippedPaths[path % flippedPaths.size()];
  std::uint8_t &count = flippedTurns[turn % flippedTurns.size()];
  if (seen || campaign.context.random.below(count) >= freeFlipsPerTurn)
    return false;
  count += count < 255;
  return seen = true;
}

std::optional<std::size_t> Flips::flip(Influence &influence) {
  const std::vector<Log> &logs = influence.trace.logs;
  const std::vector<std::uint64_t> paths = pathHashes(campaign.context.probes, logs);
  llvm::DenseSet<std::uint64_t> seen;
  llvm::DenseMap<AtomId, std::size_t> attempts;
  std::vector<std::pair<std::size_t, Aims>> open;
  std::vector<Words> candidates;
  std::size_t words = 0;
  // The last conditions are those that stopped the input, so they come first.
  for (std::size_t index = logs.size(); index-- > 0;) {
    Aims aims = aimsFor(campaign, logs[index]);
    const bool depends = !influence.slopes[index].empty();
    if (aims.isOpen && open.size() < maxOpenEvaluations &&
        attempts[logs[index].atom]++ < evaluationsPerOpenAtom * (depends ? 2 : 1)) {
      open.emplace_back(index, std::move(aims));
    } else if (words < maxCandidateWords && isWorthFlipping(paths[index], turnAt(logs, index))) {
      const std::size_t first = candidates.size();
      addCandidates(campaign, influence, index, aims, candidates);
      words += dropRepeats(candidates, first, seen);
    }
  }
  influence.runMended(std::exchange(candidates, {}), "operand copy");
  if (!open.empty())
    influence.keepEqualitiesBefore(open.front().first);
  std::optional<std::size_t> unmoved;
  for (const auto &[index, aims] : open) {
    candidates.clear();
    addCandidates(campaign, influence, index, aims, candidates);
    if (influence.slopes[index].empty()) {
      unmoved = unmoved.value_or(index);
      addKeywords(campaign, influence.input, logs[index].atom, candidates);
    }
    dropRepeats(candidates, 0, seen);
    runWithRepair(campaign, influence, std::move(candidates), index, "operand copy");
  }
  return unmoved;
}

void Flips::flipConditionsOf(Influence &influence) {
  // An operand that no input bears on may have been read from past the end of a sequence.
  if (const auto unmoved = flip(influence))
    if (auto padded = influence.paddedFor(*unmoved)) {
      influence.mend({&*padded, 1});
      Influence longer(campaign, finder, *padded);
      flip(longer);
    }
}

void Flips::findAnotherWayTo(AtomId atom, const Trace &stuck) {
  const auto arrival = std::ranges::find(stuck.logs, atom, &Log::atom);
  if (arrival == stuck.logs.begin() || arrival == stuck.logs.end())
    return;
  const AtomId gate = arrival[-1].atom;
  const Influence other(campaign, finder, campaign.corpus.pick()->input.words);
  std::vector<Words> candidates;
  for (std::size_t index = 0; index < other.trace.logs.size(); ++index)
    if (const Log &log = other.trace.logs[index]; log.atom == gate)
      addCandidates(campaign, other, index, aimsFor(campaign, log), candidates);
  other.runMended(std::move(candidates), "operand copy");
}

void vibrateGuards(Campaign &campaign, const Influence &influence) {
  const std::vector<Log> &logs = influence.trace.logs;
  std::vector<Words> candidates;
  std::map<AtomId, std::size_t> attempts;
  for (std::size_t index = 0; index < logs.size(); ++index) {
    const Log &log = logs[index];
    const model::AtomOrigin origin = campaign.context.probes.atoms[log.atom].origin;
    if ((origin != model::AtomOrigin::Guard && origin != model::AtomOrigin::Precondition) ||
        !isNumeric(log) || attempts[log.atom]++ >= evaluationsPerOpenAtom)
      continue;
    const Wide now = differenceOf(log);
    // From both ends toward the middle: 1, 2^63, 2, 2^62...
    for (unsigned swing = 0; swing < 64; ++swing) {
      const Wide distance = Wide{1} << (swing % 2 ? 63 - swing / 2 : swing / 2);
      influence.solve(influence.input.words, index, (now < 0 ? -distance : distance) - now, {},
                      candidates);
    }
  }
  influence.runMended(std::move(candidates), "vibration");
}

} // namespace rbt::search

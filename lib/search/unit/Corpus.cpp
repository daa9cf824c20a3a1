#include "Corpus.h"

namespace rbt::search {
namespace {

/// With its index a word takes about 32 bytes, so this is about 32 MB.
constexpr std::size_t maxWordsKept = 1 << 20;
constexpr std::size_t stepsPerCost = 32;
constexpr std::size_t maxOthers = 48;
constexpr std::size_t maxWordsOfOther = 1024;

} // namespace

std::uint32_t costOf(const Result &result) {
  std::size_t steps = 2 * result.input.size();
  // A counter stops at its greatest value, so the true count may be far higher.
  for (const execute::Hit &hit : result.hits)
    steps += hit.count == UINT8_MAX ? 4 * UINT8_MAX : hit.count;
  return 1 + steps / stepsPerCost;
}

void Corpus::keep(const EntryPtr &entry, std::span<const execute::Hit> hits, bool raisedGoal) {
  const auto isNew = [&](const execute::Hit &hit) { return !hasReached(hit.probe); };
  if (wordsKept > maxWordsKept && !raisedGoal && std::ranges::none_of(hits, isNew))
    return;
  wordsKept += entry->input.words.size() + entry->features.size() / 8;
  entries.push_back(entry);
  for (const execute::Hit &hit : hits) {
    const auto [place, isFirst] = visits.try_emplace(hit.probe);
    auto &[first, mostOften, last] = place->second.entries;
    if (isFirst)
      reached.push_back(hit.probe);
    if (isFirst || entry->rank > first->rank ||
        (entry->rank == first->rank && entry->cost < first->cost))
      first = entry;
    if (hit.count > place->second.greatestCount) {
      place->second.greatestCount = hit.count;
      mostOften = entry;
    }
    last = entry;
  }
}

void Corpus::noteOperands(const EntryPtr &entry, const Log &log,
                          const execute::Executor &executor) {
  Approach &approach = approaches[log.atom];
  if (approach.nearest && log.distance >= approach.log.distance) {
    const bool isListed = !approach.others.empty() && approach.others.back() == entry;
    if (!isListed && entry->input.words.size() <= maxWordsOfOther)
      approach.others.push_back(entry);
    if (approach.others.size() > maxOthers)
      approach.others.pop_front();
    return;
  }
  approach.nearest = entry;
  approach.log = log;
  if (log.kind == RBT_STRING) {
    approach.left = executor.operand(log.left);
    approach.right = executor.operand(log.right);
  }
}

EntryPtr Corpus::entryThatReaches(ProbeId probe) const {
  const auto found = visits.find(probe);
  return found == visits.end() ? nullptr : found->second.entries.front();
}

const Approach *Corpus::approachTo(AtomId atom) const {
  const auto found = approaches.find(atom);
  return found == approaches.end() ? nullptr : &found->second;
}

std::vector<const Entry *> Corpus::entriesByWorth() const {
  std::vector<const Entry *> sorted;
  for (const ProbeId probe : reached)
    sorted.push_back(visits.at(probe).entries.front().get());
  for (const auto &[atom, approach] : approaches)
    sorted.push_back(approach.nearest.get());
  const std::size_t best = sorted.size();
  for (const EntryPtr &entry : entries)
    sorted.push_back(entry.get());
  std::ranges::sort(sorted.begin() + best, sorted.end(), {}, &Entry::cost);
  return sorted;
}

EntryPtr Corpus::pickNear(AtomId atom, const model::Atom &description) {
  const Approach *approach = approachTo(atom);
  if (approach && !random.oneIn(3))
    return approach->others.empty() || random.oneIn(2) ? approach->nearest
                                                       : random.pick(approach->others);
  std::vector<ProbeId> outcomes = {description.whenTrue, description.whenFalse};
  if (!description.cases.empty())
    outcomes.front() = random.pick(description.cases).probe;
  for (const ProbeId outcome : outcomes)
    if (const auto found = visits.find(outcome); found != visits.end())
      return random.pick(found->second.entries);
  return approach ? approach->nearest : nullptr;
}

EntryPtr Corpus::pick() {
  const auto candidate = [&] {
    if (reached.empty() || random.oneIn(3))
      return entries[entries.size() - 1 -
                     (random.oneIn(2) ? random.below(entries.size())
                                      : random.mostlySmall(entries.size()))];
    return random.pick(visits[random.pick(reached)].entries);
  };
  EntryPtr best = candidate();
  for (int i = 0; i < 2; ++i)
    if (EntryPtr other = candidate(); isLessMutated(other, best))
      best = std::move(other);
  return best;
}

} // namespace rbt::search

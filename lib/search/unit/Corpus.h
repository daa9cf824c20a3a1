// The inputs that showed something new, and which of them to work on.
#pragma once

#include "Goals.h"

#include <deque>

namespace rbt::search {

struct Entry {
  generate::Input input;
  /// None for an input that is only a stepping stone.
  TestRank rank = TestRank::None;
  Features features;
  /// The cost of its mutants so far.
  std::uint32_t mutationCost = 0;
  /// Roughly what it takes to make and run one mutant: 1 for the shortest and quickest.
  std::uint32_t cost = 1;
  /// The probes that no earlier entry reached.
  std::vector<ProbeId> discoveries;
  /// It outlasts the time that the search gives a test.
  bool isSlow = false;
  /// Whether it has had its directed work, and its run under the sanitizers.
  bool isExplored = false;
  bool isSanitized = false;
  bool failsOnlySanitized = false;
  /// It comes from an earlier visit.
  bool isRecalled = false;
};

/// What is left of an Entry between two visits.
struct RememberedInput {
  Words words;
  std::uint32_t mutationCost = 0;
  bool isExplored = false;
  bool isSanitized = false;
  bool isRecalled = false;
};

using EntryPtr = std::shared_ptr<Entry>;

std::uint32_t costOf(const Result &result);

/// Whether `a` would have cost less than `b` after a few more turns of each.
inline bool isLessMutated(const EntryPtr &a, const EntryPtr &b) {
  return a->mutationCost + 8 * a->cost < b->mutationCost + 8 * b->cost;
}

/// How near the inputs have come to an atom's other outcome.
struct Approach {
  EntryPtr nearest;
  Log log{.distance = ~std::uint64_t{0}};
  /// For strings, the operands of `log`.
  std::string left;
  std::string right;
  /// The latest inputs whose operands were apart in a new way.
  std::deque<EntryPtr> others;
};

class Corpus {
public:
  explicit Corpus(generate::Random &random) : random(random) {}

  /// Keeps an entry that raised a goal's rank, or, while memory allows, some probe's count.
  void keep(const EntryPtr &entry, std::span<const execute::Hit> hits, bool raisedGoal);
  void noteOperands(const EntryPtr &entry, const Log &log, const execute::Executor &executor);

  bool hasReached(ProbeId probe) const { return visits.contains(probe); }
  /// Null when the probe has not been reached.
  EntryPtr entryThatReaches(ProbeId probe) const;
  const Approach *approachTo(AtomId atom) const;

  /// An entry that reaches the atom; null when none is known to.
  EntryPtr pickNear(AtomId atom, const model::Atom &description);
  /// Any entry, with those that reach rare code as likely as the rest. There must be one.
  EntryPtr pick();

  /// With repeats: the best for each probe, the nearest to each atom's other outcome, the rest.
  std::vector<const Entry *> entriesByWorth() const;

  std::vector<EntryPtr> entries;

private:
  /// The entries that reached a probe first, most often and last.
  struct Visits {
    std::array<EntryPtr, 3> entries;
    unsigned greatestCount = 0;
  };

  generate::Random &random;
  std::unordered_map<ProbeId, Visits> visits;
  std::vector<ProbeId> reached;
  std::unordered_map<AtomId, Approach> approaches;
  std::size_t wordsKept = 0;
};

} // namespace rbt::search

// From all that the search kept to a small suite: a greedy cover of the goals, each test made
// simple and then run again from scratch, plus one test for each failure.
#pragma once

#include "../unit/Corpus.h"
#include "../unit/Failures.h"

namespace rbt::search {

class UnitSearch;

struct KeptTest {
  Words input;
  TestRank rank = TestRank::None;
  bool judged = false;
  /// What it showed in a fresh process.
  Features features;
  std::vector<model::ShownValue> outputs;
  std::optional<model::FailureKind> failure;
  /// Its index in Failures::found, if it is the test of that failure.
  std::optional<std::size_t> witnessOf;
  /// It was too slow to run to its end under the sanitizers.
  bool missedSanitizers = false;
  /// There was no time to simplify it, or a closer unit may yet cover what it is kept for.
  bool isRough = false;
  /// The test of an earlier run that it is, and whose name and purposes it keeps.
  const model::Test *stored = nullptr;
  /// Without the unit's name. Tests may share one.
  std::string name = "call";
  std::vector<std::string> purposes;
};

/// Tests stop being simplified at the deadline. Failures that show on the way are added.
std::vector<KeptTest> chooseTests(UnitSearch &search, Clock::time_point simplifyUntil);

/// The test of the failure that has this index.
KeptTest testOfFailure(const Failures &failures, std::size_t index);

/// Offers `take` the entry that has the most of what is still needed, with those features, until
/// none has any. Short entries win ties, and slow ones come last. `take` gives what it has covered.
void coverGreedily(std::span<const EntryPtr> entries, const Features &needed,
                   const std::function<Features(Entry &, const Features &)> &take);

} // namespace rbt::search

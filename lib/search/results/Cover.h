// From all that the search kept to a small suite: a greedy cover of the goals, each test made
// simple and then run again from scratch, plus one test for each failure.
#pragma once

#include "../unit/Corpus.h"
#include "../unit/Failures.h"

namespace rbt::search {

struct KeptTest {
  Words input;
  Standing standing = Standing::None;
  bool judged = false;
  /// What it showed in a fresh process.
  Features features;
  std::vector<model::ShownValue> outputs;
  std::optional<model::FailureKind> failure;
  /// Its index in Failures::found, if it is the test of that failure.
  std::optional<std::size_t> witnessOf;
  /// It was too slow to run to its end under the sanitizers.
  bool missedSanitizers = false;
};

/// Tests stop being simplified at the deadline. Failures that show on the way are added.
std::vector<KeptTest> chooseTests(UnitContext &context, const Goals &goals, Checker &checker,
                                  Failures &failures, const std::vector<EntryPtr> &candidates,
                                  Clock::time_point simplifyUntil);

/// The best standing with which the tests show a feature.
Standing standingIn(const std::vector<KeptTest> &tests, Feature feature);

} // namespace rbt::search

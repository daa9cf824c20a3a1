// The part of a unit's search that runs under the sanitizers, for the faults that no atom sees: an
// access outside a heap block, a use after free, a leak, unset memory.
#pragma once

#include "Campaign.h"

namespace rbt::search {

class SanitizedShare {
public:
  SanitizedShare(Campaign &campaign, Checker &checker, Failures &failures)
      : context(campaign.context), campaign(campaign), checker(checker), failures(failures) {}

  /// A few milliseconds of it: the campaign's new entries, then their prefixes, then mutants.
  void step();
  /// Runs the entries that no step has come to, and `others`, until the deadline.
  void finish(std::span<const Words> others, Clock::time_point deadline);
  /// Whether every entry and its prefixes have been run.
  bool hasCaughtUp() const { return checked == campaign.corpus.entries.size() && prefixes.empty(); }

  std::uint64_t executions = 0;

private:
  void checkEntries(std::size_t most, Clock::time_point deadline);
  void addPrefixesOf(const generate::Input &input);
  std::vector<Words> mutants();
  /// Gives the indices of those that fail.
  std::vector<std::size_t> run(std::span<const Words> inputs, Clock::time_point deadline);
  void seekUnsetValues(std::span<const Words> inputs);

  UnitContext &context;
  Campaign &campaign;
  Checker &checker;
  Failures &failures;
  std::unique_ptr<execute::Executor> executor;
  /// How many of the campaign's entries have been run.
  std::size_t checked = 0;
  std::deque<Words> prefixes;
  Words buffer = Words(RBT_MAX_TEST_WORDS);
  std::size_t testsPerBatch = 64;
  unsigned falseSuspicions = 0;
};

} // namespace rbt::search

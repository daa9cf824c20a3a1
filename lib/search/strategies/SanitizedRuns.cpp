#include "Strategies.h"

namespace rbt::search {
namespace {

constexpr EffortShares sanitizedShares = {0.2, 0.5};
constexpr EffortShares sanitizedSharesInOneSearch = {0.1, 0.5};
constexpr std::uint64_t leastSanitizedExecutions = 100'000;
constexpr double sanitizedBatchSeconds = 0.005;
constexpr double secondsPerSanitizedTest = 4e-6;
constexpr double secondsPerDeath = 1e-3;
constexpr std::size_t entriesPerStep = 64;
constexpr std::size_t mutantsPerSanitizedParent = 16;
/// Code that reads past the end mostly does so when its input stops in the middle of something.
constexpr std::size_t prefixesPerSequence = 24;
constexpr std::size_t mostPrefixes = 1 << 14;
constexpr std::size_t mostPrefixWords = 512;
/// One mutant in so many is tried for unset values too.
constexpr std::size_t unsetSampling = 16;
/// Each costs several processes, and a test that looks at addresses or the time gives no end of
/// them.
constexpr unsigned mostFalseSuspicions = 24;

/// Runs the campaign's new entries, then their prefixes, then mutants.
class SanitizedRuns : public CampaignStrategy {
public:
  using CampaignStrategy::CampaignStrategy;

  bool isDue() override {
    return context.isGuided() && (!context.unit.isInternal || hasNewEntries()) &&
           search.isOwed(cost(),
                         context.isInOneSearch() ? sanitizedSharesInOneSearch : sanitizedShares);
  }

  void step() override {
    const Clock::time_point deadline =
        budget.isTimed() ? after(8 * sanitizedBatchSeconds) : Clock::time_point::max();
    const double before = budget.effort();
    budget.chargeBatch(0, false);
    if (hasNewEntries())
      return checkEntries(budget.deadline());
    std::vector<Words> inputs;
    for (; !prefixes.empty() && inputs.size() < batchSize.tests; prefixes.pop_back())
      inputs.push_back(std::move(prefixes.back()));
    if (inputs.empty() && !campaign.corpus.entries.empty())
      inputs = mutants();
    run(inputs, deadline);
    std::vector<Words> sample;
    for (std::size_t i = 0; i < inputs.size() && Clock::now() < deadline; i += unsetSampling)
      sample.push_back(std::move(inputs[i]));
    seekUnsetValues(sample);
    batchSize.adapt(budget.effort() - before < sanitizedBatchSeconds);
  }

  bool hasWorkLeft() override {
    return context.isGuided() && search.hasTimeToHunt() &&
           (hasNewEntries() || !prefixes.empty() || executions < leastSanitizedExecutions);
  }

  void finish() override {
    const Clock::time_point deadline = budget.allowance(0.1, 0.5);
    // Those that reached no new code can wait for a later visit.
    while (hasNewEntries() && Clock::now() < deadline && !context.interrupted)
      checkEntries(deadline, /*onlyDiscoveries=*/context.isInOneSearch() && !goals.areMet());
    if (!context.unit.isInternal)
      run(search.sanitizerCandidates, deadline);
  }

private:
  bool hasNewEntries() const { return checked < campaign.corpus.entries.size(); }

  /// Gives the indices of those that fail.
  std::vector<std::size_t> run(std::span<const Words> inputs, Clock::time_point deadline) {
    if (context.interrupted || inputs.empty() || Clock::now() >= deadline)
      return {};
    if (!executor)
      executor = context.sanitizedExecutor();
    const execute::RunOptions options{.mode = context.mode(),
                                      .flags = context.options.checkLeaks ? RBT_CHECK_LEAKS : 0U,
                                      .testLimit = testLimit,
                                      .deadline = deadline};
    std::vector<std::size_t> failing;
    executor->runAll(inputs, options, [&](const execute::Batch &batch) {
      // To examine one may take this executor, and so end the batch's results.
      std::vector<std::tuple<std::size_t, model::Failure, bool>> seen;
      for (const Result &result : batch.results)
        if (result.status == Status::Cut)
          budget.chargeEstimate(testLimit.count());
        else if (result.status == Status::Failed)
          seen.emplace_back(result.test, executor->failureOf(result), result.newCause);
      for (const auto &[test, failure, isNew] : seen) {
        // A cause is not new to an executor in which another part of the search has met it.
        if ((isNew || context.isInOneSearch()) && !failures.hasCauseOf(failure))
          failures.examine(inputs[test], Build::Sanitized);
        if (failures.hasCauseOf(failure))
          failing.push_back(test);
      }
      executions += batch.executed;
      const std::uint64_t deathsBefore = std::exchange(deaths, executor->testsWith(Status::Failed));
      budget.chargeEstimate(batch.executed * secondsPerSanitizedTest +
                            static_cast<double>(deaths - deathsBefore) * secondsPerDeath);
      return !context.interrupted;
    });
    return failing;
  }

  void seekUnsetValues(std::span<const Words> inputs) {
    if (inputs.empty() || falseSuspicions >= mostFalseSuspicions)
      return;
    UnsetValues &unset = search.checker.unsetValues;
    for (const std::size_t index : unset.suspectsAmong(inputs, testLimit)) {
      const std::optional<model::Failure> likely = unset.failureOf(inputs[index], false, testLimit);
      if (likely && failures.hasCauseOf(*likely))
        continue;
      const bool isReal = failures.examine(inputs[index], Build::Sanitized).failure.has_value();
      if ((!isReal || !likely) && ++falseSuspicions >= mostFalseSuspicions)
        return;
    }
  }

  void addPrefixesOf(const generate::Input &input) {
    for (const generate::Node &node : input.containers) {
      const model::Shape &shape = context.shapes[node.shape];
      if (shape.kind != model::ShapeKind::Sequence || !context.shapes[shape.element].isScalar() ||
          input.words.size() > mostPrefixWords)
        continue;
      const Word length = input.words[node.at];
      for (Word cut = 1; cut <= std::min<Word>(length - shape.minLength, prefixesPerSequence) &&
                         prefixes.size() < mostPrefixes;
           ++cut)
        prefixes.push_back(search.checker.mendChecksums(
            input.words, generate::resized(context.shapes, input.words, node, length - cut)));
    }
  }

  void checkEntries(Clock::time_point deadline, bool onlyDiscoveries = false) {
    std::vector<EntryPtr> entries;
    std::vector<Words> inputs;
    for (; hasNewEntries() && entries.size() < entriesPerStep; ++checked)
      if (const EntryPtr &entry = campaign.corpus.entries[checked];
          entry->rank == TestRank::Passing && !entry->isSlow &&
          !(onlyDiscoveries && entry->discoveries.empty()) &&
          !std::exchange(entry->isSanitized, true)) {
        entries.push_back(entry);
        inputs.push_back(entry->input.words);
        if (!entry->discoveries.empty())
          addPrefixesOf(entry->input);
      }
    for (const std::size_t index : run(inputs, deadline)) {
      entries[index]->rank = TestRank::Failing;
      entries[index]->failsOnlySanitized = true;
    }
    if (Clock::now() < deadline)
      seekUnsetValues(inputs);
  }

  std::vector<Words> mutants() {
    generate::Generator &generator = campaign.mutator();
    std::vector<Words> made;
    while (made.size() < batchSize.tests) {
      const EntryPtr parent = campaign.corpus.pick();
      const EntryPtr donor = context.random.pick(campaign.corpus.entries);
      // Code lies behind a broken checksum too.
      const bool mends = !context.random.oneIn(4);
      for (std::size_t i = 0; i < mutantsPerSanitizedParent; ++i) {
        Words &mutant = made.emplace_back(generator.mutate(parent->input, donor->input));
        if (mends)
          mutant = search.checker.mendChecksums(parent->input.words, std::move(mutant));
      }
    }
    return made;
  }

  Failures &failures = search.failures;
  /// Under --runs alone a cut must not depend on the machine's load.
  const Seconds testLimit{budget.isTimed() ? 0.02 : 0.5};
  std::shared_ptr<execute::Executor> executor;
  /// How many of the campaign's entries have been run.
  std::size_t checked = 0;
  std::deque<Words> prefixes;
  BatchSize batchSize{.tests = 64, .least = mutantsPerSanitizedParent};
  std::uint64_t executions = 0;
  std::uint64_t deaths = 0;
  unsigned falseSuspicions = 0;
};

} // namespace

StrategyPtr sanitizedRuns(Campaign &campaign) { return std::make_unique<SanitizedRuns>(campaign); }

} // namespace rbt::search

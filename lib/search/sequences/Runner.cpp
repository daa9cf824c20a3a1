#include "Runner.h"

#include <fmt/format.h>

#include <numeric>

namespace rbt::search {

void Tally::add(SequenceOutcome outcome, std::uint64_t sequences) {
  if (outcome >= counts.size())
    counts.resize(outcome + 1);
  counts[outcome] += sequences;
}

void Tally::add(const Tally &other) {
  for (SequenceOutcome outcome = 0; outcome < other.counts.size(); ++outcome)
    add(outcome, other.counts[outcome]);
}

std::uint64_t Tally::total() const { return std::reduce(counts.begin(), counts.end()); }

SequenceRunner::SequenceRunner(UnitSearch &search)
    : search(search), executor(context.startExecutor(Build::Fast)),
      reached(context.probes.probes.size()), reachedByPassing(reached) {}

bool SequenceRunner::run(std::span<const Words> inputs, unsigned mode, const Handler &handler) {
  return runAll(inputs, mode, handler, true);
}

void SequenceRunner::absorb(std::span<const Words> inputs) {
  runAll(inputs, 0, [](std::size_t, SequenceOutcome, const Result *) {}, false);
}

bool SequenceRunner::runAll(std::span<const Words> inputs, unsigned mode, const Handler &handler,
                            bool budgeted) {
  Budget &budget = context.budget;
  const std::size_t header = mode & RBT_SHARE_PREFIXES ? sizeof(rbt_resumption) / sizeof(Word) : 0;
  execute::RunOptions options{.mode = context.mode() | mode,
                              .flags = RBT_REPORT_ALL,
                              .testLimit = Seconds(context.options.timeoutSeconds)};
  if (budgeted) {
    options.deadline = budget.deadline();
    options.mostTests = budget.runsLeft();
  }
  std::size_t next = 0;
  executor->runAll(inputs, options, [&](const execute::Batch &batch) {
    const bool isTooLong = inputs[batch.first].size() > RBT_MAX_TEST_WORDS;
    sawTooLong |= isTooLong;
    if (budgeted && !isTooLong)
      budget.chargeBatch(batch.executed, false);
    if (context.interrupted || (batch.executed == 0 && budgeted && budget.isSpent()))
      return false;
    search.tellProgress();
    for (auto result = batch.results.begin(); next < batch.end; ++next)
      if (result != batch.results.end() && result->test == next) {
        handler(next, judge(*result, result->input.subspan(header)), &*result);
        ++result;
      } else {
        // A test that took the whole target down has no result.
        failures.unconfirmed += !isTooLong;
        handler(next, inconclusive, nullptr);
      }
    return true;
  });
  return next == inputs.size();
}

SequenceOutcome SequenceRunner::judge(const Result &result, std::span<const Word> input) {
  if (result.status == Status::Rejected)
    return inconclusive;
  const SequenceOutcome outcome = result.status == Status::Clean ? passed : causeOf(result, input);
  std::vector<ProbeId> news;
  for (const execute::Hit &hit : result.hits) {
    reached[hit.probe] = true;
    if (outcome == passed && !reachedByPassing[hit.probe]) {
      reachedByPassing[hit.probe] = true;
      news.push_back(hit.probe);
    }
  }
  // Ever further apart, so that a million sequences leave about a thousand.
  if (outcome == passed && (passesUntilSpecimen-- == 0 || result.newCounts)) {
    specimens.emplace_back(input.begin(), input.end());
    passesUntilSpecimen = specimens.size() * specimens.size() / 256;
  }
  if (!news.empty())
    witnesses.push_back({{input.begin(), input.end()}, std::move(news)});
  return outcome;
}

SequenceOutcome SequenceRunner::causeOf(const Result &result, std::span<const Word> input) {
  const rbt_failure &raw = result.raw->failure;
  const std::span frames(raw.frames, std::min(raw.frame_count, 4U));
  const std::string account =
      result.status == Status::Cut
          ? ""
          : fmt::format("{} {} {} {}", raw.kind, raw.line, fmt::join(frames, " "),
                        executor->operand(raw.clause.at | Word{raw.clause.size} << 32));
  const auto [cause, isNew] = causes.try_emplace(account, inconclusive);
  if (!isNew)
    return cause->second;
  const Observation again = failures.examine({input.begin(), input.end()}, Build::Fast);
  if (!again.failure) {
    ++failures.unconfirmed;
    return inconclusive;
  }
  const auto found = std::ranges::find_if(failures.found, [&](const FoundFailure &known) {
    return haveSameCause(known.failure, *again.failure);
  });
  return cause->second = firstCause + (found - failures.found.begin());
}

} // namespace rbt::search

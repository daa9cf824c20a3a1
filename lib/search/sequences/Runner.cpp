#include "Runner.h"

#include <fmt/format.h>

#include <numeric>

namespace rbt::search::sequences {

void Tally::add(Outcome outcome, std::uint64_t sequences) {
  if (outcome >= counts.size())
    counts.resize(outcome + 1);
  counts[outcome] += sequences;
}

void Tally::add(const Tally &other) {
  for (Outcome outcome = 0; outcome < other.counts.size(); ++outcome)
    add(outcome, other.counts[outcome]);
}

std::uint64_t Tally::total() const { return std::reduce(counts.begin(), counts.end()); }

Runner::Runner(UnitContext &context, Failures &failures)
    : context(context), executor(context.startExecutor(Build::Fast)),
      reached(context.probes.probes.size()), failures(failures), reachedByPassing(reached) {}

bool Runner::run(std::span<const Words> inputs, unsigned mode, const Handler &handler) {
  return runAll(inputs, mode, handler, true);
}

void Runner::absorb(std::span<const Words> inputs) {
  runAll(inputs, 0, [](std::size_t, Outcome, const Result *) {}, false);
}

bool Runner::runAll(std::span<const Words> inputs, unsigned mode, const Handler &handler,
                    bool budgeted) {
  Budget &budget = context.budget;
  const std::size_t header = mode & RBT_SHARE_PREFIXES ? sizeof(rbt_resumption) / sizeof(Word) : 0;
  const execute::RunOptions options{.mode = context.mode() | mode,
                                    .flags = RBT_REPORT_ALL,
                                    .testLimit = Seconds(context.options.timeoutSeconds),
                                    .deadline =
                                        budgeted ? budget.deadline() : Clock::time_point::max()};
  for (std::size_t first = 0; first < inputs.size();) {
    if (budgeted ? budget.isSpent() : context.interrupted.load())
      return false;
    const std::uint64_t room = budgeted ? budget.runsLeft() : inputs.size();
    for (std::size_t i = first; i < inputs.size() && i - first < room && executor->add(inputs[i]);)
      ++i;
    if (!executor->queued()) {
      sawTooLong = true;
      handler(first++, inconclusive, nullptr);
      continue;
    }
    const std::span<const Result> results = executor->run(options);
    if (budgeted)
      budget.chargeBatch(executor->executed(), false);
    if (context.interrupted)
      return false;
    progressed();
    // A test that took the whole target down has no result.
    const Result *result = results.data();
    const std::uint32_t executed = std::max(executor->executed(), budget.isSpent() ? 0U : 1U);
    for (std::uint32_t test = 0; test < executed; ++test, ++first)
      if (result != results.data() + results.size() && result->test == test) {
        handler(first, judge(*result, result->input.subspan(header)), result);
        ++result;
      } else {
        ++failures.unconfirmed;
        handler(first, inconclusive, nullptr);
      }
  }
  return true;
}

Outcome Runner::judge(const Result &result, std::span<const Word> input) {
  if (result.status == Status::Rejected)
    return inconclusive;
  const Outcome outcome = result.status == Status::Clean ? passed : causeOf(result, input);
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

Outcome Runner::causeOf(const Result &result, std::span<const Word> input) {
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
    return failures.haveSameCause(known.failure, *again.failure);
  });
  return cause->second = firstCause + (found - failures.found.begin());
}

} // namespace rbt::search::sequences

#include "Mender.h"

namespace rbt::search {
namespace {

/// Each byte of a digest that is compared in a loop takes a round.
constexpr int maxMendingRounds = 96;
constexpr std::size_t leastMendedSamples = 3;
constexpr double mendingTestSeconds = 0.002;
/// Under --runs alone a cut must not depend on the machine's load.
constexpr double repeatableMendingTestSeconds = 0.1;
constexpr double mendingBatchSeconds = 0.05;

/// The first evaluations have a bit each, and the rest share the last.
std::uint64_t bitOfEvaluation(std::size_t index) {
  return std::uint64_t{1} << std::min<std::size_t>(index, 63);
}

/// `executor` must not have run since it made the log.
Operands operandsOf(const Log &log, const execute::Executor &executor) {
  if (log.kind != RBT_STRING)
    return {.left = log.left, .right = log.right};
  return {.leftText = std::string(executor.operand(log.left)),
          .rightText = std::string(executor.operand(log.right))};
}

} // namespace

void ChecksumMender::run(std::span<const Words> inputs, bool isCharged,
                         const ResultHandler &handler) {
  Budget &budget = context.budget;
  const auto mayRun = [&] { return isCharged ? !budget.isSpent() : !context.interrupted; };
  execute::RunOptions options{
      .mode = context.mode(),
      .flags = RBT_REPORT_ALL,
      .testLimit =
          Seconds(std::min(budget.isTimed() ? mendingTestSeconds : repeatableMendingTestSeconds,
                           context.options.timeoutSeconds))};
  if (budget.isTimed())
    options.deadline = after(mendingBatchSeconds);
  if (isCharged)
    options.mostTests = budget.runsLeft();
  if (checksums.empty() || !mayRun())
    return;
  executor->runAll(inputs, options, [&](const execute::Batch &batch) {
    for (const Result &result : batch.results) {
      handler(result);
      if (isCharged && result.status == Status::Cut)
        budget.chargeEstimate(options.testLimit.count());
    }
    if (isCharged)
      budget.chargeBatch(batch.executed, false);
    return mayRun();
  });
}

ChecksumStates ChecksumMender::statesIn(std::span<const Log> logs) const {
  ChecksumStates states;
  std::size_t count = 0;
  for (const Log &log : logs)
    if (const auto found = indices.find(log.atom);
        found != indices.end() && !checksums[found->second].isLength)
      (log.distance == 0 ? states.holding : states.broken) |= bitOfEvaluation(count++);
  return states;
}

std::vector<ChecksumStates> ChecksumMender::statesOf(std::span<const Words> inputs) {
  std::vector<ChecksumStates> states(inputs.size());
  run(inputs, true, [&](const Result &result) { states[result.test] = statesIn(result.logs); });
  return states;
}

bool ChecksumMender::tryNextPlace(Job &job) {
  for (; !job.attempts.empty(); job.attempts.pop_back()) {
    Attempt &attempt = job.attempts.back();
    Checksum &checksum = checksums[attempt.checksum];
    while (attempt.tried < attempt.places.size())
      if (auto words = checksum.rewritten(context.shapes, attempt.input,
                                          attempt.places[attempt.tried++], attempt.operands)) {
        *job.words = std::move(*words);
        return true;
      }
    checksum.noteFailure();
    *job.words = attempt.input.words;
  }
  return false;
}

bool ChecksumMender::advance(Job &job, std::span<const Log> logs) {
  std::size_t position = 0;
  std::size_t evaluations = 0;
  const auto broken = std::ranges::find_if(logs, [&](const Log &log) {
    const auto found = indices.find(log.atom);
    if (found == indices.end())
      return false;
    const bool isWanted = checksums[found->second].isLength
                              ? job.mending.lengths
                              : !(job.mending.spared & bitOfEvaluation(evaluations++));
    const bool isBroken = isWanted && log.distance != 0;
    position += !isBroken;
    return isBroken;
  });
  for (; !job.attempts.empty() && job.attempts.back().position < position;
       job.attempts.pop_back()) {
    const Attempt &done = job.attempts.back();
    checksums[done.checksum].noteSuccess(done.input, done.places[done.tried - 1], done.ordinal);
  }
  if (broken != logs.end() && (job.attempts.empty() || position < job.attempts.back().position)) {
    Attempt attempt{.position = position,
                    .ordinal = static_cast<std::uint32_t>(
                        std::ranges::count(logs.begin(), broken, broken->atom, &Log::atom)),
                    .checksum = indices.lookup(broken->atom),
                    .operands = operandsOf(*broken, *executor),
                    .input = {context.shapes, shape, *job.words}};
    attempt.places = checksums[attempt.checksum].placesIn(context.shapes, attempt.input,
                                                          attempt.operands, attempt.ordinal);
    job.attempts.push_back(std::move(attempt));
  }
  return tryNextPlace(job);
}

void ChecksumMender::finish(std::vector<Job> jobs, bool isCharged) {
  for (int round = 0; round < maxMendingRounds && !jobs.empty(); ++round) {
    std::vector<Words> inputs;
    inputs.reserve(jobs.size());
    for (const Job &job : jobs)
      inputs.push_back(*job.words);
    std::vector<Job> unfinished;
    run(inputs, isCharged, [&](const Result &result) {
      if (advance(jobs[result.test], result.logs))
        unfinished.push_back(std::move(jobs[result.test]));
    });
    jobs = std::move(unfinished);
  }
}

void ChecksumMender::mend(std::span<Words> inputs, std::span<const Mending> mendings) {
  std::vector<Job> jobs;
  for (std::size_t i = 0; i < inputs.size() && !checksums.empty(); ++i)
    jobs.push_back({&inputs[i], mendings[i]});
  finish(std::move(jobs), true);
}

void ChecksumMender::mend(std::span<Words> inputs, Mending mending) {
  if (!checksums.empty())
    mend(inputs, std::vector(inputs.size(), mending));
}

Words ChecksumMender::mendedLike(const Words &original, Words variant) {
  if (checksums.empty())
    return variant;
  if (!lastOriginal || lastOriginal->first != original) {
    lastOriginal.emplace(original, 0);
    run({&original, 1}, false,
        [&](const Result &result) { lastOriginal->second = statesIn(result.logs).broken; });
  }
  finish({{&variant, {.spared = lastOriginal->second, .lengths = true}}}, false);
  return variant;
}

bool ChecksumMender::tryOut(Checksum checksum, std::vector<Words> samples,
                            std::span<const Log> before) {
  if (!executor)
    executor = context.startExecutor(Build::Fast);
  const AtomId atom = checksum.atom;
  const bool isLength = checksum.isLength;
  indices[atom] = checksums.size();
  checksums.push_back(std::move(checksum));
  executor->watch(atom, RBT_WATCH_TRACE, true);

  const ChecksumStates earlier = statesIn(before);
  const std::uint64_t own = isLength ? 0 : (earlier.holding | earlier.broken) + 1;
  mend(samples, {.spared = ~(earlier.holding | own), .lengths = isLength});
  if (Checksum &tried = checksums.back();
      tried.failures == 0 && tried.successes >= leastMendedSamples) {
    lastOriginal.reset();
    return tried.isProven = true;
  }
  executor->watch(atom, RBT_WATCH_TRACE, false);
  checksums.pop_back();
  indices.erase(atom);
  return false;
}

} // namespace rbt::search

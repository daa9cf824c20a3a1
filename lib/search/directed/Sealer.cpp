#include "Sealer.h"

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

} // namespace

Operands operandsOf(const Log &log, const execute::Executor &executor) {
  if (log.kind != RBT_STRING)
    return {.left = log.left, .right = log.right};
  return {.leftText = std::string(executor.operand(log.left)),
          .rightText = std::string(executor.operand(log.right))};
}

void Sealer::run(std::span<const Words *const> inputs, bool isCharged, const Handler &handler) {
  Budget &budget = context.budget;
  execute::RunOptions options{
      .mode = context.mode(),
      .flags = RBT_REPORT_ALL,
      .testLimit =
          Seconds(std::min(budget.isTimed() ? mendingTestSeconds : repeatableMendingTestSeconds,
                           context.options.timeoutSeconds))};
  if (budget.isTimed())
    options.deadline = after(mendingBatchSeconds);
  for (std::size_t first = 0; first < inputs.size() && Clock::now() < options.deadline &&
                              !context.interrupted && !(isCharged && budget.isSpent());) {
    const std::size_t room = isCharged ? budget.runsLeft() : inputs.size();
    for (std::size_t i = first; i < inputs.size() && i - first < room && executor->add(*inputs[i]);)
      ++i;
    for (const Result &result : executor->run(options)) {
      handler(first + result.test, result);
      if (isCharged && result.status == Status::Cut)
        budget.chargeEstimate(options.testLimit.count());
    }
    if (isCharged)
      budget.chargeBatch(executor->executed(), false);
    first += std::max(executor->executed(), 1U);
  }
}

SealStates Sealer::statesIn(std::span<const Log> logs) const {
  SealStates states;
  std::size_t count = 0;
  for (const Log &log : logs)
    if (const auto found = indices.find(log.atom);
        found != indices.end() && !seals[found->second].isLength)
      (log.distance == 0 ? states.holding : states.broken) |= bitOfEvaluation(count++);
  return states;
}

std::vector<SealStates> Sealer::statesOf(std::span<const Words> inputs) {
  std::vector<SealStates> states(inputs.size());
  std::vector<const Words *> addresses;
  for (const Words &input : inputs)
    addresses.push_back(&input);
  if (!seals.empty())
    run(addresses, true,
        [&](std::size_t index, const Result &result) { states[index] = statesIn(result.logs); });
  return states;
}

bool Sealer::tryNextPlace(Job &job) {
  for (; !job.attempts.empty(); job.attempts.pop_back()) {
    Attempt &attempt = job.attempts.back();
    Seal &seal = seals[attempt.seal];
    while (attempt.tried < attempt.places.size())
      if (auto words = seal.rewritten(context.shapes, attempt.input,
                                      attempt.places[attempt.tried++], attempt.operands)) {
        *job.words = std::move(*words);
        return true;
      }
    seal.noteFailure();
    *job.words = attempt.input.words;
  }
  return false;
}

bool Sealer::advance(Job &job, std::span<const Log> logs) {
  std::size_t position = 0;
  std::size_t checksums = 0;
  const auto broken = std::ranges::find_if(logs, [&](const Log &log) {
    const auto found = indices.find(log.atom);
    if (found == indices.end())
      return false;
    const bool isWanted = seals[found->second].isLength
                              ? job.mending.lengths
                              : !(job.mending.spared & bitOfEvaluation(checksums++));
    const bool isBroken = isWanted && log.distance != 0;
    position += !isBroken;
    return isBroken;
  });
  for (; !job.attempts.empty() && job.attempts.back().position < position;
       job.attempts.pop_back()) {
    const Attempt &done = job.attempts.back();
    seals[done.seal].noteSuccess(done.input, done.places[done.tried - 1], done.ordinal);
  }
  if (broken != logs.end() && (job.attempts.empty() || position < job.attempts.back().position)) {
    Attempt attempt{.position = position,
                    .ordinal = static_cast<std::uint32_t>(
                        std::ranges::count(logs.begin(), broken, broken->atom, &Log::atom)),
                    .seal = indices.lookup(broken->atom),
                    .operands = operandsOf(*broken, *executor),
                    .input = {context.shapes, shape, *job.words}};
    attempt.places = seals[attempt.seal].placesIn(context.shapes, attempt.input, attempt.operands,
                                                  attempt.ordinal);
    job.attempts.push_back(std::move(attempt));
  }
  return tryNextPlace(job);
}

void Sealer::finish(std::vector<Job> jobs, bool isCharged) {
  for (int round = 0; round < maxMendingRounds && !jobs.empty(); ++round) {
    std::vector<const Words *> inputs;
    for (const Job &job : jobs)
      inputs.push_back(job.words);
    std::vector<Job> unfinished;
    run(inputs, isCharged, [&](std::size_t index, const Result &result) {
      if (advance(jobs[index], result.logs))
        unfinished.push_back(std::move(jobs[index]));
    });
    jobs = std::move(unfinished);
  }
}

void Sealer::mend(std::span<Words> inputs, std::span<const Mending> mendings) {
  std::vector<Job> jobs;
  for (std::size_t i = 0; i < inputs.size() && !seals.empty(); ++i)
    jobs.push_back({&inputs[i], mendings[i]});
  finish(std::move(jobs), true);
}

void Sealer::mend(std::span<Words> inputs, Mending mending) {
  if (!seals.empty())
    mend(inputs, std::vector(inputs.size(), mending));
}

Words Sealer::resealed(const Words &original, Words variant) {
  if (seals.empty())
    return variant;
  if (!lastOriginal || lastOriginal->first != original) {
    lastOriginal.emplace(original, 0);
    run(std::array{&original}, false, [&](std::size_t, const Result &result) {
      lastOriginal->second = statesIn(result.logs).broken;
    });
  }
  finish({{&variant, {.spared = lastOriginal->second, .lengths = true}}}, false);
  return variant;
}

bool Sealer::tryOut(Seal seal, std::vector<Words> samples, std::span<const Log> before) {
  if (!executor)
    executor = context.startExecutor(Build::Fast);
  const AtomId atom = seal.atom;
  const bool isLength = seal.isLength;
  indices[atom] = seals.size();
  seals.push_back(std::move(seal));
  executor->watch(atom, RBT_WATCH_TRACE, true);

  const SealStates earlier = statesIn(before);
  const std::uint64_t own = isLength ? 0 : (earlier.holding | earlier.broken) + 1;
  mend(samples, {.spared = ~(earlier.holding | own), .lengths = isLength});
  if (Seal &tried = seals.back(); tried.failures == 0 && tried.successes >= leastMendedSamples) {
    lastOriginal.reset();
    return tried.isProven = true;
  }
  executor->watch(atom, RBT_WATCH_TRACE, false);
  seals.pop_back();
  indices.erase(atom);
  return false;
}

} // namespace rbt::search

#include "Checker.h"

#include "rbt/generate/Shrink.h"

#include <bit>

namespace rbt::search {
namespace {

/// Sanitized code is several times slower, which must not make a hang of a call that ends in time.
constexpr double sanitizerSlowdown = 8;

} // namespace

Words asTrial(const rbt_trial &trial, const Words &input) {
  const auto head = std::bit_cast<std::array<Word, sizeof trial / sizeof(Word)>>(trial);
  Words words(head.begin(), head.end());
  words.insert(words.end(), input.begin(), input.end());
  return words;
}

TestRank Observation::rank() const {
  switch (status) {
  case Status::Clean: return TestRank::Passing;
  case Status::Failed:
  case Status::Cut: return TestRank::Failing;
  case Status::Outside: return TestRank::OutsidePre;
  default: return TestRank::None;
  }
}

Checker::Checker(UnitContext &context, const Goals *goals)
    : unsetValues(context), context(context), goals(goals) {}

execute::Executor &Checker::executorFor(Build build) {
  const bool isSeparate = build == Build::Sanitized && context.hasSanitizedBuild();
  std::shared_ptr<execute::Executor> &executor = executors[isSeparate];
  if (!executor) {
    executor = isSeparate ? context.sanitizedExecutor() : context.startExecutor(build);
    if (goals)
      for (const AtomId atom : goals->tracedAtoms)
        executor->watch(atom, RBT_WATCH_TRACE, true);
  }
  return *executor;
}

execute::RunOptions Checker::optionsFor(const Check &check) const {
  const bool sanitized = check.build == Build::Sanitized && context.hasSanitizedBuild();
  execute::RunOptions options{
      .mode = context.mode(),
      .flags = RBT_REPORT_ALL | RBT_REPORT_HITS,
      .logLimit = RBT_MAX_TEST_LOGS,
      .atomLogLimit = RBT_MAX_TEST_LOGS,
      .testLimit = Seconds(check.seconds.value_or(context.options.timeoutSeconds) *
                           (sanitized ? sanitizerSlowdown : 1)),
  };
  if (context.unit.kind == model::UnitKind::Function)
    options.mostWords = RBT_MAX_LONG_TEST_WORDS;
  if (check.fresh || check.described)
    options.mode |= RBT_DESCRIBE;
  if (check.observers)
    options.mode |= RBT_TRIAL;
  if (check.fresh)
    options.flags |= RBT_FRESH;
  if (check.outsidePre) {
    options.mode |= RBT_OUTSIDE_PRE;
    options.flags |= RBT_FRESH | RBT_THROW_AWAY;
  } else if (context.options.checkLeaks && check.build == Build::Sanitized) {
    options.flags |= RBT_CHECK_LEAKS;
  }
  return options;
}

Observation Checker::observe(execute::Executor &executor, const Result &result,
                             const Check &check) const {
  Observation observation{.status = result.status, .judged = result.judged};
  observation.endedIn = observerBitOf(result);
  const bool endedBadly = result.status == Status::Failed || result.status == Status::Cut;
  // Outside `pre` a bad end is no failure, and inside it the mode gave the test no verdict.
  if ((check.outsidePre && result.status != Status::Outside) ||
      (result.status == Status::Cut && (context.interrupted || result.cutInSetUp)))
    return {};
  if (goals && result.status != Status::Rejected)
    observation.features = goals->featuresOf(result);
  if (endedBadly)
    observation.failure = executor.failureOf(result);
  else if (!result.thrown.empty())
    observation.thrown = result.thrown;
  else if (result.exitStatus)
    observation.exitStatus = result.exitStatus;
  else if (result.jumpValue)
    observation.jumpValue = result.jumpValue;
  else if (check.fresh || check.described)
    observation.outputs = model::decode(context.shapes, context.unit.output, result.outputs);
  return observation;
}

std::vector<Observation> Checker::runAll(std::span<const Words> inputs, const Check &check,
                                         Clock::time_point deadline) {
  std::vector<Observation> observations;
  execute::RunOptions options = optionsFor(check);
  options.deadline = deadline;
  execute::Executor &executor = executorFor(check.build);
  std::vector<Words> trials;
  for (const Words &input : check.observers ? inputs : std::span<const Words>())
    trials.push_back(asTrial({.observers = check.observers}, input));
  executor.runAll(check.observers ? trials : inputs, options, [&](const execute::Batch &batch) {
    observations.resize(batch.end);
    for (const Result &result : batch.results)
      observations[result.test] = observe(executor, result, check);
    return true;
  });
  return observations;
}

Observation Checker::run(const Words &input, const Check &check) {
  Observation observation = std::move(runAll({&input, 1}, check).front());
  if (observation.status == Status::Clean && check.build == Build::Sanitized &&
      context.hasSanitizers() && !isPumped(input) &&
      (observation.failure =
           unsetValues.failureOf(input, check.fresh, optionsFor(check).testLimit)))
    observation.status = Status::Failed;
  return observation;
}

Words Checker::shrink(const Words &input, const Shrinking &shrinking) {
  const auto isLate = [&] { return context.interrupted || Clock::now() >= shrinking.deadline; };
  Words simplest = input;
  const auto holds = [&](const model::Value &value) {
    Words variant = context.encode(value);
    if (isLate() || (shrinking.admits && !shrinking.admits(variant)))
      return false;
    variant = mendChecksums(input, std::move(variant));
    if (!shrinking.holds(run(variant, shrinking.check)))
      return false;
    simplest = std::move(variant);
    return true;
  };
  if (!isLate())
    generate::shrink(context.shapes, context.inputShape(shrinking.check.outsidePre),
                     context.decode(input), context.dictionary, shrinking.attempts, holds);
  return simplest;
}

} // namespace rbt::search

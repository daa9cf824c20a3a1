#include "Checker.h"

namespace rbt::search {
namespace {

/// Sanitized code is several times slower, which must not make a hang of a call that ends in time.
constexpr double sanitizerSlowdown = 8;

} // namespace

Standing Observation::standing() const {
  switch (status) {
  case Status::Clean: return Standing::Passing;
  case Status::Failed:
  case Status::Cut: return Standing::Failing;
  case Status::Outside: return Standing::OutsidePre;
  default: return Standing::None;
  }
}

Checker::Checker(UnitContext &context, const Goals *goals)
    : unsetValues(context), context(context), goals(goals) {}

execute::Executor &Checker::executorFor(Build build) {
  const bool isSeparate = build == Build::Sanitized && context.hasSanitizedBuild();
  std::unique_ptr<execute::Executor> &executor = executors[isSeparate];
  if (!executor) {
    executor = context.startExecutor(build);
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
  if (check.fresh) {
    options.mode |= RBT_DESCRIBE;
    options.flags |= RBT_FRESH;
  }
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
  else if (check.fresh)
    observation.outputs = model::decode(context.shapes, context.unit.output, result.outputs);
  return observation;
}

std::vector<Observation> Checker::runAll(std::span<const Words> inputs, const Check &check,
                                         Clock::time_point deadline) {
  std::vector<Observation> observations;
  execute::RunOptions options = optionsFor(check);
  options.deadline = deadline;
  while (observations.size() < inputs.size() && Clock::now() < deadline) {
    execute::Executor &executor = executorFor(check.build);
    const std::size_t first = observations.size();
    for (std::size_t i = first; i < inputs.size() && executor.add(inputs[i]);)
      ++i;
    const std::span<const Result> results = executor.run(options);
    observations.resize(first + std::max(executor.executed(), 1U));
    for (const Result &result : results)
      if (first + result.test < observations.size())
        observations[first + result.test] = observe(executor, result, check);
  }
  return observations;
}

Observation Checker::run(std::span<const Word> input, const Check &check) {
  const Words words(input.begin(), input.end());
  Observation observation = std::move(runAll({&words, 1}, check).front());
  if (observation.status == Status::Clean && check.build == Build::Sanitized &&
      context.hasSanitizers() &&
      (observation.failure =
           unsetValues.failureOf(words, check.fresh, optionsFor(check).testLimit)))
    observation.status = Status::Failed;
  return observation;
}

} // namespace rbt::search

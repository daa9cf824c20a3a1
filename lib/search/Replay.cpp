#include "rbt/search/Search.h"

#include "gate/Covered.h"
#include "gate/StoredTests.h"
#include "rbt/model/StoredValue.h"
#include "rbt/model/Thrown.h"
#include "unit/Checker.h"

#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>

namespace rbt::search {
namespace {

const std::atomic<bool> neverInterrupted = false;

/// Calls `visit` for each chosen unit that has stored tests and can be driven. Gives the stored
/// tests that no unit of the target can run.
std::vector<ReplayedTest>
forEachStoredUnit(const Options &options,
                  const std::function<void(UnitContext &, const model::UnitSuite &)> &visit) {
  const Target target(options.out);
  const std::vector<model::Unit> &units = target.units.units;
  const std::vector<std::uint32_t> chosen = target.unitsMatching(options.unitGlobs);
  const model::Suite suite = model::loadSuite(options.out.suite());
  std::vector<ReplayedTest> skipped;
  for (const model::UnitSuite &stored : suite.units) {
    const auto unit = std::ranges::find(units, stored.unit, &model::Unit::name);
    if (!options.unitGlobs.empty() && !std::ranges::count(chosen, unit - units.begin()))
      continue;
    if (unit == units.end() || !unit->skipped.empty()) {
      for (const model::Test &test : stored.tests)
        skipped.push_back({.name = test.name,
                           .skipped = unit != units.end()
                                          ? unit->skipped
                                          : stored.unit + " is not a unit of this target"});
      continue;
    }
    try {
      UnitContext context(options, target, unit - units.begin(), neverInterrupted);
      visit(context, stored);
    } catch (const execute::StartFailure &failure) {
      throw model::InputError(failure.reason);
    }
  }
  return skipped;
}

/// Empty when the test can be run as it is stored.
std::string obstacleTo(const model::Test &test, const UnitContext &context) {
  const std::string misfit =
      model::readStored(context.shapes, context.unit.input, test.inputs).misfit;
  return misfit.empty() ? "" : "it no longer fits: " + misfit;
}

std::optional<model::Failure> failureOnReplay(UnitContext &context, Checker &checker,
                                              const model::Test &test, bool checksOutcome = false) {
  const Words input = context.fromShown(test.inputs);
  // Outside `pre` a test has no verdict.
  if (test.verdict == model::Verdict::OutsidePre)
    return std::nullopt;
  std::optional<model::Failure> failure = checker.run(input, {.fresh = true}).failure;
  if (!failure && context.hasSanitizedBuild() && !isPumped(input))
    failure = checker.run(input, {.build = Build::Sanitized, .fresh = true}).failure;
  if (!failure && checksOutcome && canStay(context.shapes, context.unit, test))
    return changeOf(context, test,
                    checker.run(input, {.fresh = true, .observers = observersOf(context, test)}));
  if (failure) {
    failure->known = failure->kind == test.failure ? test.known : "";
    failure->inputs = test.inputs;
    failure->test = test.name;
  }
  return failure;
}

} // namespace

std::vector<ReplayedTest> replaySuite(const Options &options) {
  std::vector<ReplayedTest> replayed;
  const bool checksOutcomes = !model::loadSuite(options.out.suite()).settings.empty();
  const auto replay = [&](UnitContext &context, const model::UnitSuite &stored) {
    for (const model::Test &test : stored.tests)
      if (const auto type = model::thrownBy(test))
        context.allowedExceptions.push_back(*type);
    Checker checker(context);
    for (const model::Test &test : stored.tests) {
      const std::string obstacle = obstacleTo(test, context);
      replayed.push_back(
          {test.name,
           obstacle.empty()
               ? failureOnReplay(context, checker, test,
                                 checksOutcomes && context.unit.kind == model::UnitKind::Function)
               : std::nullopt,
           obstacle});
    }
  };
  const std::vector<ReplayedTest> skipped = forEachStoredUnit(options, replay);
  replayed.insert(replayed.end(), skipped.begin(), skipped.end());
  return replayed;
}

std::set<std::string> testsBeyond(const Options &options, const std::string &lcovPath) {
  std::vector<bool> covered;
  std::set<std::string> names;
  // The goals that each test adds.
  std::map<std::string, std::vector<ProbeId>> gains;
  forEachStoredUnit(options, [&](UnitContext &context, const model::UnitSuite &stored) {
    if (covered.empty())
      covered = coveredInLcov(lcovPath, context.probes);
    Checker checker(context);
    for (const model::Test &test : stored.tests) {
      // No trace of the code says what a contract's tests have checked.
      if (test.verdict != model::Verdict::Recorded || !obstacleTo(test, context).empty()) {
        names.insert(test.name);
        continue;
      }
      const Words input = context.fromShown(test.inputs);
      checker.executorFor(Build::Fast)
          .runAll({&input, 1}, checker.optionsFor({.fresh = true}),
                  [&](const execute::Batch &batch) {
                    for (const Result &result : batch.results)
                      for (const execute::Hit &hit : result.hits)
                        if (const model::Probe &probe = context.probes.probes[hit.probe];
                            isGoalOfCode(probe) && probe.kind != model::ProbeKind::Comparison &&
                            !covered[hit.probe] && !hit.is_unchecked)
                          gains[test.name].push_back(hit.probe);
                    return true;
                  });
    }
  });
  const auto isNew = [&](ProbeId probe) { return !covered[probe]; };
  while (!gains.empty()) {
    const auto best =
        std::ranges::max_element(gains, {}, [](const auto &gain) { return gain.second.size(); });
    names.insert(best->first);
    for (const ProbeId probe : best->second)
      covered[probe] = true;
    for (auto &[name, probes] : gains)
      std::erase_if(probes, std::not_fn(isNew));
    std::erase_if(gains, [](const auto &gain) { return gain.second.empty(); });
  }
  return names;
}

ForegroundCommand foregroundCommand(const Options &options, const std::string &name) {
  std::optional<ForegroundCommand> command;
  std::vector<std::string> names;
  const auto cannotRun = [&](const std::string &obstacle) {
    return model::InputError({options.out.suite()}, name + " cannot be run: " + obstacle);
  };
  const auto seek = [&](UnitContext &context, const model::UnitSuite &stored) {
    for (const model::Test &test : stored.tests) {
      names.push_back(test.name);
      if (test.name != name)
        continue;
      if (const std::string obstacle = obstacleTo(test, context); !obstacle.empty())
        throw cannotRun(obstacle);
      // The sanitized build is the one with variables for a debugger to show.
      const bool sanitized = context.hasSanitizedBuild();
      const bool outside = test.verdict == model::Verdict::OutsidePre;
      const std::string directory = std::filesystem::absolute(options.out.scratch() + "/replay");
      command = {execute::foregroundArguments(
                     std::filesystem::absolute(sanitized ? options.out.sanitizedTarget()
                                                         : options.out.target()),
                     context.unitIndex,
                     {.mode = context.mode() | RBT_DESCRIBE | (outside ? RBT_OUTSIDE_PRE : 0),
                      .flags = options.checkLeaks && !outside ? RBT_CHECK_LEAKS : 0U},
                     context.fromShown(test.inputs), directory + "/input"),
                 directory};
      if (Checker checker(context); test.failure == model::FailureKind::Undefined)
        if (auto failure = failureOnReplay(context, checker, test);
            failure && failure->clause == RBT_UNSET_CLAUSE)
          command->unsetValue = std::move(failure);
    }
  };
  for (const ReplayedTest &test : forEachStoredUnit(options, seek))
    if (test.name == name && !command)
      throw cannotRun(test.skipped);
  if (command)
    return *command;
  const auto nearest = model::closestName(name, names);
  throw model::InputError({options.out.suite()},
                          "there is no test named '" + name + "'" +
                              (nearest ? "; did you mean '" + *nearest + "'?" : ""));
}

} // namespace rbt::search

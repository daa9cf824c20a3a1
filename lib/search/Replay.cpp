#include "rbt/search/Search.h"

#include "rbt/model/Thrown.h"
#include "unit/Checker.h"

#include <llvm/Support/FileSystem.h>

#include <filesystem>

namespace rbt::search {
namespace {

const std::atomic<bool> neverInterrupted = false;

/// Calls `visit` for each unit of the target that has stored tests and can be driven.
void forEachStoredUnit(const Options &options,
                       const std::function<void(UnitContext &, const model::UnitSuite &)> &visit) {
  const Target target(options.out);
  const model::Suite suite = model::loadSuite(options.out.suite());
  for (const std::uint32_t index : target.unitsMatching(options.unitGlobs)) {
    const model::Unit &unit = target.units.units[index];
    const auto stored = std::ranges::find(suite.units, unit.name, &model::UnitSuite::unit);
    if (stored == suite.units.end() || !unit.skipped.empty())
      continue;
    try {
      UnitContext context(options, target, index, neverInterrupted);
      visit(context, *stored);
    } catch (const execute::StartFailure &failure) {
      throw model::InputError(failure.reason);
    }
  }
}

std::optional<model::Failure> failureOnReplay(UnitContext &context, Checker &checker,
                                              const model::Test &test) {
  const Words input = context.fromShown(test.inputs);
  // Outside `pre` a test has no verdict.
  if (test.verdict == model::Verdict::OutsidePre)
    return std::nullopt;
  std::optional<model::Failure> failure = checker.run(input, {.fresh = true}).failure;
  if (!failure && context.hasSanitizedBuild())
    failure = checker.run(input, {.build = Build::Sanitized, .fresh = true}).failure;
  if (failure) {
    failure->inputs = test.inputs;
    failure->test = test.name;
  }
  return failure;
}

} // namespace

std::vector<ReplayedTest> replaySuite(const Options &options) {
  std::vector<ReplayedTest> replayed;
  forEachStoredUnit(options, [&](UnitContext &context, const model::UnitSuite &stored) {
    for (const model::Test &test : stored.tests)
      if (const auto type = model::thrownBy(test))
        context.allowedExceptions.push_back(*type);
    Checker checker(context);
    for (const model::Test &test : stored.tests)
      replayed.push_back({test.name, failureOnReplay(context, checker, test)});
  });
  return replayed;
}

ForegroundCommand foregroundCommand(const Options &options, const std::string &name) {
  std::optional<ForegroundCommand> command;
  std::vector<std::string> names;
  forEachStoredUnit(options, [&](UnitContext &context, const model::UnitSuite &stored) {
    for (const model::Test &test : stored.tests) {
      names.push_back(test.name);
      if (test.name != name)
        continue;
      // The sanitized build is the one with variables for a debugger to show.
      const bool sanitized = context.hasSanitizedBuild();
      const bool outside = test.verdict == model::Verdict::OutsidePre;
      const std::string directory = std::filesystem::absolute(options.out.scratch() + "/replay");
      command = {execute::foregroundArguments(
                     std::filesystem::absolute(sanitized ? options.out.sanitizedTarget()
                                                         : options.out.target()),
                     context.unitIndex,
                     context.mode() | RBT_DESCRIBE | (outside ? RBT_OUTSIDE_PRE : 0),
                     context.fromShown(test.inputs), directory + "/input"),
                 directory};
    }
  });
  if (command)
    return *command;
  const auto nearest = model::closestName(name, names);
  throw model::InputError({options.out.suite()},
                          "there is no test named '" + name + "'" +
                              (nearest ? "; did you mean '" + *nearest + "'?" : ""));
}

} // namespace rbt::search

#include "LeftOut.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

namespace rbt::search {
namespace {

/// The unit without results. None when the program no longer has it.
std::optional<model::UnitReport> identityOf(const std::string &name, const Target &target) {
  for (const model::Unit &unit : target.units.units)
    if (unit.name == name)
      return model::UnitReport{.name = name, .kind = unit.kind, .place = unit.place};
  if (target.program.settings.unitGlobs.empty())
    return std::nullopt;
  // Functions of one name are told apart by what follows it: "f(int)" or "f@a.c".
  for (const model::Function &function : target.program.functions)
    if (llvm::StringRef rest = name;
        function.definition == model::Definition::Instrumented &&
        (name == function.name || (rest.consume_front(function.spelling) &&
                                   (rest.empty() || rest.front() == '(' || rest.front() == '@'))))
      return model::UnitReport{.name = name, .place = function.place};
  for (const spec::Schema &schema : target.specification.schemas)
    if (schema.name == name)
      return model::UnitReport{
          .name = name, .kind = model::UnitKind::Schema, .place = schema.place};
  for (const spec::Law &law : target.specification.laws)
    if (law.name == name)
      return model::UnitReport{.name = name, .kind = model::UnitKind::Law, .place = law.place};
  if (name.starts_with("histories of "))
    return model::UnitReport{.name = name, .kind = model::UnitKind::Histories};
  return std::nullopt;
}

/// The first purpose of a failure's witness is "KIND failure: CLAUSE".
std::optional<model::Failure> failureShownBy(const model::Test &test, const model::Place &place) {
  if (!test.failure || test.purposes.empty() || !test.known.empty())
    return std::nullopt;
  llvm::StringRef clause = test.purposes.front();
  if (!clause.consume_front(model::nameOf(*test.failure) + " failure: "))
    return std::nullopt;
  return model::Failure{.kind = *test.failure,
                        .clause = clause.str(),
                        .place = place,
                        .inputs = test.inputs,
                        .test = test.name};
}

std::optional<model::UnitReport> storedFailuresOf(const model::UnitSuite &stored,
                                                  const Target &target) {
  std::optional<model::UnitReport> unit = identityOf(stored.unit, target);
  if (!unit)
    return std::nullopt;
  unit->stop = model::Stop::Skipped;
  unit->reason = "--unit leaves it out of this run; an earlier run found its failures";
  unit->tests = stored.tests;
  for (const model::Test &test : stored.tests)
    if (const auto failure = failureShownBy(test, unit->place))
      unit->failures.push_back(*failure);
  return unit->failures.empty() ? std::nullopt : unit;
}

/// For each unit, the goals that the report says its passing tests cover.
std::map<std::string, std::set<model::ProbeId>> goalsShownIn(const model::Report &report,
                                                             const Target &target) {
  std::map<std::string, std::set<model::ProbeId>> shown;
  for (const model::UnitReport &unit : report.units)
    for (const model::Goal &goal : unit.goals) {
      if (goal.probe >= target.probes.probes.size() || !isCommonGoal(goal))
        continue;
      if (!goal.coveredBy.empty())
        shown[goal.coveredBy].insert(goal.probe);
      else if (!goal.outsidePre &&
               llvm::any_of(goal.tests, [&](auto test) { return !unit.tests[test].failure; }))
        shown[unit.name].insert(goal.probe);
    }
  return shown;
}

LeftOut leftOutOf(model::Report earlier, const std::set<std::string> &chosen,
                  const Target &target) {
  LeftOut leftOut;
  auto shown = goalsShownIn(earlier, target);
  for (model::UnitReport &unit : earlier.units) {
    for (model::Failure &failure : unit.failures)
      std::erase_if(failure.alsoIn, [&](const std::string &name) { return chosen.contains(name); });
    const std::set<model::ProbeId> &own = shown[unit.name];
    if (chosen.contains(unit.name))
      llvm::append_range(leftOut.sharedFailures, unit.failures);
    else if (!earlier.interrupted || unit.stop != model::Stop::Skipped)
      leftOut.units.push_back({std::move(unit), {own.begin(), own.end()}});
  }
  return leftOut;
}

} // namespace

LeftOut leftOutUnits(const Options &options, const Target &target, const model::Suite &stored) {
  LeftOut leftOut;
  // The other units of a shard are in other folders.
  if ((options.unitGlobs.empty() && target.program.settings.unitGlobs.empty()) ||
      options.shards > 1)
    return leftOut;
  std::set<std::string> accounted;
  for (const std::uint32_t index : target.unitsMatching(options.unitGlobs))
    accounted.insert(target.units.units[index].name);
  // A new target takes the old report away.
  if (!options.unitGlobs.empty() && llvm::sys::fs::exists(options.out.report()))
    leftOut = leftOutOf(model::loadReport(options.out.report()), accounted, target);
  for (const UnitResult &result : leftOut.units)
    accounted.insert(result.report.name);
  for (const model::UnitSuite &suite : stored.units)
    if (!accounted.contains(suite.unit))
      if (auto unit = storedFailuresOf(suite, target))
        leftOut.units.push_back({std::move(*unit)});
  return leftOut;
}

} // namespace rbt::search

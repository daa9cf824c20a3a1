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
  if (!test.failure || test.purposes.empty())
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

} // namespace

std::vector<model::UnitReport> leftOutUnits(const Options &options, const Target &target,
                                            const model::Suite &stored) {
  std::vector<model::UnitReport> units;
  // The other units of a shard are in other folders.
  if ((options.unitGlobs.empty() && target.program.settings.unitGlobs.empty()) ||
      options.shards > 1)
    return units;
  std::set<std::string> accounted;
  for (const std::uint32_t index : target.unitsMatching(options.unitGlobs))
    accounted.insert(target.units.units[index].name);
  // A new target takes the old report away.
  if (!options.unitGlobs.empty() && llvm::sys::fs::exists(options.out.report())) {
    model::Report earlier = model::loadReport(options.out.report());
    for (model::UnitReport &unit : earlier.units)
      if ((!earlier.interrupted || unit.stop != model::Stop::Skipped) &&
          accounted.insert(unit.name).second)
        units.push_back(std::move(unit));
  }
  for (const model::UnitSuite &suite : stored.units)
    if (!accounted.contains(suite.unit))
      if (auto unit = storedFailuresOf(suite, target))
        units.push_back(std::move(*unit));
  return units;
}

} // namespace rbt::search

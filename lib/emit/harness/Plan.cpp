#include "Plan.h"

#include "../acsl/Contracts.h"
#include "Catalogue.h"
#include "FunctionDriver.h"
#include "HistoriesDriver.h"
#include "Selection.h"
#include "Stubs.h"
#include "rbt/infer/Names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace rbt::emit {

Plan::Plan(const model::Program &program, const spec::Specification &specification,
           model::ProbeTable &probes, const std::set<std::string> &alsoWanted)
    : context(program, probes),
      contracts(withAcsl(context, specification, bindContracts(context, specification))) {
  context.contracts = contracts.get();
  const Selection selection = selectUnits(context, alsoWanted);
  const std::vector<model::FunctionId> specified =
      contracts ? contracts->functions() : std::vector<model::FunctionId>{};
  std::set<model::FunctionId> unitFunctions;
  for (const Selection::Function &function : selection.functions) {
    add({.name = function.name,
         .place = context.function(function.id).place,
         .function = function.id},
        [&] {
          return functionDriver(context, function.id,
                                llvm::is_contained(specified, function.id)
                                    ? contracts->contractOf(function.id)
                                    : nullptr);
        });
    if (!function.note.empty())
      units.back().notes.push_back(function.note);
    if (drivers.back())
      unitFunctions.insert(function.id);
  }
  for (const std::string &name : selection.sequenceUnits)
    add({.name = name, .kind = model::UnitKind::Schema}, [&] { return contracts->driverOf(name); });
  for (const Module &module : selection.modules)
    add({.name = module.name, .kind = model::UnitKind::Histories},
        [&] { return historiesDriver(context, module); });
  for (const auto &[unit, driver] : llvm::zip(units, drivers)) {
    const std::vector<model::FunctionId> roots =
        driver ? driver->roots : std::vector<model::FunctionId>{};
    findGoals(unit, roots, unitFunctions);
    findEffects(unit, roots);
  }
}

void Plan::add(const model::Unit &identity, const std::function<std::unique_ptr<Driver>()> &make) {
  model::Unit &unit = units.emplace_back(identity);
  std::unique_ptr<Driver> &driver = drivers.emplace_back();
  try {
    driver = make();
  } catch (const Unsupported &reason) {
    unit.skipped = reason.what();
    unit.input = unit.output = context.addRecord({});
    return;
  }
  unit = driver->unit;
  unit.name = identity.name;
  unit.function = identity.function;
  if (identity.function != model::noId)
    unit.place = identity.place;
}

void Plan::findGoals(model::Unit &unit, const std::vector<model::FunctionId> &roots,
                     const std::set<model::FunctionId> &unitFunctions) const {
  const auto bodiesOf = [&](const auto &functions) {
    llvm::SetVector<model::BodyId> bodies;
    for (const model::FunctionId id : functions)
      if (const auto body = context.bodyOf(context.function(id));
          body && !context.stubs().replaces(id))
        bodies.insert(*body);
    return std::vector<model::BodyId>(bodies.begin(), bodies.end());
  };
  unit.reachedBodies = bodiesOf(context.reachedFrom(roots));
  // The calls of a history are the last field of its input.
  if (unit.kind == model::UnitKind::Histories && !roots.empty())
    unit.goalBodies = bodiesOf(
        context.reachedFrom(context.callsToBuild({context.shapes[unit.input].fields.back()})));
  if (unit.function == model::noId)
    return;
  llvm::SetVector<model::FunctionId> own;
  own.insert(unit.function);
  for (std::size_t i = 0; i < own.size(); ++i)
    for (const model::FunctionId callee : context.function(own[i]).callees) {
      // An override is listed as a callee of what it overrides, but a direct call does not reach
      // it.
      const bool isOverride = i == 0 && context.function(own[i]).isVirtual &&
                              context.function(callee).isVirtual &&
                              model::unqualifiedName(context.function(callee).name) ==
                                  model::unqualifiedName(context.function(own[i]).name);
      if (!unitFunctions.contains(callee) && !context.stubs().replaces(callee) && !isOverride)
        own.insert(callee);
    }
  unit.goalBodies = bodiesOf(own);
}

void Plan::findEffects(model::Unit &unit, const std::vector<model::FunctionId> &roots) const {
  unit.changesStatics =
      unit.kind != model::UnitKind::Function ||
      llvm::any_of(context.shapes[unit.input].fields, [](const model::Field &field) {
        return field.role != model::Role::Parameter && field.role != model::Role::Object &&
               field.role != model::Role::Stub && field.role != model::Role::Member;
      });
  bool opensAny = false;
  for (const model::FunctionId id : context.reachedFrom(roots)) {
    const model::Function &function = context.function(id);
    if (!context.stubs().replaces(id)) {
      const bool isUnseen = function.definition == model::Definition::Linked &&
                            !function.inSystemHeader && !function.isDefaulted && !function.isPure;
      opensAny |= opensFiles(function);
      unit.changesStatics |=
          isUnseen || function.hasMutableStaticLocals || !function.writtenGlobals.empty();
      continue;
    }
    unit.stubs.push_back(function.name);
    if (std::string note = context.stubs().noteOn(id); !note.empty())
      unit.notes.push_back(std::move(note));
  }
  if (opensAny && context.stubs().confinesWrites())
    unit.notes.emplace_back(
        "it can write files only in its scratch folder; --allow write lets it write anywhere");
}

void Plan::writeShared(GeneratedFiles &files) {
  for (model::SourceId source = 0; source < context.program.sources.size(); ++source)
    if (context.program.sources[source].instrumented)
      files.include(source, files.exporting() ? "\"rbt_test.h\"" : "\"rbt_support.h\"");
  if (contracts)
    contracts->writeShared(files);
  context.stubs().write(files);
}

} // namespace rbt::emit

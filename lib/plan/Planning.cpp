
#include "rbt/plan/Planning.h"
#include "Catalogue.h"
#include "calls/Allocations.h"
#include "rbt/infer/Interface.h"
#include "rbt/infer/SystemCalls.h"
#include "units/Selection.h"
#include "units/Units.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace rbt::plan {
namespace {

class PlanMaker {
public:
  PlanMaker(const model::Program &program, const spec::Specification &specification,
            const model::ProbeTable &probes, Plan &plan)
      : specification(specification), plan(plan), stubs(program), facts(program, stubs.functions()),
        planner(facts, plan), contracts(planner, specification) {
    for (const auto &[id, body] : llvm::enumerate(probes.bodies))
      bodies.emplace(body.key, id);
  }

  void run(const std::set<std::string> &alsoWanted) {
    std::vector<std::string> sequenceUnits;
    for (const spec::Schema &schema : specification.schemas)
      sequenceUnits.push_back(schema.name);
    for (const spec::Law &law : specification.laws)
      sequenceUnits.push_back(law.name);
    const Selection selection =
        selectUnits(facts, contracts.functions(), std::move(sequenceUnits), alsoWanted);

    unitFunctions = selection.excluded;
    for (const Selection::Function &function : selection.functions) {
      model::Unit &unit = add(function.name, model::UnitKind::Function,
                              [&] { return functionUnit(contracts, stubs, function.id); });
      unit.place = facts.function(function.id).place;
      unit.function = function.id;
      if (!function.note.empty())
        unit.notes.push_back(function.note);
      unit.isInternal = function.whyInternal.has_value();
      unit.isOfLibrary = (unit.process.empty() || facts.program.settings.showsTerms) &&
                         infer::isOfLibrary(facts, function.id);
      if (unit.isInternal)
        unit.notes.push_back("it is no part of the public interface, because " +
                             function.whyInternal->reason);
      if (unit.skipped.empty() && !unit.isInternal)
        unitFunctions.insert(function.id);
    }
    for (const std::string &name : selection.sequenceUnits)
      add(name, model::UnitKind::Schema, [&] {
        const auto law = std::ranges::find(specification.laws, name, &spec::Law::name);
        return law != specification.laws.end()
                   ? lawUnit(contracts, stubs, *law)
                   : schemaUnit(
                         contracts, stubs,
                         *std::ranges::find(specification.schemas, name, &spec::Schema::name));
      });
    for (const infer::Module &module : selection.modules)
      add(module.name, model::UnitKind::Histories,
          [&] { return historiesUnit(contracts, stubs, module); });
    if (facts.program.settings.unitGlobs.empty())
      for (const auto &[path, cause] : facts.program.leftOutFiles)
        add(std::filesystem::path(path).filename(), model::UnitKind::Histories,
            [&]() -> PlannedUnit { throw Unsupported("the file is left out: " + cause); })
            .place = {path};
    for (model::Unit &unit : plan.table.units)
      if (unit.function != model::noId)
        findGoals(unit);
    stubs.complete(planner);
    wrapAllocators(planner);
  }

private:
  model::Unit &add(const std::string &name, model::UnitKind kind,
                   const std::function<PlannedUnit()> &make) {
    PlannedUnit planned{{.kind = kind}};
    try {
      planned = make();
    } catch (const Unsupported &reason) {
      planned.unit.skipped = reason.what();
      planned.unit.input = planned.unit.output = planner.addRecord({});
    }
    model::Unit &unit = planned.unit;
    unit.name = name;
    const std::vector<model::FunctionId> reached = facts.reachedFrom(planned.roots);
    unit.reachedBodies = bodiesOf(reached);
    std::set<std::string> headers(unit.headers.begin(), unit.headers.end());
    for (const model::FunctionId root : planned.roots)
      headers.insert(infer::publicHeaderOf(facts, root));
    headers.erase("");
    unit.headers.assign(headers.begin(), headers.end());
    // The calls of a history are the last field of its input.
    if (kind == model::UnitKind::Histories && !reached.empty())
      unit.goalBodies = bodiesOf(
          facts.reachedFrom(planner.callsToBuild({planner.shapes[unit.input].fields.back()})));
    findEffects(unit, planned.program, reached);
    plan.programs.push_back(std::move(planned.program));
    return plan.table.units.emplace_back(std::move(unit));
  }

  std::vector<model::BodyId> bodiesOf(llvm::ArrayRef<model::FunctionId> functions) const {
    llvm::SetVector<model::BodyId> found;
    for (const model::FunctionId id : functions)
      if (const auto body = bodies.find(facts.function(id).bodyKey);
          body != bodies.end() && !facts.isStub(id))
        found.insert(body->second);
    return {found.begin(), found.end()};
  }

  /// They lie in the function and in what it calls, short of other units.
  void findGoals(model::Unit &unit) const {
    llvm::SetVector<model::FunctionId> own;
    own.insert(unit.function);
    for (std::size_t i = 0; i < own.size(); ++i)
      for (const model::FunctionId callee : planner.function(own[i]).callees) {
        // An override is listed as a callee of what it overrides, but a direct call does not reach
        // it.
        const bool isOverride = i == 0 && planner.function(own[i]).isVirtual &&
                                planner.function(callee).isVirtual &&
                                model::unqualifiedName(planner.function(callee).name) ==
                                    model::unqualifiedName(planner.function(own[i]).name);
        if (!unitFunctions.contains(callee) && !planner.facts.isStub(callee) && !isOverride)
          own.insert(callee);
      }
    unit.goalBodies = bodiesOf(own.getArrayRef());
    unit.calledBodies = bodiesOf(facts.reachedFrom({unit.function}));
  }

  void findEffects(model::Unit &unit, TestProgram &program,
                   const std::vector<model::FunctionId> &reached) const {
    unit.changesStatics =
        unit.kind != model::UnitKind::Function ||
        llvm::any_of(planner.shapes[unit.input].fields, [](const model::Field &field) {
          return field.role != model::Role::Parameter && field.role != model::Role::Object &&
                 field.role != model::Role::Stub && field.role != model::Role::Member &&
                 field.role != model::Role::Mishap && field.role != model::Role::Device;
        });
    bool opensAny = false;
    std::set<std::string> assembly;
    for (const model::FunctionId id : reached) {
      const model::Function &function = planner.function(id);
      if (!planner.facts.isStub(id)) {
        const bool isUnseen = function.definition == model::Definition::Linked &&
                              !function.inSystemHeader && !function.isDefaulted && !function.isPure;
        assembly.insert(function.assembly.begin(), function.assembly.end());
        opensAny |= infer::opensFiles(function);
        program.usesTimeOfBuild |= function.usesTimeOfBuild;
        if (!program.varyingCall && stubs.surroundings.varies(id))
          program.varyingCall = id;
        unit.changesStatics |= isUnseen || function.hasMutableStaticLocals ||
                               !function.writtenGlobals.empty() ||
                               llvm::any_of(function.readGlobals, [&](model::GlobalId global) {
                                 return facts.type(facts.program.globals[global].type).isVolatile;
                               });
        continue;
      }
      unit.stubs.push_back(function.name);
      if (std::string note = stubs.noteOn(id); !note.empty())
        unit.notes.push_back(std::move(note));
    }
    if (!assembly.empty())
      unit.notes.push_back("its assembly is a stub: " + llvm::join(assembly, ", "));
    unit.mayVary = program.varyingCall.has_value();
    if (opensAny && !llvm::is_contained(facts.program.settings.allowedCalls, "write"))
      unit.notes.emplace_back(
          "it can write files only in its scratch folder; --allow write lets it write anywhere");
  }

  const spec::Specification &specification;
  Plan &plan;
  Stubs stubs;
  const infer::Facts facts;
  Catalogue planner;
  Contracts contracts;
  std::map<std::string, model::BodyId> bodies;
  /// With those that --exclude names.
  std::set<model::FunctionId> unitFunctions;
};

} // namespace

std::vector<model::FunctionId> unitFunctionsOf(const model::Program &program) {
  std::vector<model::FunctionId> functions;
  for (const Selection::Function &unit : selectUnits(infer::Facts(program)).functions)
    functions.push_back(unit.id);
  return functions;
}

Plan makePlan(const model::Program &program, const spec::Specification &specification,
              const model::ProbeTable &probes, const std::set<std::string> &alsoWanted) {
  Plan plan;
  plan.releasesWithFree = llvm::any_of(program.functions, [](const model::Function &function) {
    return function.name == "free" || function.name == "realloc";
  });
  PlanMaker(program, specification, probes, plan).run(alsoWanted);
  return plan;
}

} // namespace rbt::plan

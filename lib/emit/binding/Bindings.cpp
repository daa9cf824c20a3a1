#include "Bindings.h"

#include "../harness/Literals.h"
#include "../harness/Stubs.h"
#include "../sequences/Drivers.h"
#include "Monitors.h"
#include "ProcessContract.h"
#include "StubOutcomes.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace binding {

static bool isWritten(const spec::Process &process) {
  return process.notation == spec::Notation::Sofl && !process.isImplicit;
}

std::string BoundContract::beginOwnCall(Code &code, const CallSite &site, std::string_view leave,
                                        CallChecks::State state,
                                        const std::string &isUnchecked) const {
  std::string call = own.defineCall(code);
  if (!isUnchecked.empty())
    code.line("if ({})\n{}.admission = 0;", isUnchecked, call);
  code.line("{}if (!{})\n{}", isUnchecked.empty() ? "" : "else ",
            own.before(code, call, site, state), leave);
  if (hasMonitor)
    bypassMonitor(code, *bound.process.function);
  return call;
}

void BoundContract::endOwnCall(Code &code, const std::string &call, const CallSite &site) const {
  code.line("rbt_require({});", own.after(code, call, site));
}

Bindings::Bindings(Context &context, const spec::Specification &specification)
    : binder(context, specification) {
  for (const spec::Process &process : specification.processes) {
    try {
      if (isWritten(process))
        boundTo(process);
    } catch (const Unsupported &reason) {
      obstacles[&process] = reason.what();
    }
  }
  if (obstacles.empty())
    refuseHomelessState();
}

/// A `var` that none of its processes can find is a misspelt name.
void Bindings::refuseHomelessState() {
  const spec::Specification &specification = binder.specification;
  for (const spec::Variable *variable : specification.state) {
    const spec::Process *concerned = nullptr;
    bool isFound = false;
    for (const spec::Process &process : specification.processes)
      if (isWritten(process) && llvm::is_contained(specification.stateOf(process), variable)) {
        concerned = &process;
        isFound |= contracts.at(&process)->bound.find(*variable) != nullptr;
      }
    const spec::Mapping *mapping = specification.mappingOf(*variable);
    const bool isRenamed = mapping && mapping != specification.mappingOf(*variable->type);
    if (concerned && !isFound)
      Scope(binder.context, *concerned->function, true)
          .resolve(binder,
                   isRenamed ? mapping->target : spec::CodeName{variable->name, variable->place});
  }
}

const BoundContract &Bindings::boundTo(const spec::Process &process) {
  if (obstacles.contains(&process))
    throw Unsupported(obstacles[&process]);
  if (!contracts.contains(&process)) {
    auto contract = std::make_unique<BoundContract>(binder, process);
    const model::FunctionId id = *process.function;
    contract->hasMonitor = !process.isImplicit && hasCallers(binder.context, id) &&
                           !binder.context.stubs().replaces(id) &&
                           obstacleToMonitoring(binder.context, id).empty();
    contracts[&process] = std::move(contract);
  }
  return *contracts[&process];
}

const BoundContract *Bindings::find(model::FunctionId function) const {
  const auto found = contracts.find(binder.specification.processOf(function));
  return found == contracts.end() ? nullptr : found->second.get();
}

std::vector<model::FunctionId> Bindings::functions() const {
  std::vector<model::FunctionId> specified;
  for (const spec::Process &process : binder.specification.processes)
    if (isWritten(process) && !binder.context.stubs().replaces(*process.function))
      specified.push_back(*process.function);
  return specified;
}

std::unique_ptr<Contract> Bindings::contractOf(model::FunctionId function) {
  return processContract(*this, boundTo(*binder.specification.processOf(function)));
}

std::vector<std::string> Bindings::sequenceUnits() const {
  std::vector<std::string> names;
  for (const spec::Schema &schema : binder.specification.schemas)
    names.push_back(schema.name);
  for (const spec::Law &law : binder.specification.laws)
    names.push_back(law.name);
  return names;
}

std::unique_ptr<Driver> Bindings::driverOf(const std::string &sequenceUnit) {
  const spec::Specification &specification = binder.specification;
  const auto law = std::ranges::find(specification.laws, sequenceUnit, &spec::Law::name);
  if (law != specification.laws.end())
    return sequences::lawDriver(*this, *law);
  return sequences::schemaDriver(
      *this, *std::ranges::find(specification.schemas, sequenceUnit, &spec::Schema::name));
}

void Bindings::writeShared(GeneratedFiles &files) const {
  if (files.exporting())
    return;
  for (const model::FunctionId id : functions()) {
    const BoundContract *contract = find(id);
    const model::Function &function = binder.context.function(id);
    if (!contract)
      continue;
    for (const UserCodePtr &block : contract->bound.blocks)
      block->define(files, function.source);
    if (contract->own.hasInvariants())
      files.betweenStatements[function.bodyKey] = fmt::format(
          "{} && (rbt_mode & RBT_INVARIANTS_AT_STATEMENTS) && rbt_check_watched({}, RBT_LINE)",
          hooksMayRun(function), runtimeNumberOf(id));
    if (!contract->hasMonitor)
      continue;
    writeMonitor(files, id, [&](Code &code, CallSite &site, const std::function<void()> &makeCall) {
      const std::string call = contract->nested.defineCall(code);
      code.line("{};", contract->nested.before(code, call, site));
      makeCall();
      code.line("if (!{})\nrbt_blame({});", contract->nested.after(code, call, site),
                stringLiteral("after a call of " + function.name));
    });
  }
}

void Bindings::describeOwnCalls(model::Unit &unit,
                                const std::vector<model::FunctionId> &functions) const {
  for (const model::FunctionId function : functions)
    if (const BoundContract *contract = find(function))
      describeChecks(unit, contract->own);
  describeNestedCalls(unit, functions);
  // Partitions and gaps belong to the functions' own units.
  std::erase_if(unit.contractProbes, [&](model::ProbeId probe) {
    return binder.context.probes.probes[probe].kind != model::ProbeKind::Scenario;
  });
}

void Bindings::aroundOwnCall(Code &code, model::FunctionId function, CallSite &site,
                             const std::function<void()> &call) const {
  const BoundContract *contract = find(function);
  if (!contract)
    return call();
  const std::string kept = contract->beginOwnCall(code, site, "rbt_abandon();");
  if (!code.exporting())
    code.line("if (!{}.admission)\nrbt_abandon();", kept);
  call();
  contract->endOwnCall(code, kept, site);
}

void Bindings::aroundStub(Code &code, model::FunctionId function, CallSite &site,
                          const std::function<void()> &body) const {
  const BoundContract *contract = find(function);
  if (!contract)
    return body();
  const std::string call = contract->nested.defineCall(code);
  code.line("if (rbt_is_judging())\n{};", contract->nested.before(code, call, site));
  code.line("else\n{}.admission = 0;", call);
  body();
  imposeOutcomes(code, *contract, call, site);
  code.line("if (!{} && rbt_reading != RBT_LENGTH_UNKNOWN)\nrbt_abandon();",
            contract->nested.after(code, call, site));
}

void Bindings::describeNestedCalls(model::Unit &unit,
                                   const std::vector<model::FunctionId> &roots) const {
  const Context &context = binder.context;
  std::set<model::FunctionId> callees;
  for (const model::FunctionId caller : context.reachedFrom(roots))
    if (!context.stubs().replaces(caller))
      callees.insert(context.function(caller).callees.begin(),
                     context.function(caller).callees.end());
  for (const model::FunctionId id : callees) {
    const spec::Process *process = binder.specification.processOf(id);
    if (!process || !isWritten(*process))
      continue;
    const BoundContract *contract = find(id);
    if (!contract || !(contract->hasMonitor || context.stubs().replaces(id))) {
      unit.notes.push_back(
          fmt::format("nested calls of {} are not checked, since {}", process->name,
                      contract ? obstacleToMonitoring(context, id) : obstacles.at(process)));
      continue;
    }
    describeChecks(unit, contract->nested);
    for (const BoundVariable &each : contract->bound.variables)
      if (each.placement && each.placement->needsNotedLength && !each.room)
        unit.notes.push_back(
            fmt::format("nested calls of {} are checked only where the test made '{}', since "
                        "nothing gives its length",
                        process->name, each.variable->name));
  }
}

void describeChecks(model::Unit &unit, const CallChecks &checks) {
  for (const OracleFunction &function : checks.oracleFunctions()) {
    llvm::append_range(unit.contractProbes, function.probes);
    llvm::append_range(unit.contractAtoms, function.atoms);
  }
  for (auto *ids : {&unit.contractProbes, &unit.contractAtoms}) {
    llvm::sort(*ids);
    ids->erase(llvm::unique(*ids), ids->end());
  }
}

} // namespace binding

std::unique_ptr<Contracts> bindContracts(Context &context,
                                         const spec::Specification &specification) {
  if (llvm::none_of(specification.processes, [](const spec::Process &process) {
        return process.notation == spec::Notation::Sofl;
      }))
    return nullptr;
  return std::make_unique<binding::Bindings>(context, specification);
}

} // namespace rbt::emit

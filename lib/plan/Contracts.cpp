
#include "Contracts.h"
#include "acsl/Inputs.h"
#include "sofl/Binding.h"
#include "sofl/Scope.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

bool hasCallers(const Planner &planner, model::FunctionId function) {
  return llvm::any_of(planner.program.functions, [&](const model::Function &caller) {
    return llvm::is_contained(caller.callees, function);
  });
}

/// Why the function's calls cannot be caught; empty when they can.
std::string obstacleToMonitoring(const Planner &planner, model::FunctionId id) {
  const model::Function &function = planner.function(id);
  if (function.definition != model::Definition::Instrumented)
    return "it is not instrumented";
  if (function.kind == model::FunctionKind::Constructor ||
      function.kind == model::FunctionKind::Destructor)
    return "it is a constructor or a destructor";
  if (function.isVariadic || function.isRvalueQualified)
    return function.isVariadic ? "it is variadic" : "it is qualified with &&";
  for (const auto &[index, parameter] : llvm::enumerate(function.parameters))
    if (parameter.name == fmt::format("arg{}", index + 1) ||
        planner.type(parameter.type).spelling.empty())
      return "a parameter or its type has no name";
  if (llvm::any_of(function.parameters, [&](const model::Parameter &parameter) {
        return isArgumentList(planner.program, parameter.type);
      }))
    return "it takes a va_list";
  if (planner.type(function.result).spelling.empty())
    return "the type of its result has no name";
  const bool hasState = function.hasMutableStaticLocals || !function.globals.empty();
  for (const model::Function &other : planner.program.functions)
    if (&other != &function && other.bodyKey == function.bodyKey &&
        (other.symbol != function.symbol || (hasState && !function.isExternal)))
      return "other functions are made from the same text";
  return "";
}

} // namespace

Contracts::Contracts(Planner &planner, const spec::Specification &specification)
    : binder(planner, specification), planner(planner) {
  planner.plan.isSpecified = !specification.processes.empty();
  for (const spec::Claim &claim : specification.claims)
    planner.plan.claims.push_back(&claim);
  bool isAllBound = true;
  for (const spec::Process &process : specification.processes) {
    try {
      if (!process.isImplicit)
        add(process);
    } catch (const Unsupported &reason) {
      obstacles[*process.function] = reason.what();
      isAllBound = false;
    }
  }
  if (isAllBound)
    refuseHomelessState();
}

void Contracts::add(const spec::Process &process) {
  const model::FunctionId id = *process.function;
  Contract contract{&process, id};
  if (process.notation == spec::Notation::Sofl)
    contract.binding = bind(binder, process);
  else
    contract.frame = frameOf(planner, process);
  if (!process.memory.obstacle.empty())
    obstacles[id] = process.memory.obstacle;
  contract.hasMonitor = !planner.program.settings.showsTerms && !obstacles.contains(id) &&
                        hasCallers(planner, id) && !planner.facts.isStub(id) &&
                        obstacleToMonitoring(planner, id).empty();
  planner.plan.contracts.push_back(planner.plan.add(std::move(contract)));
}

/// A `var` that none of its processes can find is a misspelt name.
void Contracts::refuseHomelessState() const {
  const spec::Specification &specification = binder.specification;
  for (const spec::Variable *variable : specification.state) {
    const spec::Process *concerned = nullptr;
    bool isFound = false;
    for (const spec::Process &process : specification.processes)
      if (process.notation == spec::Notation::Sofl && !process.isImplicit &&
          llvm::is_contained(specification.stateOf(process), variable)) {
        concerned = &process;
        isFound |= of(process).binding->find(*variable) != nullptr;
      }
    const spec::Mapping *mapping = specification.mappingOf(*variable);
    const bool isRenamed = mapping && mapping != specification.mappingOf(*variable->type);
    if (concerned && !isFound && !variable->start)
      Scope(binder.planner, *concerned->function, true)
          .resolve(binder,
                   isRenamed ? mapping->target : spec::CodeName{variable->name, variable->place});
  }
}

std::vector<model::FunctionId> Contracts::functions() const {
  std::vector<model::FunctionId> specified;
  for (const spec::Process &process : binder.specification.processes)
    // A header's ACSL contract may be of a function that is only declared.
    if (const model::FunctionId id = *process.function;
        !process.isImplicit && !planner.facts.isStub(id) &&
        (process.notation == spec::Notation::Sofl ||
         planner.function(id).definition == model::Definition::Instrumented))
      specified.push_back(id);
  return specified;
}

const Contract &Contracts::of(const spec::Process &process) const {
  if (const auto obstacle = obstacles.find(*process.function); obstacle != obstacles.end())
    throw Unsupported(obstacle->second);
  return *planner.plan.contractOf(*process.function);
}

const Contract &Contracts::implicit(const spec::Process &process, const spec::Process &bound) {
  return *planner.plan.add(
      Contract{.process = &process, .function = *process.function, .binding = bind(binder, bound)});
}

std::set<model::GlobalId> Contracts::globalsOfState() const {
  std::set<model::GlobalId> globals;
  for (const Contract *contract : planner.plan.contracts) {
    globals.insert(contract->process->memory.globals.begin(),
                   contract->process->memory.globals.end());
    for (const Path &path :
         contract->binding ? builtPathsOf(*contract->binding) : std::vector<Path>())
      if (path.root().kind == Path::Kind::Global)
        globals.insert(path.root().index);
  }
  return globals;
}

std::vector<const Contract *> Contracts::nestedIn(const std::vector<model::FunctionId> &roots,
                                                  model::Unit &unit) const {
  if (!planner.plan.isSpecified || planner.program.settings.showsTerms)
    return {};
  std::set<model::FunctionId> callees;
  for (const model::FunctionId caller : planner.facts.reachedFrom(roots))
    if (!planner.facts.isStub(caller))
      callees.insert(planner.function(caller).callees.begin(),
                     planner.function(caller).callees.end());
  std::vector<const Contract *> nested;
  for (const model::FunctionId id : callees) {
    const spec::Process *process = binder.specification.processOf(id);
    if (!process)
      continue;
    const Contract *contract = planner.plan.contractOf(id);
    if (obstacles.contains(id) || !(contract->hasMonitor || planner.facts.isStub(id))) {
      unit.notes.push_back(fmt::format("nested calls of {} are not checked, since {}",
                                       process->name,
                                       !obstacles.contains(id) ? obstacleToMonitoring(planner, id)
                                       : contract ? "its precondition cannot be executed"
                                                  : obstacles.at(id)));
      continue;
    }
    nested.push_back(contract);
    for (const BoundVariable &each :
         contract->binding ? llvm::ArrayRef(contract->binding->variables) : std::nullopt)
      if (each.placement && each.placement->needsNotedLength && !each.room)
        unit.notes.push_back(
            fmt::format("nested calls of {} are checked only where the test made '{}', since "
                        "nothing gives its length",
                        process->name, each.variable->name));
  }
  return nested;
}

} // namespace rbt::plan

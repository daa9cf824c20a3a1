
#include "../values/Handles.h"
#include "../values/Objects.h"
#include "../values/Observers.h"
#include "Units.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

RecipePtr newHandle(Planner &planner, model::TypeId pointer) {
  if (RecipePtr handle = handleRecipe(planner, pointer, HandleAge::New))
    return releasedRecipe(planner, handle);
  const model::TypeId record = planner.type(pointer).target;
  if (!planner.type(record).isComplete || holdsPointer(planner.program, record))
    throw Unsupported(fmt::format("no function creates or initialises a {}; add one, or write a "
                                  "schema that starts with the call that sets it up",
                                  planner.type(record).name));
  return pointerRecipe(planner, pointer, blankRecipe(planner, record));
}

/// Gives whether the module has an initialiser.
bool addStart(Planner &planner, const infer::Module &module, bool isHandle, Steps &steps) {
  if (module.object) {
    const RecipePtr made =
        isHandle ? newHandle(planner, *module.object) : constructedRecipe(planner, *module.object);
    steps.add({step::MakeObject{made}}, {"this", made->shape, model::Role::Object});
    return false;
  }
  for (const model::FunctionId id : module.operations)
    if (const auto first = infer::privateStateOf(planner.facts, id).initialiser) {
      addInitialiser(planner, first->function, steps);
      return true;
    }
  return false;
}

} // namespace

PlannedUnit historiesUnit(Contracts &contracts, Stubs &stubs, const infer::Module &module) {
  Planner &planner = contracts.binder.planner;
  const bool isHandle =
      module.object && planner.type(*module.object).kind == model::TypeKind::Pointer;
  PlannedUnit result{{.kind = model::UnitKind::Histories,
                      .place = planner.function(module.operations.front()).place},
                     {.source = module.source}};
  model::Unit &unit = result.unit;
  // A constructor's or an initialiser's own unit reports what it does with bad arguments.
  Steps own{{{step::Blame{planner.program.functions.size()}}}};
  const bool hasInitialiser = addStart(planner, module, isHandle, own);

  Repetition history{.purpose = Call::Purpose::History,
                     .object = isHandle ? planner.type(*module.object).target : module.object,
                     .shown = module.variables};
  std::vector<model::Field> calls;
  std::vector<model::Field> results;
  for (const model::FunctionId id : module.operations) {
    const model::Function &function = planner.function(id);
    if (hasInitialiser && infer::endsObject(planner.facts, id))
      continue;
    Call call;
    try {
      call = *planner.setUpCall(id, isHandle ? std::optional<std::size_t>(0) : std::nullopt);
    } catch (const Unsupported &reason) {
      unit.notes.push_back(fmt::format("no history calls {}: {}", function.name, reason.what()));
      continue;
    }
    call.purpose = Call::Purpose::History;
    call.number = calls.size();
    if (const std::optional<Observer> observer = observerFor(planner, function.result))
      call.outputs = {{.observer = *observer}};
    const std::string &name = unit.operations.emplace_back(model::unqualifiedName(function.name));
    calls.push_back({name, call.shape});
    results.push_back(
        {name, call.outputs.empty() ? planner.addRecord({}) : call.outputs[0].observer.shape});
    history.choices.push_back({planner.plan.add(std::move(call))});
  }
  if (calls.empty())
    throw Unsupported(unit.notes.empty() ? "it has no function that a history can call"
                                         : unit.notes.front());

  const model::Shape limits{.minLength = 1, .maxLength = planner.program.settings.sequences};
  history.shape = planner.addSequence(planner.addChoice(calls), limits);
  own.fields.push_back({"calls", history.shape, model::Role::History});
  unit.output =
      planner.addRecord({{"results", planner.addSequence(planner.addChoice(results), limits)}});
  result.program.steps = {{step::Blame{}}, {step::Repeat{planner.plan.add(std::move(history))}}};
  result.roots = planner.callsToBuild(own.fields);
  for (const model::FunctionId id : result.roots)
    if (const Contract *contract = planner.plan.contractOf(id);
        contract && contract->process->memory.obstacle.empty())
      result.program.ownContracts.push_back(contract);
  result.program.nestedContracts = contracts.nestedIn(result.roots, unit);
  result.startWith(planner, stubs, std::move(own), Globals::LeftAlone);
  return result;
}

} // namespace rbt::plan

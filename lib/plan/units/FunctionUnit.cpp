// The unit of one function, with or without a contract.

#include "../calls/Allocations.h"
#include "../calls/Arguments.h"
#include "../calls/Devices.h"
#include "../values/Handles.h"
#include "../values/Iterators.h"
#include "../values/Objects.h"
#include "../values/Observers.h"
#include "Assumptions.h"
#include "ContractInputs.h"
#include "Effects.h"
#include "Units.h"
#include "rbt/infer/Interface.h"
#include "rbt/infer/Parameters.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace rbt::plan {
namespace {

using model::FunctionKind;

void addPrivateState(Planner &planner, model::FunctionId id, Steps &steps) {
  const infer::PrivateState state = infer::privateStateOf(planner.facts, id);
  if (state.initialiser)
    addInitialiser(planner, state.initialiser->function, steps);
  if (const Repetition *history = planner.history(state.mutators, std::nullopt))
    steps.add({step::Repeat{history}}, {"earlier calls", history->shape, model::Role::History});
}

void addObject(Planner &planner, const model::Function &function, bool setsState, Steps &steps) {
  if (function.kind == FunctionKind::Constructor && planner.type(*function.owner).isAbstract)
    throw Unsupported(
        "its class is abstract; it runs when the constructor of a derived class does");
  if (function.kind != FunctionKind::Method && function.kind != FunctionKind::Destructor)
    return;
  const model::Type &owner = planner.type(*function.owner);
  RecipePtr object = !setsState && function.name.ends_with("operator--")
                         ? iteratorRecipe(planner, *function.owner, RangeEnd::End)
                         : nullptr;
  if (!setsState)
    object = object ? object : planner.recipeFor(*function.owner);
  else if (owner.isDefaultConstructible && !owner.isAbstract)
    object = blankRecipe(planner, *function.owner);
  else
    object = constructedRecipe(planner, *function.owner);
  const model::Shape &shape = planner.shapes[object->shape];
  const bool isInput = shape.kind != model::ShapeKind::Record || !shape.fields.empty() ||
                       !planner.callsToBuild({{"", object->shape}}).empty();
  steps.steps.push_back(
      {step::MakeObject{object, isInput, function.kind == FunctionKind::Destructor}});
  if (isInput)
    steps.fields.push_back({"this", object->shape, model::Role::Object});
}

std::optional<Destroyer> destroyerOfResult(Planner &planner, model::FunctionId id) {
  const model::Function &function = planner.function(id);
  const model::Type &result = planner.type(function.result);
  const model::PointerUse &use = function.returns.pointer;
  if (result.kind != model::TypeKind::Pointer ||
      planner.type(result.target).kind != model::TypeKind::Record || !use.fresh || use.borrowed ||
      use.escapes || !infer::lifeCycleOf(planner.facts, result.target).isOnlyMadeByLibrary)
    return std::nullopt;
  return destroyerOf(planner, function.result);
}

/// The result comes first, and the globals and getters after the arguments.
void addOutputs(Planner &planner, model::FunctionId id, PlannedCall &planned) {
  const model::Function &function = planner.function(id);
  const model::Type &result = planner.type(function.result);
  // One that points into a buffer with a length may lack a NUL.
  const bool isString = result.kind == model::TypeKind::Pointer &&
                        isText(planner.type(result.target)) &&
                        infer::givesString(planner.facts, id) &&
                        llvm::none_of(planned.call.arguments, [](const Argument &argument) {
                          return argument.kind >= Argument::Kind::Buffer;
                        });
  const bool mayBeRegisters =
      isReference(result) && llvm::any_of(planner.facts.reachedFrom({id}), [&](auto part) {
        return !planner.function(part).fixedAddresses.empty();
      });
  const std::size_t arguments = planned.outputs.size();
  planned.addOutput("result", Output::Kind::Result, 0,
                    mayBeRegisters ? std::nullopt
                    : isString     ? stringObserver(planner, function.result)
                                   : observerFor(planner, function.kind == FunctionKind::Constructor
                                                              ? *function.owner
                                                              : function.result));
  std::ranges::rotate(planned.outputs, planned.outputs.begin() + arguments);
  std::ranges::rotate(planned.call.outputs, planned.call.outputs.begin() + arguments);
  for (const model::GlobalId written : function.writtenGlobals)
    if (const model::Global &global = planner.program.globals[written];
        global.source == function.source && isScalar(planner.type(global.type)) &&
        !global.inSystemHeader &&
        (infer::isPublicState(planner.facts, written) || !infer::isOfLibrary(planner.facts, id)))
      planned.addOutput(global.name, Output::Kind::Global, written,
                        observerFor(planner, global.type));
  if (!planner.plan.contractOf(id) && !infer::endsObject(planner.facts, id))
    for (const model::FunctionId getter : infer::gettersAffectedBy(planner.facts, id))
      planned.addOutput(model::unqualifiedName(planner.function(getter).name) + "()",
                        Output::Kind::Getter, getter,
                        observerFor(planner, planner.function(getter).result));
}

} // namespace

void addInitialiser(Planner &planner, model::FunctionId initialiser, Steps &steps) {
  const Call *call = planner.setUpCall(initialiser);
  // Firmware has little memory, so it is often in vain.
  if (const model::Function &function = planner.function(initialiser);
      planner.program.sources[function.source].isBareMetal) {
    Call checked = *call;
    checked.failure = infer::failureOf(planner.facts, function);
    call = planner.plan.add(std::move(checked));
  }
  steps.add({step::Invoke{call}},
            {planner.function(initialiser).name + "() first", call->shape, model::Role::History});
}

void PlannedUnit::startWith(Planner &planner, Stubs &stubs, Steps own, Globals globals,
                            const std::set<model::GlobalId> &bound) {
  Steps all = environmentOf(planner, stubs, roots, globals, bound);
  llvm::append_range(program.start, all.steps);
  llvm::append_range(program.start, own.steps);
  llvm::append_range(all.fields, own.fields);
  unit.input = planner.addRecord(std::move(all.fields));
}

PlannedUnit functionUnit(Contracts &contracts, Stubs &stubs, model::FunctionId id) {
  Planner &planner = contracts.binder.planner;
  const model::Function &function = planner.function(id);
  const llvm::SaveAndRestore keptFocus(planner.focus, std::optional(id));
  const spec::Process *process = contracts.binder.specification.processOf(id);
  const Contract *contract = process ? &contracts.of(*process) : nullptr;
  ContractInputs given = contract ? inputsOf(contracts.binder, *contract) : ContractInputs{};
  for (const auto &[parameter, place] : given.assigned)
    given.parameters.insert(parameter);
  PlannedCall planned = planCall(planner, id, given.parameters);
  for (const auto &[parameter, place] : given.assigned)
    planned.call.arguments.push_back(
        {.kind = Argument::Kind::Blank,
         .parameter = parameter,
         .recipe =
             blankRecipe(planner, valueType(planner.program, function.parameters[parameter].type)),
         .evidence = {{model::Rank::Contract, "the contract says so", place}}});

  Steps own, interrupts;
  if (!contract && !planner.program.settings.showsTerms)
    addInterrupts(planner, planned.call, own, interrupts);
  if (!given.setsState)
    addPrivateState(planner, id, own);
  addObject(planner, function, given.setsState, own);
  llvm::append_range(own.fields, given.fields);
  llvm::append_range(own.fields, planned.inputs);
  const std::size_t beforeMishaps = own.fields.size();
  llvm::append_range(own.fields, interrupts.fields);
  addFailingAllocation(contracts, planned.call, own);
  const std::size_t others = planned.inputs.size() + own.fields.size() - beforeMishaps;
  PlannedUnit result{.program = {.source = function.source}, .roots = {id}};
  llvm::append_range(result.roots, planner.callsToBuild(own.fields));
  llvm::append_range(result.roots, planned.call.interrupts);
  if ((!contract || (contract->binding && llvm::any_of(process->outputs,
                                                       [](const spec::Variable *output) {
                                                         return output->type->pointee();
                                                       }))) &&
      (planned.call.destroyer = destroyerOfResult(planner, id)))
    result.roots.push_back(planned.call.destroyer->function);
  if (result.roots.size() > 1)
    result.program.start.push_back({step::Blame{id}});
  result.startWith(planner, stubs, std::move(own),
                   contract ? Globals::LeftAlone : Globals::Generated,
                   contract ? given.globals : contracts.globalsOfState());

  const model::HarnessSettings &settings = planner.program.settings;
  if (settings.showsTerms)
    showOnlyTerms(planner, planned);
  else
    addOutputs(planner, id, planned);
  if (contract && settings.showsOutcomes)
    addFinals(planner, planned);
  if (!settings.showsTerms && (!contract || settings.showsOutcomes))
    for (const model::FunctionId observer : addEffects(
             planner, std::vector(planner.shapes[result.unit.input].fields), result.roots, planned))
      result.unit.headers.push_back(infer::publicHeaderOf(planner.facts, observer));
  result.unit.output = planner.addRecord(planned.outputs);
  if (const auto &list = planned.call.variableArguments;
      takesVariableArguments(planner.program, function) && (!list || list->choices.empty()))
    result.unit.notes.emplace_back(
        "it is given no variable arguments; test a function that calls it with some");
  if (!contract) {
    result.unit.hasUncheckedCalls = result.roots.size() > 1;
    result.unit.assumptions = assumptionsOf(planner, planned.call);
  } else {
    describe(planner, *contract, given, others, result.unit);
    result.program.ownContracts = {contract};
  }
  result.program.nestedContracts = contracts.nestedIn({id}, result.unit);
  result.program.hasContracts = llvm::any_of(
      result.roots, [&](model::FunctionId root) { return planner.plan.contractOf(root); });
  planned.call.purpose = Call::Purpose::Test;
  planned.call.contract = contract;
  planned.call.breaches = std::move(given.breaches);
  planned.call.memory = std::move(given.memory);
  result.program.steps = {{step::Invoke{planner.plan.add(std::move(planned.call))}}};
  return result;
}

} // namespace rbt::plan

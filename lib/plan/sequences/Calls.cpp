
#include "Calls.h"
#include "../calls/Arguments.h"
#include "../sofl/Binding.h"
#include "../values/Handles.h"
#include "../values/Objects.h"
#include "rbt/infer/Objects.h"
#include "rbt_calls.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace rbt::plan {
namespace {

using model::FunctionKind;
using model::TypeKind;
using Passing = ObjectArgument::Passing;

/// The record of the user's that a pointer or reference leads to, or a pointer to such a pointer.
std::optional<ObjectArgument> recordBehind(const model::Program &program, model::TypeId id) {
  const model::Type &type = program.types[id];
  const model::Type &target = program.types[type.target];
  if (type.kind != TypeKind::Pointer && type.kind != TypeKind::LvalueReference)
    return std::nullopt;
  const bool isDouble = type.kind == TypeKind::Pointer && target.kind == TypeKind::Pointer;
  const model::Type &record = isDouble ? program.types[target.target] : target;
  if (record.kind != TypeKind::Record || record.inSystemHeader || record.name.empty())
    return std::nullopt;
  return ObjectArgument{.passing = isDouble                         ? Passing::PointerToPointer
                                   : type.kind == TypeKind::Pointer ? Passing::Pointer
                                                                    : Passing::Object,
                        .type = record.unqualified};
}

std::optional<model::TypeId> returnedRecord(const model::Program &program,
                                            const model::Function &function) {
  const auto record = recordBehind(program, function.result);
  return record && record->passing == Passing::Pointer ? std::optional(record->type) : std::nullopt;
}

/// It returns a new object, and no part of one that it was given.
bool createsItsResult(const model::Program &program, const model::Function &function) {
  const auto record = returnedRecord(program, function);
  return record && function.kind != FunctionKind::Method &&
         llvm::none_of(function.parameters, [&](const model::Parameter &parameter) {
           return pointsTo(program, parameter.type, program.types[*record]) && !parameter.use.freed;
         });
}

bool hasObject(const model::Function &function) {
  return function.kind != FunctionKind::Free && function.kind != FunctionKind::StaticMethod;
}

/// A number or a string, which no other parameter measures.
bool standsAlone(const model::Program &program, const model::Parameter &parameter) {
  const model::Type &type = program.types[valueType(program, parameter.type)];
  return isScalar(type) || isStandard(type, "basic_string") ||
         (type.kind == TypeKind::Pointer && program.types[type.target].isConst &&
          parameter.use.asString && parameter.use.bounds.empty());
}

std::optional<std::size_t> parameterOf(const BoundVariable &variable) {
  const Path *path = variable.chiefPath();
  if (!path || path->root().kind != Path::Kind::Parameter)
    return std::nullopt;
  return path->root().index;
}

bool leavesAChoice(const model::ShapeTable &shapes, model::ShapeId id) {
  return shapes[id].kind != model::ShapeKind::Record ||
         llvm::any_of(shapes[id].fields, [&](const model::Field &field) {
           return leavesAChoice(shapes, field.shape);
         });
}

} // namespace

SequenceCalls::SequenceCalls(Contracts &contracts, const std::vector<const spec::Call *> &written,
                             const std::vector<spec::ExprPtr> &predicates, bool buildsState)
    : binder(contracts.binder), planner(binder.planner), contracts(contracts) {
  for (const spec::ExprPtr &predicate : predicates)
    noteMentions(predicate);
  for (const spec::Call *call : written)
    collect(*call);
  for (const spec::Call *call : processCalls)
    survey(*call);
  for (const spec::Call *call : processCalls)
    add(*call);
  if (all.empty())
    throw Unsupported("it makes no call");
  for (std::size_t index = 0; index < objects.size(); ++index)
    chooseOrigin(index, buildsState);
  for (Call *call : all)
    llvm::copy_if(call->contract->process->outputs, std::back_inserter(call->wanted),
                  [&](const spec::Variable *output) {
                    return isMentioned(*output) && call->contract->binding->find(*output);
                  });
}

void SequenceCalls::noteMentions(const spec::ExprPtr &expression) {
  if (expression)
    spec::forEachNode(expression,
                      [&](const spec::ExprPtr &node) { mentioned.insert(node->variable); });
}

void SequenceCalls::collect(const spec::Call &call) {
  if (call.process) {
    if (calls.try_emplace(&call).second)
      processCalls.push_back(&call);
    return;
  }
  for (const spec::ExprPtr &argument : call.arguments)
    noteMentions(argument);
  noteMentions(call.action->expect);
  mentioned.insert(call.resultOutput);
  for (const spec::Call &step : call.action->steps)
    collect(step);
}

std::vector<SequenceCalls::Use> SequenceCalls::usesOf(const spec::Call &call) const {
  const spec::Process &process = *call.process;
  std::vector<Use> uses(planner.function(*process.function).parameters.size());
  if (process.isImplicit)
    for (const auto &[use, input] : llvm::zip(uses, process.inputs))
      use.variable = input;
  else
    for (const BoundVariable &each : contracts.of(process).binding->variables)
      if (const auto parameter = parameterOf(each))
        uses[*parameter].variable = each.variable;
  for (Use &use : uses)
    for (const auto &[parameter, argument] : llvm::zip(call.parameters, call.arguments))
      if (parameter == use.variable)
        use.argument = argument;
  return uses;
}

const spec::Variable *SequenceCalls::namedHandle(const spec::Call &call, std::size_t parameter,
                                                 const Use &use) const {
  const spec::Expr *argument = use.argument.get();
  while (argument && (argument->op == spec::Op::Unwrap || argument->op == spec::Op::Wrap))
    argument = &argument->operand(0);
  const auto result = argument ? pointerResults.find(argument->variable) : pointerResults.end();
  const auto record = recordBehind(
      planner.program, planner.function(*call.process->function).parameters[parameter].type);
  const bool fits = result != pointerResults.end() && record &&
                    isSameRecord(planner.type(record->type), planner.type(result->second));
  return fits ? result->first : nullptr;
}

void SequenceCalls::survey(const spec::Call &call) {
  const model::Function &function = planner.function(*call.process->function);
  const std::vector<Use> uses = usesOf(call);
  for (const spec::ExprPtr &argument : call.arguments)
    if (llvm::none_of(llvm::enumerate(uses), [&](const auto &use) {
          return use.value().argument == argument && namedHandle(call, use.index(), use.value());
        }))
      noteMentions(argument);
  for (const auto &[parameter, use] : llvm::zip(function.parameters, uses)) {
    const auto record = recordBehind(planner.program, parameter.type);
    const bool isState = use.variable && use.variable->kind == spec::VariableKind::State;
    const bool isHandle = use.variable && use.variable->type->pointee();
    const bool isOpen = call.process->isImplicit || isHandle ? !use.argument : !use.variable;
    if (record &&
        (isState || (isOpen && !planner.type(planner.type(parameter.type).target).isConst)))
      handleRecords.insert(planner.type(record->type).name);
  }
  if (createsItsResult(planner.program, function))
    handleRecords.insert(planner.type(*returnedRecord(planner.program, function)).name);
  if (const auto record = returnedRecord(planner.program, function); record && call.result)
    pointerResults[call.result] = *record;
}

std::size_t SequenceCalls::objectNamed(const std::string &key, SharedObject object) {
  const auto [known, isNew] = objectsByKey.try_emplace(key, objects.size());
  if (isNew && objects.size() == RBT_MAX_SHARED_OBJECTS)
    throw Unsupported(fmt::format("its calls share more than {} objects", +RBT_MAX_SHARED_OBJECTS));
  if (isNew)
    objects.push_back(std::move(object));
  return known->second;
}

/// No object is given to one call twice, since pointers do not alias.
std::vector<ObjectArgument> SequenceCalls::handlesOf(const spec::Call &call) {
  const model::Function &function = planner.function(*call.process->function);
  const std::vector<Use> uses = usesOf(call);
  std::set<std::string> taken;
  if (hasObject(function))
    taken.insert(planner.type(*function.owner).name);
  std::vector<ObjectArgument> handles;
  for (const auto &[position, parameter, use] : llvm::enumerate(function.parameters, uses)) {
    std::optional<ObjectArgument> handle = recordBehind(planner.program, parameter.type);
    if (!handle)
      continue;
    const std::string &record = planner.type(handle->type).name;
    const bool isState = use.variable && use.variable->kind == spec::VariableKind::State;
    std::string key = record;
    if (const spec::Variable *named = namedHandle(call, position, use))
      key = std::to_string(named->id);
    else if (use.argument || !handleRecords.contains(record) ||
             (isState && handle->passing == Passing::PointerToPointer) ||
             !taken.insert(record).second)
      continue;
    handle->object = objectNamed(key, {parameter.name, handle->type, function.source});
    handle->parameter = position;
    handles.push_back(*handle);
  }
  return handles;
}

/// A function with no process is bound only as far as the sequence speaks of it.
const Contract &SequenceCalls::contractFor(const spec::Call &call, const Call &planned) {
  if (!call.process->isImplicit)
    return contracts.of(*call.process);
  const model::Function &function = planner.function(*call.process->function);
  const bool isPlain =
      llvm::all_of(llvm::enumerate(function.parameters), [&](const auto &parameter) {
        return planned.objectAt(parameter.index()) ||
               standsAlone(planner.program, parameter.value());
      });
  spec::Process process = *call.process;

  process.inputs.clear();
  for (const auto &[position, input] : llvm::enumerate(call.process->inputs))
    if (!planned.objectAt(position) && (isPlain || call.arguments[position]))
      process.inputs.push_back(input);
  std::erase_if(process.outputs, [&](const spec::Variable *output) {
    return !isMentioned(*output) && !isScalar(planner.type(function.result));
  });
  // One that has an ACSL contract is checked by that, so the contract must be one that can be.
  if (const spec::Process *acsl = binder.specification.processOf(planned.function))
    contracts.of(*acsl);
  return contracts.implicit(*call.process, process);
}

void SequenceCalls::shareState(Call &call) {
  for (const BoundVariable &each : call.contract->binding->variables) {
    if (!each.is(spec::VariableKind::State) || !each.placement)
      continue;
    for (const Path &path :
         llvm::concat<const Path>(each.placement->paths, each.placement->prerequisites)) {
      const Path &root = path.root();
      if (root.kind != Path::Kind::Parameter || call.objectAt(root.index))
        continue;
      const SharedObject object{root.name, root.type, planner.function(call.function).source,
                                SharedObject::Origin::Built};
      call.objects.push_back(
          {objectNamed("parameter " + root.name, object), Passing::Object, root.type, root.index});
    }
  }
}

/// Methods of a class and of its bases are called on one object.
void SequenceCalls::shareObject(Call &call) {
  const model::Function &function = planner.function(call.function);
  model::TypeId type = *function.owner;
  model::SourceId source = function.source;
  for (const spec::Call *written : processCalls)
    if (const model::Function &other = planner.function(*written->process->function);
        hasObject(other) && derivesFrom(planner.program, planner.type(*other.owner), type))
      std::tie(type, source) = std::pair(*other.owner, other.source);
  const std::size_t object = objectNamed(planner.type(type).name, {"object", type, source});
  objects[object].isReleased |= function.kind == FunctionKind::Destructor;
  if (function.kind == FunctionKind::Constructor)
    call.made.push_back(object);
  else
    call.objects.push_back(
        {object, Passing::Object, type, std::nullopt, function.kind == FunctionKind::Destructor});
}

void SequenceCalls::add(const spec::Call &call) {
  const model::FunctionId id = *call.process->function;
  const model::Function &function = planner.function(id);
  if (planner.facts.isStub(id))
    throw Unsupported(fmt::format("it calls {}, which is a stub", function.name));
  if (call.result && isMentioned(*call.result))
    mentioned.insert(call.resultOutput);
  Call planned{.function = id, .purpose = Call::Purpose::Sequence, .objects = handlesOf(call)};
  std::string key = fmt::format("{} {}", id, call.result ? call.result->id : 0);
  for (const spec::ExprPtr &argument : call.arguments)
    key += argument && call.process->isImplicit ? " given" : " _";
  for (const ObjectArgument &handle : planned.objects)
    key += fmt::format(" {}:{}", *handle.parameter, handle.object);
  if (const auto known = callsByKey.find(key); known != callsByKey.end()) {
    calls[&call] = known->second;
    return;
  }
  planned.contract = &contractFor(call, planned);
  if (!llvm::is_contained(names, function.name))
    names.push_back(function.name);
  planned.number = llvm::find(names, function.name) - names.begin();
  shareState(planned);
  std::set<std::size_t> taken;
  for (ObjectArgument &argument : planned.objects) {
    taken.insert(*argument.parameter);
    const bool isFreed = function.parameters[*argument.parameter].use.freed;
    objects[argument.object].isReleased |= isFreed;
    argument.isReleased = isFreed && argument.passing == Passing::Pointer;
  }
  if (hasObject(function))
    shareObject(planned);
  const auto record = returnedRecord(planner.program, function);
  if (createsItsResult(planner.program, function))
    planned.made.push_back(
        objectNamed(planner.type(*record).name, {"handle", *record, function.source}));
  if (record && call.result)
    planned.made.push_back(objectNamed(std::to_string(call.result->id),
                                       {call.result->name, *record, function.source}));
  for (const Path &path : builtPathsOf(*planned.contract->binding))
    if (path.root().kind == Path::Kind::Parameter)
      taken.insert(path.root().index);
  const llvm::SaveAndRestore inSequence(planner.isInSequence, true);
  PlannedCall others = planCall(planner, id, taken);
  planned.arguments = std::move(others.call.arguments);
  planned.shape = planner.addRecord(std::move(others.inputs));
  calls[&call] = callsByKey[key] = all.emplace_back(planner.plan.add(std::move(planned)));
}

void SequenceCalls::chooseOrigin(std::size_t index, bool buildsState) {
  using Origin = SharedObject::Origin;
  SharedObject &object = objects[index];
  bool isMadeByCall = false, isInitialisedByCall = false, holdsState = false;
  std::optional<model::TypeId> pointer;
  for (const Call *call : all) {
    isMadeByCall |= llvm::is_contained(call->made, index);
    for (const ObjectArgument &argument : call->objects) {
      if (argument.object != index || !argument.parameter)
        continue;
      isMadeByCall |= argument.passing == Passing::PointerToPointer;
      isInitialisedByCall |=
          argument.parameter == 0U && infer::initialises(planner.facts, call->function);
      holdsState |=
          llvm::any_of(call->contract->binding->variables, [&](const BoundVariable &each) {
            return each.is(spec::VariableKind::State) && parameterOf(each) == argument.parameter;
          });
      if (argument.passing == Passing::Pointer)
        pointer = planner.function(call->function).parameters[*argument.parameter].type;
    }
  }
  const model::Type &type = planner.type(object.type);
  if (object.origin == Origin::Built || (holdsState && buildsState && !isMadeByCall))
    object.origin = Origin::Built;
  else if (isMadeByCall)
    object.origin = Origin::Called;
  else if (isInitialisedByCall)
    object.origin = Origin::Blank;
  else if ((object.recipe = pointer ? handleRecipe(planner, *pointer, HandleAge::New) : nullptr))
    object.origin = Origin::Made;
  else if (holdsState && type.isAggregate && !object.isReleased)
    object.origin = Origin::Built;
  else if (!type.isComplete)
    throw Unsupported(fmt::format("no function creates a {}; call one in the sequence", type.name));
  else if (!type.isDefaultConstructible || type.isAbstract)
    std::tie(object.origin, object.recipe) =
        std::pair(Origin::Made, constructedRecipe(planner, object.type));
  if (object.recipe && pointer && !object.isReleased &&
      planner.type(object.recipe->type).kind == TypeKind::Pointer)
    object.recipe = releasedRecipe(planner, object.recipe);
  object.isInput = object.recipe && leavesAChoice(planner.shapes, object.recipe->shape);
}

} // namespace rbt::plan

#include "Operations.h"

#include "../harness/Catalogue.h"
#include "../harness/Stubs.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit::sequences {
namespace {

using model::FunctionKind;
using model::TypeKind;
using Passing = Share::Passing;

/// The record of the user's that a pointer or reference leads to, or a pointer to such a pointer.
std::optional<Share> recordBehind(const model::Program &program, model::TypeId id) {
  const model::Type &type = program.types[id];
  const model::Type &target = program.types[type.target];
  if (type.kind != TypeKind::Pointer && type.kind != TypeKind::LvalueReference)
    return std::nullopt;
  const bool isDouble = type.kind == TypeKind::Pointer && target.kind == TypeKind::Pointer;
  const model::Type &record = isDouble ? program.types[target.target] : target;
  if (record.kind != TypeKind::Record || record.inSystemHeader || record.name.empty())
    return std::nullopt;
  return Share{.passing = isDouble                         ? Passing::PointerToPointer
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

bool derivesFrom(const model::Program &program, model::TypeId type, model::TypeId base) {
  return llvm::any_of(program.types[type].bases, [&](model::TypeId direct) {
    return isSameRecord(program.types[direct], program.types[base]) ||
           derivesFrom(program, direct, base);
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

} // namespace

std::optional<std::size_t> parameterOf(const binding::BoundVariable &variable) {
  const binding::Path *path = variable.chiefPath();
  if (!path || path->root().kind != binding::Path::Kind::Parameter)
    return std::nullopt;
  return path->root().index;
}

bool Operation::isShared(const binding::BoundVariable &variable) const {
  const auto parameter = parameterOf(variable);
  return parameter && shares.contains(*parameter);
}

Operations::Operations(binding::Bindings &bindings, const std::vector<const spec::Call *> &calls,
                       const std::vector<spec::ExprPtr> &predicates, bool buildsState)
    : binder(bindings.binder), subjects(binder.context), bindings(bindings),
      context(binder.context) {
  for (const spec::ExprPtr &predicate : predicates)
    noteMentions(predicate);
  for (const spec::Call *call : calls)
    collect(*call);
  for (const spec::Call *call : processCalls)
    survey(*call);
  for (const spec::Call *call : processCalls)
    add(*call);
  if (all.empty())
    throw Unsupported("it makes no call");
  for (std::size_t index = 0; index < subjects.all.size(); ++index)
    chooseOrigin(index, buildsState);
  subjects.areSpread = !binder.specification.codeBlocks.empty() ||
                       llvm::any_of(all, [&](const Operation &operation) {
                         return operation.function.source != all.front().function.source;
                       });
}

void Operations::noteMentions(const spec::ExprPtr &expression) {
  if (expression)
    spec::forEachNode(expression,
                      [&](const spec::ExprPtr &node) { mentioned.insert(node->variable); });
}

void Operations::collect(const spec::Call &call) {
  if (call.process && call.process->notation != spec::Notation::Sofl)
    throw Unsupported(
        fmt::format("{} has an ACSL contract, and a sequence can call only processes and "
                    "functions with no contract",
                    call.process->name));
  if (call.process) {
    if (operations.try_emplace(&call).second)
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

std::vector<Operations::Use> Operations::usesOf(const spec::Call &call) const {
  const spec::Process &process = *call.process;
  std::vector<Use> uses(context.function(*process.function).parameters.size());
  if (process.isImplicit)
    for (const auto &[use, input] : llvm::zip(uses, process.inputs))
      use.variable = input;
  else
    for (const binding::BoundVariable &each : bindings.boundTo(process).bound.variables)
      if (const auto parameter = parameterOf(each))
        uses[*parameter].variable = each.variable;
  for (Use &use : uses)
    for (const auto &[parameter, argument] : llvm::zip(call.parameters, call.arguments))
      if (parameter == use.variable)
        use.argument = argument;
  return uses;
}

const spec::Variable *Operations::namedHandle(const spec::Call &call, std::size_t parameter,
                                              const Use &use) const {
  const spec::Expr *argument = use.argument.get();
  while (argument && (argument->op == spec::Op::Unwrap || argument->op == spec::Op::Wrap))
    argument = &argument->operand(0);
  const auto result = argument ? pointerResults.find(argument->variable) : pointerResults.end();
  const auto record = recordBehind(
      context.program, context.function(*call.process->function).parameters[parameter].type);
  const bool fits = result != pointerResults.end() && record &&
                    isSameRecord(context.type(record->type), context.type(result->second));
  return fits ? result->first : nullptr;
}

void Operations::survey(const spec::Call &call) {
  const model::Function &function = context.function(*call.process->function);
  const std::vector<Use> uses = usesOf(call);
  for (const spec::ExprPtr &argument : call.arguments)
    if (llvm::none_of(llvm::enumerate(uses), [&](const auto &use) {
          return use.value().argument == argument && namedHandle(call, use.index(), use.value());
        }))
      noteMentions(argument);
  for (const auto &[parameter, use] : llvm::zip(function.parameters, uses)) {
    const auto record = recordBehind(context.program, parameter.type);
    const bool isState = use.variable && use.variable->kind == spec::VariableKind::State;
    const bool isOpen = call.process->isImplicit ? !use.argument : !use.variable;
    if (record &&
        (isState || (isOpen && !context.type(context.type(parameter.type).target).isConst)))
      handleRecords.insert(context.type(record->type).name);
  }
  if (createsItsResult(context.program, function))
    handleRecords.insert(context.type(*returnedRecord(context.program, function)).name);
  if (const auto record = returnedRecord(context.program, function); record && call.result)
    pointerResults[call.result] = *record;
}

/// No object is given to one call twice, since pointers do not alias.
std::map<std::size_t, Share> Operations::handlesOf(const spec::Call &call) {
  const model::Function &function = context.function(*call.process->function);
  const std::vector<Use> uses = usesOf(call);
  std::set<std::string> taken;
  if (hasObject(function))
    taken.insert(context.type(*function.owner).name);
  std::map<std::size_t, Share> shares;
  for (const auto &[position, parameter, use] : llvm::enumerate(function.parameters, uses)) {
    std::optional<Share> share = recordBehind(context.program, parameter.type);
    if (!share)
      continue;
    const std::string &record = context.type(share->type).name;
    const bool isState = use.variable && use.variable->kind == spec::VariableKind::State;
    Subject subject{record, parameter.name, share->type, function.source};
    if (const spec::Variable *named = namedHandle(call, position, use))
      subject.key = std::to_string(named->id);
    else if (use.argument || !handleRecords.contains(record) ||
             (isState && share->passing == Passing::PointerToPointer) ||
             !taken.insert(record).second)
      continue;
    share->subject = subjects.add(subject);
    shares[position] = *share;
  }
  return shares;
}

/// A function with no contract is bound only as far as the sequence speaks of it.
const spec::Process &Operations::processFor(const spec::Call &call,
                                            const std::map<std::size_t, Share> &shares) {
  if (!call.process->isImplicit)
    return *call.process;
  const model::Function &function = context.function(*call.process->function);
  const bool isPlain =
      llvm::all_of(llvm::enumerate(function.parameters), [&](const auto &parameter) {
        return shares.contains(parameter.index()) ||
               standsAlone(context.program, parameter.value());
      });
  spec::Process process = *call.process;
  process.scenarios.clear();
  process.inputs.clear();
  for (const auto &[position, input] : llvm::enumerate(call.process->inputs))
    if (!shares.contains(position) && (isPlain || call.arguments[position]))
      process.inputs.push_back(input);
  std::erase_if(process.outputs, [&](const spec::Variable *output) {
    return !isMentioned(*output) && !isScalar(context.type(function.result));
  });
  return binder.keep(std::move(process));
}

void Operations::shareState(Operation &operation) {
  for (const binding::BoundVariable &each : operation.bound.variables) {
    if (!each.is(spec::VariableKind::State) || !each.placement)
      continue;
    for (const binding::Path &path :
         llvm::concat<const binding::Path>(each.placement->paths, each.placement->prerequisites)) {
      const binding::Path &root = path.root();
      if (root.kind != binding::Path::Kind::Parameter || operation.shares.contains(root.index))
        continue;
      const std::size_t subject = subjects.add({"parameter " + root.name, root.name, root.type,
                                                operation.function.source, Subject::Origin::Built});
      operation.shares[root.index] = {subject, Passing::Object, root.type};
    }
  }
}

/// Methods of a class and of its bases are called on one object.
void Operations::shareObject(Operation &operation) {
  model::TypeId type = *operation.function.owner;
  model::SourceId source = operation.function.source;
  for (const spec::Call *call : processCalls)
    if (const model::Function &other = context.function(*call->process->function);
        hasObject(other) && derivesFrom(context.program, *other.owner, type))
      std::tie(type, source) = std::pair(*other.owner, other.source);
  const std::size_t subject = subjects.add({context.type(type).name, "object", type, source});
  subjects.all[subject].isReleased |= operation.function.kind == FunctionKind::Destructor;
  if (operation.function.kind == FunctionKind::Constructor)
    operation.made.push_back(subject);
  else
    operation.object = {subject, Passing::Object, type};
}

void Operations::add(const spec::Call &call) {
  const model::FunctionId id = *call.process->function;
  const model::Function &function = context.function(id);
  if (context.stubs().replaces(id))
    throw Unsupported(fmt::format("it calls {}, which is a stub", function.name));
  if (call.result && isMentioned(*call.result))
    mentioned.insert(call.resultOutput);
  std::map<std::size_t, Share> shares = handlesOf(call);
  std::string key = fmt::format("{} {}", id, call.result ? call.result->id : 0);
  for (const spec::ExprPtr &argument : call.arguments)
    key += argument && call.process->isImplicit ? " given" : " _";
  for (const auto &[position, share] : shares)
    key += fmt::format(" {}:{}", position, share.subject);
  if (const auto known = operationsByKey.find(key); known != operationsByKey.end()) {
    operations[&call] = known->second;
    return;
  }
  const binding::BoundContract &contract = bindings.boundTo(processFor(call, shares));
  if (!llvm::is_contained(names, function.name))
    names.push_back(function.name);
  Operation &operation = all.emplace_back(Operation{contract, contract.bound, function});
  operations[&call] = operationsByKey[key] = &operation;
  operation.number = llvm::find(names, function.name) - names.begin();
  operation.shares = std::move(shares);
  shareState(operation);
  if (hasObject(function))
    shareObject(operation);
  const auto record = returnedRecord(context.program, function);
  if (createsItsResult(context.program, function))
    operation.made.push_back(
        subjects.add({context.type(*record).name, "handle", *record, function.source}));
  if (record && call.result)
    operation.made.push_back(subjects.add(
        {std::to_string(call.result->id), call.result->name, *record, function.source}));

  std::set<std::size_t> taken;
  for (const auto &[position, share] : operation.shares) {
    taken.insert(position);
    subjects.all[share.subject].isReleased |= function.parameters[position].use.freed;
  }
  for (const binding::Path &path : contract.bound.builtPaths())
    if (path.root().kind == binding::Path::Kind::Parameter)
      taken.insert(path.root().index);
  operation.others.emplace(context, id, taken);
}

void Operations::chooseOrigin(std::size_t index, bool buildsState) {
  using Origin = Subject::Origin;
  Subject &subject = subjects.all[index];
  bool isMadeByCall = false, isInitialisedByCall = false, holdsState = false;
  std::optional<model::TypeId> pointer;
  for (const Operation &operation : all) {
    isMadeByCall |= llvm::is_contained(operation.made, index);
    for (const auto &[position, share] : operation.shares) {
      if (share.subject != index)
        continue;
      isMadeByCall |= share.passing == Passing::PointerToPointer;
      isInitialisedByCall |= position == 0 && isInitialiser(context, operation.function);
      holdsState |= llvm::any_of(
          operation.bound.variables, [&, at = position](const binding::BoundVariable &each) {
            return each.is(spec::VariableKind::State) && parameterOf(each) == at;
          });
      if (share.passing == Passing::Pointer)
        pointer = operation.function.parameters[position].type;
    }
  }
  const model::Type &type = context.type(subject.type);
  if (subject.origin == Origin::Built || (holdsState && buildsState && !isMadeByCall))
    subject.origin = Origin::Built;
  else if (isMadeByCall)
    subject.origin = Origin::Called;
  else if (isInitialisedByCall)
    subject.origin = Origin::Blank;
  else if ((subject.recipe = pointer ? handleRecipe(context, *pointer, HandleAge::New) : nullptr))
    subject.origin = Origin::Made;
  else if (holdsState && type.isAggregate && !subject.isReleased)
    subject.origin = Origin::Built;
  else if (!type.isComplete)
    throw Unsupported(fmt::format("no function creates a {}; call one in the sequence", type.name));
  else if (!type.isDefaultConstructible || type.isAbstract)
    std::tie(subject.origin, subject.recipe) =
        std::pair(Origin::Made, constructedRecipe(context, subject.type));
  if (subject.recipe && pointer && !subject.isReleased &&
      context.type(subject.recipe->type).kind == TypeKind::Pointer)
    subject.recipe = releasedRecipe(context, subject.recipe);
}

} // namespace rbt::emit::sequences

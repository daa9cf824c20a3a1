#include "History.h"

#include "Catalogue.h"
#include "Contract.h"
#include "Stubs.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace {

std::set<std::size_t> positionsOf(std::optional<std::size_t> parameter) {
  return parameter ? std::set{*parameter} : std::set<std::size_t>{};
}

std::vector<model::Field> alternativesOf(const OwnCalls &calls) {
  std::vector<model::Field> alternatives;
  for (const auto &call : calls)
    alternatives.push_back({model::unqualifiedName(call->function.name), call->shape});
  return alternatives;
}

/// As in list.remove(node): the argument must be a part of the object, and a new one is not.
bool removesAnother(const Context &context, const model::Function &function, bool takesHandle) {
  const std::string name = model::unqualifiedName(function.name);
  return (suggests(name, infer::Meaning::Destroys) || suggests(name, infer::Meaning::Removes)) &&
         llvm::any_of(llvm::drop_begin(function.parameters, takesHandle),
                      [&](const model::Parameter &parameter) {
                        const model::Type &type = context.type(parameter.type);
                        const model::Type &target = context.type(type.target);
                        return type.kind == model::TypeKind::Pointer &&
                               target.kind == model::TypeKind::Record && !target.isConst;
                      });
}

/// The static local of a function far below is a buffer or a cache more often than it is state, and
/// earlier calls slow the search.
bool isNear(const Context &context, model::FunctionId caller, model::FunctionId callee,
            unsigned calls = 2) {
  return caller == callee ||
         (calls > 0 && llvm::any_of(context.function(caller).callees, [&](model::FunctionId next) {
            return isNear(context, next, callee, calls - 1);
          }));
}

/// The function and what it calls, short of the operations that a history can call for itself.
std::set<model::FunctionId> privatePartsOf(const Context &context, model::FunctionId function) {
  std::set<model::FunctionId> parts{function};
  std::vector<model::FunctionId> pending{function};
  const auto isSimple = [&](const model::Parameter &parameter) {
    const model::Type &type = context.type(parameter.type);
    return isScalar(type) ||
           (type.kind == model::TypeKind::Pointer && isText(context.type(type.target)));
  };
  while (!pending.empty()) {
    const model::FunctionId caller = pending.back();
    pending.pop_back();
    for (const model::FunctionId callee : context.function(caller).callees) {
      const bool standsAlone = isPublicOperation(context, callee) &&
                               llvm::all_of(context.function(callee).parameters, isSimple);
      if (!standsAlone && parts.insert(callee).second)
        pending.push_back(callee);
    }
  }
  return parts;
}

} // namespace

OwnCall::OwnCall(Context &context, model::FunctionId id, std::optional<std::size_t> objectParameter)
    : function(context.function(id)), context(context), id(id), objectParameter(objectParameter),
      arguments(context, id, positionsOf(objectParameter)) {
  std::vector<model::Field> fields = arguments.inputs();
  for (model::Field &field : fields)
    field.role = model::Role::Part;
  shape = context.addRecord(std::move(fields));
  context.noteCall(shape, id);
}

std::string OwnCall::write(Code &code, const std::string &object, Datum datum,
                           const Caller &call) const {
  const bool needsVariables = context.contracts || code.files.isOverloaded(function);
  CallSite site;
  site.arguments =
      (needsVariables ? arguments.build(code, datum) : arguments.buildBriefly(code, datum))
          .expressions;
  (objectParameter ? site.arguments[*objectParameter] : site.object) = object;
  std::string &made = function.kind == model::FunctionKind::Constructor ? site.object : site.result;
  const auto makeCall = [&] { writeSetUp(code, id, [&] { made = call(site.arguments); }); };
  if (context.contracts)
    context.contracts->aroundOwnCall(code, id, site, makeCall);
  else
    makeCall();
  return made;
}

void OwnCall::write(Code &code, const std::string &object, Datum datum) const {
  const std::string self = objectParameter ? "" : object;
  write(code, object, datum, [&](const std::vector<std::string> &values) -> std::string {
    if (context.contracts ||
        (!code.exporting() && code.type(function.result).kind == model::TypeKind::Pointer))
      return writeCall(code, function, self, values);
    code.line("{};", callExpression(code, function, self, values));
    return "";
  });
}

model::ShapeId shapeOfOne(Context &context, const OwnCalls &calls) {
  return calls.size() == 1 ? calls[0]->shape : context.addChoice(alternativesOf(calls));
}

void chooseOne(Code &code, const OwnCalls &calls, Datum datum,
               const std::function<void(const OwnCall &, Datum)> &body) {
  if (calls.size() == 1)
    body(*calls[0], datum);
  else
    datum.choose(code, calls.size(),
                 [&](std::size_t index, Datum value) { body(*calls[index], value); });
}

History::History(Context &context, const std::vector<model::FunctionId> &functions,
                 std::optional<model::TypeId> object, std::uint32_t longest)
    : object(object) {
  for (const model::FunctionId id : functions) {
    const bool takesHandle = object && context.function(id).kind == model::FunctionKind::Free;
    if (removesAnother(context, context.function(id), takesHandle))
      continue;
    try {
      calls.push_back(context.catalogue().ownCall(id, takesHandle ? std::optional<std::size_t>(0)
                                                                  : std::nullopt));
    } catch (const Unsupported &) {
      continue;
    }
  }
  if (!empty())
    shape = context.addSequence(context.addChoice(alternativesOf(calls)), {.maxLength = longest});
}

void History::write(Code &code, const std::string &lvalue, Datum datum) const {
  if (datum.value())
    return writeCalls(code, lvalue, datum);
  // Every unit of a class makes the same calls, so they are written once.
  code.callHelper(fmt::format("rbt_history_{}", shape), object.value_or(0), lvalue,
                  [&](Code &inner, const std::string &self) { writeCalls(inner, self, {}); });
}

void History::writeCalls(Code &code, const std::string &lvalue, Datum datum) const {
  datum.forEach(code, datum.length(code), [&](const std::string &, Datum step) {
    step.choose(code, calls.size(), [&](std::size_t index, Datum values) {
      const OwnCall &call = *calls[index];
      if (values.value())
        return writeOne(code, call, lvalue, values);
      code.callHelper(
          fmt::format("rbt_call_{}_on_{}", call.shape, object.value_or(0)), object.value_or(0),
          lvalue, [&](Code &inner, const std::string &self) { writeOne(inner, call, self, {}); });
    });
  });
}

void History::writeOne(Code &code, const OwnCall &call, const std::string &lvalue,
                       Datum datum) const {
  if (!object)
    code.inSource(call.function.source, "call_" + call.function.name,
                  [&](Code &there) { call.write(there, "", datum); });
  else
    call.write(code,
               call.function.kind == model::FunctionKind::Free ? code.addressOf(lvalue) : lvalue,
               datum);
}

bool isPublicOperation(const Context &context, model::FunctionId id) {
  const model::Function &function = context.function(id);
  const bool needsNoObject = function.kind == model::FunctionKind::Free ||
                             function.kind == model::FunctionKind::StaticMethod;
  return needsNoObject && function.isExternal && function.isPublic && !function.isNoreturn &&
         function.definition == model::Definition::Instrumented && function.name != "main" &&
         !context.stubs().replaces(id);
}

std::vector<model::FunctionId> publicMethodsOf(const Context &context, model::TypeId type) {
  std::vector<model::FunctionId> methods;
  for (const model::FunctionId id : context.type(type).methods) {
    const model::Function &method = context.function(id);
    if (method.kind == model::FunctionKind::Method && method.isPublic &&
        !method.isRvalueQualified && !method.isNoreturn && !method.name.ends_with("operator=") &&
        method.definition == model::Definition::Instrumented && !context.stubs().replaces(id))
      methods.push_back(id);
  }
  for (const model::TypeId base : context.type(type).bases)
    for (const model::FunctionId inherited : publicMethodsOf(context, base)) {
      const auto hides = [&](model::FunctionId own) {
        return model::unqualifiedName(context.function(own).name) ==
               model::unqualifiedName(context.function(inherited).name);
      };
      if (llvm::none_of(context.type(type).methods, hides))
        methods.push_back(inherited);
    }
  return methods;
}

std::vector<model::FunctionId> mutatorsOf(const Context &context, model::TypeId type) {
  std::vector<model::FunctionId> methods = publicMethodsOf(context, type);
  std::erase_if(methods, [&](model::FunctionId id) { return context.function(id).isConst; });
  return methods;
}

PrivateState privateStateOf(const Context &context, model::FunctionId function) {
  std::set<model::GlobalId> variables;
  std::set<model::FunctionId> ownersOfLocals;
  for (const model::FunctionId id : context.reachedFrom({function})) {
    if (context.stubs().replaces(id))
      continue;
    if (context.function(id).hasMutableStaticLocals && isNear(context, function, id))
      ownersOfLocals.insert(id);
    for (const model::GlobalId global : context.function(id).readGlobals)
      if (!isPublicState(context, global) && !context.program.globals[global].inSystemHeader &&
          !context.type(context.program.globals[global].type).isConst)
        variables.insert(global);
  }
  PrivateState state;
  if (variables.empty() && ownersOfLocals.empty())
    return state;
  for (model::FunctionId id = 0; id < context.program.functions.size(); ++id) {
    if (!isPublicOperation(context, id))
      continue;
    bool changes = false;
    bool setsPointer = false;
    const std::set<model::FunctionId> own = privatePartsOf(context, id);
    for (const model::FunctionId reached : context.reachedFrom({id})) {
      changes |= ownersOfLocals.contains(reached) && own.contains(reached);
      for (const model::GlobalId global : context.function(reached).writtenGlobals) {
        changes |= variables.contains(global) && own.contains(reached);
        setsPointer |= variables.contains(global) &&
                       holdsPointer(context.program, context.program.globals[global].type);
      }
    }
    const std::string name = model::unqualifiedName(context.function(id).name);
    if (setsPointer && id != function && !state.initialiser &&
        suggests(name, infer::Meaning::Initialises))
      state.initialiser = id;
    else if (changes && !(setsPointer && suggests(name, infer::Meaning::Destroys)))
      state.mutators.push_back(id);
  }
  if (!ownersOfLocals.empty() && !context.function(function).owner &&
      !llvm::is_contained(state.mutators, function))
    state.mutators.push_back(function);
  return state;
}

} // namespace rbt::emit

#include "RecordFunctions.h"

#include "Catalogue.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {

RecordFunctions::RecordFunctions(const Context &context, const model::Type &record)
    : context(context), record(record) {
  for (const model::Function &function : context.program.functions)
    for (const model::Parameter &parameter : function.parameters) {
      if (!takes(parameter))
        continue;
      isEnclosed |= parameter.use.backwards;
      isFreed |= parameter.use.freed;
      if (parameter.use.castTo && &parameter == &function.parameters.front())
        hiddenIn.push_back(&function);
    }
}

bool RecordFunctions::takes(const model::Parameter &parameter) const {
  return pointsTo(context.program, typeInUse(parameter), record);
}

std::optional<Maker> RecordFunctions::asMaker(model::FunctionId id) const {
  const model::Function &function = context.function(id);
  const auto takesRecord = [&](const model::Parameter &parameter) { return takes(parameter); };
  if (!function.parameters.empty() && takesRecord(function.parameters[0]) && !isEnclosed &&
      isInitialiser(context, function))
    return Maker{id, Making::Initialises, 0};
  if (llvm::any_of(function.parameters, takesRecord))
    return std::nullopt;
  std::optional<Maker> maker;
  for (const auto &[index, parameter] : llvm::enumerate(function.parameters))
    if (const model::Type &type = context.type(parameter.type);
        !maker && type.kind == model::TypeKind::Pointer && isHandle(function, type.target))
      maker = Maker{id, Making::Stores, index};
  if (isHandle(function, function.result) &&
      !context.type(context.type(function.result).target).isConst)
    maker = Maker{id, Making::Returns, std::nullopt};
  const bool hasNoOtherWay = isEnclosed || !record.isComplete;
  return maker && (suggests(function.name, infer::Meaning::Creates) ||
                   (hasNoOtherWay && allocates(id)))
             ? maker
             : std::nullopt;
}

bool RecordFunctions::mutates(const model::Function &function) const {
  if (function.parameters.empty() || !takes(function.parameters[0]))
    return false;
  const model::Parameter &handle = function.parameters[0];
  return !context.type(context.type(handle.type).target).isConst && !handle.use.freed &&
         !suggests(function.name, infer::Meaning::Destroys) &&
         !infer::sharesWord(function.name, "steal") && !function.isNoreturn;
}

/// A `void *` is the record if functions that convert one have its typedef or the same prefix.
bool RecordFunctions::isHandle(const model::Function &giver, model::TypeId id) const {
  if (!pointsToVoid(context.program, id))
    return pointsTo(context.program, id, record);
  const auto prefixOf = [](const model::Function &function) {
    return llvm::StringRef(function.name).split('_').first;
  };
  const std::string &alias = context.type(id).alias;
  return !llvm::StringRef(giver.name).contains_insensitive("alloc") &&
         llvm::any_of(hiddenIn, [&](const model::Function *user) {
           return user->source == giver.source && user->isExternal &&
                  context.type(user->parameters[0].type).alias == alias &&
                  (!alias.empty() || prefixOf(*user) == prefixOf(giver));
         });
}

bool RecordFunctions::allocates(model::FunctionId id) const {
  return !takesVariableArguments(context.program, context.function(id)) &&
         llvm::any_of(context.reachedFrom({id}), [&](model::FunctionId reached) {
           return llvm::StringRef(context.function(reached).name).contains_insensitive("alloc");
         });
}

bool RecordFunctions::isLinkedByLibrary() const {
  return llvm::any_of(context.program.functions, [&](const model::Function &function) {
    return function.isExternal && function.definition == model::Definition::Instrumented &&
           mutates(function) &&
           llvm::any_of(llvm::drop_begin(function.parameters), [&](const model::Parameter &other) {
             return takes(other) && other.use.escapes;
           });
  });
}

std::string failureTestOf(const Context &context, const model::Function &maker) {
  const model::Type &result = context.type(maker.result);
  if (result.kind == model::TypeKind::Bool)
    return "== 0";
  std::vector<llvm::StringRef> returned;
  bool endsWithFailure = false;
  for (llvm::StringRef text : context.statementsOf(maker))
    if (text.consume_front("return "))
      returned.push_back(text.rtrim(';'));
    else if (text.consume_front("goto "))
      endsWithFailure |= infer::sharesWord(text, "error failure");
  if (endsWithFailure && !returned.empty())
    returned.pop_back();
  const llvm::StringRef success = returned.empty() ? "" : returned.back();
  for (const model::Enumerator &enumerator : result.enumerators)
    if (enumerator.name == success)
      return fmt::format("!= {}", enumerator.value);
  if (result.kind != model::TypeKind::Integer)
    return "";
  return success == "0" ? "!= 0" : success == "1" ? "<= 0" : "< 0";
}

bool isInitialiser(const Context &context, const model::Function &function) {
  if (function.kind != model::FunctionKind::Free || function.parameters.empty() ||
      !suggests(function.name, infer::Meaning::Initialises))
    return false;
  const model::Type &pointer = context.type(function.parameters[0].type);
  const model::Type &record = context.type(pointer.target);
  const model::PointerUse &use = function.parameters[0].use;
  // "open" is as often said of an object that exists.
  const bool startsAfresh = !use.read || infer::sharesWord(function.name, "init");
  return pointer.kind == model::TypeKind::Pointer && record.kind == model::TypeKind::Record &&
         record.isComplete && !record.isConst && record.isAggregate && startsAfresh;
}

std::optional<model::TypeId> hiddenType(const Context &context, model::TypeId pointer) {
  std::optional<model::TypeId> hidden;
  if (context.type(pointer).alias.empty())
    return hidden;
  for (const model::Function &function : context.program.functions)
    for (const model::Parameter &parameter : function.parameters) {
      if (parameter.type != pointer || !parameter.use.castTo)
        continue;
      const model::Type &record = context.type(context.type(*parameter.use.castTo).target);
      if (!pointsTo(context.program, hidden.value_or(*parameter.use.castTo), record))
        return std::nullopt;
      hidden = parameter.use.castTo;
    }
  return hidden;
}

} // namespace rbt::emit

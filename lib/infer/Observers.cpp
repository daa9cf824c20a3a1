#include "rbt/infer/Observers.h"

#include "Memo.h"
#include "rbt/infer/Interface.h"
#include "rbt/infer/Objects.h"

namespace rbt::infer {
namespace {

using model::TypeKind;

bool givesValue(const Facts &facts, model::FunctionId id) {
  const model::Type &result = facts.type(valueType(facts.program, facts.function(id).result));
  return (isScalar(result) && result.bytes <= sizeof(std::uint64_t)) ||
         (isStandard(result, "basic_string") && isText(facts.type(result.arguments[0]))) ||
         (result.kind == TypeKind::Pointer && isText(facts.type(result.target)) &&
          givesString(facts, id));
}

bool onlyLooks(const Facts &facts, const model::Function &function, const model::Type &record) {
  if (function.kind == model::FunctionKind::Method)
    return function.isConst && !model::unqualifiedName(function.name).starts_with("operator") &&
           llvm::all_of(function.parameters, std::mem_fn(&model::Parameter::hasDefault));
  if (function.kind != model::FunctionKind::Free || function.parameters.empty() ||
      function.isVariadic || !pointsTo(facts.program, function.parameters[0].type, record))
    return false;
  const model::Parameter &handle = function.parameters[0];
  const bool givesText = facts.type(function.result).kind == TypeKind::Pointer;
  return (pointeeOf(facts, handle.type).isConst || (!handle.use.written && !handle.use.kept)) &&
         !handle.use.freed && function.parameters.size() <= (givesText ? 2U : 1U) &&
         llvm::all_of(llvm::drop_begin(function.parameters), [&](const model::Parameter &flags) {
           return facts.type(flags.type).kind == TypeKind::Integer;
         });
}

/// How many functions it runs; none if one of them acts on the world outside the object.
std::optional<std::size_t> harmlessReachOf(const Facts &facts, model::FunctionId id) {
  const std::vector<model::FunctionId> reached = facts.reachedFrom({id});
  if (llvm::any_of(reached, [&](model::FunctionId each) { return facts.isStub(each); }) ||
      !facts.function(id).writtenGlobals.empty() || facts.function(id).hasMutableStaticLocals)
    return std::nullopt;
  return llvm::count_if(reached, [&](model::FunctionId each) {
    return facts.function(each).definition == model::Definition::Instrumented;
  });
}

} // namespace

const std::vector<model::FunctionId> &observersOf(const Facts &facts, model::TypeId id) {
  const model::Type &record = facts.type(id);
  const auto [known, isNew] = facts.memo().observers.try_emplace(record.unqualified);
  if (!isNew || record.kind != TypeKind::Record || record.inSystemHeader)
    return known->second;
  const std::vector<model::FunctionId> methods = publicMethodsOf(facts, record.unqualified);
  std::vector<model::FunctionId> candidates = methods;
  llvm::append_range(candidates, usersOf(facts, record));
  std::map<std::tuple<bool, std::size_t, std::string>, model::FunctionId> ranked;
  for (const model::FunctionId candidate : candidates) {
    const model::Function &function = facts.function(candidate);
    const bool isOwnMethod = llvm::is_contained(methods, candidate);
    if (!hasBody(function) || (function.owner ? !isOwnMethod : !isCallable(facts, candidate)) ||
        whyInternal(facts, candidate) || !onlyLooks(facts, function, record) ||
        !givesValue(facts, candidate))
      continue;
    const bool givesNumber = isScalar(facts.type(valueType(facts.program, function.result)));
    if (const auto reach = harmlessReachOf(facts, candidate))
      ranked.try_emplace({givesNumber, ~*reach, function.name}, candidate);
  }
  llvm::append_range(known->second, llvm::make_second_range(ranked));
  return known->second;
}

std::vector<model::FunctionId> lookupsOf(const Facts &facts, model::TypeId id) {
  const model::Type &record = facts.type(id);
  std::vector<model::FunctionId> found = publicMethodsOf(facts, record.unqualified);
  llvm::copy_if(usersOf(facts, record), std::back_inserter(found), [&](model::FunctionId user) {
    const model::Function &function = facts.function(user);
    return !function.owner && isCallable(facts, user) && !function.parameters.empty() &&
           pointsTo(facts.program, function.parameters[0].type, record) &&
           pointeeOf(facts, function.parameters[0].type).isConst;
  });
  std::erase_if(found, [&](model::FunctionId candidate) {
    const model::Function &function = facts.function(candidate);
    const std::size_t keys = function.parameters.size() - !function.owner;
    const bool givesPart = pointeeOf(facts, function.result).kind == TypeKind::Record &&
                           !function.returns.pointer.fresh && !givesFreshObject(facts, candidate);
    return !hasBody(function) || (function.owner && !function.isConst) || function.isVariadic ||
           llvm::StringRef(function.name).contains("operator") || whyInternal(facts, candidate) ||
           (keys > 1 && !function.parameters[function.parameters.size() - keys + 1].hasDefault) ||
           !(givesPart || (keys > 0 && givesValue(facts, candidate))) ||
           llvm::is_contained(observersOf(facts, id), candidate) ||
           !harmlessReachOf(facts, candidate);
  });
  return found;
}

} // namespace rbt::infer

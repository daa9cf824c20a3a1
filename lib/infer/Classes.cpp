// What a class lets its users do and see.
#include "Memo.h"
#include "rbt/infer/Members.h"

#include <llvm/ADT/StringRef.h>

namespace rbt::infer {

bool isIterator(const Facts &facts, model::TypeId id) {
  const model::Type &type = facts.type(id);
  const auto has = [&](std::string_view operation) {
    return llvm::any_of(type.methods, [&](model::FunctionId method) {
      return facts.function(method).name.ends_with(operation);
    });
  };
  return (has("operator++") && (has("operator*") || has("operator->"))) ||
         llvm::StringRef(type.name).contains_insensitive("iterator");
}

bool isView(const Facts &facts, model::TypeId id) {
  const model::Type &type = facts.type(id);
  return type.kind == model::TypeKind::Record && type.isTriviallyCopyable && !type.isAggregate &&
         holdsPointer(facts.program, id) && !isIterator(facts, id);
}

std::vector<model::TypeId> giversOfView(const Facts &facts, model::TypeId view) {
  std::map<std::string, std::pair<model::TypeId, int>> givers;
  for (const model::Function &method : facts.program.functions)
    if (method.kind == model::FunctionKind::Method && method.isPublic && !method.inSystemHeader &&
        hasBody(method) && isSameRecord(facts.type(method.result), facts.type(view)))
      if (const model::Type &owner = facts.type(*method.owner);
          owner.isPublic && !isSameRecord(owner, facts.type(view)) &&
          !isIterator(facts, *method.owner))
        ++givers.try_emplace(owner.name, *method.owner, 0).first->second.second;
  std::vector<model::TypeId> owners;
  for (const auto &[name, giver] : givers)
    owners.push_back(giver.first);
  std::ranges::sort(owners, {}, [&](model::TypeId owner) {
    return std::tuple(isView(facts, owner), -givers.at(facts.type(owner).name).second, owner);
  });
  return owners;
}

std::optional<Range> rangeOf(const Facts &facts, model::TypeId iterator) {
  const auto nameOf = [&](model::FunctionId id) {
    return model::unqualifiedName(facts.function(id).name);
  };
  const auto gives = [&](model::FunctionId id) {
    const model::Function &method = facts.function(id);
    return method.kind == model::FunctionKind::Method && method.isPublic && hasBody(method) &&
           !method.inSystemHeader && method.parameters.empty() &&
           isSameRecord(facts.type(method.result), facts.type(iterator)) &&
           facts.type(*method.owner).isPublic;
  };
  if (facts.type(iterator).kind != model::TypeKind::Record || !isIterator(facts, iterator))
    return std::nullopt;
  for (model::FunctionId begin = 0; begin < facts.program.functions.size(); ++begin)
    if (gives(begin) && nameOf(begin).ends_with("begin") &&
        !isSameRecord(facts.type(*facts.function(begin).owner), facts.type(iterator)))
      for (const model::FunctionId end : facts.type(*facts.function(begin).owner).methods)
        if (gives(end) &&
            nameOf(end) == nameOf(begin).substr(0, nameOf(begin).rfind("begin")) + "end")
          return Range{begin, end};
  return std::nullopt;
}

std::vector<model::FunctionId> publicMethodsOf(const Facts &facts, model::TypeId type) {
  std::vector<model::FunctionId> methods;
  std::set<std::string> hiding;
  for (const model::FunctionId id : facts.type(type).methods) {
    const model::Function &method = facts.function(id);
    if (!facts.type(type).bases.empty())
      hiding.insert(model::unqualifiedName(method.name));
    if (method.kind == model::FunctionKind::Method && method.isPublic &&
        !method.isRvalueQualified && !method.isNoreturn && !method.name.ends_with("operator=") &&
        hasBody(method) && !facts.isStub(id))
      methods.push_back(id);
  }
  for (const model::TypeId base : facts.type(type).bases)
    for (const model::FunctionId inherited : publicMethodsOf(facts, base))
      if (!hiding.contains(model::unqualifiedName(facts.function(inherited).name)))
        methods.push_back(inherited);
  return methods;
}

std::vector<model::FunctionId> mutatorsOf(const Facts &facts, model::TypeId type) {
  std::vector<model::FunctionId> methods = publicMethodsOf(facts, type);
  std::erase_if(methods, [&](model::FunctionId id) { return facts.function(id).isConst; });
  return methods;
}

std::vector<model::FunctionId> gettersAffectedBy(const Facts &facts, model::FunctionId changer) {
  const model::Function &function = facts.function(changer);
  if (function.kind != model::FunctionKind::Method || function.isConst ||
      function.isRvalueQualified)
    return {};
  const std::set<std::string> mentioned = membersMentionedBy(facts, {changer});
  std::vector<model::FunctionId> getters = publicMethodsOf(facts, *function.owner);
  std::erase_if(getters, [&](model::FunctionId id) {
    const model::Function &method = facts.function(id);
    // A container that is copied out would be another one each time that it is looked at.
    const model::Type &result = facts.type(method.result);
    return (!isScalar(result) && !isReference(result) && !isStandard(result, "basic_string")) ||
           !method.isConst || method.isVirtual || !method.parameters.empty() ||
           !method.callees.empty() || method.returns.member.empty() ||
           !mentioned.contains(method.returns.member);
  });
  return getters;
}

} // namespace rbt::infer

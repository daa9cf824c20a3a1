// What one function does in the life of an object.
#include "Memo.h"
#include "rbt/infer/Names.h"

namespace rbt::infer {
namespace {

using model::Rank;
using model::TypeKind;

/// The struct that a free function takes first, or null.
const model::Type *handleOf(const Facts &facts, const model::Function &function) {
  if (function.kind != model::FunctionKind::Free || function.parameters.empty())
    return nullptr;
  const model::Type &pointer = facts.type(typeInUse(function.parameters[0]));
  const model::Type &record = facts.type(pointer.target);
  return pointer.kind == TypeKind::Pointer && record.kind == TypeKind::Record ? &record : nullptr;
}

bool setsAllAfresh(const Facts &facts, const model::Function &function, const model::Type &record) {
  const model::Parameter &handle = function.parameters[0];
  const model::ObjectUse &object = handle.object;
  const bool copiesAnother =
      llvm::any_of(llvm::drop_begin(function.parameters), [&](const model::Parameter &other) {
        return pointsTo(facts.program, other.type, record);
      });
  if (object.needsAll || !object.needed.empty() || handle.use.indexed || handle.use.released ||
      copiesAnother)
    return false;
  // An array's elements are as good as set when its count is.
  return object.overwritten ||
         (!object.set.empty() && llvm::all_of(record.members, [&](const model::Member &member) {
           return facts.type(member.type).kind == TypeKind::Array ||
                  std::ranges::binary_search(object.set, member.name);
         }));
}

std::optional<model::Evidence> endsHandle(const Facts &facts, const model::Function &function,
                                          const model::Type &record) {
  const model::Parameter &handle = function.parameters[0];
  const model::ObjectUse &object = handle.object;
  const bool isNamed = suggests(function.name, Meaning::Destroys);
  if (handle.use.released)
    return because(Rank::Code, function.place, "it frees {}", handle.name);
  if (isNamed && (!hasBody(function) || object.needsAll))
    return because(Rank::Name, function.place, "its name says so, and not all of its code is seen");
  const Ownership &ownership = ownershipOf(facts, record);
  const auto isLost = [&](const std::string &member) {
    return llvm::is_contained(object.released, member) &&
           !llvm::is_contained(object.allocated, member);
  };
  if (!ownership.essential.empty() && llvm::all_of(ownership.essential, isLost))
    return because(Rank::Code, function.place, "it frees all that {} is initialised with",
                   handle.name);
  for (const model::Member &member : record.members)
    if (facts.type(member.type).kind == TypeKind::Pointer && member.use.fresh &&
        function.returns.pointer.borrowed && function.parameters.size() == 1 &&
        llvm::is_contained(object.set, member.name) &&
        !llvm::is_contained(object.allocated, member.name) &&
        (ownership.essential.contains(member.name) || sharesWord(function.name, "steal")))
      return because(Rank::Code, function.place, "it takes {} away from {}", member.name,
                     handle.name);
  // An object that only the library can make and free lives until then.
  if (!releasesAllParts(facts, function) || (ownership.isReleased && !ownership.hasInitialiser))
    return std::nullopt;
  const bool leavesNothing =
      object.overwritten || llvm::none_of(object.released, [&](const auto &member) {
        return llvm::is_contained(object.set, member);
      });
  if (leavesNothing && !suggests(function.name, Meaning::Removes))
    return because(Rank::Code, function.place, "it frees all that {} owns", handle.name);
  if (isNamed && facts.type(function.result).kind == TypeKind::Void)
    return because(Rank::Name, function.place, "its name says so, and it frees what {} owns",
                   handle.name);
  return std::nullopt;
}

} // namespace

const Ownership &ownershipOf(const Facts &facts, const model::Type &record) {
  const auto [known, isNew] = facts.memo().ownerships.try_emplace(record.name);
  Ownership &ownership = known->second;
  if (!isNew)
    return ownership;
  for (const model::FunctionId id : usersOf(facts, record)) {
    const model::Function &function = facts.function(id);
    const model::Type *handle = handleOf(facts, function);
    if (!handle || !isSameRecord(*handle, record))
      continue;
    const model::ObjectUse &object = function.parameters[0].object;
    ownership.isReleased |= function.parameters[0].use.released;
    ownership.released.insert(object.released.begin(), object.released.end());
    if (!function.isExternal || !initialises(facts, id))
      continue;
    ownership.hasInitialiser = true;
    if (object.set.empty())
      continue;
    if (!std::exchange(ownership.hasFullInitialiser, true))
      ownership.essential.insert(object.allocated.begin(), object.allocated.end());
    std::erase_if(ownership.essential, [&](const std::string &member) {
      return !llvm::is_contained(object.allocated, member);
    });
  }
  return ownership;
}

bool releasesAllParts(const Facts &facts, const model::Function &function) {
  const model::Type *record = handleOf(facts, function);
  if (!record || function.parameters.size() != 1)
    return false;
  const model::ObjectUse &object = function.parameters[0].object;
  return !object.released.empty() && object.allocated.empty() &&
         object.released.size() == ownershipOf(facts, *record).released.size();
}

std::optional<model::Evidence> initialises(const Facts &facts, model::FunctionId id) {
  const model::Function &function = facts.function(id);
  const model::Type *record = handleOf(facts, function);
  if (!record || function.parameters[0].use.castTo || !record->isComplete || record->isConst ||
      !record->isAggregate)
    return std::nullopt;
  const model::Parameter &handle = function.parameters[0];
  if (setsAllAfresh(facts, function, *record))
    return because(Rank::Code, function.place, "it sets all of *{} and needs nothing of it",
                   handle.name);
  // "open" is as often said of an object that exists.
  if (suggests(function.name, Meaning::Initialises) &&
      (!handle.use.read || sharesWord(function.name, "init")))
    return because(Rank::Name, function.place, "its name says that it initialises {}", handle.name);
  return std::nullopt;
}

std::optional<model::Evidence> givesFreshObject(const Facts &facts, model::FunctionId id) {
  const model::Function &function = facts.function(id);
  const model::PointerUse &result = function.returns.pointer;
  if (result.fresh && !result.borrowed && !result.escapes)
    return because(Rank::Code, function.place, "it returns memory that it has allocated");
  if (suggests(model::unqualifiedName(function.name), Meaning::Creates))
    return because(Rank::Name, function.place, "its name says that it makes an object");
  return std::nullopt;
}

std::optional<model::Evidence> endsObject(const Facts &facts, model::FunctionId id) {
  const model::Function &function = facts.function(id);
  if (const model::Type *record = handleOf(facts, function))
    if (auto evidence = endsHandle(facts, function, *record))
      return evidence;
  if (function.kind != model::FunctionKind::Method)
    return handleOf(facts, function) ? std::nullopt : endsFileState(facts, id);
  if (suggests(model::unqualifiedName(function.name), Meaning::Destroys))
    return because(Rank::Name, function.place, "its name says that it ends the object");
  return std::nullopt;
}

std::optional<model::Evidence> needsPartOfObject(const Facts &facts, model::FunctionId id) {
  const model::Function &function = facts.function(id);
  const std::string name = model::unqualifiedName(function.name);
  const bool isNamed = suggests(name, Meaning::Destroys) || suggests(name, Meaning::Removes);
  for (const model::Parameter &part :
       llvm::drop_begin(function.parameters, handleOf(facts, function) != nullptr)) {
    const model::Type &node = pointeeOf(facts, part.type);
    if (facts.type(part.type).kind != TypeKind::Pointer || node.kind != TypeKind::Record ||
        node.isConst)
      continue;
    for (const model::Member &link : node.members)
      if (pointsTo(facts.program, link.type, node) &&
          llvm::is_contained(part.object.needed, link.name) &&
          (part.use.released || llvm::is_contained(part.object.set, link.name) ||
           !part.use.escapes))
        return because(Rank::Code, function.place, "it follows {}->{} to the neighbours", part.name,
                       link.name);
    if (isNamed && !(part.use.escapes && !part.object.set.empty()))
      return because(Rank::Name, function.place, "its name says that it takes {} out", part.name);
  }
  return std::nullopt;
}

} // namespace rbt::infer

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

/// As row_delete(table) does, or clear(table). Code alone cannot tell these from a destructor.
bool isNamedForPart(const model::Function &function, const model::Type &record) {
  return suggests(function.name, Meaning::Removes) ||
         (sharesWord(function.name, "delete") && !sharesWord(function.name, record.name) &&
          llvm::any_of(function.parameters[0].object.released, [&](const std::string &member) {
            return sharesWord(function.name, member);
          }));
}

/// As steal(builder) does, which returns the buffer that every other function needs.
const model::Member *partTakenAway(const Facts &facts, const model::Function &function,
                                   const model::Type &record) {
  const model::ObjectUse &object = function.parameters[0].object;
  if (!function.returns.pointer.borrowed || function.parameters.size() > 1)
    return nullptr;
  for (const model::Member &member : record.members)
    if (facts.type(member.type).kind == TypeKind::Pointer &&
        ownershipOf(facts, record).essential.contains(member.name) &&
        llvm::is_contained(object.set, member.name) &&
        !llvm::is_contained(object.allocated, member.name))
      return &member;
  return nullptr;
}

/// An emptied list is as good as a new one.
bool onlyEmptiesLists(const Facts &facts, const model::ObjectUse &object,
                      const model::Type &record) {
  return !object.overwritten && llvm::all_of(record.members, [&](const model::Member &member) {
    const model::Type &node = pointeeOf(facts, member.type);
    return !llvm::is_contained(object.released, member.name) ||
           (llvm::is_contained(object.set, member.name) &&
            llvm::any_of(node.members, [&](const model::Member &link) {
              return pointsTo(facts.program, link.type, node);
            }));
  });
}

std::optional<model::Evidence> showsEnd(const Facts &facts, const model::Function &function,
                                        const model::Type &record) {
  const model::Parameter &handle = function.parameters[0];
  const model::ObjectUse &object = handle.object;
  if (handle.use.released)
    return because(Rank::Code, function.place, "it frees {}", handle.name);
  if (suggests(function.name, Meaning::Destroys) &&
      (!hasBody(function) || (object.needsAll && function.parameters.size() == 1)))
    return because(Rank::Name, function.place, "its name says so, and not all of its code is seen");
  if (const model::Member *taken = partTakenAway(facts, function, record))
    return because(Rank::Code, function.place, "it takes {} away from {}", taken->name,
                   handle.name);
  // An object that only the library can make lives until the library frees it.
  const Ownership &ownership = ownershipOf(facts, record);
  if ((ownership.isAllocated && !ownership.hasInitialiser) || object.released.empty())
    return std::nullopt;
  const auto isLost = [&](const std::string &member) {
    return llvm::is_contained(object.released, member) &&
           !llvm::is_contained(object.allocated, member);
  };
  if (isNamedForPart(function, record))
    return std::nullopt;
  if (!ownership.essential.empty() && llvm::all_of(ownership.essential, isLost))
    return because(Rank::Code, function.place, "it frees all that {} is initialised with",
                   handle.name);
  if (releasesAllParts(facts, function) && facts.type(function.result).kind != TypeKind::Pointer &&
      !onlyEmptiesLists(facts, object, record))
    return because(Rank::Code, function.place, "it frees all that {} owns", handle.name);
  return std::nullopt;
}

/// As close(writer) does. Code alone cannot tell whether the object may be used without the
/// pointer.
std::optional<model::Evidence> isNamedAsEnd(const Facts &facts, const model::Function &function,
                                            const model::Type &record) {
  const model::ObjectUse &object = function.parameters[0].object;
  if (function.parameters.size() > 1 || !suggests(function.name, Meaning::Destroys) ||
      isNamedForPart(function, record))
    return std::nullopt;
  for (const model::Member &member : record.members)
    if (facts.type(member.type).kind == TypeKind::Pointer &&
        !llvm::is_contained(object.allocated, member.name) &&
        (object.overwritten || llvm::is_contained(object.set, member.name) ||
         llvm::is_contained(object.released, member.name)))
      return because(Rank::Name, function.place, "it gives up {}, and its name says that it ends",
                     member.name);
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
    ownership.isAllocated |=
        function.isExternal && function.returns.pointer.fresh &&
        pointsTo(facts.program, function.returns.pointer.castTo.value_or(function.result), record);
    for (const model::Parameter &parameter : function.parameters)
      ownership.isAllocated |= function.isExternal && parameter.use.pointeeFresh &&
                               pointsTo(facts.program, facts.type(parameter.type).target, record);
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
  if (setsAllAfresh(facts, function, *record) && !isNamedAsEnd(facts, function, *record))
    return because(Rank::Code, function.place, "it sets all of *{} and needs nothing of it",
                   handle.name);
  // One that keeps it in another object, and gives that, has set up the other.
  if (const model::Type &given = pointeeOf(facts, function.result);
      handle.use.kept && given.kind == model::TypeKind::Record && !isSameRecord(given, *record))
    return std::nullopt;
  // "open" is as often said of an object that exists.
  if (suggests(function.name, Meaning::Initialises) &&
      (handle.use.written || handle.use.escapes || !handle.use.read) &&
      (!handle.use.read || sharesWord(function.name, "init")))
    return because(Rank::Name, function.place, "its name says that it initialises {}", handle.name);
  return std::nullopt;
}

std::optional<model::Evidence> givesFreshObject(const Facts &facts, model::FunctionId id) {
  const model::Function &function = facts.function(id);
  const model::PointerUse &result = function.returns.pointer;
  if (result.fresh && !result.borrowed && !result.escapes)
    return because(Rank::Code, function.place, "it returns memory that it has allocated");
  if (const model::Type &type = facts.type(function.result);
      type.kind == TypeKind::Record || isStandard(type, "unique_ptr"))
    return because(Rank::Code, function.place, "the type of its result makes the caller the owner");
  if (suggests(model::unqualifiedName(function.name), Meaning::Creates))
    return because(Rank::Name, function.place, "its name says that it makes an object");
  return std::nullopt;
}

std::optional<model::Evidence> endsObject(const Facts &facts, model::FunctionId id) {
  const model::Function &function = facts.function(id);
  if (const model::Type *record = handleOf(facts, function)) {
    const auto evidence = showsEnd(facts, function, *record);
    return evidence ? evidence : isNamedAsEnd(facts, function, *record);
  }
  if (function.kind != model::FunctionKind::Method)
    return endsFileState(facts, id);
  if (suggests(model::unqualifiedName(function.name), Meaning::Destroys))
    return because(Rank::Name, function.place, "its name says that it ends the object");
  return std::nullopt;
}

std::optional<model::Evidence> needsPart(const Facts &facts, model::FunctionId id,
                                         std::size_t parameter) {
  const model::Function &function = facts.function(id);
  const std::string name = model::unqualifiedName(function.name);
  const model::Parameter &part = function.parameters[parameter];
  const model::Type &node = pointeeOf(facts, part.type);
  if (facts.type(part.type).kind != TypeKind::Pointer || node.kind != TypeKind::Record ||
      node.isConst)
    return std::nullopt;
  // In merge(tree, other), the links of `other` lead down into a tree of its own.
  const bool isPeer = parameter > 0 && pointsTo(facts.program, function.parameters[0].type, node);
  for (const model::Member &link : node.members)
    if (pointsTo(facts.program, link.type, node) &&
        llvm::is_contained(part.object.needed, link.name) &&
        (part.use.released || !isPeer || !link.link.mirrors.empty()) &&
        (part.use.released || llvm::is_contained(part.object.set, link.name) || !part.use.escapes))
      return because(Rank::Code, function.place, "it follows {}->{} to the neighbours", part.name,
                     link.name);
  if ((suggests(name, Meaning::Destroys) || suggests(name, Meaning::Removes)) &&
      !(part.use.escapes && !part.object.set.empty()))
    return because(Rank::Name, function.place, "its name says that it takes {} out", part.name);
  return std::nullopt;
}

std::optional<model::Evidence> needsPartOfObject(const Facts &facts, model::FunctionId id) {
  const model::Function &function = facts.function(id);
  for (std::size_t i = handleOf(facts, function) != nullptr; i < function.parameters.size(); ++i)
    if (auto evidence = needsPart(facts, id, i))
      return evidence;
  return std::nullopt;
}

} // namespace rbt::infer


#include "Catalogue.h"
#include "calls/Arguments.h"
#include "rbt/infer/Interface.h"
#include "rbt/infer/Members.h"
#include "rbt/infer/Names.h"
#include "values/Handles.h"
#include "values/Members.h"
#include "values/Objects.h"
#include "values/Pointers.h"
#include "values/Standard.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

namespace rbt::plan {
namespace {

using model::TypeKind;

constexpr std::uint64_t mostScalars = 1024;

/// Whether users of the record set its members themselves.
bool isOpenStruct(const model::Program &program, model::TypeId id) {
  const model::Type &type = program.types[id];
  const auto isPublic = [](const model::Member &member) {
    return member.access == model::Access::Public;
  };
  const auto isOpenBase = [&](model::TypeId base) { return isOpenStruct(program, base); };
  if (sharesFromThis(program, type))
    return false;
  return type.isAggregate ||
         (type.isDefaultConstructible && !type.isPolymorphic && !type.members.empty() &&
          !holdsPointer(program, id) && llvm::all_of(type.members, isPublic) &&
          llvm::all_of(type.bases, isOpenBase));
}

/// Whether the record leads to so many others that only its library could make them agree.
bool isTooEntangled(const model::Program &program, model::TypeId record) {
  constexpr std::size_t mostRecords = 16;
  llvm::SetVector<model::TypeId> reached;
  reached.insert(record);
  std::size_t pointees = 0;
  for (std::size_t i = 0; i < reached.size() && pointees <= mostRecords; ++i)
    for (const model::Member &member : program.types[reached[i]].members) {
      model::TypeId id = member.type;
      while (program.types[id].kind == TypeKind::Pointer ||
             program.types[id].kind == TypeKind::Array)
        id = program.types[id].target;
      if (const model::Type &type = program.types[id];
          type.kind == TypeKind::Record && !type.inSystemHeader && reached.insert(type.unqualified))
        pointees += program.types[member.type].kind == TypeKind::Pointer;
    }
  return pointees > mostRecords;
}

} // namespace

RecipePtr Catalogue::recipeFor(model::TypeId qualified, const Hints &hints) {
  const model::TypeId id = program.types[qualified].unqualified;
  const model::Type &type = program.types[id];
  if (isScalar(type)) {
    model::Shape shape = scalarShape(type);
    if (auto &named = shape.enumerators;
        named.size() > 1 && named.back().value + 1 == named.size() && focus &&
        infer::namesCount(named.back().name) && infer::isOfLibrary(facts, *focus))
      named.pop_back();
    if (hints.mayBeNoEnumerator && !shape.enumerators.empty()) {
      model::Word spare = 0;
      while (std::ranges::count(type.enumerators, static_cast<std::int64_t>(spare),
                                &model::Enumerator::value))
        ++spare;
      if (spare <= shape.greatest)
        shape.enumerators.push_back({std::to_string(spare), spare});
    }
    return scalarRecipe(*this, id, shape);
  }
  switch (type.kind) {
  case TypeKind::Pointer: return indirectRecipe(*this, id, hints);
  case TypeKind::Array:
    if (program.types[type.target].kind == TypeKind::Character && type.length > 0U)
      return cStringRecipe(*this, id);
    return arrayRecipe(*this, id, type.target);
  case TypeKind::Record: return record(id);
  case TypeKind::Standard: return standardRecipe(*this, id, hints);
  default:
    if (type.spelling.find("nullptr_t") == std::string::npos)
      throw unbuildable(type);
    return blankRecipe(*this, id);
  }
}

RecipePtr Catalogue::record(model::TypeId id) {
  const model::Type &record = type(id);
  // What a set-up call is given may lack the history of an object that was still being planned.
  const std::tuple key(id, cutDownFor(id), nesting > 0 && !isOpenStruct(program, id));
  if (const auto known = records.find(key); known != records.end())
    return known->second;
  if (!record.isComplete || record.name == "__va_list_tag" || isArrayIterator(record))
    throw unbuildable(record);
  if (const RecipePtr wrapper = wrapperRecipe(*this, id))
    return records[key] = wrapper;
  const bool hasConstructor = !isOpenStruct(program, id);
  if (!hasConstructor && focus && !plan.contractOf(*focus) && infer::isOfLibrary(facts, *focus) &&
      isTooEntangled(program, id))
    throw unbuildable(record);
  if (const auto cycle = open.find(id); cycle != open.end()) {
    if (hasConstructor)
      return constructedRecipe(*this, id);
    if (!cycle->second)
      cycle->second = addRecipe(id, addRecord({}), hold::Outlined{});
    return cycle->second;
  }
  open[id] = nullptr;
  const auto close = llvm::make_scope_exit([&] { open.erase(id); });
  const RecipePtr made = hasConstructor ? objectRecipe(*this, id) : aggregateRecipe(*this, id);
  if (Recipe *awaited = open[id]) {
    shapes[awaited->shape] = shapes[made->shape];
    awaited->how = hold::Outlined{made};
    return records[key] = awaited;
  }
  const bool isOutlined = !hasConstructor && !record.spelling.empty() &&
                          !needsArguments(program, id) && holdsPointer(program, id);
  return records[key] = isOutlined ? addRecipe(id, made->shape, hold::Outlined{made}) : made;
}

RecipePtr Catalogue::handle(model::TypeId pointer, HandleAge age) {
  const std::string &name = type(type(pointer).target).name;
  if (openHandles.contains(name))
    return handleRecipe(*this, pointer, HandleAge::New);
  const std::optional<model::TypeId> read =
      focus ? infer::recordReadBy(facts, *focus) : std::nullopt;
  const std::tuple key(pointer, nesting > 0 ? HandleAge::Used : age, read);
  if (const auto known = handles.find(key); known != handles.end())
    return known->second;
  openHandles.insert(name);
  const auto close = llvm::make_scope_exit([&] { openHandles.erase(name); });
  return handles[key] = handleRecipe(*this, pointer, std::get<HandleAge>(key), read);
}

const Call *Catalogue::setUpCall(model::FunctionId id, std::optional<std::size_t> handle) {
  const auto [known, isNew] = setUpCalls.try_emplace({id, handle.has_value()});
  if (!isNew && !known->second)
    throw Unsupported(function(id).name + " needs what only it can make");
  if (!isNew)
    return known->second;
  const auto forget = llvm::make_scope_exit([&, entry = known] {
    if (!entry->second)
      setUpCalls.erase(entry);
  });
  const llvm::SaveAndRestore keptFocus(focus, std::optional(id));
  const llvm::SaveAndRestore keptNesting(nesting, nesting + 1);
  PlannedCall planned = planCall(*this, id, handle ? std::set{*handle} : std::set<std::size_t>{});
  for (model::Field &field : planned.inputs)
    field.role = model::Role::Part;
  const model::ShapeId shape = addRecord(std::move(planned.inputs));
  noteCall(shape, id);
  const bool readsStream = handle == 0 && infer::recordReadBy(facts, id);
  return known->second = plan.add(
             Call{.function = id,
                  .handle = handle,
                  .arguments = std::move(planned.call.arguments),
                  .variableArguments = planned.call.variableArguments,
                  .failure = readsStream ? infer::failureOf(facts, function(id)) : std::nullopt,
                  .shape = shape});
}

bool Catalogue::isOpen(model::TypeId record) const {
  return llvm::any_of(
      open, [&](const auto &entry) { return isSameRecord(type(entry.first), type(record)); });
}

std::uint64_t Catalogue::leastScalarsOf(model::TypeId id) {
  const model::Type &held = type(id);
  if (held.kind == TypeKind::Pointer || (held.kind == TypeKind::Array && holdsPointer(program, id)))
    return leastScalarsOf(held.target) * std::min(held.length.value_or(1), longestFilledArray);
  if (held.kind != TypeKind::Record)
    return 1;
  // A pointer that closes a cycle can be null, so the record counts for nothing inside itself.
  const auto [known, isNew] = leastScalars.try_emplace(held.unqualified, 0);
  if (!isNew)
    return known->second;
  std::uint64_t sum = 0;
  for (const model::TypeId base : held.bases)
    sum += leastScalarsOf(base);
  for (const model::Member &member : held.members)
    sum += member.use.comparedWithNull ? 1 : leastScalarsOf(member.type);
  return known->second = std::min(sum, mostScalars + 1);
}

std::optional<model::FunctionId> Catalogue::cutDownFor(model::TypeId record) {
  return leastScalarsOf(record) > mostScalars ? focus : std::nullopt;
}

bool Catalogue::matters(model::TypeId record, const model::Member &member) {
  const std::optional<model::FunctionId> user = cutDownFor(record);
  if (!user || member.name.empty())
    return true;
  const auto [known, isNew] = mentioned.try_emplace(*user);
  if (isNew)
    known->second = infer::membersMentionedBy(facts, {*user});
  return known->second.contains(member.name);
}

} // namespace rbt::plan


#include "Pointers.h"
#include "Handles.h"
#include "Scripts.h"
#include "rbt/infer/Objects.h"
#include "rbt/infer/SystemCalls.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

using model::TypeKind;

/// Zeroed elements behind a pointer whose length nothing tells.
constexpr std::uint32_t unmeasuredRoom = 256;
/// The bytes behind one that the code may write to: enough for any string, even escaped.
constexpr std::uint32_t writableRoom = 8 * model::unboundedLength;

RecipePtr elementRecipe(Planner &planner, model::TypeId element, const model::PointerUse &array) {
  const model::Type &type = planner.type(element);
  if (type.kind == TypeKind::Void)
    return scalarRecipe(planner, element, scalarShape(type));
  // In an array of pointers to numbers, each is a row.
  const bool isRow = type.kind == TypeKind::Pointer && isScalar(planner.type(type.target));
  return planner.recipeFor(
      element, {.use = {.indexed = isRow, .comparedWithNull = array.pointeeComparedWithNull}});
}

RecipePtr stringRecipe(Planner &planner, model::TypeId pointer, const Hints &hints) {
  const model::TypeId character = planner.type(pointer).target;
  const model::PointerUse &use = hints.use;
  std::uint32_t zeroes =
      use.asString && use.indexed ? 1 : std::max<std::uint64_t>(use.leastLength, 1);
  if (!planner.type(character).isConst && use.written)
    zeroes = writableRoom;
  return bufferRecipe(
      planner, pointer,
      {stringCharacterRecipe(planner, character), storageFor(planner, pointer, hints), zeroes});
}

/// The pointer that a `void *` stands for.
std::optional<model::TypeId> hiddenBy(const Planner &planner, model::TypeId pointer,
                                      const model::PointerUse &use) {
  if (planner.type(planner.type(pointer).target).kind != TypeKind::Void)
    return std::nullopt;
  return use.castTo ? use.castTo : infer::hiddenType(planner.facts, pointer);
}

/// A `void *` that is handed on must hold any struct that the code may take it for.
std::uint32_t opaqueRoom(const Planner &planner, const Hints &hints) {
  std::uint64_t room = unmeasuredRoom;
  if (!planner.focus || !hints.isParameter)
    return room;
  for (const model::FunctionId reached : planner.facts.reachedFrom({*planner.focus}))
    for (const model::Parameter &parameter : planner.function(reached).parameters)
      if (const std::optional<model::TypeId> converted = parameter.use.castTo)
        room = std::max(room, planner.type(planner.type(*converted).target).bytes);
  return room;
}

/// Firmware names the drivers that it has: constant tables of functions. Null if there is none.
RecipePtr driverRecipe(Planner &planner, model::TypeId pointer) {
  const model::Type &table = planner.type(planner.type(pointer).target);
  hold::Instance instance;
  model::Shape shape = model::integerShape(32, false);
  shape.kind = model::ShapeKind::Enumeration;
  for (const auto &[id, global] : llvm::enumerate(planner.program.globals))
    if (table.isConst && global.isExternal && global.functions.size() > 1 &&
        planner.program.sources[global.source].isBareMetal &&
        isSameRecord(planner.type(global.type), table)) {
      shape.enumerators.push_back({"&" + global.name, instance.globals.size()});
      instance.globals.push_back(id);
    }
  if (instance.globals.empty())
    return nullptr;
  const model::ShapeId choice = planner.addShape(shape);
  for (const model::GlobalId id : instance.globals)
    for (const model::FunctionId function : planner.program.globals[id].functions)
      planner.noteCall(choice, function);
  return planner.addRecipe(pointer, choice, instance);
}

/// Firmware with no heap gives its callers a struct of the right size, whose members nothing names.
bool isOnlyRoom(const Planner &planner, const model::Type &record) {
  const auto hasPointer = [&](const model::Member &member) {
    return holdsPointer(planner.program, member.type);
  };
  const auto isNamed = [&](const model::Member &member) {
    return llvm::any_of(planner.program.functions, [&](const model::Function &function) {
      return llvm::is_contained(function.members, member.name) ||
             (function.definition == model::Definition::Linked && !function.inSystemHeader);
    });
  };
  return planner.program.sources.front().isBareMetal && !record.isConst &&
         llvm::any_of(record.members, hasPointer) && llvm::none_of(record.members, isNamed);
}

RecipePtr rawPointerRecipe(Planner &planner, model::TypeId id, const Hints &hints) {
  const model::TypeId target = planner.type(id).target;
  const model::Type &pointee = planner.type(target);
  const model::PointerUse &use = hints.use;
  const Storage storage = storageFor(planner, id, hints);
  if (pointee.kind == TypeKind::Function)
    return callbackRecipe(planner, id, target, hints.name);
  if (pointee.alias == "FILE" || pointee.name == "_IO_FILE")
    return fileRecipe(planner, id,
                      infer::mayNeedDescriptors(planner.facts)
                          ? hold::File::Access::Stream
                          : hold::File::Access::StreamInMemory);
  if (const auto hidden = hiddenBy(planner, id, use)) {
    Hints converted = hints;
    converted.use.castTo.reset();
    return rawPointerRecipe(planner, *hidden, converted);
  }
  if (pointee.kind == TypeKind::Character || (pointee.bytes == 1 && use.asString))
    return stringRecipe(planner, id, hints);
  if (const RecipePtr driver = driverRecipe(planner, id))
    return driver;
  if (const RecipePtr peripheral = peripheralRecipe(planner, id))
    return peripheral;
  if (isOnlyRoom(planner, pointee))
    return pointerRecipe(planner, id, structRecipe(planner, target, {}), storage);
  const HandleAge age = hints.isOnlyLent ? HandleAge::UsedOrLent : HandleAge::Used;
  if (RecipePtr handle = use.indexed && !use.backwards ? nullptr : planner.handle(id, age))
    return hints.isOnlyLent ? releasedRecipe(planner, handle) : handle;
  if (pointee.kind == TypeKind::Void || (!pointee.isComplete && !pointee.inSystemHeader))
    return planner.addRecipe(id, planner.addRecord({}),
                             hold::Opaque{storage, opaqueRoom(planner, hints)});
  if (use.indexed || (isByte(pointee) && (use.escapes || pointee.isConst) && use.leastLength < 2)) {
    const bool isWritten = use.written && hints.isParameter && isScalar(pointee);
    const std::uint32_t zeroes = std::max<std::uint64_t>(
        use.leastLength, isWritten ? writableRoom / pointee.bytes : unmeasuredRoom);
    return bufferRecipe(planner, id, {elementRecipe(planner, target, use), storage, zeroes},
                        {.maxLength = unmeasuredRoom});
  }
  const RecipePtr one =
      planner.recipeFor(target, {.use = {.comparedWithNull = use.pointeeComparedWithNull}});
  if (use.leastLength > 1) {
    const std::uint32_t length = std::min<std::uint64_t>(use.leastLength, unmeasuredRoom);
    const std::uint32_t zeroes = use.leastLength - length;
    return bufferRecipe(planner, id, {one, storage, zeroes},
                        {.minLength = length, .maxLength = length});
  }
  return pointerRecipe(planner, id, one, storage);
}

RecipePtr validPointerRecipe(Planner &planner, model::TypeId id, const Hints &hints) {
  const model::Type &type = planner.type(id);
  if (type.kind == TypeKind::Pointer)
    return rawPointerRecipe(planner, id, hints);
  if (isSmartPointer(type))
    return pointerRecipe(planner, id, planner.recipeFor(type.arguments[0]));
  return callbackRecipe(planner, id, type.arguments[0], hints.name);
}

} // namespace

Storage storageFor(Planner &planner, model::TypeId pointer, const Hints &hints) {
  const bool mayBeOwned = (!hints.isParameter || hints.use.escapes) &&
                          !planner.type(planner.type(pointer).target).isConst;
  return hints.use.freed || (mayBeOwned && planner.facts.programReleases()) ? Storage::Heap
                                                                            : Storage::Test;
}

RecipePtr indirectRecipe(Planner &planner, model::TypeId id, const Hints &given) {
  const model::Type &type = planner.type(id);
  const model::TypeId target =
      type.kind == TypeKind::Pointer
          ? planner.type(hiddenBy(planner, id, given.use).value_or(id)).target
          : type.arguments[0];
  Hints hints = given;
  const bool isLinked = isNode(planner.program, planner.type(target));
  const bool endsChain =
      !hints.isParameter && !hints.isElement && (isLinked || planner.isOpen(target));
  hints.use.indexed &= !endsChain;
  if (!hints.use.comparedWithNull && !endsChain)
    return validPointerRecipe(planner, id, hints);
  try {
    return optionalRecipe(planner, id, validPointerRecipe(planner, id, hints));
  } catch (const Unsupported &) {
    return blankRecipe(planner, id);
  }
}

RecipePtr measuredRecipe(Planner &planner, model::TypeId pointer, const Hints &hints,
                         SequenceLimits limits, std::optional<model::TypeId> elementLengths) {
  const model::PointerUse &use = hints.use;
  const bool isConverted = use.castTo && !isByte(planner.type(planner.type(*use.castTo).target));
  const model::TypeId element = planner.type(pointer).target;
  hold::Buffer buffer{.storage = storageFor(planner, pointer, hints)};
  // A length in bytes need not be one in whole elements, nor count elements at all.
  buffer.zeroesAfter = isConverted ? unmeasuredRoom : use.leastLength * !use.indexed;
  // A NUL after the last element would hide a read of it.
  const bool isTerminated = use.needsNul || (use.asString && (use.lengths.empty() || use.written));
  buffer.zeroesAfter = std::max<std::uint32_t>(buffer.zeroesAfter, isTerminated);
  if (elementLengths) {
    buffer.elementLength = planner.type(planner.type(*elementLengths).target).unqualified;
    const Hints row{.use = {.asString = isText(planner.type(planner.type(element).target))}};
    buffer.element =
        measuredRecipe(planner, element, row,
                       {.maxLength = longestCountedBy(planner.type(*buffer.elementLength))});
  } else {
    buffer.element = elementRecipe(planner, element, use);
  }
  return bufferRecipe(planner, pointer, buffer, std::move(limits));
}

RecipePtr peripheralRecipe(Planner &planner, model::TypeId pointer) {
  // Within the range that counts as registers after an address.
  constexpr std::uint64_t spareOffset = 512;
  const model::Type &block = planner.type(planner.type(pointer).target);
  if (!planner.program.sources.front().isBareMetal ||
      !isRegisterBlock(planner.program, planner.type(pointer).target))
    return nullptr;
  std::set<std::uint64_t> addresses;
  for (const model::Function &function : planner.program.functions)
    for (const auto [address, bytes] : llvm::zip(function.fixedAddresses, function.fixedSizes))
      if (bytes == block.bytes)
        addresses.insert(address);
  if (addresses.empty())
    return nullptr;
  // One that the code compares with nothing.
  if (block.bytes <= spareOffset)
    addresses.insert(*addresses.rbegin() + spareOffset);
  model::Shape shape = model::integerShape(32, false);
  shape.kind = model::ShapeKind::Enumeration;
  for (const auto [position, address] : llvm::enumerate(addresses))
    shape.enumerators.push_back({fmt::format("{:#x}", address), position});
  return planner.addRecipe(pointer, planner.addShape(shape),
                           hold::Instance{.addresses = {addresses.begin(), addresses.end()}});
}

} // namespace rbt::plan

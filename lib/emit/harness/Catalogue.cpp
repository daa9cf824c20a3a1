#include "Catalogue.h"

#include "History.h"
#include "Stubs.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringRef.h>

namespace rbt::emit {
namespace {

using model::TypeKind;

/// Zeroed elements behind a pointer whose length nothing tells.
constexpr std::uint32_t unmeasuredRoom = 256;
/// The bytes behind one that the code may write to: enough for any string, even escaped.
constexpr std::uint32_t writableRoom = 8 * model::unboundedLength;

/// A void * that is only handed on: zeroed bytes that are no input.
class OpaqueRecipe : public Recipe {
public:
  OpaqueRecipe(model::TypeId type, model::ShapeId shape, Storage storage)
      : Recipe(type, shape), storage(storage) {}

  std::optional<Literal> literal(Code &code, const model::Value &) const override {
    return Literal{memory(code)};
  }

protected:
  void fillFrom(Code &code, const std::string &place, Datum) const override {
    code.line("{} = {};", place, memory(code));
  }

private:
  std::string memory(const Code &code) const {
    return code.cast(type,
                     fmt::format("{}({})", storage == Storage::Heap ? "rbt_heap" : "rbt_allocate",
                                 unmeasuredRoom));
  }

  Storage storage;
};

RecipePtr elementRecipe(Context &context, model::TypeId element) {
  const model::Type &type = context.type(element);
  if (type.kind == TypeKind::Void)
    return scalarRecipe(context, element, scalarShape(type));
  // In an array of pointers to numbers, each is a row.
  const bool isRow = type.kind == TypeKind::Pointer && isScalar(context.type(type.target));
  return recipeFor(context, element, {.use = {.indexed = isRow}});
}

RecipePtr stringRecipe(Context &context, model::TypeId pointer, const Hints &hints) {
  const model::TypeId character = context.type(pointer).target;
  const model::PointerUse &use = hints.use;
  std::uint32_t zeroes =
      use.asString && use.indexed ? 1 : std::max<std::uint64_t>(use.leastLength, 1);
  if (!context.type(character).isConst && use.written)
    zeroes = writableRoom;
  return bufferRecipe(context, pointer, stringCharacterRecipe(context, character), {},
                      storageFor(context, pointer, hints), zeroes);
}

RecipePtr rawPointerRecipe(Context &context, model::TypeId id, const Hints &hints) {
  const model::TypeId target = context.type(id).target;
  const model::Type &pointee = context.type(target);
  const model::PointerUse &use = hints.use;
  const Storage storage = storageFor(context, id, hints);
  if (pointee.kind == TypeKind::Function)
    return callbackRecipe(context, id, target, hints.name);
  if (pointee.alias == "FILE" || pointee.name == "_IO_FILE")
    return streamRecipe(context, id);
  if (const auto hidden = pointee.kind != TypeKind::Void ? std::nullopt
                          : use.castTo                   ? use.castTo
                                                         : hiddenType(context, id)) {
    Hints converted = hints;
    converted.use.castTo.reset();
    return rawPointerRecipe(context, *hidden, converted);
  }
  if (pointee.kind == TypeKind::Character || (pointee.bytes == 1 && use.asString))
    return stringRecipe(context, id, hints);
  if (RecipePtr handle = use.indexed && !use.backwards ? nullptr : context.catalogue().handle(id))
    return hints.isOnlyLent ? releasedRecipe(context, handle) : handle;
  if (pointee.kind == TypeKind::Void || (!pointee.isComplete && !pointee.inSystemHeader))
    return std::make_shared<OpaqueRecipe>(id, context.addRecord({}), storage);
  if (use.indexed || (isByte(pointee) && (use.escapes || pointee.isConst) && use.leastLength < 2))
    return bufferRecipe(context, id, elementRecipe(context, target), {.maxLength = unmeasuredRoom},
                        storage,
                        std::max<std::uint64_t>(use.leastLength, use.written && hints.isParameter &&
                                                                         isScalar(pointee)
                                                                     ? writableRoom / pointee.bytes
                                                                     : unmeasuredRoom));
  if (use.leastLength > 1) {
    const std::uint32_t length = std::min<std::uint64_t>(use.leastLength, unmeasuredRoom);
    return bufferRecipe(context, id, recipeFor(context, target),
                        {.minLength = length, .maxLength = length}, storage,
                        use.leastLength - length);
  }
  return pointerRecipe(context, id, recipeFor(context, target), storage);
}

RecipePtr validPointerRecipe(Context &context, model::TypeId id, const Hints &hints) {
  const model::Type &type = context.type(id);
  if (type.kind == TypeKind::Pointer)
    return rawPointerRecipe(context, id, hints);
  if (isSmartPointer(type))
    return pointerRecipe(context, id, recipeFor(context, type.arguments[0]));
  return callbackRecipe(context, id, type.arguments[0], hints.name);
}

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

} // namespace

/// A record that a harness fills by calling a function, which units share and which can call
/// itself.
class Catalogue::Shared : public Recipe {
public:
  using Recipe::Recipe;
  /// The catalogue owns it. Null when the record proved unbuildable.
  const Recipe *whole = nullptr;

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    return whole ? whole->literal(code, value) : std::nullopt;
  }

protected:
  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    if (!whole)
      throw unbuildable(code.type(type));
    if (datum.value())
      whole->fill(code, place, datum);
    else
      code.callHelper(
          fmt::format("rbt_fill_{}", type), type, place,
          [&](Code &inner, const std::string &object) { whole->fill(inner, object, {}); });
  }
};

RecipePtr Catalogue::record(model::TypeId id) {
  const model::Type &type = context.type(id);
  if (const auto known = records.find(id); known != records.end())
    return known->second;
  if (!type.isComplete || type.name == "__va_list_tag" || isArrayIterator(type))
    throw unbuildable(type);
  if (RecipePtr wrapper = wrapperRecipe(context, id))
    return records[id] = wrapper;
  const bool hasConstructor = !isOpenStruct(context.program, id);
  if (const auto cycle = open.find(id); cycle != open.end()) {
    if (hasConstructor)
      return constructedRecipe(context, id);
    if (!cycle->second)
      cycle->second = std::make_shared<Shared>(id, context.addRecord({}));
    return cycle->second;
  }
  open[id] = nullptr;
  const auto close = llvm::make_scope_exit([&] { open.erase(id); });
  RecipePtr made = hasConstructor ? objectRecipe(context, id) : aggregateRecipe(context, id);
  std::shared_ptr<Shared> shared = open[id];
  if (shared)
    context.shapes[shared->shape] = context.shapes[made->shape];
  else if (!hasConstructor && !type.spelling.empty() && !needsArguments(context.program, id) &&
           holdsPointer(context.program, id))
    shared = std::make_shared<Shared>(id, made->shape);
  if (!shared)
    return records[id] = made;
  shared->whole = wholes.emplace_back(made).get();
  return records[id] = shared;
}

RecipePtr Catalogue::handle(model::TypeId pointer) {
  if (const auto known = handles.find(pointer); known != handles.end())
    return known->second;
  const std::string &name = context.type(context.type(pointer).target).name;
  if (!openHandles.insert(name).second)
    return handleRecipe(context, pointer, HandleAge::New);
  const auto close = llvm::make_scope_exit([&] { openHandles.erase(name); });
  return handles[pointer] = handleRecipe(context, pointer, HandleAge::Used);
}

std::shared_ptr<const OwnCall> Catalogue::ownCall(model::FunctionId function,
                                                  std::optional<std::size_t> objectParameter) {
  const auto [known, isNew] = ownCalls.try_emplace({function, objectParameter.has_value()});
  if (!isNew && !known->second)
    throw Unsupported(context.function(function).name + " needs what only it can make");
  if (isNew) {
    const auto forget = llvm::make_scope_exit([&, entry = known] {
      if (!entry->second)
        ownCalls.erase(entry);
    });
    known->second = std::make_shared<OwnCall>(context, function, objectParameter);
  }
  return known->second;
}

bool Catalogue::isOpen(model::TypeId type) const {
  return llvm::any_of(open, [&](const auto &entry) {
    return isSameRecord(context.type(entry.first), context.type(type));
  });
}

bool Catalogue::programReleases() {
  if (!releases)
    releases = llvm::any_of(context.program.functions, [](const model::Function &function) {
      return function.name == "free" || function.name == "realloc" ||
             function.name.starts_with("operator delete") ||
             llvm::any_of(function.parameters,
                          [](const auto &parameter) { return parameter.use.freed; });
    });
  return *releases;
}

Unsupported unbuildable(const model::Type &type) {
  return Unsupported{fmt::format(
      "no value of type {} can be made; test it through a function that makes one and calls it",
      type.spelling.empty() ? "(unnamed)" : llvm::StringRef(type.spelling).rtrim().str())};
}

Storage storageFor(Context &context, model::TypeId pointer, const Hints &hints) {
  const bool mayBeOwned = (!hints.isParameter || hints.use.escapes) &&
                          !context.type(context.type(pointer).target).isConst;
  return hints.use.freed || (mayBeOwned && context.catalogue().programReleases()) ? Storage::Heap
                                                                                  : Storage::Test;
}

RecipePtr indirectRecipe(Context &context, model::TypeId id, const Hints &given) {
  const model::Type &type = context.type(id);
  const model::TypeId target = type.kind == TypeKind::Pointer ? type.target : type.arguments[0];
  Hints hints = given;
  const bool isLinked =
      llvm::any_of(context.type(target).members, [&](const model::Member &member) {
        return pointsTo(context.program, member.type, context.type(target));
      });
  const bool endsChain =
      !hints.isParameter && !hints.isElement && (isLinked || context.catalogue().isOpen(target));
  hints.use.indexed &= !endsChain;
  if (!hints.use.comparedWithNull && !endsChain)
    return validPointerRecipe(context, id, hints);
  try {
    return optionalRecipe(context, id, validPointerRecipe(context, id, hints));
  } catch (const Unsupported &) {
    return blankRecipe(context, id);
  }
}

std::shared_ptr<const BufferRecipe> measuredRecipe(Context &context, model::TypeId pointer,
                                                   const Hints &hints, SequenceLimits limits) {
  const bool isConverted =
      hints.use.castTo && !isByte(context.type(context.type(*hints.use.castTo).target));
  const model::TypeId element = context.type(pointer).target;
  // A length in bytes need not be one in whole elements, nor count elements at all.
  std::uint32_t zeroes = isConverted ? unmeasuredRoom : hints.use.leastLength * !hints.use.indexed;
  if (hints.use.asString || hints.name == "argv")
    zeroes = std::max(zeroes, 1U);
  return bufferRecipe(context, pointer, elementRecipe(context, element), std::move(limits),
                      storageFor(context, pointer, hints), zeroes);
}

RecipePtr recipeFor(Context &context, model::TypeId qualified, const Hints &hints) {
  const model::TypeId id = context.type(qualified).unqualified;
  const model::Type &type = context.type(id);
  if (isScalar(type))
    return scalarRecipe(context, id, scalarShape(type));
  switch (type.kind) {
  case TypeKind::Pointer: return indirectRecipe(context, id, hints);
  case TypeKind::Array:
    if (context.type(type.target).kind == TypeKind::Character && type.length > 0U)
      return cStringRecipe(context, id);
    return arrayRecipe(context, id, type.target);
  case TypeKind::Record: return context.catalogue().record(id);
  case TypeKind::Standard: return standardRecipe(context, id, hints);
  default:
    if (type.spelling.find("nullptr_t") == std::string::npos)
      throw unbuildable(type);
    return blankRecipe(context, id);
  }
}

} // namespace rbt::emit

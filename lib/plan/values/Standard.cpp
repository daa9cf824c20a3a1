
#include "Standard.h"
#include "Pointers.h"
#include "rbt/model/Containers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::plan {
namespace {

bool isOneOf(const model::Type &type, llvm::StringRef names) {
  return llvm::is_contained(llvm::split(names, ' '), type.name);
}

template <class Composite>
RecipePtr compose(Planner &planner, model::TypeId type,
                  const std::vector<model::TypeId> &partTypes) {
  constexpr bool isChoice = std::is_same_v<Composite, hold::Variant>;
  const bool isPair = isStandard(planner.type(type), "pair");
  std::vector<RecipePtr> parts;
  std::vector<model::Field> fields;
  for (const model::TypeId part : partTypes) {
    parts.push_back(planner.recipeFor(part));
    std::string name = std::to_string(fields.size());
    if (isChoice || isPair)
      name = isChoice ? planner.type(part).spelling : fields.empty() ? "first" : "second";
    fields.push_back({name, parts.back()->shape});
  }
  const model::ShapeId shape = isChoice ? planner.addChoice(fields) : planner.addRecord(fields);
  return planner.addRecipe(type, shape, Composite{std::move(parts)});
}

RecipePtr containerRecipe(Planner &planner, model::TypeId id, const model::Container &container) {
  const model::Type &type = planner.type(id);
  const model::TypeId first = type.arguments[0];
  if (container.isMap()) {
    const RecipePtr key = planner.recipeFor(first);
    return mapRecipe(planner, id, key, planner.recipeFor(type.arguments[1], {.isElement = true}));
  }
  if (container.filling != model::Container::Filling::Fixed)
    return sequenceRecipe(planner, id, planner.recipeFor(first, {.isElement = !type.length}));
  if (needsArguments(planner.program, id) && type.length <= longestFilledArray)
    return compose<hold::Tuple>(planner, id, std::vector(*type.length, first));
  return arrayRecipe(planner, id, first);
}

} // namespace

RecipePtr arrayRecipe(Planner &planner, model::TypeId type, model::TypeId element) {
  const std::uint64_t length = planner.type(type).length.value_or(0);
  const model::Type &held = planner.type(element);
  SequenceLimits limits;
  if (length == 0 || length > longestFilledArray ||
      (!isScalar(held) && !holdsPointer(planner.program, element)))
    limits.maxLength = std::min<std::uint64_t>(length, model::unboundedLength - 1);
  return sequenceRecipe(planner, type, planner.recipeFor(element), limits);
}

RecipePtr wrapperRecipe(Planner &planner, model::TypeId id) {
  const model::Type &type = planner.type(id);
  const std::string name = type.name.substr(0, type.name.find('<'));
  const bool wraps = name == "std::chrono::duration" || name == "std::chrono::time_point" ||
                     name == "std::filesystem::path";
  return wraps ? compose<hold::Tuple>(planner, id, {type.members.front().type}) : nullptr;
}

RecipePtr standardRecipe(Planner &planner, model::TypeId id, const Hints &hints) {
  const model::Type &type = planner.type(id);
  const std::vector<model::TypeId> &arguments = type.arguments;
  if (const model::Container *container = containerOf(type))
    return containerRecipe(planner, id, *container);
  if (type.name == "optional")
    return optionalRecipe(planner, id, planner.recipeFor(arguments[0]));
  if (type.name == "variant")
    return compose<hold::Variant>(planner, id, arguments);
  if (isOneOf(type, "pair tuple"))
    return compose<hold::Tuple>(planner, id, arguments);
  if (type.name == "complex")
    return compose<hold::Tuple>(planner, id, {arguments[0], arguments[0]});
  if (type.name == "bitset" && type.length > 0U)
    return planner.addRecipe(
        id, planner.addShape(model::integerShape(std::min<std::uint64_t>(*type.length, 64), false)),
        hold::Bits{});
  if (type.name == "atomic" && isScalar(planner.type(arguments[0]))) {
    const RecipePtr value = planner.recipeFor(arguments[0]);
    return planner.addRecipe(id, value->shape, hold::Atomic{value});
  }
  // A member that is a weak_ptr points back into the structure, which a new object would not.
  if (type.name == "reference_wrapper" || (type.name == "weak_ptr" && hints.isParameter)) {
    RecipePtr object = planner.recipeFor(arguments[0]);
    const model::ShapeId shape =
        type.name == "weak_ptr" ? planner.addOptional(object->shape) : object->shape;
    return planner.addRecipe(id, shape, hold::Referring{object});
  }
  if (isOneOf(type, "monostate mutex recursive_mutex shared_mutex atomic allocator error_code "
                    "locale exception integral_constant"))
    return blankRecipe(planner, id);
  if (isSmartPointer(type) || type.name == "function")
    return indirectRecipe(planner, id, hints);
  if (type.name.ends_with("stream"))
    return fileRecipe(planner, id, hold::File::Access::StandardStream);
  throw unbuildable(type);
}

} // namespace rbt::plan


#include "Recipes.h"
#include "rbt/model/Containers.h"

#include <algorithm>
#include <climits>

namespace rbt::plan {
namespace {

using model::TypeKind;

std::vector<model::Field> fieldsOf(const std::vector<MemberRecipe> &members) {
  std::vector<model::Field> fields;
  fields.reserve(members.size());
  for (const MemberRecipe &member : members)
    fields.push_back(
        {.name = member.name, .shape = member.recipe->shape, .lengthName = member.lengthMember});
  return fields;
}

} // namespace

model::Shape scalarShape(const model::Type &type, std::uint32_t bitWidth) {
  const auto bits = static_cast<std::uint32_t>(
      bitWidth ? bitWidth
               : CHAR_BIT * std::clamp<std::uint64_t>(type.bytes, 1, sizeof(model::Word)));
  const bool isNarrowCharacter = type.kind == TypeKind::Character && type.bytes == 1;
  model::Shape shape = model::integerShape(type.kind == TypeKind::Bool ? 1 : std::min(bits, 64U),
                                           type.isSigned && !isNarrowCharacter);
  if (type.kind == TypeKind::Bool) {
    shape.kind = model::ShapeKind::Boolean;
  } else if (type.kind == TypeKind::Character) {
    shape.kind = model::ShapeKind::Character;
  } else if (type.kind == TypeKind::Real) {
    shape = {.kind = model::ShapeKind::Real, .bits = bits <= 32 ? 32U : 64U};
  } else if (!type.enumerators.empty()) {
    shape.kind = model::ShapeKind::Enumeration;
    for (const model::Enumerator &enumerator : type.enumerators)
      shape.enumerators.push_back({enumerator.name, static_cast<model::Word>(enumerator.value)});
  }
  return shape;
}

RecipePtr scalarRecipe(Planner &planner, model::TypeId type, const model::Shape &shape) {
  return planner.addRecipe(type, planner.addShape(shape), hold::Scalar{});
}

RecipePtr rangeRecipe(Planner &planner, model::TypeId type, model::Word least,
                      model::Word greatest) {
  model::Shape shape = scalarShape(planner.type(type));
  shape.least = least;
  shape.greatest = std::min(shape.greatest, greatest);
  return scalarRecipe(planner, type, shape);
}

std::uint32_t longestCountedBy(const model::Type &integer, model::Word spare) {
  return std::min<model::Word>(model::unboundedLength, scalarShape(integer).greatest - spare);
}

RecipePtr stringCharacterRecipe(Planner &planner, model::TypeId type) {
  constexpr model::Word lastCodePoint = 0x10FFFF;
  const auto bits = static_cast<std::uint32_t>(8 * planner.type(type).bytes);
  model::Shape shape = model::integerShape(bits, false);
  shape.kind = model::ShapeKind::Character;
  shape.least = 1;
  shape.greatest = std::min(shape.greatest, lastCodePoint);
  return scalarRecipe(planner, type, shape);
}

RecipePtr cStringRecipe(Planner &planner, model::TypeId type, SequenceLimits limits,
                        Storage storage) {
  const model::Type &holder = planner.type(type);
  RecipePtr character = stringCharacterRecipe(planner, holder.target);
  if (holder.kind != TypeKind::Array)
    return bufferRecipe(planner, type, {character, storage, 1}, std::move(limits));
  const std::uint64_t room =
      std::clamp<std::uint64_t>(holder.length.value_or(1), 1, model::unboundedLength);
  limits.maxLength = std::min<std::uint64_t>(limits.maxLength, room - 1);
  return sequenceRecipe(planner, type, character, std::move(limits));
}

RecipePtr sequenceRecipe(Planner &planner, model::TypeId type, RecipePtr element,
                         SequenceLimits limits) {
  const model::Type &holder = planner.type(type);
  const model::Container *container = containerOf(holder);
  const bool isArray = !container || container->filling == model::Container::Filling::Fixed;
  if (holder.length && (!isArray || limits.maxLength == model::unboundedLength))
    limits.minLength = limits.maxLength = *holder.length;
  if (container && container->isUnique)
    limits.uniqueness = model::Uniqueness::Elements;
  const model::ShapeId shape = planner.addSequence(element->shape, std::move(limits));
  return isArray ? planner.addRecipe(type, shape, hold::Array{element})
                 : planner.addRecipe(type, shape, hold::Container{element});
}

RecipePtr mapRecipe(Planner &planner, model::TypeId type, RecipePtr key, RecipePtr value,
                    SequenceLimits limits) {
  if (containerOf(planner.type(type))->isUnique)
    limits.uniqueness = model::Uniqueness::Keys;
  const model::ShapeId pair = planner.addRecord({{"key", key->shape}, {"value", value->shape}});
  return planner.addRecipe(type, planner.addSequence(pair, std::move(limits)),
                           hold::Map{key, value});
}

RecipePtr bufferRecipe(Planner &planner, model::TypeId pointer, const hold::Buffer &buffer,
                       SequenceLimits limits) {
  const model::Type &held = planner.type(buffer.element->type);
  if (!held.isDefaultConstructible || held.isAbstract)
    throw Unsupported(fmt::format("an array of {} needs a default constructor; add one, or test a "
                                  "function that takes a container",
                                  held.spelling));
  return planner.addRecipe(pointer, planner.addSequence(buffer.element->shape, std::move(limits)),
                           buffer);
}

RecipePtr pointerRecipe(Planner &planner, model::TypeId pointer, RecipePtr pointee,
                        Storage storage) {
  return planner.addRecipe(pointer, pointee->shape, hold::Pointer{pointee, storage});
}

RecipePtr optionalRecipe(Planner &planner, model::TypeId type, RecipePtr present) {
  return planner.addRecipe(type, planner.addOptional(present->shape), hold::Optional{present});
}

RecipePtr structRecipe(Planner &planner, model::TypeId type, std::vector<MemberRecipe> members,
                       std::vector<Agreement> agreements) {
  const model::ShapeId shape = planner.addRecord(fieldsOf(members));
  return planner.addRecipe(type, shape, hold::Struct{std::move(members), std::move(agreements)});
}

RecipePtr unionRecipe(Planner &planner, model::TypeId type, std::vector<MemberRecipe> members) {
  const model::ShapeId shape = planner.addChoice(fieldsOf(members));
  return planner.addRecipe(type, shape, hold::Union{std::move(members)});
}

RecipePtr blankRecipe(Planner &planner, model::TypeId type) {
  return structRecipe(planner, type, {});
}

model::ShapeId contentShape(Planner &planner) {
  model::Shape byte = model::integerShape(8, false);
  byte.kind = model::ShapeKind::Character;
  return planner.addSequence(planner.addShape(byte));
}

RecipePtr fileRecipe(Planner &planner, model::TypeId id, hold::File::Access access) {
  const model::Type &type = planner.type(id);
  model::ShapeId shape = contentShape(planner);
  if (access == hold::File::Access::Path)
    shape = planner.addChoice({{"no such file", planner.addRecord({})}, {"file holding", shape}});
  if (access == hold::File::Access::StandardStream) {
    if (type.arguments.empty() || planner.type(type.arguments[0]).bytes != 1)
      throw unbuildable(type);
    if (type.name.starts_with("basic_o"))
      planner.shapes[shape].maxLength = 0;
  }
  return planner.addRecipe(id, shape, hold::File{access});
}

} // namespace rbt::plan

// Truth values, characters, numbers and enumerations.

#include "Layouts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <climits>

namespace rbt::plan {
namespace {

/// By the whole name or else, as in COLOUR_RED and kRed, by the end of just one name.
const model::Enumerator &enumeratorFor(const Binder &binder, const Item &item,
                                       const model::Type &holder, const std::string &name) {
  std::vector<const model::Enumerator *> endings;
  std::vector<std::string> names;
  for (const model::Enumerator &enumerator : holder.enumerators) {
    const llvm::StringRef written = enumerator.name;
    if (written.equals_insensitive(name))
      return enumerator;
    if (written.ends_with_insensitive("_" + name) || written.equals_insensitive("k" + name))
      endings.push_back(&enumerator);
    names.push_back(written.lower());
  }
  if (endings.size() == 1)
    return *endings.front();
  binder.refuse(item.place, "cannot-bind",
                fmt::format("'{}' has no enumerator for <{}> of '{}'{}", shown(holder), name,
                            item.name, suggestion(name, names)));
}

/// An integer holds an enumeration by the program's constants.
model::Type withNamedValues(const model::Program &program, model::Type holder) {
  if (holder.kind == model::TypeKind::Enum)
    return holder;
  holder.kind = model::TypeKind::Enum;
  for (const auto &[name, constant] : program.constants)
    if (std::int64_t value = 0; constant.kind == model::Constant::Kind::Integer &&
                                !llvm::StringRef(constant.text).getAsInteger(10, value))
      holder.enumerators.push_back({name, name, value});
  return holder;
}

std::optional<model::Shape> shapeInHolder(const Binder &binder, const Item &item,
                                          const model::Type &holder) {
  using spec::TypeKind;
  if (holder.kind == model::TypeKind::Void && item.isAnonymous)
    return shapeInHolder(binder, item, {.kind = model::TypeKind::Integer, .bytes = 1});
  if (!isScalar(holder) || (holder.kind == model::TypeKind::Real) != item.type->is(TypeKind::Real))
    return std::nullopt;
  model::Shape shape = scalarShape(holder, item.bitWidth);
  switch (item.type->kind) {
  case TypeKind::Real: return shape;
  case TypeKind::Integer:
    return holder.kind == model::TypeKind::Character
               ? model::integerShape(shape.bits, holder.isSigned)
               : shape;
  case TypeKind::Bool:
    shape = model::integerShape(1, false);
    shape.kind = model::ShapeKind::Boolean;
    return shape;
  case TypeKind::Char:
    if (holder.kind != model::TypeKind::Character)
      shape = model::integerShape(CHAR_BIT, false);
    shape.kind = model::ShapeKind::Character;
    return shape;
  case TypeKind::Enumeration:
    return holder.kind == model::TypeKind::Enum || holder.kind == model::TypeKind::Integer
               ? std::optional(enumerationShape(binder, item, holder))
               : std::nullopt;
  default: return std::nullopt;
  }
}

} // namespace

model::Shape enumerationShape(const Binder &binder, const Item &item, const model::Type &declared) {
  const model::Type holder = withNamedValues(binder.program, declared);
  model::Shape shape = scalarShape(holder);
  shape.enumerators.clear();
  for (const spec::Enumerator &enumerator : item.type->enumerators)
    shape.enumerators.push_back(
        {enumerator.name,
         static_cast<model::Word>(enumeratorFor(binder, item, holder, enumerator.name).value)});
  return shape;
}

void noteEnumerators(Binder &binder, const spec::Type &type) {
  for (const spec::Type *part : {type.key, type.element})
    if (part)
      noteEnumerators(binder, *part);
  for (const spec::RecordField &field : type.fields)
    noteEnumerators(binder, *field.type);
  std::vector<EnumeratorValues> &known = binder.planner.plan.enumerations;
  if (!type.is(spec::TypeKind::Enumeration) ||
      std::ranges::count(known, &type, &EnumeratorValues::type))
    return;
  std::vector<model::Type> holders;
  llvm::copy_if(binder.program.types, std::back_inserter(holders), [](const model::Type &each) {
    return each.kind == model::TypeKind::Enum && !each.inSystemHeader;
  });
  // An integer has the program's constants.
  holders.push_back({.kind = model::TypeKind::Integer, .bytes = sizeof(std::int64_t)});
  for (const model::Type &holder : holders) {
    try {
      const model::Shape shape = enumerationShape(binder, {.type = &type}, holder);
      const auto values =
          llvm::map_range(shape.enumerators, std::mem_fn(&model::NamedInteger::value));
      return known.push_back({&type, {values.begin(), values.end()}});
    } catch (const model::InputError &) {
      continue;
    }
  }
}

Layout maskLayout(Binder &binder, const Item &item, model::TypeId holder) {
  const model::Type &integer = binder.type(holder);
  const std::uint32_t bits = scalarShape(integer, item.bitWidth).bits;
  const Item entry = entryOf(item);
  model::Shape element = model::integerShape(CHAR_BIT, false);
  element.greatest = bits - 1;
  bool hasPositions = true;
  if (entry.type->is(spec::TypeKind::Enumeration)) {
    element = enumerationShape(binder, entry, integer);
    model::Word taken = 0;
    hasPositions = llvm::any_of(element.enumerators, [&](const model::NamedInteger &each) {
      return !each.value || (each.value & std::exchange(taken, taken | each.value));
    });
    if (hasPositions &&
        llvm::any_of(element.enumerators, [&](const auto &each) { return each.value >= bits; }))
      binder.refuse(
          item.place, "cannot-bind",
          fmt::format("the elements of '{}' are neither masks with no bit in common nor "
                      "positions of bits; leave out those that are 0 or are made of others",
                      item.name));
  } else if (!entry.type->is(spec::TypeKind::Integer)) {
    refuseBinding(binder, item, holder);
  }
  Planner &planner = binder.planner;
  const std::uint32_t most = element.enumerators.empty() ? bits : element.enumerators.size();
  const model::ShapeId one = planner.addShape(std::move(element));
  const model::ShapeId all =
      planner.addSequence(one, {.maxLength = most, .uniqueness = model::Uniqueness::Elements});
  binder.masks.insert(all);
  return {planner.addRecipe(holder, all, hold::Mask{hasPositions}),
          {.kind = hasPositions ? Reader::Kind::BitPositions : Reader::Kind::Masks,
           .item = item,
           .holder = holder,
           .shape = one}};
}

std::optional<Layout> scalarLayout(Binder &binder, const Item &item, model::TypeId holder) {
  const std::optional<model::Shape> shape = shapeInHolder(binder, item, binder.type(holder));
  if (!shape)
    return std::nullopt;
  const RecipePtr recipe = scalarRecipe(binder.planner, holder, *shape);
  return Layout{recipe, {.item = item, .holder = holder, .shape = recipe->shape}};
}

} // namespace rbt::plan

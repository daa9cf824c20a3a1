
#include "Layouts.h"
#include "rbt/model/Containers.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

using Mappings = std::vector<spec::Mapping>;
using Reads = Reader::Kind;

bool holdsAs(const model::Type &type, model::Container::Holds holds) {
  const model::Container *container = containerOf(type);
  return container && container->holds == holds;
}

bool isStandardMap(const model::Type &type) { return holdsAs(type, model::Container::Holds::Map); }

unsigned rankOf(const spec::Type &type) {
  if (type.is(spec::TypeKind::Optional))
    return rankOf(*type.element);
  return type.isCollection() ? 1 + rankOf(*type.element) : 0;
}

unsigned rankOf(const model::Program &program, model::TypeId id) {
  const model::Type &type = program.types[id];
  if (type.kind == model::TypeKind::Pointer)
    return 1 + rankOf(program, type.target);
  if (isStandardMap(type))
    return 1 + rankOf(program, type.arguments[1]);
  const auto element = elementOf(program, id);
  return element ? 1 + rankOf(program, *element) : 0;
}

/// A row of a table, such as a board, that is declared `seq of char` and not `string`.
bool isRowOfCharacters(const Item &item, const model::Type &holder) {
  const spec::Type *type = item.type;
  while (type->renames && type->name != "string")
    type = type->renames;
  return item.isRow && holder.kind == model::TypeKind::Array && type->name != "string";
}

/// The layout of `holder`, which `inner` is a part of.
Layout around(Layout inner, RecipePtr recipe, Reads kind, const Item &item, model::TypeId holder) {
  return {recipe, {kind, item, holder, {std::move(inner.reader)}}, std::move(inner.references)};
}

Layout cStringLayout(Binder &binder, const Item &item, model::TypeId holder) {
  return {cStringRecipe(binder.planner, holder, {}, item.storage), {Reads::CString, item, holder}};
}

Layout givenLayout(Binder &binder, const Item &item, model::TypeId holder) {
  const model::Type &type = binder.type(holder);
  const bool isString = isCString(binder.program, *spec::stringType(), holder) ||
                        holdsAs(type, model::Container::Holds::Text);
  if (!isString && !isScalar(type))
    refuseBinding(binder, item, holder);
  binder.noteGiven(*item.type, isString, item.place);
  Item natural = item;
  natural.type = isString                             ? spec::stringType()
                 : type.kind == model::TypeKind::Real ? spec::doubleType()
                                                      : spec::intType();
  Layout layout = layoutOf(binder, natural, holder);
  return around(layout, layout.recipe, Reads::Given, item, holder);
}

Layout containerLayout(Binder &binder, const Item &item, model::TypeId holder,
                       const Mappings &mappings) {
  const model::Type &type = binder.type(holder);
  const bool isSet = holdsAs(type, model::Container::Holds::Set) && containerOf(type)->isUnique;
  if ((isSet && !item.type->is(spec::TypeKind::Set)) ||
      (type.kind == model::TypeKind::Array && !type.length))
    refuseBinding(binder, item, holder);
  const model::TypeId held = *elementOf(binder.program, holder);
  Item entry = entryOf(item);
  entry.isRow = true;
  const Layout element = layoutOf(binder, entry, held, mappings);
  return around(element,
                sequenceRecipe(binder.planner, holder, element.recipe,
                               {.uniqueness = uniquenessOf(*item.type)}),
                Reads::Container, item, holder);
}

/// The mappings of a standard map's entry, as its key or its value sees them.
Mappings mappingsOfSide(const Mappings &mappings, spec::Source::Kind side) {
  Mappings own;
  for (const spec::Mapping &mapping : mappings) {
    const bool isOnKey = mapping.source.kind == spec::Source::Kind::Key;
    if (isOnKey != (side == spec::Source::Kind::Key))
      continue;
    if (mapping.source.kind == side && mapping.source.fields.empty() &&
        (mapping.target.text == "first" || mapping.target.text == "second"))
      return mapping.parts;
    own.push_back(mapping);
  }
  return own;
}

/// The record of two fields that a sequence has for each element of a multimap. Otherwise null.
const spec::Type *pairInSequence(const spec::Type &type, const model::Type &holder) {
  const bool fits = isStandardMap(holder) && !containerOf(holder)->isUnique &&
                    type.is(spec::TypeKind::Sequence) && type.element->fields.size() == 2;
  return fits ? type.element : nullptr;
}

Layout mapLayout(Binder &binder, const Item &item, model::TypeId holder, const Mappings &mappings) {
  const model::Type &type = binder.type(holder);
  const auto side = [&](spec::Source::Kind kind, const spec::Type *held, model::TypeId in) {
    Item part = item.part(item.name, held);
    part.isAnonymous = true;
    return layoutOf(binder, part, in, binder.keep(mappingsOfSide(mappings, kind)));
  };
  const spec::Type &pair = item.type->entry ? *item.type->entry : *item.type->element;
  const Layout key = side(spec::Source::Kind::Key, pair.fields[0].type, type.arguments[0]);
  const Layout value = side(spec::Source::Kind::Value, pair.fields[1].type, type.arguments[1]);
  const RecipePtr recipe = mapRecipe(binder.planner, holder, key.recipe, value.recipe,
                                     {.uniqueness = uniquenessOf(*item.type)});
  model::ShapeTable &shapes = binder.planner.shapes;
  for (const auto &[field, declared] :
       llvm::zip(shapes[shapes[recipe->shape].element].fields, pair.fields))
    field.name = declared.name;
  Layout layout = around(key, recipe, Reads::Container, item, holder);
  layout.reader.parts.push_back(value.reader);
  llvm::append_range(layout.references, value.references);
  return layout;
}

Layout bufferLayout(Binder &binder, const Item &item, model::TypeId holder,
                    const Mappings &mappings) {
  const Layout element = layoutOf(binder, entryOf(item), binder.type(holder).target, mappings);
  SequenceLimits limits{.uniqueness = uniquenessOf(*item.type)};
  // A parameter that is declared `a[3]`, or used so, has that length.
  if (const std::uint64_t fixed = item.use.leastLength;
      fixed > 1 && fixed < model::unboundedLength && item.use.bounds.empty())
    limits.minLength = limits.maxLength = fixed;
  const hold::Buffer buffer{
      .element = element.recipe, .storage = item.storage, .notesLength = true};
  return around(element, bufferRecipe(binder.planner, holder, buffer, limits), Reads::NotedBuffer,
                item, holder);
}

/// What a pointer holds when it is not null.
Layout pointerLayout(Binder &binder, const Item &item, model::TypeId holder,
                     const Mappings &mappings) {
  if (isCString(binder.program, *item.type, holder))
    return cStringLayout(binder, item, holder);
  if (pointsToElements(binder.program, *item.type, holder, item.use))
    return bufferLayout(binder, item, holder, mappings);
  Item target = item.part(item.name, item.type);
  target.isAnonymous = item.isAnonymous;
  Layout layout = layoutOf(binder, target, *pointeeOf(binder.program, holder), mappings);
  return around(layout, pointerRecipe(binder.planner, holder, layout.recipe, item.storage),
                Reads::Pointee, item, holder);
}

Layout optionalLayout(Binder &binder, const Item &item, model::TypeId holder,
                      const Mappings &mappings) {
  const model::Type &type = binder.type(holder);
  const bool isOptional = isStandard(type, "optional");
  if (!isOptional && !pointeeOf(binder.program, holder))
    refuseBinding(binder, item, holder);
  Item present = item;
  present.type = item.type->element;
  const bool isWhole =
      present.type->is(spec::TypeKind::Given) || binder.specification.mappingOf(*present.type);
  Layout layout = isOptional ? layoutOf(binder, present, type.arguments[0], mappings)
                  : isWhole  ? layoutOf(binder, present, holder, mappings)
                             : pointerLayout(binder, present, holder, mappings);
  return around(layout, optionalRecipe(binder.planner, holder, layout.recipe), Reads::Optional,
                item, holder);
}

} // namespace

Layout layoutOf(Binder &binder, const Item &item, model::TypeId qualified,
                const Mappings &mappings) {
  using spec::TypeKind;
  const model::TypeId holder = valueType(binder.program, qualified);
  const model::Type &type = binder.type(holder);
  const bool isPointer = pointeeOf(binder.program, holder).has_value();
  if (mappings.empty() && !item.isRefined && binder.specification.mappingOf(*item.type))
    return refinedLayout(binder, item, holder);
  if (type.kind == model::TypeKind::Record || isStandard(type, "pair")) {
    if (item.type->is(TypeKind::Record) || !mappings.empty())
      return membersLayout(binder, item, holder, mappings);
    refuseBinding(binder, item, holder);
  }
  if (item.type->is(TypeKind::Optional))
    return optionalLayout(binder, item, holder, mappings);
  if (item.type->is(TypeKind::Given) &&
      (!isPointer || isCString(binder.program, *spec::stringType(), holder)))
    return givenLayout(binder, item, holder);
  if (isPointer) {
    const bool mayBeNull = !isCString(binder.program, *item.type, holder) &&
                           pointsToElements(binder.program, *item.type, holder, item.use);
    Layout layout = pointerLayout(binder, item, holder, mappings);
    return mayBeNull ? layout : around(layout, layout.recipe, Reads::NotNull, item, holder);
  }
  if (isCString(binder.program, *item.type, holder) && !isRowOfCharacters(item, type))
    return cStringLayout(binder, item, holder);
  if ((item.type->is(TypeKind::Map) && isStandardMap(type)) || pairInSequence(*item.type, type))
    return mapLayout(binder, item, holder, mappings);
  if (item.type->isCollection() && elementOf(binder.program, holder))
    return containerLayout(binder, item, holder, mappings);
  if (item.type->is(TypeKind::Set) &&
      (type.kind == model::TypeKind::Integer || type.kind == model::TypeKind::Enum))
    return maskLayout(binder, item, holder);
  if (auto layout = scalarLayout(binder, item, holder))
    return *layout;
  refuseBinding(binder, item, holder);
}

bool pointsToElements(const model::Program &program, const spec::Type &type, model::TypeId pointer,
                      const model::PointerUse &use) {
  const model::Type &holder = program.types[pointer];
  return type.isCollection() && holder.kind == model::TypeKind::Pointer &&
         (use.indexed || rankOf(program, holder.target) < rankOf(type));
}

bool isCString(const model::Program &program, const spec::Type &type, model::TypeId holder) {
  const model::Type &text = program.types[holder];
  if (!type.isString() ||
      (text.kind != model::TypeKind::Pointer && text.kind != model::TypeKind::Array))
    return false;
  const model::Type &character = program.types[text.target];
  return character.kind == model::TypeKind::Character ||
         (character.kind == model::TypeKind::Integer && character.bytes == 1);
}

std::optional<model::TypeId> elementOf(const model::Program &program, model::TypeId container) {
  const model::Type &type = program.types[container];
  if (type.kind == model::TypeKind::Array)
    return type.target;
  if (containerOf(type) && !isStandardMap(type))
    return type.arguments[0];
  return std::nullopt;
}

Item entryOf(const Item &collection) {
  const spec::Type &type = *collection.type;
  Item entry = collection.part("an element of " + collection.name,
                               type.is(spec::TypeKind::Map) ? type.entry : type.element);
  entry.isAnonymous = true;
  return entry;
}

model::Uniqueness uniquenessOf(const spec::Type &collection) {
  return collection.is(spec::TypeKind::Map)   ? model::Uniqueness::Keys
         : collection.is(spec::TypeKind::Set) ? model::Uniqueness::Elements
                                              : model::Uniqueness::None;
}

void refuseBinding(const Binder &binder, const Item &item, model::TypeId holder) {
  const model::Type &type = binder.type(holder);
  const bool needsLayout = item.type->isCollection() && type.kind == model::TypeKind::Record;
  binder.refuse(item.place, "cannot-bind",
                fmt::format("cannot bind {}, of type {}, to the program's type '{}'{}",
                            item.isAnonymous ? item.name : "'" + item.name + "'",
                            spec::toString(*item.type), shown(type),
                            needsLayout ? "; say how it is laid out in a 'refine' block" : ""));
}

model::ShapeId naturalShape(Binder &binder, const Item &item, const model::Shape &characters) {
  using model::ShapeKind;
  using spec::TypeKind;
  constexpr std::uint32_t intBits = 32;
  Planner &planner = binder.planner;
  const spec::Type &type = *item.type;
  const auto inner = [&](const spec::Type *held) {
    if (held == &type)
      binder.refuse(item.place, "cannot-bind", "a recursive type needs a layout in the program");
    return naturalShape(binder, item.part(item.name, held), characters);
  };
  model::Shape shape =
      model::integerShape(type.is(TypeKind::Bool) ? 1 : intBits, !type.is(TypeKind::Bool));
  switch (type.kind) {
  case TypeKind::Bool: shape.kind = ShapeKind::Boolean; break;
  case TypeKind::Char: shape = characters; break;
  case TypeKind::Real: shape = {.kind = ShapeKind::Real, .bits = 64}; break;
  case TypeKind::Enumeration:
    shape.kind = ShapeKind::Enumeration;
    for (const spec::Enumerator &enumerator : type.enumerators)
      shape.enumerators.push_back({enumerator.name, static_cast<model::Word>(enumerator.value)});
    break;
  case TypeKind::Given:
    if (binder.isHeldByStrings(type))
      return inner(spec::stringType());
    break;
  case TypeKind::Sequence:
  case TypeKind::Set:
  case TypeKind::Map:
    return planner.addSequence(inner(entryOf(item).type), {.uniqueness = uniquenessOf(type)});
  case TypeKind::Record:
    shape = {};
    for (const spec::RecordField &field : type.fields)
      shape.fields.push_back({field.name, inner(field.type)});
    break;
  case TypeKind::Optional:
    if (type.element->is(TypeKind::Record))
      binder.refuse(item.place, "cannot-bind", "an optional record needs a layout in the program");
    return planner.addOptional(inner(type.element));
  default: break;
  }
  return planner.addShape(std::move(shape));
}

} // namespace rbt::plan


#include "Observers.h"
#include "rbt/model/Containers.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace rbt::plan {
namespace {

using model::TypeKind;
using Seen = Observer::Kind;
using NamedTypes = std::vector<std::pair<std::string, model::TypeId>>;

constexpr unsigned deepestObservation = 4;

std::optional<Observer> observe(Planner &planner, model::TypeId id, unsigned depth);

Observer scalarObserver(Planner &planner, model::TypeId id) {
  return {Seen::Scalar, id, planner.addShape(scalarShape(planner.type(id)))};
}

Observer namingObserver(Planner &planner, Seen kind, std::vector<model::NamedInteger> names) {
  model::Shape shape = model::integerShape(std::bit_width(names.size() - 1), false);
  shape.kind = model::ShapeKind::Enumeration;
  shape.enumerators = std::move(names);
  return {.kind = kind, .shape = planner.addShape(shape)};
}

Observer nullnessObserver(Planner &planner) {
  return namingObserver(planner, Seen::Nullness, {{"null", 0}, {"not null", 1}});
}

/// The public members, those of anonymous ones too. Of a union, only the number that the function
/// at hand sets, if there is just one.
void addVisibleMembers(Planner &planner, model::TypeId id, NamedTypes &parts) {
  const model::Type &type = planner.type(id);
  NamedTypes own;
  for (const model::Member &member : type.members) {
    if (member.access != model::Access::Public || member.name.starts_with("__") ||
        !planner.matters(id, member))
      continue;
    if (member.name.empty() && !type.isUnion)
      addVisibleMembers(planner, member.type, own);
    else if (!type.isUnion ||
             (planner.focus &&
              llvm::is_contained(planner.function(*planner.focus).writtenMembers, member.name)))
      own.emplace_back(member.name, member.type);
  }
  if (!type.isUnion || (own.size() == 1 && isScalar(planner.type(own[0].second))))
    llvm::append_range(parts, own);
}

std::optional<Observer> sequenceObserver(Planner &planner, Seen kind, model::TypeId type,
                                         const std::optional<Observer> &element) {
  if (!element)
    return std::nullopt;
  return Observer{kind, type, planner.addSequence(element->shape), {*element}};
}

/// A variant needs a part for each alternative. Other kinds leave out what cannot be seen.
std::optional<Observer> partsObserver(Planner &planner, Seen kind, const NamedTypes &parts,
                                      unsigned depth) {
  Observer whole{kind};
  std::vector<model::Field> fields;
  for (const auto &[name, type] : parts) {
    std::optional<Observer> part = observe(planner, type, depth + 1);
    if (!part && kind == Seen::Variant)
      part = Observer{.shape = planner.addRecord({})};
    if (!part)
      continue;
    part->name = name;
    fields.push_back({name, part->shape});
    whole.parts.push_back(std::move(*part));
  }
  if (fields.empty())
    return std::nullopt;
  whole.shape = kind == Seen::Variant ? planner.addChoice(std::move(fields))
                                      : planner.addRecord(std::move(fields));
  return whole;
}

std::optional<Observer> standardObserver(Planner &planner, model::TypeId id, unsigned depth) {
  const model::Type &type = planner.type(id);
  const std::vector<model::TypeId> &arguments = type.arguments;
  const auto pair = [&] {
    return partsObserver(planner, Seen::Members,
                         {{"first", arguments[0]}, {"second", arguments[1]}}, depth);
  };
  if (const model::Container *container = containerOf(type); container && container->isComparable())
    return sequenceObserver(
        planner, Seen::Container, id,
        container->isMap()
            ? pair()
            : observe(planner, arguments[0],
                      container->holds == model::Container::Holds::Text ? depth : depth + 1));
  if (isSmartPointer(type) || type.name == "optional") {
    if (auto held = observe(planner, arguments[0], depth + 1))
      return nullableObserver(planner, std::move(*held));
    return isSmartPointer(type) ? std::optional(nullnessObserver(planner)) : std::nullopt;
  }
  if (type.name == "pair")
    return pair();
  if (type.name == "complex")
    return partsObserver(planner, Seen::Members,
                         {{"real()", arguments[0]}, {"imag()", arguments[0]}}, depth);
  if (type.name.ends_with("_ordering"))
    return namingObserver(planner, Seen::Ordering,
                          {{"less", 0}, {"equal", 1}, {"greater", 2}, {"unordered", 3}});
  const bool isVariant = type.name == "variant";
  NamedTypes parts;
  if (isVariant || type.name == "tuple")
    for (const model::TypeId part : arguments)
      parts.emplace_back(isVariant ? shown(planner.type(part)) : std::to_string(parts.size()),
                         part);
  return partsObserver(planner, isVariant ? Seen::Variant : Seen::Tuple, parts, depth);
}

std::optional<Observer> observe(Planner &planner, model::TypeId id, unsigned depth) {
  const model::Type &type = planner.type(id);
  if (depth > deepestObservation || type.name == "_IO_FILE" ||
      (type.kind == TypeKind::Integer && type.bytes > sizeof(model::Word)))
    return std::nullopt;
  if (isScalar(type))
    return scalarObserver(planner, type.unqualified);
  if (type.kind == TypeKind::Pointer)
    return nullnessObserver(planner);
  if (type.kind == TypeKind::Standard)
    return standardObserver(planner, id, depth);
  if (type.kind == TypeKind::Array && type.length > 0U)
    return sequenceObserver(planner, Seen::Array, id, observe(planner, type.target, depth + 1));
  NamedTypes parts;
  addVisibleMembers(planner, id, parts);
  return partsObserver(planner, Seen::Members, parts, depth);
}

} // namespace

std::optional<Observer> observerFor(Planner &planner, model::TypeId type) {
  return observe(planner, valueType(planner.program, type), 0);
}

Observer nullableObserver(Planner &planner, Observer held, bool isGiven) {
  const model::ShapeId shape = planner.addOptional(held.shape);
  return {.kind = Seen::Nullable, .shape = shape, .parts = {std::move(held)}, .isGiven = isGiven};
}

Observer stringObserver(Planner &planner, model::TypeId pointer, bool isGiven) {
  const Observer character = scalarObserver(planner, planner.type(pointer).target);
  return nullableObserver(planner, *sequenceObserver(planner, Seen::String, pointer, character),
                          isGiven);
}

Observer textObserver(Planner &planner) {
  return {.kind = Seen::Text, .shape = contentShape(planner)};
}

std::optional<Observer> elementsObserver(Planner &planner, model::TypeId pointer) {
  const model::TypeId element = planner.type(pointer).target;
  return sequenceObserver(planner, Seen::Elements, pointer,
                          planner.type(element).kind == TypeKind::Void
                              ? scalarObserver(planner, element)
                              : observe(planner, element, 1));
}

} // namespace rbt::plan

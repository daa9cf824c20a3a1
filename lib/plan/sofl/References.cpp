// `as ref(container.member)`: pointers to the elements of a container.

#include "Placements.h"
#include "Structures.h"

namespace rbt::plan {
namespace {

const spec::Mapping *findTarget(const spec::Mapping &mapping, const std::string &name) {
  if (mapping.target.text == name)
    return &mapping;
  for (const spec::Mapping &part : mapping.parts)
    if (const spec::Mapping *found = findTarget(part, name))
      return found;
  return nullptr;
}

void chooseAddress(const Binder &binder, const Reference &reference, model::TypeId element,
                   ReferenceTable &table) {
  auto &[name, container, structure, member, value, addressed, isShared] = table;
  const auto isSame = [&](model::TypeId one, model::TypeId other) {
    const model::Type &left = binder.type(one);
    const model::Type &right = binder.type(other);
    return left.kind == right.kind && left.bytes == right.bytes && left.name == right.name;
  };
  const model::TypeId wanted = binder.type(reference.pointer).target;
  const model::Type &held = binder.type(member.type);
  const bool decays = held.kind == model::TypeKind::Pointer || held.kind == model::TypeKind::Array;
  isShared = decays && isSame(held.target, wanted);
  addressed = isShared || isSame(member.type, wanted) ? member : *member.parent;
  if (!isShared && !isSame(addressed.type, wanted))
    binder.refuse(reference.layout->place, "cannot-bind",
                  fmt::format("a '{}' can point neither to '{}', of type '{}', nor to a '{}'",
                              shown(binder.type(reference.pointer)), member.text(), shown(held),
                              shown(binder.type(element))));
}

ReferenceTable tableFor(Binder &binder, Scope scope, const Reference &reference,
                        const Path &container) {
  const spec::Layout &layout = *reference.layout;
  ReferenceTable table{reference.table, container};
  for (const spec::Refinement &refinement : binder.specification.refinements)
    if (const spec::Mapping *mapping = findTarget(refinement.mapping, layout.container.text)) {
      const auto planned =
          structureOf(binder, scope, reference.item.part(container.text(), mapping->source.type),
                      container, mapping->layout);
      table.structure = planned ? std::optional(planned->structure) : std::nullopt;
    }
  const auto element =
      table.structure ? table.structure->element : elementOf(binder.program, container.type);
  if (!element)
    binder.refuse(
        layout.container.place, "cannot-bind",
        fmt::format("'{}' is no array, list, tree or sequence container", container.text()));
  table.member = Scope(binder.program, Path{.type = *element}).resolve(binder, layout.member);
  table.value = layoutOf(binder, reference.item, table.member.type).reader;
  chooseAddress(binder, reference, *element, table);
  return table;
}

} // namespace

PlacementPtr placeReference(Binder &binder, const Item &item, const Path &target,
                            const spec::Layout &layout) {
  if (binder.type(target.type).kind != model::TypeKind::Pointer)
    binder.refuse(layout.place, "cannot-bind",
                  fmt::format("'{}' is of type '{}', which is no pointer", target.text(),
                              shown(binder.type(target.type))));
  const bool isOptional = item.type->is(spec::TypeKind::Optional);
  const std::string table =
      binder.freshName(fmt::format("{} by {}", layout.container.text, layout.member.text));
  Placing placing(item);
  placing.paths = {target};
  placing.references = {{&layout, item.part(item.name, isOptional ? item.type->element : item.type),
                         target.type, table}};
  model::Shape position = model::integerShape(32, false);
  position.greatest = model::unboundedLength - 1;
  const model::ShapeId shape = binder.planner.addShape(std::move(position));
  placing.fields = {{fmt::format("{} (index in {})", item.name, layout.container.text),
                     isOptional ? binder.planner.addOptional(shape) : shape}};
  placing.how = placed::Reference{table, layout.container.text};
  return binder.add(std::move(placing));
}

PlacementPtr settleReferences(Binder &binder, Scope &scope, PlacementPtr placement) {
  std::vector<ReferenceTable> tables;
  std::vector<Reference> unsettled;
  for (const Reference &reference : binder.referencesOf(placement)) {
    const spec::CodeName &name = reference.layout->container;
    const std::optional<Path> container = scope.find(name.text);
    if (!container) {
      unsettled.push_back(reference);
      continue;
    }
    if (!placement->paths.empty() && placement->paths[0].text() == container->text())
      binder.refuse(name.place, "cannot-bind",
                    fmt::format("the elements of '{}' cannot refer to each other", name.text));
    tables.push_back(tableFor(binder, scope, reference, *container));
  }
  if (tables.empty())
    return placement;
  Placing placing(placement->item);
  binder.adopt(placing, placement);
  placing.fields = placement->fields;
  placing.references = std::move(unsettled);
  for (const ReferenceTable &table : tables)
    placing.prerequisites.push_back(table.container);
  placing.how = placed::WithTables{placement, std::move(tables)};
  return binder.add(std::move(placing));
}

} // namespace rbt::plan

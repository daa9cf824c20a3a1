// `as ref(container.member)`. Before such pointers are built or read, the container's elements are
// listed in a table, so a pointer that leads anywhere else is noticed and never followed. A test
// chooses an element by its index, so that every reference is valid.
#include "Structure.h"

#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit::binding {
namespace {

void defineTable(Code &code, const Reference &reference) {
  if (code.files.isFirst(code.source, reference.table))
    code.files.add(code.source, fmt::format("\nstatic rbt_value {};\n", reference.table));
}

const spec::Type &referredType(const Item &item) {
  return item.type->is(spec::TypeKind::Optional) ? *item.type->element : *item.type;
}

class Referring : public Placement {
public:
  Referring(Binder &binder, const Item &item, const Path &target, const spec::Layout &layout)
      : Placement(item),
        own{&layout, item.part(item.name, &referredType(item)), target.type,
            binder.freshName(fmt::format("{} by {}", layout.container.text, layout.member.text))} {
    if (binder.type(target.type).kind != model::TypeKind::Pointer)
      binder.refuse(layout.place, "cannot-bind",
                    fmt::format("'{}' is of type '{}', which is no pointer", target.text(),
                                shown(binder.type(target.type))));
    paths = {target};
    references = {own};
    model::Shape position = model::integerShape(32, false);
    position.greatest = model::unboundedLength - 1;
    const model::ShapeId shape = binder.context.addShape(std::move(position));
    fields = {{fmt::format("{} (index in {})", item.name, layout.container.text),
               isOptional() ? binder.context.addOptional(shape) : shape}};
  }

  void build(Code &code, CallSite &site, Datum &record) const override {
    defineTable(code, own);
    const std::string pointer = paths[0].open(code, site);
    const auto point = [&](std::size_t isPresent, Datum position) {
      const std::string index =
          position.value() ? std::to_string(position.value()->word) : "*rbt_input++";
      code.line("{} = {};", pointer,
                isPresent
                    ? code.cast(own.pointer, fmt::format("rbt_referent({}, {})", own.table, index))
                    : std::string(code.null()));
    };
    if (isOptional())
      record.next().choose(code, 2, point);
    else
      point(1, record.next());
  }

protected:
  std::string readValue(Code &code, const CallSite &site) const override {
    defineTable(code, own);
    const std::string pointer = paths[0].in(site);
    const std::string found = code.fresh("referred");
    code.line("const rbt_value {} = rbt_referred({}, {});", found, own.table, pointer);
    code.line("if (rbt_is_nil({}){})\n{};", found, isOptional() ? " && " + pointer : "",
              misread(fmt::format("{} points into {}", paths[0].text(), own.layout->container.text),
                      item.place));
    return unbox(*item.type, found);
  }

private:
  bool isOptional() const { return item.type->is(spec::TypeKind::Optional); }

  Reference own;
};

const spec::Mapping *findTarget(const spec::Mapping &mapping, const std::string &name) {
  if (mapping.target.text == name)
    return &mapping;
  for (const spec::Mapping &part : mapping.parts)
    if (const spec::Mapping *found = findTarget(part, name))
      return found;
  return nullptr;
}

/// Fills the table of one reference.
class Index {
public:
  Index(Binder &binder, Scope scope, Reference settled, Path found)
      : container(std::move(found)), reference(std::move(settled)) {
    const spec::Layout &layout = *reference.layout;
    for (const spec::Refinement &refinement : binder.specification.refinements)
      if (const spec::Mapping *mapping = findTarget(refinement.mapping, layout.container.text))
        structure =
            structureOf(binder, scope, reference.item.part(container.text(), mapping->source.type),
                        container, mapping->layout);
    const auto element = structure ? structure->element : elementOf(binder.program, container.type);
    if (!element)
      binder.refuse(
          layout.container.place, "cannot-bind",
          fmt::format("'{}' is no array, list, tree or sequence container", container.text()));
    member = Scope(binder.program, Path{.type = *element}).resolve(binder, layout.member);
    value = layoutOf(binder, reference.item, member.type);
    chooseAddress(binder, *element);
  }

  void write(Code &code, const CallSite &site) const {
    const auto isGlobal = [](const Path &path) { return path.root().kind == Path::Kind::Global; };
    if (isGlobal(container) && (!structure || llvm::all_of(structure->paths, isGlobal)))
      code.callHelper(reference.table + "_update", 0, "",
                      [&](Code &inner, const std::string &) { list(inner, {}); });
    else
      list(code, site);
  }

  const Path container;

private:
  void list(Code &code, const CallSite &site) const {
    defineTable(code, reference);
    code.line("{} = rbt_new_sequence(0);", reference.table);
    const auto add = [&](const std::string &element) {
      const CallSite inner{.object = element};
      const std::string object = addressed.in(inner);
      code.line("rbt_append(&{}, {});", reference.table,
                box(*reference.item.type, value.read(code, member.in(inner))));
      code.line("rbt_append(&{}, rbt_of_address({}));", reference.table,
                isShared ? object : code.addressOf(object));
    };
    if (structure)
      structure->forEach(code, site, add);
    else
      forEachElement(code, container.type, container.in(site), add);
  }

  void chooseAddress(const Binder &binder, model::TypeId element) {
    const auto isSame = [&](model::TypeId one, model::TypeId other) {
      const model::Type &left = binder.type(one);
      const model::Type &right = binder.type(other);
      return left.kind == right.kind && left.bytes == right.bytes && left.name == right.name;
    };
    const model::TypeId wanted = binder.type(reference.pointer).target;
    const model::Type &held = binder.type(member.type);
    const bool decays =
        held.kind == model::TypeKind::Pointer || held.kind == model::TypeKind::Array;
    isShared = decays && isSame(held.target, wanted);
    addressed = isShared || isSame(member.type, wanted) ? member : *member.parent;
    if (!isShared && !isSame(addressed.type, wanted))
      binder.refuse(reference.layout->place, "cannot-bind",
                    fmt::format("a '{}' can point neither to '{}', of type '{}', nor to a '{}'",
                                shown(binder.type(reference.pointer)), member.text(), shown(held),
                                shown(binder.type(element))));
  }

  Reference reference;
  StructurePtr structure;
  Path member;
  Layout value;
  /// The member, or the whole element.
  Path addressed;
  /// Whether the member is the very pointer.
  bool isShared = false;
};

class Indexed : public Placement {
public:
  Indexed(PlacementPtr placement, std::vector<Index> tables, std::vector<Reference> unsettled)
      : Placement(placement->item), inner(std::move(placement)), indices(std::move(tables)) {
    adopt(*inner);
    fields = inner->fields;
    references = std::move(unsettled);
    for (const Index &index : indices)
      prerequisites.push_back(index.container);
  }

  void build(Code &code, CallSite &site, Datum &record) const override {
    for (const Index &index : indices)
      index.write(code, site);
    inner->build(code, site, record);
  }

protected:
  std::string readValue(Code &code, const CallSite &site) const override {
    for (const Index &index : indices)
      index.write(code, site);
    return inner->read(code, site);
  }

private:
  PlacementPtr inner;
  std::vector<Index> indices;
};

} // namespace

PlacementPtr placeReference(Binder &binder, const Item &item, const Path &target,
                            const spec::Layout &layout) {
  return std::make_shared<Referring>(binder, item, target, layout);
}

PlacementPtr settleReferences(Binder &binder, Scope &scope, PlacementPtr placement) {
  std::vector<Index> indices;
  std::vector<Reference> unsettled;
  for (const Reference &reference : placement->references) {
    const spec::CodeName &name = reference.layout->container;
    const std::optional<Path> container = scope.find(name.text);
    if (!container) {
      unsettled.push_back(reference);
      continue;
    }
    if (!placement->paths.empty() && placement->paths[0].text() == container->text())
      binder.refuse(name.place, "cannot-bind",
                    fmt::format("the elements of '{}' cannot refer to each other", name.text));
    indices.emplace_back(binder, scope, reference, *container);
  }
  if (indices.empty())
    return placement;
  return std::make_shared<Indexed>(std::move(placement), std::move(indices), std::move(unsettled));
}

} // namespace rbt::emit::binding

// From a name or a mapping to the objects that hold a value.
#include "Structure.h"

#include "Texts.h"
#include "Values.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit::binding {
namespace {

/// One object holds the value.
class Direct : public Placement {
public:
  Direct(const Item &item, const Path &path, Layout held)
      : Placement(item), layout(std::move(held)) {
    paths = {path};
    references = layout.references;
    fields = {{item.name, layout.recipe->shape}};
    plainRecipe = layout.recipe;
  }

  void build(Code &code, CallSite &site, Datum &record) const override {
    paths[0].assign(code, site, *layout.recipe, record.next());
  }

protected:
  std::string readValue(Code &code, const CallSite &site) const override {
    return layout.read(code, paths[0].in(site));
  }

private:
  Layout layout;
};

class Collection : public Placement {
public:
  Collection(Binder &binder, const Item &item, StructurePtr holder,
             const std::vector<spec::Mapping> &mappings)
      : Placement(item), structure(std::move(holder)), entries{item, entryOf(binder, item), {}} {
    entries.layout =
        structure->links.empty()
            ? layoutOf(binder, entries.entry, structure->element, mappings)
            : membersLayout(binder, entries.entry, structure->element, mappings, structure->links);
    paths = structure->paths;
    prerequisites = structure->prerequisites;
    references = entries.layout.references;
    SequenceLimits limits = structure->limits;
    limits.uniqueness = uniquenessOf(*item.type);
    model::ShapeId element = entries.layout.recipe->shape;
    if (item.type->isString() && paths[0].use.asString) {
      model::Shape character = binder.context.shapes[element];
      character.least = 1;
      element = binder.context.addShape(std::move(character));
    }
    fields = structure->choices;
    fields.push_back({.name = item.name,
                      .shape = binder.context.addSequence(element, limits),
                      .lengthName = structure->count ? structure->count->name : ""});
  }

  void build(Code &code, CallSite &site, Datum &record) const override {
    structure->build(code, site, record, entries);
  }

protected:
  std::string readValue(Code &code, const CallSite &site) const override {
    const auto walk = [&](const Visit &add) {
      structure->forEach(code, site,
                         [&](const std::string &one) { add(entries.layout.read(code, one)); });
    };
    return readCollection(code, item, entries.entry, walk, structure->isOrdered);
  }

private:
  StructurePtr structure;
  Structure::Entries entries;
};

class Constant : public Placement {
public:
  Constant(const Item &item, const Path &path, RecipePtr recipe, model::Value value)
      : Placement(item), recipe(std::move(recipe)), value(std::move(value)) {
    paths = {path};
  }

  void build(Code &code, CallSite &site, Datum &) const override {
    paths[0].assign(code, site, *recipe, Datum(value));
  }

protected:
  std::string readValue(Code &, const CallSite &) const override { return "rbt_nil()"; }

private:
  RecipePtr recipe;
  model::Value value;
};

PlacementPtr placeByDefault(Binder &binder, Scope &scope, Item item, const Path &path,
                            const std::vector<spec::Mapping> &mappings) {
  const model::Program &program = binder.program;
  const bool isElements = pointsToElements(program, *item.type, path.type, path.use);
  if (item.isOutput && path.kind == Path::Kind::Parameter && !isElements &&
      binder.type(path.type).kind == model::TypeKind::Pointer)
    return placeByDefault(binder, scope, item, pointee(program, path), mappings);
  item.use = path.use;
  item.bitWidth = path.bitWidth;
  if (path.use.freed)
    item.storage = Storage::Heap;
  const bool isString = isCString(program, *item.type, path.type);
  if (isElements && !item.length && !item.isOutput && !(isString && path.use.bounds.empty()) &&
      !(isString && path.use.asString))
    item.length = evidentLength(scope, path);
  if (isElements && item.length)
    return std::make_shared<Collection>(
        binder, item, countedStructure(binder, scope, item, path, *item.length), mappings);
  auto placement =
      std::make_shared<Direct>(item, path, layoutOf(binder, item, path.type, mappings));
  placement->needsNotedLength = isElements && !isString;
  return placement;
}

PlacementPtr placeLaidOut(Binder &binder, Scope &scope, Item item, const Path &target,
                          const spec::Mapping &mapping) {
  const spec::Layout &layout = mapping.layout;
  item.isRefined = true;
  if (layout.kind == spec::LayoutKind::Default)
    return placeByDefault(binder, scope, item, target, mapping.parts);
  if (layout.kind == spec::LayoutKind::Reference)
    return placeReference(binder, item, target, layout);
  if (!item.type->isCollection())
    binder.refuse(
        layout.place, "cannot-bind",
        fmt::format("this layout holds a sequence, a set or a map, but '{}' is of type {}",
                    item.name, spec::toString(*item.type)));
  if (layout.kind == spec::LayoutKind::File)
    return placeFile(binder, item, mapping);
  if (target.use.freed)
    item.storage = Storage::Heap;
  return std::make_shared<Collection>(
      binder, item, structureOf(binder, scope, item, target, layout), mapping.parts);
}

/// An element, a key or a map's value takes the first member that nothing else has, unless it is a
/// record whose fields are there by name.
PlacementPtr placeAnonymous(Binder &binder, Scope &scope, const Item &item) {
  const std::vector<Path> members = scope.freeMembers();
  const bool isSpread = llvm::any_of(item.type->fields, [&](const spec::RecordField &field) {
    return scope.find(field.name).has_value();
  });
  const bool hasRecord = llvm::any_of(
      members, [&](const Path &member) { return !membersOf(binder.program, member).empty(); });
  if (item.type->is(spec::TypeKind::Record) &&
      (isSpread || !hasRecord || binder.isEntry(*item.type)))
    return placeFields(binder, scope, item, {});
  if (members.empty())
    binder.refuse(
        item.place, "cannot-bind",
        fmt::format("nothing is left to hold '{}'; name its place after 'with'", item.name));
  const auto named =
      llvm::find_if(members, [&](const Path &path) { return path.name == item.name; });
  const Path &member = named == members.end() ? members.front() : *named;
  scope.claimed.insert(member.name);
  return placeAt(binder, scope, item, member);
}

PlacementPtr placeOwn(Binder &binder, Scope &scope, const Item &item,
                      const std::vector<Part> &parts, bool isPiece) {
  const auto whole = llvm::find_if(parts, [](const Part &part) { return part.fields.empty(); });
  if (whole != parts.end() && parts.size() > 1) {
    const Part &other = parts[whole == parts.begin()];
    binder.refuse((other.mapping ? other.mapping : whole->mapping)->place, "cannot-bind",
                  fmt::format("'{}' is given a place twice", item.name));
  }
  if (whole != parts.end())
    return placeMapped(binder, scope, item, *whole->mapping);
  if (!parts.empty())
    return placeFields(binder, scope, item, parts);
  if (isPiece && (item.isAnonymous || !scope.find(item.name) || scope.joined.contains(item.name)))
    return nullptr;
  if (item.isAnonymous)
    return placeAnonymous(binder, scope, item);
  return placeAt(binder, scope, item, scope.resolve(binder, {item.name, item.place}));
}

} // namespace

std::string Placement::read(Code &code, const CallSite &site) const {
  std::vector<std::string> pointers;
  for (const Path &path : paths)
    for (std::string &pointer : path.pointersIn(site))
      if (!llvm::is_contained(pointers, pointer))
        pointers.push_back(std::move(pointer));
  if (pointers.empty())
    return readValue(code, site);
  return readIf(code, *item.type, llvm::join(pointers, " && "),
                misread(fmt::format("no pointer on the way to {} is null", item.name), item.place),
                [&] { return readValue(code, site); });
}

void Placement::adopt(const Placement &inner) {
  llvm::append_range(paths, inner.paths);
  llvm::append_range(prerequisites, inner.prerequisites);
  llvm::append_range(references, inner.references);
  needsNotedLength |= inner.needsNotedLength;
}

std::optional<Path> evidentLength(const Scope &scope, const Path &pointer) {
  std::vector<Path> integers = scope.integersBeside(pointer);
  std::erase_if(integers, [&](const Path &path) { return scope.claimed.contains(path.name); });
  const auto isBound = [&](const Path &path) {
    return llvm::is_contained(pointer.use.bounds, path.name);
  };
  const auto isLength = [](const Path &path) {
    return suggests(path.name, infer::Meaning::Length);
  };
  const std::function<bool(const Path &)> tests[] = {
      [&](const Path &path) { return infer::namesLengthOf(path.name, pointer.name); },
      [&](const Path &path) { return isBound(path) && isLength(path); },
      [&](const Path &path) { return pointer.kind != Path::Kind::Global && isLength(path); },
      [&](const Path &path) {
        return isBound(path) && !suggests(path.name, infer::Meaning::Index);
      }};
  for (const auto &test : tests)
    if (const auto found = llvm::find_if(integers, test); found != integers.end())
      return *found;
  return std::nullopt;
}

StructurePtr structureOf(Binder &binder, Scope &scope, const Item &item, const Path &target,
                         const spec::Layout &layout) {
  switch (layout.kind) {
  case spec::LayoutKind::Array:
  case spec::LayoutKind::Ring: return arrayStructure(binder, scope, item, target, layout);
  case spec::LayoutKind::List:
  case spec::LayoutKind::Tree: return nodeStructure(binder, scope, item, target, layout);
  default: return nullptr;
  }
}

std::vector<Part> partsOf(Binder &binder, Scope &scope, const std::vector<spec::Mapping> &mappings,
                          bool inEntry) {
  std::vector<Part> parts;
  for (const spec::Mapping &mapping : mappings) {
    scope.claimed.insert(lastPartOf(mapping.target.text));
    if (mapping.source.kind == spec::Source::Kind::Concatenation) {
      scope.joined.insert(mapping.target.text);
      llvm::append_range(parts, joinParts(binder, scope, mapping, inEntry));
    } else if (mapping.source.kind != spec::Source::Kind::Constant) {
      parts.push_back({routeOf(mapping.source, inEntry), &mapping});
    }
  }
  return parts;
}

std::vector<Part> partsWithin(const std::vector<Part> &parts, const std::string &field) {
  std::vector<Part> within;
  for (const Part &part : parts)
    if (!part.fields.empty() && part.fields.front() == field) {
      std::vector<std::string> &route = within.emplace_back(part).fields;
      route.erase(route.begin());
    }
  return within;
}

PlacementPtr place(Binder &binder, Scope &scope, const Item &item, const std::vector<Part> &parts) {
  std::vector<Part> pieces;
  std::vector<Part> others;
  for (const Part &part : parts)
    (part.join && part.fields.empty() ? pieces : others).push_back(part);
  PlacementPtr placement = placeOwn(binder, scope, item, others, !pieces.empty());
  if (!pieces.empty())
    placement = placePiece(binder, item, std::move(placement), std::move(pieces));
  return settleReferences(binder, scope, std::move(placement));
}

PlacementPtr placeMapped(Binder &binder, Scope &scope, const Item &unplaced,
                         const spec::Mapping &mapping) {
  Item item = unplaced;
  item.place = mapping.place;
  if (mapping.layout.kind == spec::LayoutKind::File)
    return placeLaidOut(binder, scope, item, {}, mapping);
  const Path target = scope.resolve(binder, mapping.target);
  if (mapping.layout.kind == spec::LayoutKind::Default && mapping.parts.empty())
    return placeAt(binder, scope, item, target);
  return placeLaidOut(binder, scope, item, target, mapping);
}

PlacementPtr placeAt(Binder &binder, Scope &scope, const Item &item, const Path &path) {
  const spec::Mapping *mapping =
      item.isRefined ? nullptr : binder.specification.mappingOf(*item.type);
  if (!mapping)
    return placeByDefault(binder, scope, item, path, {});
  Item refined = item;
  refined.place = mapping->place;
  Scope inside(binder.program, path);
  const auto member =
      item.type->is(spec::TypeKind::Record) ? std::nullopt : inside.find(mapping->target.text);
  if (member)
    return placeLaidOut(binder, inside, refined, *member, *mapping);
  return placeLaidOut(binder, scope, refined, path, *mapping);
}

PlacementPtr placeConstant(Binder &binder, const Scope &scope, const spec::Mapping &mapping) {
  const Path path = scope.resolve(binder, mapping.target);
  const spec::Expr &constant = *mapping.source.value;
  const model::Type &holder = binder.type(path.type);
  Item item{.name = constant.text, .type = constant.type, .place = mapping.place};
  item.bitWidth = path.bitWidth;
  if (constant.op == spec::Op::Nil) {
    if (!pointeeOf(binder.program, path.type) && !isStandard(holder, "optional"))
      refuseBinding(binder, item, path.type);
    RecipePtr recipe =
        optionalRecipe(binder.context, path.type, blankRecipe(binder.context, path.type));
    return std::make_shared<Constant>(item, path, std::move(recipe), model::Value{0, {{}}});
  }
  if (holder.kind == model::TypeKind::Real && item.type->is(spec::TypeKind::Integer))
    item.type = spec::doubleType();
  RecipePtr recipe = layoutOf(binder, item, path.type).recipe;
  auto value = constantValue(binder.context.shapes, recipe->shape, constant);
  if (!value)
    binder.refuse(mapping.place, "cannot-bind",
                  fmt::format("{} is no literal value that '{}', of type '{}', can hold",
                              constant.text, path.text(), shown(holder)));
  return std::make_shared<Constant>(item, path, std::move(recipe), std::move(*value));
}

PlacementPtr placeEmptyString(Binder &binder, const Path &path) {
  const Item item{.name = path.name, .type = spec::stringType()};
  return std::make_shared<Constant>(item, path, layoutOf(binder, item, path.type).recipe,
                                    model::Value{});
}

void buildAlone(Code &code, CallSite &site, const Placement &placement, Datum datum) {
  const model::Value wrapped{0, datum.value() ? std::vector{*datum.value()}
                                              : std::vector<model::Value>{}};
  Datum record = datum.value() && placement.fields.size() == 1 ? Datum(wrapped) : datum;
  placement.build(code, site, record);
}

model::ShapeId shapeAlone(Context &context, const Placement &placement) {
  return placement.fields.size() == 1 ? placement.fields[0].shape
                                      : context.addRecord(placement.fields);
}

void sortForBuilding(std::vector<PlacementPtr> &placements) {
  const auto needs = [](const PlacementPtr &one, const PlacementPtr &other) {
    return one != other && llvm::any_of(one->prerequisites, [&](const Path &needed) {
             return llvm::any_of(other->paths, [&](const Path &path) {
               return path.text().starts_with(needed.text());
             });
           });
  };
  for (auto next = placements.begin(); next != placements.end(); ++next) {
    const auto ready = std::find_if(next, placements.end(), [&](const PlacementPtr &one) {
      return std::none_of(next, placements.end(),
                          [&](const PlacementPtr &other) { return needs(one, other); });
    });
    if (ready != placements.end())
      std::rotate(next, ready, ready + 1);
  }
}

} // namespace rbt::emit::binding


#include "Placements.h"
#include "Structures.h"
#include "rbt/infer/Names.h"
#include "rbt/spec/Constants.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

PlacementPtr placeInStructure(Binder &binder, const Item &item, PlannedStructure planned,
                              const std::vector<spec::Mapping> &mappings) {
  Planner &planner = binder.planner;
  const Structure &structure = planned.structure;
  const Path &target = structure.paths[0];
  const Layout layout =
      planned.links.empty()
          ? layoutOf(binder, entryOf(item), structure.element, mappings)
          : membersLayout(binder, entryOf(item), structure.element, mappings, planned.links);
  Placing placing(item);
  placing.paths = structure.paths;
  placing.prerequisites = planned.prerequisites;
  placing.references = layout.references;
  planned.limits.uniqueness = uniquenessOf(*item.type);
  model::ShapeId element = layout.recipe->shape;
  if (item.type->isString() && target.use.asString) {
    model::Shape character = planner.shapes[element];
    character.least = 1;
    element = planner.addShape(std::move(character));
  }
  placing.fields = planned.choices;
  placing.fields.push_back({.name = item.name,
                            .shape = planner.addSequence(element, planned.limits),
                            .lengthName = structure.count ? structure.count->name : ""});
  const bool isTerminated = item.type == spec::stringType() && target.use.asString;
  placing.how = placed::InStructure{
      structure, layout.recipe, layout.reader,
      planned.isExact
          ? bufferRecipe(planner, target.type, {layout.recipe, item.storage, isTerminated})
          : nullptr};
  return binder.add(std::move(placing));
}

PlacementPtr placeValue(Binder &binder, const Item &item, const Path &path, RecipePtr recipe,
                        model::Value value) {
  Placing placing(item);
  placing.paths = {path};
  placing.how = placed::Constant{recipe, std::move(value)};
  return binder.add(std::move(placing));
}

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
    return placeInStructure(binder, item, countedStructure(binder, scope, item, path, *item.length),
                            mappings);
  const Layout layout = layoutOf(binder, item, path.type, mappings);
  Placing placing(item);
  placing.paths = {path};
  placing.references = layout.references;
  placing.fields = {{item.name, layout.recipe->shape}};
  placing.plainRecipe = layout.recipe;
  placing.needsNotedLength = isElements && !isString;
  placing.how = placed::Directly{layout.reader};
  return binder.add(std::move(placing));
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
  return placeInStructure(binder, item, *structureOf(binder, scope, item, target, layout),
                          mapping.parts);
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
  if (item.type->is(spec::TypeKind::Record) && (isSpread || !hasRecord || item.type->isEntry))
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
      [&](const Path &path) {
        return llvm::is_contained(pointer.use.lengths, path.name) &&
               !llvm::is_contained(pointer.use.capacities, path.name) &&
               !suggests(path.name, infer::Meaning::Capacity);
      },
      [&](const Path &path) { return pointer.kind != Path::Kind::Global && isLength(path); },
      [&](const Path &path) {
        return isBound(path) && !suggests(path.name, infer::Meaning::Index);
      }};
  for (const auto &test : tests)
    if (const auto found = llvm::find_if(integers, test); found != integers.end())
      return *found;
  return std::nullopt;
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
    placement = placePiece(binder, item, placement, std::move(pieces));
  return settleReferences(binder, scope, placement);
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

PlacementPtr placeHandle(Binder &binder, const Item &item, Path path) {
  const model::Program &program = binder.program;
  if (item.isOutput && path.kind == Path::Kind::Parameter &&
      binder.type(path.type).kind == model::TypeKind::Pointer)
    path = pointee(program, path);
  const model::TypeId object = objectType(program, path.type);
  if (!pointsToVoid(program, path.type) &&
      (binder.type(object).kind != model::TypeKind::Record ||
       binder.type(rootClassOf(program, object)).name != item.type->pointee()->family))
    refuseBinding(binder, item, path.type);
  Placing placing(item);
  placing.paths = {path};
  if (item.isOutput)
    placing.plainRecipe = blankRecipe(binder.planner, path.type);
  placing.how = placed::Directly{{Reader::Kind::Handle, item, path.type}};
  return binder.add(std::move(placing));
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
        optionalRecipe(binder.planner, path.type, blankRecipe(binder.planner, path.type));
    return placeValue(binder, item, path, recipe, model::Value{0, {{}}});
  }
  if (holder.kind == model::TypeKind::Real && item.type->is(spec::TypeKind::Integer))
    item.type = spec::doubleType();
  RecipePtr recipe = layoutOf(binder, item, path.type).recipe;
  auto value = spec::constantValue(binder.planner.shapes, recipe->shape, constant);
  if (!value)
    binder.refuse(mapping.place, "cannot-bind",
                  fmt::format("{} is no literal value that '{}', of type '{}', can hold",
                              constant.text, path.text(), shown(holder)));
  return placeValue(binder, item, path, recipe, std::move(*value));
}

PlacementPtr placeEmptyString(Binder &binder, const Path &path) {
  const Item item{.name = path.name, .type = spec::stringType()};
  return placeValue(binder, item, path, layoutOf(binder, item, path.type).recipe, model::Value{});
}

void sortForBuilding(std::vector<PlacementPtr> &placements) {
  const auto needs = [](PlacementPtr one, PlacementPtr other) {
    return one != other && llvm::any_of(one->prerequisites, [&](const Path &needed) {
             return llvm::any_of(other->paths, [&](const Path &path) {
               return path.text().starts_with(needed.text());
             });
           });
  };
  for (auto next = placements.begin(); next != placements.end(); ++next) {
    const auto ready = std::find_if(next, placements.end(), [&](PlacementPtr one) {
      return std::none_of(next, placements.end(),
                          [&](PlacementPtr other) { return needs(one, other); });
    });
    if (ready != placements.end())
      std::rotate(next, ready, ready + 1);
  }
}

std::vector<std::pair<spec::ExprPtr, spec::ExprPtr>> statedLengths(const spec::ExprPtr &predicate) {
  std::vector<std::pair<spec::ExprPtr, spec::ExprPtr>> lengths;
  for (const spec::ExprPtr &conjunct : spec::conjuncts(predicate))
    for (const std::size_t side : {0, 1})
      if (conjunct->op == spec::Op::Equal && conjunct->operand(side).op == spec::Op::Size)
        lengths.emplace_back(conjunct->operand(side).operands[0], conjunct->operands[1 - side]);
  return lengths;
}

bool isSetByAnother(const Placement &placement, const std::vector<PlacementPtr> &all) {
  return placement.plainRecipe && llvm::any_of(all, [&](PlacementPtr other) {
           return !other->fields.empty() && !other->fields.back().lengthName.empty() &&
                  llvm::any_of(llvm::drop_begin(other->paths), [&](const Path &path) {
                    return path.text() == placement.paths[0].text();
                  });
         });
}

} // namespace rbt::plan

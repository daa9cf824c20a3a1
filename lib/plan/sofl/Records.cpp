// Values in the members of a struct or class.

#include "../values/Objects.h"
#include "Placements.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

/// Only a constructor can set a reference, or the table of virtual functions.
bool needsConstructor(const model::Program &program, model::TypeId id) {
  const model::Type &type = program.types[id];
  const auto needs = [&](model::TypeId part) { return needsConstructor(program, part); };
  return isReference(type) ||
         (lacksDefault(type) && (type.isPolymorphic || llvm::any_of(type.bases, needs) ||
                                 llvm::any_of(type.members, [&](const model::Member &member) {
                                   return needs(member.type);
                                 })));
}

/// The `n` of an invariant `r.n = len(r.field)` of the type.
std::optional<std::string> lengthField(const spec::Type &type, const std::string &field) {
  const auto nameOf = [](const spec::Expr &expr) {
    const bool isField = expr.op == spec::Op::Field && expr.operand(0).op == spec::Op::Variable;
    return isField ? expr.operand(0).type->fields[static_cast<std::size_t>(expr.integer)].name : "";
  };
  for (const spec::TypeInvariant &invariant : type.invariants)
    for (const auto &[sequence, length] : statedLengths(invariant.predicate))
      if (nameOf(*sequence) == field && !nameOf(*length).empty())
        return nameOf(*length);
  return std::nullopt;
}

/// As a struct's recipe takes them; none unless each is simply one member of the object.
std::optional<std::vector<MemberRecipe>> plainMembers(const RecordLayout &layout) {
  const auto *fields = std::get_if<placed::ByFields>(&layout.value->how);
  if (!fields || layout.placements.size() > 1)
    return std::nullopt;
  std::vector<MemberRecipe> recipes;
  for (const PlacementPtr member : fields->built) {
    if (!member->plainRecipe || member->paths[0].kind != Path::Kind::Member ||
        member->paths[0].parent->kind != Path::Kind::Object)
      return std::nullopt;
    const Path &path = member->paths[0];
    recipes.push_back({.name = member->item.name,
                       .member = path.name,
                       .recipe = member->plainRecipe,
                       .isConst = path.isConst && !path.bitWidth});
  }
  return recipes;
}

RecipePtr recipeOf(Planner &planner, const RecordLayout &layout) {
  const model::TypeId type = layout.holder;
  const std::vector<model::Field> &fields = layout.value->fields;
  std::optional<std::vector<MemberRecipe>> members = plainMembers(layout);
  const RecipePtr filled =
      members ? structRecipe(planner, type, std::move(*members))
              : planner.addRecipe(type,
                                  fields.size() == 1 ? fields[0].shape : planner.addRecord(fields),
                                  hold::LaidOut{&layout});
  if (!lacksDefault(planner.type(type)) || planner.type(type).isAbstract ||
      isPlainData(planner.program, type))
    return filled;
  return planner.addRecipe(type, filled->shape,
                           hold::Unconstructed{filled, needsConstructor(planner.program, type)
                                                           ? constructedRecipe(planner, type)
                                                           : nullptr});
}

/// `placeValue` sets the layout's value, and any constants among its placements.
Layout objectLayout(Binder &binder, const Item &item, model::TypeId holder,
                    const spec::Mapping *firstMapping,
                    const std::function<void(RecordLayout &)> &placeValue) {
  Planner &planner = binder.planner;
  const auto [entry, isNew] =
      binder.records.try_emplace({item.type, holder, item.part("", nullptr).storage, firstMapping},
                                 std::make_shared<Binder::KnownRecord>());
  const std::shared_ptr<Binder::KnownRecord> known = entry->second;
  if (isNew) {
    const std::string &name = item.type->name.empty() ? binder.type(holder).name : item.type->name;
    RecordLayout &layout =
        *(known->layout = planner.plan.add(RecordLayout{
              item, holder, binder.freshName("read " + name), binder.freshName("build " + name)}));
    try {
      placeValue(layout);
    } catch (...) {
      binder.records.clear();
      throw;
    }
    layout.placements.push_back(layout.value);
    known->recipe = recipeOf(planner, layout);
    if (known->awaitedShape)
      planner.shapes[*known->awaitedShape] = planner.shapes[known->recipe->shape];
  }
  const Reader reader{
      .kind = Reader::Kind::Record, .item = item, .holder = holder, .record = known->layout};
  if (known->recipe)
    return {known->recipe, reader, binder.referencesOf(known->layout->value)};
  if (!std::exchange(known->layout->isRecursive, true))
    known->awaitedShape = planner.addRecord({});
  return {planner.addRecipe(holder, *known->awaitedShape, hold::LaidOut{known->layout, true}),
          reader};
}

} // namespace

PlacementPtr placeFields(Binder &binder, Scope &scope, const Item &item,
                         const std::vector<Part> &parts) {
  Placing placing(item);
  auto &[members, built] = placing.how.emplace<placed::ByFields>();
  const spec::Type &type = *item.type;
  for (const spec::RecordField &field : type.fields)
    if (partsWithin(parts, field.name).empty() && !type.isEntry)
      scope.claimed.insert(field.name);
  for (const spec::RecordField &field : type.fields) {
    Item part = item.part(field.name, field.type);
    part.isAnonymous = type.isEntry;
    if (const auto length = lengthField(type, field.name))
      part.length = scope.find(*length);
    members.push_back(place(binder, scope, part, partsWithin(parts, field.name)));
  }
  built = members;
  std::erase_if(built, [&](const PlacementPtr member) { return isSetByAnother(*member, members); });
  sortForBuilding(built);
  std::vector<model::Field> inner;
  for (const PlacementPtr member : built) {
    binder.adopt(placing, member);
    llvm::append_range(inner, member->fields);
  }
  placing.fields = {{item.name, binder.planner.addRecord(std::move(inner))}};
  return binder.add(std::move(placing));
}

Layout membersLayout(Binder &binder, const Item &item, model::TypeId record,
                     const std::vector<spec::Mapping> &own, const std::vector<std::string> &links) {
  const spec::Mapping *ofType = binder.specification.mappingOf(*item.type);
  const bool inherits = own.empty() && ofType && item.type->is(spec::TypeKind::Record) &&
                        llvm::all_of(ofType->parts, [&](const spec::Mapping &part) {
                          return Scope(binder.program, Path{.type = record}).find(part.target.text);
                        });
  const std::vector<spec::Mapping> &mappings = inherits ? ofType->parts : own;
  return objectLayout(binder, item, record, mappings.data(), [&](RecordLayout &layout) {
    Scope scope(binder.program, Path{.type = record});
    scope.claimed.insert(links.begin(), links.end());
    const std::vector<Part> parts = partsOf(binder, scope, mappings, item.type->isEntry);
    Item inner = item.part(item.name, item.type);
    inner.isAnonymous = true;
    const bool isWhole = links.empty() && parts.empty() && item.type->is(spec::TypeKind::Record);
    layout.value =
        isWhole ? placeFields(binder, scope, inner, {}) : place(binder, scope, inner, parts);
    for (const spec::Mapping &mapping : mappings)
      if (mapping.source.kind == spec::Source::Kind::Constant)
        layout.placements.push_back(placeConstant(binder, scope, mapping));
    for (const Path &member : scope.freeMembers())
      if (binder.type(member.type).kind == model::TypeKind::Pointer &&
          !member.use.comparedWithNull &&
          isCString(binder.program, *spec::stringType(), member.type))
        layout.placements.push_back(placeEmptyString(binder, member));
  });
}

Layout refinedLayout(Binder &binder, const Item &item, model::TypeId holder) {
  const spec::Mapping *mapping = binder.specification.mappingOf(*item.type);
  if (mapping->layout.kind == spec::LayoutKind::Default && item.type->is(spec::TypeKind::Record)) {
    Item refined = item;
    refined.isRefined = true;
    return layoutOf(binder, refined, holder, mapping->parts);
  }
  return objectLayout(binder, item, holder, mapping, [&](RecordLayout &layout) {
    const Path object{.name = item.name, .type = holder};
    Scope scope(binder.program, object);
    layout.value = placeAt(binder, scope, item, object);
  });
}

} // namespace rbt::plan

// Values in the members of a struct or class.
#include "Layout.h"

#include "../../harness/Recipes.h"
#include "Blanks.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit::binding {

/// One value in one object, with the constants that go with it. It is known before it is complete,
/// since one of its members may lead back to it.
struct RecordLayout {
  Item item;
  model::TypeId holder = 0;
  std::string reader;
  std::string builder;
  PlacementPtr value;
  /// The constants and the value, in the order of building.
  std::vector<PlacementPtr> placements;
  RecipePtr recipe;
  /// The shape that stands for the recipe's until there is one.
  std::optional<model::ShapeId> awaitedShape;

  void build(Code &code, const std::string &object, Datum datum) const {
    CallSite site{.object = object};
    for (const PlacementPtr &placement : placements)
      buildAlone(code, site, *placement, placement == value ? datum : Datum());
  }

  std::string read(Code &outer, const std::string &object) const {
    if (outer.type(holder).spelling.empty())
      return value->read(outer, {.object = object});
    const std::string head = fmt::format("static {} {}(const volatile void *rbt_object)",
                                         representation(*item.type), reader);
    if (awaitedShape && outer.files.isFirst(outer.source, head))
      outer.files.add(outer.source, "\n" + head + ";\n");
    defineOnce(outer.files, outer.source, reader, [&](Code &code) {
      writeReader(code);
      return head;
    });
    return fmt::format("{}({})", reader, outer.addressOf(object));
  }

private:
  void writeReader(Code &code) const {
    const std::string self = code.fresh("self");
    code.line("{} = ({})rbt_object;", code.declarePointer(holder, self),
              code.declarePointer(holder));
    const auto read = [&] { return value->read(code, {.object = dereferenced(self)}); };
    if (!awaitedShape) {
      code.line("return {};", read());
      return;
    }
    const std::string result =
        readIf(code, *item.type, "++rbt_nesting < RBT_MAX_NESTING && rbt_was_read()",
               misread(spec::toString(*item.type) + " does not contain itself", item.place), read);
    code.line("--rbt_nesting;");
    code.line("return {};", result);
  }
};

namespace {

/// A record whose fields each have a place in one scope.
class Fields : public Placement {
public:
  Fields(Binder &binder, Scope &scope, const Item &item, const std::vector<Part> &parts)
      : Placement(item) {
    const spec::Type &type = *item.type;
    for (const spec::RecordField &field : type.fields)
      if (partsWithin(parts, field.name).empty() && !binder.isEntry(type))
        scope.claimed.insert(field.name);
    for (const spec::RecordField &field : type.fields) {
      Item part = item.part(field.name, field.type);
      part.isAnonymous = binder.isEntry(type);
      if (const auto length = lengthField(type, field.name))
        part.length = scope.find(*length);
      members.push_back(place(binder, scope, part, partsWithin(parts, field.name)));
    }
    built = members;
    std::erase_if(built,
                  [&](const PlacementPtr &member) { return isSetByAnother(*member, members); });
    sortForBuilding(built);
    std::vector<model::Field> inner;
    for (const PlacementPtr &member : built) {
      adopt(*member);
      llvm::append_range(inner, member->fields);
    }
    fields = {{item.name, binder.context.addRecord(std::move(inner))}};
  }

  void build(Code &code, CallSite &site, Datum &record) const override {
    Datum own = record.next();
    for (const PlacementPtr &member : built)
      member->build(code, site, own);
  }

  /// As a struct's recipe takes them; none unless each is simply one member of the object.
  std::optional<std::vector<MemberRecipe>> plainMembers() const {
    std::vector<MemberRecipe> recipes;
    for (const PlacementPtr &member : built) {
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

protected:
  std::string readValue(Code &code, const CallSite &site) const override {
    std::string values;
    for (const PlacementPtr &member : members)
      values += ",\n" + box(*member->item.type, member->read(code, site));
    return fmt::format("rbt_record({}, {}{})", fieldNames(*item.type), members.size(), values);
  }

private:
  /// The `n` of an invariant `r.n = len(r.field)` of the type.
  static std::optional<std::string> lengthField(const spec::Type &type, const std::string &field) {
    const auto nameOf = [](const spec::Expr &expr) {
      const bool isField = expr.op == spec::Op::Field && expr.operand(0).op == spec::Op::Variable;
      return isField ? expr.operand(0).type->fields[static_cast<std::size_t>(expr.integer)].name
                     : "";
    };
    for (const spec::TypeInvariant &invariant : type.invariants)
      for (const auto &[sequence, length] : statedLengths(invariant.predicate))
        if (nameOf(*sequence) == field && !nameOf(*length).empty())
          return nameOf(*length);
    return std::nullopt;
  }

  /// In the type's order.
  std::vector<PlacementPtr> members;
  std::vector<PlacementPtr> built;
};

/// An exported test has the value written out, but a harness needs a function to recurse with.
class RecordRecipe : public Recipe {
public:
  RecordRecipe(const RecordLayout &layout, model::ShapeId shape, bool recurses)
      : Recipe(layout.holder, shape), layout(layout), recurses(recurses) {}

protected:
  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    if (!recurses || datum.value())
      layout.build(code, place, datum);
    else
      code.callHelper(layout.builder, type, place, [&](Code &inner, const std::string &object) {
        layout.build(inner, object, Datum());
      });
  }

private:
  const RecordLayout &layout;
  bool recurses;
};

RecipePtr recipeOf(Context &context, const RecordLayout &layout) {
  const auto *fields = dynamic_cast<const Fields *>(layout.value.get());
  if (fields && layout.placements.size() == 1)
    if (auto members = fields->plainMembers())
      return structRecipe(context, layout.holder, std::move(*members));
  return std::make_shared<RecordRecipe>(layout, shapeAlone(context, *layout.value), false);
}

/// `placeValue` sets the layout's value, and any constants among its placements.
Layout objectLayout(Binder &binder, const Item &item, model::TypeId holder,
                    const spec::Mapping *firstMapping,
                    const std::function<void(RecordLayout &)> &placeValue) {
  Context &context = binder.context;
  const Binder::RecordKey key{item.type, holder, item.part("", nullptr).storage, firstMapping};
  const auto [known, isNew] = binder.records.try_emplace(key, std::make_shared<RecordLayout>());
  const std::shared_ptr<RecordLayout> layout = known->second;
  if (isNew) {
    const std::string &name = item.type->name.empty() ? binder.type(holder).name : item.type->name;
    *layout = {item, holder, binder.freshName("read " + name), binder.freshName("build " + name)};
    try {
      placeValue(*layout);
    } catch (...) {
      binder.records.clear();
      throw;
    }
    layout->placements.push_back(layout->value);
    layout->recipe = withBlankObject(context, recipeOf(context, *layout));
    if (layout->awaitedShape)
      context.shapes[*layout->awaitedShape] = context.shapes[layout->recipe->shape];
    binder.completeRecords.push_back(layout);
  }
  const auto read = [&done = *layout](Code &code, const std::string &object) {
    return done.read(code, object);
  };
  if (layout->recipe)
    return {layout->recipe, read, layout->value->references};
  if (!layout->awaitedShape)
    layout->awaitedShape = context.addRecord({});
  return {std::make_shared<RecordRecipe>(*layout, *layout->awaitedShape, true), read};
}

} // namespace

std::vector<std::pair<spec::ExprPtr, spec::ExprPtr>> statedLengths(const spec::ExprPtr &predicate) {
  std::vector<std::pair<spec::ExprPtr, spec::ExprPtr>> lengths;
  for (const spec::ExprPtr &conjunct : spec::conjuncts(predicate))
    for (const std::size_t side : {0, 1})
      if (conjunct->op == spec::Op::Equal && conjunct->operand(side).op == spec::Op::Size)
        lengths.emplace_back(conjunct->operand(side).operands[0], conjunct->operands[1 - side]);
  return lengths;
}

bool isSetByAnother(const Placement &placement, const std::vector<PlacementPtr> &all) {
  return placement.plainRecipe && llvm::any_of(all, [&](const PlacementPtr &other) {
           return !other->fields.empty() && !other->fields.back().lengthName.empty() &&
                  llvm::any_of(llvm::drop_begin(other->paths), [&](const Path &path) {
                    return path.text() == placement.paths[0].text();
                  });
         });
}

PlacementPtr placeFields(Binder &binder, Scope &scope, const Item &item,
                         const std::vector<Part> &parts) {
  return std::make_shared<Fields>(binder, scope, item, parts);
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
    const std::vector<Part> parts = partsOf(binder, scope, mappings, binder.isEntry(*item.type));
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

} // namespace rbt::emit::binding

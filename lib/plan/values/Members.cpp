
#include "Members.h"
#include "Pointers.h"
#include "rbt/infer/Members.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

using model::Member;
using model::TypeKind;
using Relations = infer::MemberRelations;

std::string nameOf(const Member *member) { return member ? member->name : ""; }

/// Decides which members of a struct are inputs, and how the others follow from them.
class MemberPlanner {
public:
  MemberPlanner(Planner &planner, model::TypeId id)
      : planner(planner), id(id), record(planner.type(id)) {
    collect(record);
  }

  RecipePtr plan() {
    const bool isBraced = !record.isUnion && needsArguments(planner.program, id);
    std::erase_if(members, [&](const Member *member) {
      return isBraced && needsArguments(planner.program, member->type);
    });
    if (!record.isUnion)
      relate(infer::relationsAmong(planner.facts, id, members));
    for (const Member *member : members)
      if (!derived.contains(member))
        add(*member);
    llvm::append_range(recipes, last);
    if (record.isUnion && !recipes.empty())
      return unionRecipe(planner, id, std::move(recipes));
    const RecipePtr rest = structRecipe(planner, id, std::move(recipes), std::move(agreements));
    return isBraced ? braced(rest) : rest;
  }

private:
  const model::Type &typeOf(const Member &member) const { return planner.type(member.type); }

  void collect(const model::Type &type) {
    for (const model::TypeId base : type.bases)
      collect(planner.type(base));
    for (const Member &member : type.members)
      if (member.access == model::Access::Public && planner.matters(id, member))
        members.push_back(&member);
  }

  void relate(const Relations &relations) {
    if (const Member *flexible = flexibleMemberOf(planner.program, record);
        llvm::is_contained(members, flexible)) {
      const model::TypeId element = typeOf(*flexible).target;
      const SequenceLimits limits{
          .minLength = holdsPointer(planner.program, element) ? model::flexibleLength : 0,
          .maxLength = model::flexibleLength};
      choose(*flexible,
             sequenceRecipe(planner, flexible->type, planner.recipeFor(element), limits));
    }
    for (const auto &[integer, least, greatest, evidence] : relations.ranges)
      choose(*integer, rangeRecipe(planner, integer->type, least, greatest)).evidence = evidence;
    for (const Relations::Buffer &buffer : relations.buffers)
      relateBuffer(buffer);
    for (const auto &[back, links, evidence] : relations.backLinks) {
      derived.insert(back);
      for (const Member *link : links)
        agreements.push_back({.kind = Agreement::Kind::PointsBack,
                              .member = link->name,
                              .other = back->name,
                              .evidence = evidence});
    }
    for (const Relations::List &list : relations.lists) {
      derived.insert({list.last, list.count});
      agreements.push_back({Agreement::Kind::HeadsList, list.first->name, list.next->name,
                            typeOf(*list.first).unqualified, 0, nameOf(list.last),
                            nameOf(list.count), list.evidence});
    }
    for (const Relations::TaggedUnion &tagged : relations.taggedUnions) {
      derived.insert({tagged.tag, tagged.variants});
      recipes.push_back({tagged.tag->name, "", taggedRecipe(tagged)});
    }
  }

  void relateBuffer(const Relations::Buffer &buffer) {
    const Member &pointer = *buffer.pointer;
    const auto agree = [&](Agreement::Kind kind, const Member &member, const Member &other) {
      agreements.push_back(
          {.kind = kind, .member = member.name, .other = other.name, .evidence = buffer.evidence});
    };
    SequenceLimits limits{.minLength = buffer.isCapacity || !buffer.indices.empty()};
    if (buffer.length)
      limits.maxLength = longestCountedBy(typeOf(*buffer.length));
    for (const Member *position :
         llvm::concat<const Member *const>(buffer.indices, buffer.counts)) {
      choose(*position, rangeRecipe(planner, position->type, 0, limits.maxLength));
      agree(llvm::is_contained(buffer.indices, position) ? Agreement::Kind::Below
                                                         : Agreement::Kind::AtMost,
            *position, *buffer.length);
    }
    for (const Member *cursor : buffer.cursors)
      agree(Agreement::Kind::SameAs, *cursor, pointer);
    derived.insert({buffer.length, buffer.end, buffer.elementLengths});
    derived.insert(buffer.cursors.begin(), buffer.cursors.end());
    MemberRecipe &made = choose(
        pointer, measuredRecipe(planner, pointer.type, {pointer.name, pointer.use}, limits,
                                buffer.elementLengths ? std::optional(buffer.elementLengths->type)
                                                      : std::nullopt));
    made.lengthMember = nameOf(buffer.length);
    made.endMember = nameOf(buffer.end);
    made.elementLengthsMember = nameOf(buffer.elementLengths);
    made.evidence = buffer.evidence;
    for (const Member *other : buffer.parallel) {
      derived.insert(other);
      MemberRecipe &beside = last.emplace_back(
          describe(*other, measuredRecipe(planner, other->type, {other->name, other->use},
                                          {.maxLength = limits.maxLength})));
      beside.roomMember = made.lengthMember;
      beside.evidence = buffer.evidence;
    }
  }

  RecipePtr taggedRecipe(const Relations::TaggedUnion &tagged) {
    std::vector<MemberRecipe> alternatives;
    for (const auto &[enumerator, choice] :
         llvm::zip(typeOf(*tagged.tag).enumerators, tagged.choices)) {
      MemberRecipe part = describe(*choice, anyValueOf(*choice));
      if (!tagged.variants->name.empty())
        part.member = tagged.variants->name + "." + part.member;
      const Agreement setsTag{.kind = Agreement::Kind::IsTag,
                              .member = tagged.tag->name,
                              .other = part.member,
                              .type = tagged.tag->type,
                              .value = enumerator.value,
                              .evidence = tagged.evidence};
      alternatives.push_back({enumerator.name, "", structRecipe(planner, id, {part}, {setsTag})});
    }
    return unionRecipe(planner, id, std::move(alternatives));
  }

  RecipePtr anyValueOf(const Member &member) {
    if (isReference(typeOf(member)))
      throw unbuildable(record);
    return member.bitWidth
               ? scalarRecipe(planner, member.type, scalarShape(typeOf(member), member.bitWidth))
               : planner.recipeFor(member.type, {.name = member.name,
                                                 .use = member.use,
                                                 .mayBeNoEnumerator =
                                                     member.number.hasSpareDefault &&
                                                     planner.program.sources.front().isBareMetal});
  }

  MemberRecipe describe(const Member &member, RecipePtr recipe) const {
    return {member.name.empty() ? "(anonymous)" : member.name, member.name, recipe,
            typeOf(member).isConst && !member.bitWidth};
  }

  MemberRecipe &choose(const Member &member, RecipePtr recipe) {
    return chosen[&member] = describe(member, recipe);
  }

  void add(const Member &member) {
    const model::Type &type = typeOf(member);
    // The C library's own members, as in a mutex, are valid when they are zero.
    if (record.inSystemHeader && member.name.starts_with("__"))
      return;
    try {
      MemberRecipe described =
          chosen.contains(&member) ? chosen[&member] : describe(member, anyValueOf(member));
      const model::Shape &shape = planner.shapes[described.recipe->shape];
      if (type.kind != TypeKind::Standard || shape.kind != model::ShapeKind::Record ||
          !shape.fields.empty())
        recipes.push_back(std::move(described));
    } catch (const Unsupported &) {
      // Anything but a pointer is valid as it starts.
      if (!record.isUnion && (type.kind == TypeKind::Pointer || isReference(type)))
        throw;
    }
  }

  RecipePtr braced(RecipePtr rest) {
    std::vector<RecipePtr> given;
    std::vector<model::Field> fields;
    for (const Member &member : record.members) {
      given.push_back(
          needsArguments(planner.program, member.type)
              ? planner.recipeFor(valueType(planner.program, member.type), {member.name})
              : nullptr);
      if (given.back())
        fields.push_back({member.name, given.back()->shape});
    }
    llvm::append_range(fields, planner.shapes[rest->shape].fields);
    return planner.addRecipe(id, planner.addRecord(fields), hold::Braced{std::move(given), rest});
  }

  Planner &planner;
  const model::TypeId id;
  const model::Type &record;
  std::vector<const Member *> members;
  /// Members that do not take their turn as inputs, since others decide them or come first.
  std::set<const Member *> derived;
  std::map<const Member *, MemberRecipe> chosen;
  std::vector<MemberRecipe> recipes;
  std::vector<MemberRecipe> last;
  std::vector<Agreement> agreements;
};

} // namespace

RecipePtr aggregateRecipe(Planner &planner, model::TypeId type) {
  return MemberPlanner(planner, type).plan();
}

} // namespace rbt::plan

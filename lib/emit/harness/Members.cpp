// Which members of a struct are inputs, and how they are made to agree with each other.
#include "Catalogue.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace {

using model::Member;
using model::TypeKind;

/// Decides which members of a struct are inputs, and how the others follow from them.
class MemberPlanner {
public:
  MemberPlanner(Context &context, model::TypeId id) : context(context), record(context.type(id)) {
    collect(record);
    if (isBraced())
      std::erase_if(members, [&](const Member *member) {
        return needsArguments(context.program, member->type);
      });
  }

  bool isBraced() const {
    return !record.isUnion && needsArguments(context.program, record.unqualified);
  }

  std::vector<MemberRecipe> recipes;
  std::vector<Finisher> finishers;

  void plan() {
    if (!record.isUnion) {
      for (const Member *member : members)
        relate(*member);
      agreeWithTag();
    }
    for (const Member *member : members)
      if (!derived.contains(member))
        add(*member);
  }

private:
  const model::Type &typeOf(const Member &member) const { return context.type(member.type); }

  void collect(const model::Type &type) {
    for (const model::TypeId base : type.bases)
      collect(context.type(base));
    for (const Member &member : type.members)
      if (member.access == model::Access::Public)
        members.push_back(&member);
  }

  const Member *find(const std::function<bool(const Member &)> &wanted) const {
    const auto found = llvm::find_if(members, [&](const Member *member) {
      return !derived.contains(member) && !chosen.contains(member) && wanted(*member);
    });
    return found == members.end() ? nullptr : *found;
  }

  const Member *findInteger(const std::function<bool(const Member &)> &wanted) const {
    return find([&](const Member &member) {
      return typeOf(member).kind == TypeKind::Integer && !member.bitWidth && wanted(member);
    });
  }

  static bool isBoundOf(const Member &integer, const Member &array) {
    return llvm::is_contained(array.use.bounds, integer.name);
  }

  /// Whether the integer counts or indexes the array, going by the code or else by its name.
  bool concerns(const Member &integer, const Member &array) const {
    if (isBoundOf(integer, array) || infer::namesLengthOf(integer.name, array.name))
      return true;
    const bool belongsElsewhere = llvm::any_of(members, [&](const Member *other) {
      return isBoundOf(integer, *other) || infer::namesLengthOf(integer.name, other->name);
    });
    return !belongsElsewhere &&
           llvm::any_of(std::array{infer::Meaning::Length, infer::Meaning::Capacity,
                                   infer::Meaning::Cursor, infer::Meaning::Index},
                        [&](infer::Meaning meaning) { return suggests(integer.name, meaning); });
  }

  void relate(const Member &member) {
    const model::Type &type = typeOf(member);
    if (derived.contains(&member))
      return;
    if (type.kind == TypeKind::Array && type.length > 0U)
      boundPositions(member, *type.length);
    if (&member == flexibleMemberOf(context.program, record))
      relateFlexible(member);
    if (type.kind != TypeKind::Pointer || context.type(type.target).kind == TypeKind::Function)
      return;
    if (const Member *next = linkOf(context.type(type.target)))
      relateList(member, *next);
    else
      relateBuffer(member);
  }

  void relateFlexible(const Member &array) {
    const model::TypeId element = typeOf(array).target;
    const SequenceLimits limits{
        .minLength = holdsPointer(context.program, element) ? model::flexibleLength : 0,
        .maxLength = model::flexibleLength};
    chosen[&array] = sequenceRecipe(context, array.type, recipeFor(context, element), limits);
    boundPositions(array, model::flexibleLength);
  }

  void boundPositions(const Member &array, std::uint64_t length) {
    const bool isString = context.type(typeOf(array).target).kind == TypeKind::Character;
    while (const Member *position =
               findInteger([&](const Member &other) { return concerns(other, array); })) {
      const bool isCount = suggests(position->name, infer::Meaning::Length) ||
                           suggests(position->name, infer::Meaning::Cursor);
      const bool isCapacity = suggests(position->name, infer::Meaning::Capacity);
      chosen[position] = rangeRecipe(context, position->type, isCapacity ? length : 0,
                                     (isCount && !isString) || isCapacity ? length : length - 1);
    }
  }

  void relateBuffer(const Member &pointer) {
    const model::Type &element = context.type(typeOf(pointer).target);
    const bool isSingle = element.kind == TypeKind::Record || element.kind == TypeKind::Character;
    const auto sized = [&](infer::Meaning meaning) {
      return findInteger([&](const Member &other) {
        const bool isEvident =
            pointer.use.indexed || infer::namesLengthOf(other.name, pointer.name);
        return concerns(other, pointer) && suggests(other.name, meaning) &&
               (isEvident || !isSingle ||
                (element.kind == TypeKind::Character && !pointer.use.asString));
      });
    };
    const Member *capacity = sized(infer::Meaning::Capacity);
    const Member *length = capacity ? capacity : sized(infer::Meaning::Length);
    if (!length) {
      relateUnmeasured(pointer);
      return;
    }
    derived.insert(length);
    lengths[&pointer] = length->name;
    SequenceLimits limits{.minLength = capacity ? 1U : 0U};
    limits.maxLength =
        std::min<model::Word>(limits.maxLength, scalarShape(typeOf(*length)).greatest);
    while (const Member *position =
               findInteger([&](const Member &other) { return concerns(other, pointer); })) {
      const bool isIndex = suggests(position->name, infer::Meaning::Index);
      limits.minLength |= isIndex;
      chosen[position] = rangeRecipe(context, position->type, 0, limits.maxLength);
      finishers.emplace_back([=](Code &code, const std::string &object) {
        code.line("{} %= {}{};", memberOf(object, position->name), memberOf(object, length->name),
                  isIndex ? "" : " + 1");
      });
    }
    chosen[&pointer] = measuredRecipe(context, pointer.type, {pointer.name, pointer.use}, limits);
  }

  /// A buffer that ends at another pointer, or whose size is a product such as width by height.
  void relateUnmeasured(const Member &pointer) {
    constexpr model::Word longestSide = 6;
    while (const Member *side = findInteger([&](const Member &other) {
             return isBoundOf(other, pointer) ||
                    (pointer.use.indexed && suggests(other.name, infer::Meaning::Dimension));
           }))
      chosen[side] = rangeRecipe(context, side->type, 0, longestSide);
    const auto sharesArray = [&](const Member &other) {
      return &other != &pointer && typeOf(other).kind == TypeKind::Pointer &&
             llvm::is_contained(pointer.use.sameArrayAs, other.name);
    };
    const Member *end = find([&](const Member &other) {
      return &other > &pointer && suggests(other.name, infer::Meaning::RangeEnd) &&
             (sharesArray(other) || other.type == pointer.type);
    });
    if (!end)
      return;
    derived.insert(end);
    chosen[&pointer] = measuredRecipe(context, pointer.type, {pointer.name, pointer.use}, {});
    ends[&pointer] = end->name;
    while (const Member *cursor = find([&](const Member &other) {
             return &other != &pointer &&
                    (sharesArray(other) || llvm::is_contained(end->use.sameArrayAs, other.name));
           })) {
      derived.insert(cursor);
      finishers.emplace_back([cursor, &pointer](Code &code, const std::string &object) {
        code.line("{} = {};", memberOf(object, cursor->name), memberOf(object, pointer.name));
      });
    }
  }

  /// The member by which a node of a list or tree points onwards.
  const Member *linkOf(const model::Type &node) const {
    const auto found = llvm::find_if(node.members, [&](const Member &member) {
      return pointsTo(context.program, member.type, node) &&
             !suggests(member.name, infer::Meaning::BackLink);
    });
    return found == node.members.end() ? nullptr : &*found;
  }

  void relateList(const Member &link, const Member &next) {
    const model::Type &node = context.type(typeOf(link).target);
    const auto linkThat = [&](infer::Meaning meaning) {
      const auto found = llvm::find_if(members, [&](const Member *other) {
        return pointsTo(context.program, other->type, node) && suggests(other->name, meaning);
      });
      return found == members.end() ? nullptr : *found;
    };
    if (!isSameRecord(node, record)) {
      relateHeader(link, next, linkThat(infer::Meaning::LastNode));
    } else if (const Member *back = linkThat(infer::Meaning::BackLink)) {
      derived.insert(back);
      if (back != &link)
        finishers.emplace_back([&link, back](Code &code, const std::string &object) {
          code.line("if ({0})\n{0}->{1} = {2};", memberOf(object, link.name), back->name,
                    code.addressOf(object));
        });
    }
  }

  /// A list's own struct: its last node and its length follow from its first node.
  void relateHeader(const Member &first, const Member &next, const Member *last) {
    const model::Type &node = context.type(typeOf(first).target);
    const bool isList = llvm::count_if(node.members, [&](const Member &member) {
                          return pointsTo(context.program, member.type, node) &&
                                 !suggests(member.name, infer::Meaning::BackLink);
                        }) == 1;
    if (!isList || last == &first)
      return;
    const Member *count = findInteger(
        [](const Member &other) { return suggests(other.name, infer::Meaning::Length); });
    if (!last && !count)
      return;
    derived.insert({last, count});
    finishers.emplace_back([&first, &next, last, count](Code &code, const std::string &object) {
      const std::string at = code.fresh("node");
      code.line("{};", code.declare(code.type(first.type).unqualified, at));
      code.block(fmt::format("for ({0} = {1}; {0}; {0} = {0}->{2})", at,
                             memberOf(object, first.name), next.name),
                 [&] {
                   if (last)
                     code.line("{} = {};", memberOf(object, last->name), at);
                   if (count)
                     code.line("++{};", memberOf(object, count->name));
                 });
    });
  }

  /// A union of pointers beside an enum is safe only when the enum names the member that is set.
  void agreeWithTag() {
    const Member *tag =
        find([&](const Member &other) { return typeOf(other).kind == TypeKind::Enum; });
    const Member *variants = find([&](const Member &other) {
      return typeOf(other).isUnion && holdsPointer(context.program, other.type);
    });
    if (!tag || !variants)
      return;
    derived.insert({tag, variants});
    recipes.push_back({tag->name, "", taggedRecipe(*tag, *variants)});
  }

  RecipePtr taggedRecipe(const Member &tag, const Member &variants) {
    const std::vector<model::Enumerator> &enumerators = typeOf(tag).enumerators;
    const std::vector<Member> &choices = typeOf(variants).members;
    std::vector<MemberRecipe> alternatives;
    for (const auto &[index, enumerator] : llvm::enumerate(enumerators)) {
      const auto named = llvm::find_if(choices, [&](const Member &choice) {
        return choice.name.size() > 1 && infer::sharesWord(enumerator.name, choice.name);
      });
      const Member *choice = named != choices.end() ? &*named
                             : enumerators.size() == choices.size()
                                 ? &choices[index]
                                 : &*llvm::find_if(choices, [&](const Member &any) {
                                     return holdsPointer(context.program, any.type);
                                   });
      MemberRecipe part = describe(*choice);
      part.member = variants.name.empty() ? part.member : variants.name + "." + part.member;
      const Finisher setTag = [&tag, value = enumerator.value](Code &code,
                                                               const std::string &object) {
        code.line("{} = {};", memberOf(object, tag.name), scalarLiteral(code, tag.type, value));
      };
      alternatives.push_back(
          {enumerator.name, "", structRecipe(context, record.unqualified, {part}, {setTag})});
    }
    return unionRecipe(context, record.unqualified, std::move(alternatives));
  }

  MemberRecipe describe(const Member &member) {
    const model::Type &type = typeOf(member);
    if (isReference(type))
      throw unbuildable(record);
    RecipePtr recipe = chosen.contains(&member) ? chosen[&member]
                       : member.bitWidth
                           ? scalarRecipe(context, member.type, scalarShape(type, member.bitWidth))
                           : recipeFor(context, member.type, {member.name, member.use});
    return {member.name.empty() ? "(anonymous)" : member.name,
            member.name,
            std::move(recipe),
            lengths[&member],
            ends[&member],
            type.isConst && !member.bitWidth};
  }

  void add(const Member &member) {
    const model::Type &type = typeOf(member);
    // The C library's own members, as in a mutex, are valid when they are zero.
    if (record.inSystemHeader && member.name.starts_with("__"))
      return;
    try {
      MemberRecipe described = describe(member);
      const model::Shape &shape = context.shapes[described.recipe->shape];
      if (type.kind != TypeKind::Standard || shape.kind != model::ShapeKind::Record ||
          !shape.fields.empty())
        recipes.push_back(std::move(described));
    } catch (const Unsupported &) {
      // Anything but a pointer is valid as it starts.
      if (!record.isUnion && (type.kind == TypeKind::Pointer || isReference(type)))
        throw;
    }
  }

  Context &context;
  const model::Type &record;
  std::vector<const Member *> members;
  /// Members that are no inputs, since others decide them.
  std::set<const Member *> derived;
  std::map<const Member *, RecipePtr> chosen;
  std::map<const Member *, std::string> lengths;
  std::map<const Member *, std::string> ends;
};

} // namespace

RecipePtr aggregateRecipe(Context &context, model::TypeId type) {
  MemberPlanner planner(context, type);
  planner.plan();
  if (context.type(type).isUnion && !planner.recipes.empty())
    return unionRecipe(context, type, std::move(planner.recipes));
  RecipePtr members =
      structRecipe(context, type, std::move(planner.recipes), std::move(planner.finishers));
  return planner.isBraced() ? bracedRecipe(context, std::move(members)) : members;
}

} // namespace rbt::emit

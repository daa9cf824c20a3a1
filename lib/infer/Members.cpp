#include "rbt/infer/Members.h"

#include "Memo.h"
#include "rbt/infer/Names.h"

namespace rbt::infer {
namespace {

using model::Member;
using model::Rank;
using model::TypeKind;

bool lists(const std::vector<std::string> &names, const Member &member) {
  return llvm::is_contained(names, member.name);
}

class RelationFinder {
public:
  RelationFinder(const Facts &facts, model::TypeId id, const std::vector<const Member *> &members)
      : facts(facts), record(facts.type(id)), members(members) {
    std::multimap<std::string, const Member *> arrays;
    for (const Member *member : members) {
      const model::Type &type = typeOf(*member);
      byName.emplace(member->name, member);
      if (isInteger(*member) && member->number.stepped)
        for (const std::string &limit : member->number.keptBelow)
          lessers.emplace(limit, member);
      if (type.kind == TypeKind::Pointer)
        pointers[facts.type(type.target).name].push_back(member);
      if (type.kind != TypeKind::Pointer && type.kind != TypeKind::Array)
        continue;
      measured.insert(member->use.bounds.begin(), member->use.bounds.end());
      for (const std::string &length :
           llvm::concat<const std::string>(member->use.lengths, member->use.capacities))
        limited.emplace(length, member);
      for (std::string &stem : stemsOfPointer(member->name))
        arrays.emplace(std::move(stem), member);
    }
    for (const Member *member : members) {
      for (const std::string &stem : stemsOfLength(member->name))
        for (const auto &[_, array] : llvm::make_range(arrays.equal_range(stem))) {
          namedLengths.emplace(array, member);
          measured.insert(member->name);
        }
      if (!measured.contains(member->name))
        noteName(*member);
    }
  }

  MemberRelations find() {
    if (record.isUnion)
      return {};
    for (const Member *member : members)
      if (!decided.contains(member))
        relate(*member);
    relateTag();
    return std::move(found);
  }

private:
  using Members = std::vector<const Member *>;
  using Wanted = llvm::function_ref<bool(const Member &)>;

  const model::Type &typeOf(const Member &member) const { return facts.type(member.type); }

  bool isInteger(const Member &member) const {
    return typeOf(member).kind == TypeKind::Integer && !member.bitWidth;
  }

  /// Each array looks through these, so a struct with thousands has only its first ones judged.
  void noteName(const Member &member) {
    constexpr std::size_t mostNamed = 64;
    Members *group = nullptr;
    if (typeOf(member).kind == TypeKind::Pointer && suggests(member.name, Meaning::RangeEnd))
      group = &namedEnds;
    else if (isInteger(member) && suggests(member.name, Meaning::Dimension))
      group = &namedSides;
    else if (isInteger(member) && suggestsPosition(member.name))
      group = &namedPositions;
    if (group && group->size() < mostNamed)
      group->push_back(&member);
  }

  const Member *firstOf(const Members &some, Wanted wanted) const {
    const auto at = llvm::find_if(
        some, [&](const Member *member) { return !decided.contains(member) && wanted(*member); });
    return at == some.end() ? nullptr : *at;
  }

  const Member *take(const Member *member) {
    decided.insert(member);
    return member;
  }

  Members membersNamed(const std::vector<std::string> &names) const {
    Members some;
    for (const std::string &name : names)
      if (const auto at = byName.find(name); at != byName.end())
        some.push_back(at->second);
    return some;
  }

  /// The integers that count or index the array, going by the code or else by their names.
  Members integersOf(const Member &array) const {
    Members some = membersNamed(array.use.bounds);
    for (const Member *bound : Members(some))
      llvm::append_range(some, membersNamed(bound->number.keptBelow));
    llvm::append_range(some, membersNamed(array.use.capacities));
    for (const auto &[_, length] : llvm::make_range(namedLengths.equal_range(&array)))
      some.push_back(length);
    llvm::append_range(some, namedPositions);
    std::erase_if(some, [&](const Member *member) {
      return !isInteger(*member) || decided.contains(member);
    });
    std::ranges::sort(some, {},
                      [](const Member *member) { return std::pair(member->bitOffset, member); });
    some.erase(std::ranges::unique(some).begin(), some.end());
    return some;
  }

  static model::Evidence evidenceFor(const Member &integer, const Member &array) {
    if (lists(array.use.capacities, integer))
      return because(Rank::Code, {}, "{} gets the size with which {} is allocated", integer.name,
                     array.name);
    if (lists(array.use.bounds, integer))
      return because(Rank::Code, {}, "{} makes or limits the subscripts of {}", integer.name,
                     array.name);
    return because(Rank::Name, {}, "{} is named like a measure of {}", integer.name, array.name);
  }

  /// Whether it always names an element, and so stays below the length.
  static bool isIndexOf(const Member &integer, const Member &array) {
    if (integer.number.wraps || suggests(integer.name, Meaning::Index))
      return true;
    return lists(array.use.indices, integer) && !lists(array.use.lengths, integer) &&
           !integer.number.tested && integer.number.keptBelow.empty() &&
           !suggests(integer.name, Meaning::Length) && !suggests(integer.name, Meaning::Cursor);
  }

  void relate(const Member &member) {
    const model::Type &type = typeOf(member);
    if (&member == flexibleMemberOf(facts.program, record))
      relateArray(member, model::flexibleLength);
    else if (type.kind == TypeKind::Array && type.length > 0U)
      relateArray(member, *type.length);
    if (type.kind != TypeKind::Pointer || facts.type(type.target).kind == TypeKind::Function)
      return;
    const model::Type &target = facts.type(type.target);
    if (onwardLinksOf(target).empty())
      relateBuffer(member);
    else if (isSameRecord(target, record))
      relateNode();
    else
      relateHeader(target);
  }

  void relateArray(const Member &array, std::uint64_t length) {
    const bool isString = pointeeOf(facts, array.type).kind == TypeKind::Character;
    for (const Member *position : integersOf(array)) {
      // Code that checks a subscript at both ends must be given those that fail.
      if (position->number.testedNegative && !suggestsPosition(position->name))
        continue;
      const bool isCapacity = suggests(position->name, Meaning::Capacity);
      const bool mayEqual = isCapacity || (!isIndexOf(*position, array) && !isString);
      found.ranges.push_back({take(position), isCapacity ? length : 0, length - !mayEqual,
                              evidenceFor(*position, array)});
    }
  }

  /// The greatest of the integers: the room, if that is kept apart from the count.
  const Member *lengthAmong(const Members &integers, const Member &pointer) const {
    const model::Type &element = pointeeOf(facts, pointer.type);
    const auto byName = [&](Meaning meaning) {
      return firstOf(integers, [&](const Member &other) {
        const bool mayBeSingle = element.kind == TypeKind::Record ||
                                 (element.kind == TypeKind::Character && pointer.use.asString);
        return suggests(other.name, meaning) &&
               (pointer.use.indexed || namesLengthOf(other.name, pointer.name) || !mayBeSingle);
      });
    };
    const auto isOutermost = [&](const Member &other) {
      const bool isLimit =
          lists(pointer.use.lengths, other) || llvm::any_of(integers, [&](const Member *lesser) {
            return lists(lesser->number.keptBelow, other);
          });
      return isLimit && llvm::none_of(integers, [&](const Member *greater) {
               return greater != &other && lists(other.number.keptBelow, *greater) &&
                      other.number.stepped >= greater->number.stepped;
             });
    };
    const bool isTable = pointer.use.multiplied && pointer.use.bounds.size() > 1;
    for (const Member *length :
         {isTable
              ? nullptr
              : firstOf(integers,
                        [&](const Member &other) { return lists(pointer.use.capacities, other); }),
          byName(Meaning::Capacity), isTable ? nullptr : firstOf(integers, isOutermost),
          byName(Meaning::Length)})
      if (length)
        return length;
    return nullptr;
  }

  void relateBuffer(const Member &pointer) {
    const Members integers = integersOf(pointer);
    MemberRelations::Buffer buffer{.pointer = &pointer, .length = lengthAmong(integers, pointer)};
    if (!buffer.length)
      return relateUnmeasured(pointer);
    decided.insert(buffer.length);
    for (const auto &[_, count] : llvm::make_range(lessers.equal_range(buffer.length->name)))
      if (!decided.contains(count) && !llvm::is_contained(integers, count))
        buffer.counts.push_back(take(count));
    for (const Member *position : integers)
      if (position != buffer.length)
        (isIndexOf(*position, pointer) ? buffer.indices : buffer.counts).push_back(take(position));
    buffer.isCapacity = suggests(buffer.length->name, Meaning::Capacity) ||
                        (lists(pointer.use.capacities, *buffer.length) && !buffer.counts.empty());
    relateParallel(buffer, integers);
    buffer.evidence = evidenceFor(*buffer.length, *buffer.pointer);
    found.buffers.push_back(std::move(buffer));
  }

  void relateParallel(MemberRelations::Buffer &buffer, const Members &integers) {
    Members everyArray{take(buffer.pointer)};
    const auto lengthsOf = [&](const Member &array) -> const Member * {
      for (const Member *other : membersNamed(array.use.elementLengths))
        if (typeOf(*other).kind == TypeKind::Pointer &&
            pointeeOf(facts, other->type).kind == TypeKind::Integer &&
            (!decided.contains(other) || llvm::is_contained(everyArray, other)))
          return other;
      return nullptr;
    };
    for (const Member *integer : integers)
      for (const auto &[_, other] : llvm::make_range(limited.equal_range(integer->name)))
        if (!decided.contains(other) && typeOf(*other).kind == TypeKind::Pointer &&
            other->use.indexed && !other->use.stepped)
          everyArray.push_back(take(other));
    // The array that has lengths behind its elements leads, wherever it is declared.
    if (const auto leader =
            llvm::find_if(everyArray, [&](const Member *array) { return lengthsOf(*array); });
        leader != everyArray.end()) {
      buffer.pointer = *leader;
      buffer.elementLengths = take(lengthsOf(**leader));
    }
    llvm::copy_if(everyArray, std::back_inserter(buffer.parallel), [&](const Member *array) {
      return array != buffer.pointer && array != buffer.elementLengths;
    });
  }

  /// A buffer that ends at another pointer, or whose size is a product such as width by height.
  void relateUnmeasured(const Member &pointer) {
    constexpr model::Word longestSide = 6;
    Members sides = membersNamed(pointer.use.bounds);
    if (pointer.use.indexed)
      llvm::append_range(sides, namedSides);
    for (const Member *side : sides)
      if (!decided.contains(side) && isInteger(*side))
        found.ranges.push_back({take(side), 0, longestSide, evidenceFor(*side, pointer)});
    Members sharing = membersNamed(pointer.use.sameArrayAs);
    const Member *end = firstOf(sharing, [&](const Member &other) {
      return (&other > &pointer || pointer.use.stepped) &&
             typeOf(other).kind == TypeKind::Pointer && lists(pointer.use.ends, other) &&
             !other.use.stepped;
    });
    MemberRelations::Buffer buffer{.pointer = &pointer, .end = end};
    if (!end)
      buffer.end = firstOf(namedEnds, [&](const Member &other) {
        return &other > &pointer &&
               (other.type == pointer.type || lists(pointer.use.sameArrayAs, other));
      });
    if (!buffer.end)
      return;
    buffer.evidence =
        because(end ? Rank::Code : Rank::Name, {}, "{} {} {}", buffer.end->name,
                end ? "lies further on in the array of" : "is named like the end of", pointer.name);
    decided.insert({&pointer, buffer.end});
    llvm::append_range(sharing, membersNamed(buffer.end->use.sameArrayAs));
    for (std::size_t i = 0; i < sharing.size(); ++i)
      if (const Member *cursor = sharing[i];
          !decided.contains(cursor) && typeOf(*cursor).kind == TypeKind::Pointer) {
        buffer.cursors.push_back(take(cursor));
        llvm::append_range(sharing, membersNamed(cursor->use.sameArrayAs));
      }
    found.buffers.push_back(std::move(buffer));
  }

  /// Of two links that mirror each other, the back link serves more links, as a parent does.
  static bool leadsBack(const Member &link, const model::Type &node) {
    const auto backness = [](const Member &member) {
      return std::tuple(member.link.mirrors.size(), suggests(member.name, Meaning::BackLink),
                        !member.link.followed, member.bitOffset);
    };
    if (link.link.mirrors.empty())
      return suggests(link.name, Meaning::BackLink);
    return llvm::any_of(node.members, [&](const Member &other) {
      return lists(link.link.mirrors, other) && backness(link) > backness(other);
    });
  }

  /// The members by which a node of a list or tree points onwards.
  const Members &onwardLinksOf(const model::Type &node) {
    const auto [known, isNew] = onwardLinks.try_emplace(&node);
    if (isNew)
      for (const Member &member : node.members)
        if (pointsTo(facts.program, member.type, node) && !leadsBack(member, node))
          known->second.push_back(&member);
    return known->second;
  }

  void relateNode() {
    Members onward, backward;
    for (const Member *link : pointers[record.name])
      (leadsBack(*link, record) ? backward : onward).push_back(take(link));
    for (const Member *back : backward) {
      const bool isSeen = !back->link.mirrors.empty();
      MemberRelations::BackLink relation{
          .back = back,
          .evidence = isSeen ? because(Rank::Code, {}, "{} is set the other way round with {}",
                                       back->name, back->link.mirrors[0])
                             : because(Rank::Name, {}, "{} is named like a link back", back->name)};
      if (!isSeen && back != backward[0])
        continue;
      llvm::copy_if(onward, std::back_inserter(relation.links), [&](const Member *link) {
        return !isSeen || lists(back->link.mirrors, *link);
      });
      found.backLinks.push_back(std::move(relation));
    }
  }

  /// A list's own struct: its last node and its length follow from its first node.
  void relateHeader(const model::Type &node) {
    if (onwardLinksOf(node).size() != 1)
      return;
    const Members ends = std::exchange(pointers[node.name], {});
    const Member *last =
        firstOf(ends, [&](const Member &other) { return suggests(other.name, Meaning::LastNode); });
    // Where nodes join at both ends, the later one is taken for the last.
    for (const Member *other : llvm::reverse(ends))
      if (!last && other->link.appendedTo)
        last = other;
    const Member *start = firstOf(ends, [&](const Member &other) { return &other != last; });
    if (!start)
      return;
    const Member &first = *start;
    const Member *count = firstOf(
        namedPositions, [&](const Member &other) { return suggests(other.name, Meaning::Length); });
    const bool isNamed = last ? !last->link.appendedTo : count != nullptr;
    if (!count)
      count = firstOf(members, [&](const Member &other) { return isSteppedWith(other, first); });
    if (!last && !count)
      return;
    decided.insert({&first, last, count});
    const std::string &part = (last ? last : count)->name;
    found.lists.push_back(
        {&first, onwardLinksOf(node)[0], last, count,
         isNamed
             ? because(Rank::Name, {}, "{} is named like the end or the length of the list at {}",
                       part, first.name)
             : because(Rank::Code, {}, "{} changes as nodes join the list at {}", part,
                       first.name)});
  }

  /// Whether the integer is stepped by just the functions that change the link, two or more.
  bool isSteppedWith(const Member &integer, const Member &link) const {
    if (!integer.number.stepped || integer.number.measures ||
        typeOf(integer).kind != TypeKind::Integer)
      return false;
    unsigned together = 0;
    for (const model::FunctionId id : usersOf(facts, record)) {
      const std::vector<std::string> &written = facts.function(id).writtenMembers;
      if (lists(written, integer) != lists(written, link))
        return false;
      together += lists(written, link);
    }
    return together > 1;
  }

  /// A union of pointers beside an enum is safe only when the enum names the member that is set.
  void relateTag() {
    const Member *variants = firstOf(members, [&](const Member &other) {
      return typeOf(other).isUnion && holdsPointer(facts.program, other.type);
    });
    if (!variants)
      return;
    const auto isEnum = [&](const Member &other) { return typeOf(other).kind == TypeKind::Enum; };
    const Member *seen = firstOf(members, [&](const Member &other) {
      return isEnum(other) &&
             std::ranges::count(variants->variants, other.name, &model::Variant::tag) > 0;
    });
    const Member *tag = seen ? seen : firstOf(members, isEnum);
    if (!tag)
      return;
    MemberRelations::TaggedUnion tagged{
        .tag = tag,
        .variants = variants,
        .evidence = seen ? because(Rank::Code, {},
                                   "the union's members are used by the value of {}", tag->name)
                         : because(Rank::Convention, {},
                                   "{} is the enum beside a union of pointers", tag->name)};
    for (std::size_t i = 0; i < typeOf(*tag).enumerators.size(); ++i)
      tagged.choices.push_back(choiceFor(*tag, i, *variants));
    found.taggedUnions.push_back(std::move(tagged));
  }

  const Member *choiceFor(const Member &tag, std::size_t index, const Member &variants) const {
    const std::vector<model::Enumerator> &enumerators = typeOf(tag).enumerators;
    const std::vector<Member> &choices = typeOf(variants).members;
    const auto choose = [&](Wanted wanted) {
      const auto at = llvm::find_if(choices, wanted);
      return at == choices.end() ? nullptr : &*at;
    };
    const auto isUsed = [&](const Member &choice) {
      return llvm::is_contained(variants.variants,
                                model::Variant{tag.name, enumerators[index].value, choice.name});
    };
    const auto holdsOne = [&](const Member &choice) {
      return holdsPointer(facts.program, choice.type);
    };
    // What the code uses with no value in particular is for the values that it does not name.
    const auto isSpare = [&](const Member &choice) {
      return std::ranges::count(variants.variants, choice.name, &model::Variant::member) == 0;
    };
    const auto isNamed = [&](const Member &choice) {
      return isSpare(choice) && choice.name.size() > 1 &&
             sharesWord(enumerators[index].name, choice.name);
    };
    for (const Member *choice :
         {choose([&](const Member &any) { return isUsed(any) && holdsOne(any); }), choose(isUsed),
          choose(isNamed)})
      if (choice)
        return choice;
    if (std::ranges::count_if(choices, isSpare) == 1)
      return choose(isSpare);
    return enumerators.size() == choices.size() ? &choices[index] : choose(holdsOne);
  }

  const Facts &facts;
  const model::Type &record;
  const Members &members;
  /// By the name of the record that they point to.
  std::map<std::string, Members> pointers;
  /// What is named like a measure, and belongs to no array in particular.
  Members namedEnds, namedSides, namedPositions;
  /// By an integer, the arrays that it counts, and the counters that are kept below it.
  std::multimap<std::string, const Member *> limited, lessers;
  std::map<std::string, const Member *> byName;
  std::multimap<const Member *, const Member *> namedLengths;
  /// The integers that belong to one array or another.
  std::set<std::string> measured;
  std::map<const model::Type *, Members> onwardLinks;
  std::set<const Member *> decided;
  MemberRelations found;
};

} // namespace

MemberRelations relationsAmong(const Facts &facts, model::TypeId record,
                               const std::vector<const model::Member *> &members) {
  return RelationFinder(facts, record, members).find();
}

std::set<std::string> membersMentionedBy(const Facts &facts,
                                         const std::vector<model::FunctionId> &roots) {
  std::set<std::string> names;
  for (const model::FunctionId id : facts.reachedFrom(roots))
    names.insert(facts.function(id).members.begin(), facts.function(id).members.end());
  return names;
}

} // namespace rbt::infer

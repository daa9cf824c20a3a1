// Structs and unions.

#include "Holder.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace {

bool isZero(const model::Value &value) { return !value.word && llvm::all_of(value.items, isZero); }

bool isMeasured(const MemberRecipe &member) {
  return !member.lengthMember.empty() || !member.endMember.empty() || !member.roomMember.empty();
}

/// The member as something that can be assigned to, even if it is const.
std::string assignable(Code &code, const std::string &object, const MemberRecipe &member) {
  if (member.member.empty())
    return object;
  std::string place = memberOf(object, member.member);
  if (!member.isConst)
    return place;
  return fmt::format("(*({})&{})", code.declarePointer(member.recipe->type), place);
}

void fillMeasured(Code &code, const std::string &object, const MemberRecipe &member, Datum datum) {
  const BuiltBuffer buffer =
      defineBuffer(code, *member.recipe, member.name, datum,
                   {member.roomMember.empty() ? "" : memberOf(object, member.roomMember)});
  code.line("{} = {};", assignable(code, object, member), buffer.pointer);
  if (!member.lengthMember.empty())
    code.line("{} = {};", memberOf(object, member.lengthMember), buffer.length);
  if (!member.endMember.empty())
    code.line("{} = {} + {};", memberOf(object, member.endMember), buffer.pointer, buffer.length);
  if (!member.elementLengthsMember.empty())
    code.line("{} = {};", memberOf(object, member.elementLengthsMember), buffer.elementLengths);
}

void followList(Code &code, const std::string &object, const Agreement &list) {
  const std::string at = code.fresh("node");
  code.line("{};", code.declare(list.type, at));
  code.block(fmt::format("for ({0} = {1}; {0}; {0} = {0}->{2})", at, memberOf(object, list.member),
                         list.other),
             [&] {
               if (!list.last.empty())
                 code.line("{} = {};", memberOf(object, list.last), at);
               if (!list.count.empty())
                 code.line("++{};", memberOf(object, list.count));
             });
}

void agree(Code &code, const std::string &object, const Agreement &agreement) {
  const std::string member = memberOf(object, agreement.member);
  const std::string other = memberOf(object, agreement.other);
  switch (agreement.kind) {
  case Agreement::Kind::Below: return code.line("{} %= {};", member, other);
  case Agreement::Kind::AtMost: return code.line("{} %= {} + 1;", member, other);
  case Agreement::Kind::SameAs: return code.line("{} = {};", member, other);
  case Agreement::Kind::PointsBack:
    return code.line("if ({0})\n{0}->{1} = {2};", member, agreement.other, code.addressOf(object));
  case Agreement::Kind::IsTag:
    return code.line("{} = {};", member, scalarLiteral(code, agreement.type, agreement.value));
  case Agreement::Kind::HeadsList: return followList(code, object, agreement);
  }
}

struct StructHolder : Holds<hold::Struct> {
  using Holds::Holds;

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    if (code.isCxx() || members.empty() || !agreements.empty() ||
        flexibleMemberOf(code.program(), code.type(type)))
      return std::nullopt;
    if (code.prefersLiterals && !holdsPointer(code.program(), type) && isZero(value))
      return Literal{"{0}", false};
    std::vector<std::string> parts;
    for (const auto &[member, item] : llvm::zip(members, value.items)) {
      const auto part = literalOf(code, *member.recipe, item);
      if (!part || isMeasured(member) || member.member.empty())
        return std::nullopt;
      if (!code.prefersLiterals ||
          !llvm::is_contained({"0", "NULL", "{0}"}, llvm::StringRef(part->text)))
        parts.push_back(fmt::format(".{} = {}", member.member, part->text));
    }
    if (parts.empty())
      parts.emplace_back("0");
    return Literal{model::bracedList(parts), false};
  }

  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    for (const MemberRecipe &member : members)
      if (isMeasured(member))
        fillMeasured(code, place, member, datum.next());
      else
        fill(code, *member.recipe, assignable(code, place, member), datum.next());
    for (const Agreement &agreement : agreements)
      agree(code, place, agreement);
  }
};

struct BracedHolder : Holds<hold::Braced> {
  using Holds::Holds;

  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    std::vector<std::string> parts(code.type(type).bases.size(), "{}");
    for (const auto &[member, part] : llvm::zip(code.type(type).members, given))
      parts.push_back(!part ? "{}"
                      : isReference(code.type(member.type))
                          ? defineLasting(code, *part, member.name, datum.next())
                          : code.moved(part->type, define(code, *part, member.name, datum.next())));
    std::string name = code.fresh(hint);
    code.line("{}{};", code.declare(type, name), model::bracedList(parts));
    fill(code, *rest, name, datum);
    return name;
  }
};

struct UnionHolder : Holds<hold::Union> {
  using Holds::Holds;

  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    datum.choose(code, members.size(), [&](std::size_t index, Datum value) {
      const MemberRecipe &member = members[index];
      fill(code, *member.recipe, assignable(code, place, member), value);
    });
  }
};

struct OutlinedHolder : Holds<hold::Outlined> {
  using Holds::Holds;

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    return whole ? literalOf(code, *whole, value) : std::nullopt;
  }

  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    if (!whole)
      throw Unsupported(fmt::format("no value of type {} can be made", code.declare(type)));
    if (datum.value())
      fill(code, *whole, place, datum);
    else
      code.callHelper(
          fmt::format("rbt_fill_{}", shape), type, place,
          [&](Code &inner, const std::string &object) { fill(inner, *whole, object, {}); });
  }
};

} // namespace

HolderPtr recordHolder(const Recipe &recipe) {
  return holderAmong<StructHolder, BracedHolder, UnionHolder, OutlinedHolder>(recipe);
}

} // namespace rbt::emit

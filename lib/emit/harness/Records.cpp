// Recipes for structs and unions.
#include "Catalogue.h"
#include "Literals.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace {

bool isMeasured(const MemberRecipe &member) {
  return !member.lengthMember.empty() || !member.endMember.empty();
}

std::vector<model::Field> fieldsOf(const std::vector<MemberRecipe> &members) {
  std::vector<model::Field> fields;
  fields.reserve(members.size());
  for (const MemberRecipe &member : members)
    fields.push_back(
        {.name = member.name, .shape = member.recipe->shape, .lengthName = member.lengthMember});
  return fields;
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

class StructRecipe : public Recipe {
public:
  StructRecipe(model::TypeId type, model::ShapeId shape, std::vector<MemberRecipe> members,
               std::vector<Finisher> finishers)
      : Recipe(type, shape), members(std::move(members)), finishers(std::move(finishers)) {}

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    if (code.isCxx() || members.empty() || !finishers.empty() ||
        flexibleMemberOf(code.files.program, code.type(type)))
      return std::nullopt;
    std::vector<std::string> parts;
    for (const auto &[member, item] : llvm::zip(members, value.items)) {
      const auto part = member.recipe->literal(code, item);
      if (!part || isMeasured(member) || member.member.empty())
        return std::nullopt;
      parts.push_back(fmt::format(".{} = {}", member.member, part->text));
    }
    return Literal{bracedList(parts), false};
  }

protected:
  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    for (const MemberRecipe &member : members) {
      if (!isMeasured(member)) {
        member.recipe->fill(code, assignable(code, place, member), datum.next());
        continue;
      }
      const auto buffer = static_cast<const BufferRecipe &>(*member.recipe)
                              .defineBuffer(code, member.name, datum.next());
      code.line("{} = {};", assignable(code, place, member), buffer.pointer);
      if (member.endMember.empty())
        code.line("{} = {};", memberOf(place, member.lengthMember), buffer.length);
      else
        code.line("{} = {} + {};", memberOf(place, member.endMember), buffer.pointer,
                  buffer.length);
    }
    for (const Finisher &finish : finishers)
      finish(code, place);
  }

private:
  std::vector<MemberRecipe> members;
  std::vector<Finisher> finishers;
};

/// An aggregate with members that must have their values from the start, such as references.
class BracedRecipe : public Recipe {
public:
  /// `given` has a recipe for each such member, and null for the others, which `rest` then sets.
  BracedRecipe(model::ShapeId shape, std::vector<RecipePtr> given, RecipePtr rest)
      : Recipe(rest->type, shape), given(std::move(given)), rest(std::move(rest)) {}

protected:
  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    std::vector<std::string> parts(code.type(type).bases.size(), "{}");
    for (const auto &[member, recipe] : llvm::zip(code.type(type).members, given))
      parts.push_back(
          !recipe ? "{}"
          : isReference(code.type(member.type))
              ? recipe->defineLasting(code, member.name, datum.next())
              : code.moved(recipe->type, recipe->define(code, member.name, datum.next())));
    std::string name = code.fresh(hint);
    code.line("{}{};", code.declare(type, name), bracedList(parts));
    rest->fill(code, name, datum);
    return name;
  }

private:
  std::vector<RecipePtr> given;
  RecipePtr rest;
};

class UnionRecipe : public Recipe {
public:
  UnionRecipe(model::TypeId type, model::ShapeId shape, std::vector<MemberRecipe> members)
      : Recipe(type, shape), members(std::move(members)) {}

protected:
  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    datum.choose(code, members.size(), [&](std::size_t index, Datum value) {
      const MemberRecipe &member = members[index];
      member.recipe->fill(code, assignable(code, place, member), value);
    });
  }

private:
  std::vector<MemberRecipe> members;
};

} // namespace

RecipePtr structRecipe(Context &context, model::TypeId type, std::vector<MemberRecipe> members,
                       std::vector<Finisher> finishers) {
  const model::ShapeId shape = context.addRecord(fieldsOf(members));
  return std::make_shared<StructRecipe>(context.type(type).unqualified, shape, std::move(members),
                                        std::move(finishers));
}

RecipePtr bracedRecipe(Context &context, RecipePtr rest) {
  std::vector<RecipePtr> given;
  std::vector<model::Field> fields;
  for (const model::Member &member : context.type(rest->type).members) {
    given.push_back(needsArguments(context.program, member.type)
                        ? recipeFor(context, valueType(context.program, member.type), {member.name})
                        : nullptr);
    if (given.back())
      fields.push_back({member.name, given.back()->shape});
  }
  llvm::append_range(fields, context.shapes[rest->shape].fields);
  return std::make_shared<BracedRecipe>(context.addRecord(fields), std::move(given),
                                        std::move(rest));
}

RecipePtr unionRecipe(Context &context, model::TypeId type, std::vector<MemberRecipe> members) {
  const model::ShapeId shape = context.addChoice(fieldsOf(members));
  return std::make_shared<UnionRecipe>(context.type(type).unqualified, shape, std::move(members));
}

RecipePtr blankRecipe(Context &context, model::TypeId type) {
  return structRecipe(context, type, {});
}

} // namespace rbt::emit

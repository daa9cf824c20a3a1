#include "Blanks.h"

#include "../../harness/Recipes.h"
#include "Path.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit::binding {
namespace {

bool lacksDefault(const model::Type &type) {
  return type.kind == model::TypeKind::Record && !type.isDefaultConstructible;
}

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

void startMembers(Code &code, model::TypeId type, const std::string &object) {
  const model::Program &program = code.files.program;
  for (const Path &member : membersOf(program, {.type = type}))
    if (lacksDefault(code.type(member.type)))
      startMembers(code, member.type, member.in({.object = object}));
    else if (!isPlainData(program, member.type))
      code.line("rbt_start_member({});", member.in({.object = object}));
}

class BlankObjectRecipe : public Recipe {
public:
  BlankObjectRecipe(const Context &context, RecipePtr members, RecipePtr constructed)
      : Recipe(members->type, members->shape), members(std::move(members)),
        constructed(std::move(constructed)) {
    if (this->constructed)
      arguments = model::simplestValue(context.shapes, this->constructed->shape);
  }

  std::string create(Code &code, std::string_view hint, Datum datum,
                     Storage storage) const override {
    const Storage owner = storage == Storage::Test ? storage : Storage::New;
    std::string pointer =
        constructed ? constructed->create(code, hint, Datum(arguments), owner) : code.fresh(hint);
    if (!constructed) {
      code.files.include(code.source, "\"rbt_binding.h\"");
      code.line("auto *{} = rbt_zeroed<{}>();", pointer, code.declare(type));
      startMembers(code, type, dereferenced(pointer));
      deleteLater(code, pointer, owner);
    }
    members->fill(code, dereferenced(pointer), datum);
    return pointer;
  }

protected:
  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    return dereferenced(create(code, hint, datum, Storage::Test));
  }

  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    members->fill(code, place, datum);
  }

private:
  RecipePtr members;
  RecipePtr constructed;
  model::Value arguments;
};

} // namespace

RecipePtr withBlankObject(Context &context, RecipePtr members) {
  const model::TypeId type = members->type;
  if (!lacksDefault(context.type(type)) || context.type(type).isAbstract ||
      isPlainData(context.program, type))
    return members;
  return std::make_shared<BlankObjectRecipe>(
      context, std::move(members),
      needsConstructor(context.program, type) ? constructedRecipe(context, type) : nullptr);
}

} // namespace rbt::emit::binding

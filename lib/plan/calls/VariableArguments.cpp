
#include "VariableArguments.h"
#include "../values/Recipes.h"
#include "rbt/model/ArgumentKind.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

using model::TypeKind;

/// An integer may be the length of the string before it, so each string has room for the greatest.
constexpr model::Word greatestInteger = 31;

std::uint32_t kindOf(const Planner &planner, model::TypeId id) {
  model::ArgumentKind kind;
  for (; planner.type(id).kind == TypeKind::Pointer; id = planner.type(id).target)
    ++kind.pointers;
  const model::Type &type = planner.type(id);
  if (type.kind == TypeKind::Record)
    kind.record = type.name;
  else if (isScalar(type))
    kind.bytes = type.bytes;
  kind.isReal = type.kind == TypeKind::Real;
  kind.isConst = type.isConst;
  return kind.number();
}

/// Null for a type that does not travel as a word or a double.
RecipePtr variableRecipe(Planner &planner, model::TypeId id) {
  const model::Type &type = planner.type(id);
  if (type.kind == TypeKind::Integer && type.bytes <= sizeof(model::Word))
    return rangeRecipe(planner, id, 0, greatestInteger);
  if (type.kind == TypeKind::Enum || (type.kind == TypeKind::Real && type.bytes == sizeof(double)))
    return planner.recipeFor(id);
  if (type.kind != TypeKind::Pointer)
    return nullptr;
  const model::Type &target = planner.type(type.target);
  if (isText(target))
    return bufferRecipe(
        planner, id,
        {stringCharacterRecipe(planner, type.target), Storage::Test,
         target.isConst ? std::uint32_t{greatestInteger + 1} : model::unboundedLength});
  if (isScalar(target) || target.kind == TypeKind::Pointer)
    return pointerRecipe(planner, id, blankRecipe(planner, type.target));
  return planner.recipeFor(id, {.use = {.escapes = true}, .isParameter = true});
}

} // namespace

std::vector<model::TypeId> typesTakenBy(const Planner &planner, model::FunctionId function) {
  std::vector<model::TypeId> types;
  if (planner.plan.contractOf(function) || planner.isInSequence)
    return types;
  for (const model::FunctionId reached : planner.facts.reachedFrom({function}))
    if (const model::Function &taker = planner.function(reached);
        (reached == function || !taker.isVariadic) &&
        taker.source == planner.function(function).source)
      llvm::append_range(types, taker.variableArguments);
  return types;
}

VariableArguments planVariableArguments(Planner &planner, model::FunctionId function,
                                        const std::vector<model::TypeId> &types) {
  VariableArguments planned;
  std::vector<model::Field> alternatives;
  for (const model::TypeId type : types) {
    const std::uint32_t kind = kindOf(planner, type);
    if (planner.isInSetUp() || !planner.function(function).isVariadic ||
        std::ranges::count(planned.choices, kind, &VariableArguments::Choice::kind))
      continue;
    try {
      if (const RecipePtr recipe = variableRecipe(planner, planner.type(type).unqualified)) {
        planned.choices.push_back({recipe, kind});
        alternatives.push_back({shown(planner.type(type)), recipe->shape});
      }
    } catch (const Unsupported &) {
      continue;
    }
  }
  if (!alternatives.empty())
    planned.shape = planner.addSequence(planner.addChoice(std::move(alternatives)),
                                        {.maxLength = VariableArguments::most});
  return planned;
}

} // namespace rbt::plan

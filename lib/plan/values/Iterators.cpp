#include "Iterators.h"

#include "rbt/infer/Objects.h"
#include "rbt/model/StoredValue.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

/// The iterators with a range that are of the class or derive from it.
std::vector<model::TypeId> iteratorsUnder(const Planner &planner, model::TypeId id) {
  const model::TypeId base = planner.type(id).unqualified;
  if (planner.type(base).kind != model::TypeKind::Record || !infer::isIterator(planner.facts, base))
    return {};
  if (infer::rangeOf(planner.facts, base))
    return {base};
  std::vector<model::TypeId> found;
  std::set<std::string> seen;
  for (const auto &[index, type] : llvm::enumerate(planner.program.types))
    if (type.unqualified == index && derivesFrom(planner.program, type, base) &&
        infer::rangeOf(planner.facts, index) && seen.insert(type.name).second)
      found.push_back(index);
  return found;
}

RecipePtr endOfRangeRecipe(Planner &planner, model::TypeId id, RangeEnd end) {
  const infer::Range range = *infer::rangeOf(planner.facts, id);
  const model::Function &begin = planner.function(range.begin);
  const RecipePtr container = planner.recipeFor(*begin.owner);
  const std::vector ends{planner.setUpCall(range.begin), planner.setUpCall(range.end)};
  const Call *giver = ends[end == RangeEnd::End];
  const Producer producer{.call = giver,
                          .evidence = {model::Rank::Convention,
                                       "an iterator is valid only in a range, which is not empty",
                                       begin.place}};
  const model::ShapeId shape =
      planner.addRecord({{"from", container->shape}, {model::giverName, giver->shape}});
  return planner.addRecipe(id, shape, hold::Constructed{{producer}, container, ends});
}

} // namespace

RecipePtr iteratorRecipe(Planner &planner, model::TypeId type, RangeEnd end) {
  const model::TypeId wanted = planner.type(type).unqualified;
  hold::Derived derived;
  std::vector<model::Field> alternatives;
  for (const model::TypeId id : iteratorsUnder(planner, wanted)) {
    try {
      const RecipePtr made = endOfRangeRecipe(planner, id, end);
      if (id == wanted)
        return made;
      derived.classes.push_back(made);
      derived.sources.push_back(planner.function(infer::rangeOf(planner.facts, id)->begin).source);
      alternatives.push_back({planner.type(id).name, made->shape});
    } catch (const Unsupported &) {
      continue;
    }
  }
  return alternatives.empty()
             ? nullptr
             : planner.addRecipe(wanted, planner.addChoice(alternatives), std::move(derived));
}

void refuseStrayIterator(Planner &planner, const model::Function &function, model::TypeId type) {
  const bool takesAny =
      function.kind == model::FunctionKind::Constructor || function.name.ends_with("operator=") ||
      function.name.ends_with("operator==") || function.name.ends_with("operator!=");
  if (!takesAny && (function.owner || function.parameters.size() > 1) &&
      !iteratorsUnder(planner, type).empty())
    throw Unsupported("the iterator would have to be in the range of another argument; test it "
                      "through a function that calls it");
}

} // namespace rbt::plan

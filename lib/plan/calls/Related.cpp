
#include "Related.h"
#include "rbt/infer/Parts.h"

#include <utility>

namespace rbt::plan {

std::optional<RelatedArgument> planRelated(Planner &planner, model::FunctionId id,
                                           std::size_t parameter, Hints hints) {
  const model::Function &function = planner.function(id);
  const auto relation =
      planner.isInSequence ? std::nullopt : infer::relationOf(planner.facts, id, parameter);
  if (!relation)
    return std::nullopt;
  Argument argument{.kind = Argument::Kind::Related,
                    .parameter = parameter,
                    .isNullable = std::exchange(hints.use.comparedWithNull, false),
                    .evidence = relation->evidence};
  std::vector<model::Field> alternatives;
  for (const infer::Route &route : relation->routes) {
    try {
      const Call *call = planner.setUpCall(
          route.function, function.owner ? std::nullopt : std::optional<std::size_t>(0));
      argument.routes.push_back({route.via ? planner.setUpCall(*route.via) : nullptr, call});
      alternatives.push_back(
          {model::unqualifiedName(planner.function(route.function).name), call->shape});
      if (route.via)
        planner.noteCall(call->shape, *route.via);
    } catch (const Unsupported &) {
      continue;
    }
  }
  if (alternatives.empty())
    return std::nullopt;
  try {
    if (relation->mayStandApart) {
      argument.recipe = planner.recipeFor(function.parameters[parameter].type, hints);
      alternatives.push_back({model::unrelatedName, argument.recipe->shape});
    }
  } catch (const Unsupported &) {
    argument.recipe = nullptr;
  }
  const model::ShapeId choice = planner.addChoice(std::move(alternatives));
  const model::ShapeId shape = argument.isNullable ? planner.addOptional(choice) : choice;
  return RelatedArgument{std::move(argument), shape};
}

} // namespace rbt::plan

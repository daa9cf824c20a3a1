
#include "Assumptions.h"
#include "rbt/infer/Objects.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

bool isMadeByLibrary(RecipePtr recipe) {
  const auto *optional = recipe ? std::get_if<hold::Optional>(&recipe->how) : nullptr;
  return recipe &&
         std::holds_alternative<hold::Handle>((optional ? optional->present : recipe)->how);
}

} // namespace

std::vector<model::Assumption> assumptionsOf(const Planner &planner, const Call &call) {
  const model::Function &function = planner.function(call.function);
  std::vector<model::Assumption> assumed;
  const auto assume = [&](std::string evidence) {
    assumed.push_back({"", std::move(evidence), function.place});
  };
  for (const Argument &argument : call.arguments) {
    const model::Parameter &parameter = function.parameters[argument.parameter];
    if (argument.kind == Argument::Kind::Related && !argument.recipe)
      assume(fmt::format("{} is a part of {}: {}", parameter.name,
                         function.owner ? "the object" : function.parameters[0].name,
                         argument.evidence->reason));
    else if (argument.parameter > 0 && parameter.use.kept && isMadeByLibrary(argument.recipe))
      assume(fmt::format("{} has no other owner, since the call may keep it", parameter.name));
  }
  if (const auto read = infer::recordReadBy(planner.facts, call.function))
    assume(fmt::format("no call has read anything but a {} from {}, or failed to",
                       planner.type(*read).name, function.parameters[0].name));
  if (call.variableArguments)
    assume("the variable arguments have the types that va_arg takes, and are enough");
  return assumed;
}

} // namespace rbt::plan


#include "Environment.h"
#include "../values/Recipes.h"
#include "Devices.h"
#include "rbt/infer/State.h"
#include "rbt/infer/SystemCalls.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

bool mentionsGlobal(const Planner &planner, const std::vector<model::FunctionId> &functions,
                    const std::function<bool(const model::Global &)> &wanted) {
  return llvm::any_of(functions, [&](model::FunctionId id) {
    return llvm::any_of(planner.function(id).globals, [&](model::GlobalId global) {
      return wanted(planner.program.globals[global]);
    });
  });
}

/// The same variable as that file declares it, if it does, so that a test there can set it in
/// place.
model::GlobalId asSeenFrom(const Planner &planner, model::GlobalId id, model::SourceId source) {
  const model::Global &global = planner.program.globals[id];
  if (isScalar(planner.type(global.type)))
    for (const auto &[index, other] : llvm::enumerate(planner.program.globals))
      if (other.source == source && other.isExternal && other.symbol == global.symbol)
        return index;
  return id;
}

void addStandardInput(Planner &planner, const std::vector<model::FunctionId> &reached,
                      Steps &steps) {
  const bool usesCin = mentionsGlobal(
      planner, reached, [](const model::Global &global) { return global.name == "std::cin"; });
  const bool usesStdin = mentionsGlobal(planner, reached, [](const model::Global &global) {
    return global.inSystemHeader && global.name == "stdin";
  });
  if (!usesCin && !usesStdin && llvm::none_of(reached, [&](model::FunctionId id) {
        return infer::isLibraryFunction(planner.function(id), "scanf getchar");
      }))
    return;
  step::SetStandardInput step;
  if (usesCin)
    step.cin = std::ranges::find(planner.program.globals, "std::cin", &model::Global::name)->source;
  steps.add({step}, {"stdin", contentShape(planner), model::Role::Memory});
}

void addGlobal(Planner &planner, model::GlobalId id, Steps &steps) {
  const model::Global &global = planner.program.globals[id];
  const model::Type &type = planner.type(global.type);
  const bool isMissing = global.definition == model::Definition::Missing;
  if (isLinkerSymbol(planner.program, global))
    return;
  // A table of pointers is the program's own wiring, and no data.
  if (!isMissing && type.kind != model::TypeKind::Pointer &&
      holdsPointer(planner.program, global.type))
    return;
  RecipePtr recipe = nullptr;
  try {
    recipe = planner.recipeFor(global.type, {.name = global.name,
                                             .use = global.use,
                                             .mayBeNoEnumerator = global.number.hasSpareDefault});
  } catch (const Unsupported &) {
    return;
  }
  const bool mayKeep = !isScalar(type) && !isMissing;
  const model::ShapeId shape =
      mayKeep
          ? planner.addChoice({{"as it starts", planner.addRecord({})}, {"set to", recipe->shape}})
          : recipe->shape;
  steps.add({step::SetGlobal{id, recipe, mayKeep}},
            {global.name, shape, mayKeep ? model::Role::Memory : model::Role::Global, id});
}

} // namespace

Steps environmentOf(Planner &planner, Stubs &stubs, std::vector<model::FunctionId> roots,
                    Globals globals, const std::set<model::GlobalId> &bound) {
  Steps state;
  std::vector<model::FunctionId> reached = planner.facts.reachedFrom(roots);
  addStandardInput(planner, reached, state);
  std::set<std::string> symbols;
  for (const model::GlobalId global : bound)
    symbols.insert(planner.program.globals[global].symbol);
  for (const model::FunctionId id : reached)
    for (const model::GlobalId global : planner.function(id).readGlobals) {
      const bool isMissing =
          planner.program.globals[global].definition == model::Definition::Missing;
      if ((globals == Globals::Generated || isMissing) && !planner.facts.isStub(id) &&
          infer::isPublicState(planner.facts, global) &&
          symbols.insert(planner.program.globals[global].symbol).second)
        addGlobal(planner, asSeenFrom(planner, global, planner.function(roots.front()).source),
                  state);
    }

  // Building a global can call stubs, so they come first.
  llvm::append_range(roots, planner.callsToBuild(state.fields));
  reached = planner.facts.reachedFrom(roots);
  Steps all;
  addDevices(planner, reached, /*isUnderContract=*/globals != Globals::Generated, all);
  stubs.surroundings.addInputs(planner, reached, all);
  stubs.addInputs(planner, reached, all);
  llvm::append_range(all.steps, state.steps);
  llvm::append_range(all.fields, state.fields);
  return all;
}

} // namespace rbt::plan

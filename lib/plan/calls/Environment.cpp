
#include "Environment.h"
#include "../values/Recipes.h"
#include "rbt/infer/State.h"
#include "rbt/infer/SystemCalls.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

/// Below and above these, a number made a pointer is a marker such as SIG_IGN or MAP_FAILED.
constexpr std::uint64_t lowestAddress = 1 << 16;
constexpr std::uint64_t highestAddress = std::uint64_t{1} << 47;
constexpr std::uint32_t registerBytes = 4;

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

/// A global pointer may have been given such an address where it is defined.
bool mayUseFixedMemory(const Planner &planner, const std::vector<model::FunctionId> &functions) {
  return llvm::any_of(functions,
                      [&](model::FunctionId id) {
                        const model::Function &function = planner.function(id);
                        return !function.fixedAddresses.empty() ||
                               (function.definition == model::Definition::Linked &&
                                !function.inSystemHeader) ||
                               (function.definition == model::Definition::Instrumented &&
                                function.hasMutableStaticLocals);
                      }) ||
         mentionsGlobal(planner, functions, [&](const model::Global &global) {
           return !isScalar(planner.type(global.type)) && !global.inSystemHeader;
         });
}

void addMemory(Planner &planner, const std::vector<model::FunctionId> &reached, Steps &steps) {
  const std::vector<model::MemoryRegion> &regions = planner.program.settings.memory;
  for (const model::FunctionId id : reached)
    for (const std::uint64_t address : planner.function(id).fixedAddresses) {
      const auto holds = [&](const model::MemoryRegion &region) {
        return address - region.address < region.bytes;
      };
      if (address >= lowestAddress && address < highestAddress && llvm::none_of(regions, holds) &&
          !planner.facts.isStub(id))
        throw Unsupported(fmt::format(
            "{} uses the fixed address {:#x}; declare that memory with --memory {:#x}:BYTES",
            planner.function(id).name, address, address));
    }
  if (!mayUseFixedMemory(planner, reached))
    return;
  for (const model::MemoryRegion &region : regions) {
    const auto registers = static_cast<std::uint32_t>(std::min<std::uint64_t>(
        (region.bytes + registerBytes - 1) / registerBytes, model::unboundedLength));
    const model::ShapeId word = planner.addShape(model::integerShape(8 * registerBytes, false));
    constexpr std::uint32_t mostSetWhole = 64;
    const model::ShapeId shape = planner.addSequence(
        word, {.minLength = registers <= mostSetWhole ? registers : 0, .maxLength = registers});
    steps.add({step::MapMemory{region}},
              {fmt::format("memory at {:#x}", region.address), shape, model::Role::Memory});
  }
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
  // A table of pointers is the program's own wiring, and no data.
  if (!isMissing && type.kind != model::TypeKind::Pointer &&
      holdsPointer(planner.program, global.type))
    return;
  RecipePtr recipe = nullptr;
  try {
    recipe = planner.recipeFor(global.type, {global.name, global.use});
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
  addMemory(planner, reached, state);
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
  stubs.surroundings.addInputs(planner, reached, all);
  stubs.addInputs(planner, reached, all);
  llvm::append_range(all.steps, state.steps);
  llvm::append_range(all.fields, state.fields);
  return all;
}

} // namespace rbt::plan

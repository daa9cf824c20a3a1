#include "Devices.h"

#include "rbt/infer/Interrupts.h"
#include "rbt/infer/State.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

/// Linux maps nothing below and above these.
constexpr std::uint64_t lowestAddress = 1 << 16;
constexpr std::uint64_t highestAddress = std::uint64_t{1} << 47;
constexpr std::uint32_t registerBytes = 4;
/// As RBT_MOST_READS.
constexpr std::uint32_t mostReads = 64;
constexpr model::Word lastInterruptedRead = 16;

/// A global pointer may have been given such an address where it is defined.
bool mayUseFixedMemory(const Planner &planner, model::FunctionId id) {
  const model::Function &function = planner.function(id);
  return !function.fixedAddresses.empty() ||
         (function.definition == model::Definition::Linked && !function.inSystemHeader) ||
         (function.definition == model::Definition::Instrumented &&
          function.hasMutableStaticLocals) ||
         llvm::any_of(function.globals, [&](model::GlobalId each) {
           const model::Global &global = planner.program.globals[each];
           return !isScalar(planner.type(global.type)) && !global.inSystemHeader;
         });
}

/// What the code's constants point to, short of what `regions` has.
void addOwnRegions(const Planner &planner, const std::vector<model::FunctionId> &reached,
                   std::vector<model::MemoryRegion> &regions) {
  std::map<std::uint64_t, std::uint64_t> sizes;
  for (const model::FunctionId id : reached)
    for (const auto [address, bytes] :
         llvm::zip(planner.function(id).fixedAddresses, planner.function(id).fixedSizes))
      if (bytes > 0 && address >= lowestAddress && address < highestAddress &&
          !planner.facts.isStub(id))
        sizes[address] = std::max(sizes[address], bytes);
  for (const auto &[address, bytes] : sizes)
    if (llvm::none_of(regions, [&](const model::MemoryRegion &region) {
          return address < region.address + region.bytes && region.address < address + bytes;
        }))
      regions.push_back({address, bytes});
}

/// This machine's linker has a few of the symbols of a firmware's script, for the test's own
/// memory.
void refuseStartUpCode(const Planner &planner, model::FunctionId id) {
  for (const model::GlobalId each : planner.function(id).globals)
    if (const model::Global &global = planner.program.globals[each];
        planner.program.sources[global.source].isBareMetal &&
        global.definition == model::Definition::Linked &&
        llvm::is_contained<llvm::StringRef>(
            {"_edata", "_etext", "_end", "end", "__bss_start", "__init_array_start"},
            global.symbol) &&
        !planner.facts.isStub(id))
      throw Unsupported(fmt::format("{0} uses the linker's symbol {1}, which here marks the test's "
                                    "own memory; replace it with --stub {0}",
                                    planner.function(id).name, global.symbol));
}

void addRegion(Planner &planner, const model::MemoryRegion &region, Steps &steps) {
  constexpr std::uint32_t mostSetWhole = 64;
  const auto registers = static_cast<std::uint32_t>(std::min<std::uint64_t>(
      (region.bytes + registerBytes - 1) / registerBytes, model::unboundedLength));
  const model::ShapeId word = planner.addShape(model::integerShape(8 * registerBytes, false));
  const model::ShapeId shape = planner.addSequence(
      word, {.minLength = registers <= mostSetWhole ? registers : 0, .maxLength = registers});
  steps.add({step::MapMemory{region}},
            {fmt::format("memory at {:#x}", region.address), shape, model::Role::Memory});
}

} // namespace

bool usesDevices(const Planner &planner, model::FunctionId id) {
  const model::Function &function = planner.function(id);
  const bool isUnseenFirmware = function.definition == model::Definition::Linked &&
                                !function.inSystemHeader &&
                                planner.program.sources[function.source].isBareMetal;
  return !planner.facts.isStub(id) &&
         (function.usesRegisters || !function.assembly.empty() || isUnseenFirmware);
}

void addDevices(Planner &planner, const std::vector<model::FunctionId> &reached,
                bool isUnderContract, Steps &steps) {
  for (const model::FunctionId id : reached)
    refuseStartUpCode(planner, id);
  std::vector<model::MemoryRegion> regions;
  if (llvm::any_of(reached, [&](model::FunctionId id) { return mayUseFixedMemory(planner, id); }))
    regions = planner.program.settings.memory;
  if (isUnderContract)
    addOwnRegions(planner, reached, regions);
  for (const model::MemoryRegion &region : regions)
    addRegion(planner, region, steps);
  const bool holds = isUnderContract && !regions.empty();
  if (holds)
    steps.steps.push_back({step::HoldRegisters{}});
  if (llvm::any_of(reached, [&](model::FunctionId id) {
        return holds ? !planner.function(id).assembly.empty() : usesDevices(planner, id);
      }))
    steps.add({step::LoadReads{}},
              {"hardware reads",
               planner.addSequence(planner.addShape(model::integerShape(8 * registerBytes, false)),
                                   {.maxLength = mostReads}),
               model::Role::Device});
}

void addInterrupts(Planner &planner, Call &call, Steps &before, Steps &after) {
  const infer::Interrupts interrupts = infer::interruptsOf(planner.facts, call.function);
  call.interrupts = interrupts.handlers;
  call.mustNotTear = interrupts.onlyReads && !interrupts.handlers.empty();
  for (const model::GlobalId id : interrupts.counters)
    if (const model::Global &counter = planner.program.globals[id];
        !infer::isPublicState(planner.facts, id)) {
      const RecipePtr recipe = planner.recipeFor(counter.type);
      before.add({step::SetGlobal{id, recipe}},
                 {counter.name, recipe->shape, model::Role::Global, id});
    }
  model::Shape read = model::integerShape(32, false);
  read.least = 1;
  read.greatest = lastInterruptedRead;
  for (const model::FunctionId handler : interrupts.handlers)
    after.fields.push_back({planner.function(handler).name + " before read",
                            planner.addOptional(planner.addShape(read)), model::Role::Mishap});
}

} // namespace rbt::plan

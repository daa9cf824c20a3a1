// Stubs' results, the surroundings, memory at fixed addresses, and public globals as inputs.
#include "Call.h"
#include "Catalogue.h"
#include "Literals.h"
#include "Stubs.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace {

/// Below and above these, a number made a pointer is a marker such as SIG_IGN or MAP_FAILED.
constexpr std::uint64_t lowestAddress = 1 << 16;
constexpr std::uint64_t highestAddress = std::uint64_t{1} << 47;
constexpr std::uint32_t registerBytes = 4;

bool isTable(const model::Type &type) {
  return type.kind == model::TypeKind::Array || type.kind == model::TypeKind::Pointer;
}

/// A count that the program keeps of its own array, such as a stack's top, or that array.
bool isBookkeeping(const model::Program &program, model::GlobalId id) {
  const auto isPosition = [&](model::GlobalId other) {
    const model::Global &global = program.globals[other];
    return program.types[global.type].kind == model::TypeKind::Integer &&
           llvm::any_of(std::array{infer::Meaning::Length, infer::Meaning::Capacity,
                                   infer::Meaning::Cursor, infer::Meaning::Index},
                        [&](infer::Meaning meaning) { return suggests(global.name, meaning); });
  };
  const auto isStore = [&](model::GlobalId other) {
    const model::Type &type = program.types[program.globals[other].type];
    return isTable(type) && !type.isConst && !program.globals[other].inSystemHeader;
  };
  return (isPosition(id) || isStore(id)) &&
         llvm::any_of(program.functions, [&](const model::Function &function) {
           return llvm::is_contained(function.globals, id) &&
                  llvm::any_of(function.writtenGlobals, isPosition) &&
                  llvm::any_of(function.globals, isStore);
         });
}

bool mentionsGlobal(const Context &context, const std::vector<model::FunctionId> &functions,
                    const std::function<bool(const model::Global &)> &wanted) {
  return llvm::any_of(functions, [&](model::FunctionId id) {
    return llvm::any_of(context.function(id).globals, [&](model::GlobalId global) {
      return wanted(context.program.globals[global]);
    });
  });
}

/// The same variable as that file declares it, if it does, so that a test there can set it in
/// place.
model::GlobalId asSeenFrom(const Context &context, model::GlobalId id, model::SourceId source) {
  const model::Global &global = context.program.globals[id];
  if (isScalar(context.type(global.type)))
    for (const auto &[index, other] : llvm::enumerate(context.program.globals))
      if (other.source == source && other.isExternal && other.symbol == global.symbol)
        return index;
  return id;
}

/// A global pointer may have been given such an address where it is defined.
bool mayUseFixedMemory(const Context &context, const std::vector<model::FunctionId> &functions) {
  return llvm::any_of(functions,
                      [&](model::FunctionId id) {
                        const model::Function &function = context.function(id);
                        return !function.fixedAddresses.empty() ||
                               (function.definition == model::Definition::Linked &&
                                !function.inSystemHeader) ||
                               (function.definition == model::Definition::Instrumented &&
                                function.hasMutableStaticLocals);
                      }) ||
         mentionsGlobal(context, functions, [&](const model::Global &global) {
           return !isScalar(context.type(global.type)) && !global.inSystemHeader;
         });
}

} // namespace

bool isPublicState(const Context &context, model::GlobalId id) {
  const model::Global &global = context.program.globals[id];
  const model::Type &type = context.type(global.type);
  const bool isStaticMember = llvm::any_of(context.program.types, [&](const model::Type &owner) {
    return global.name.size() > owner.name.size() && global.name.starts_with(owner.name + "::") &&
           (!owner.isAggregate || llvm::any_of(owner.methods, [&](model::FunctionId method) {
             return llvm::any_of(context.function(method).writtenGlobals,
                                 [&](model::GlobalId written) {
                                   return context.program.globals[written].symbol == global.symbol;
                                 });
           }));
  });
  if (!global.isExternal || global.inSystemHeader || type.isConst || !type.isAggregate ||
      isStaticMember)
    return false;
  return global.definition == model::Definition::Missing || !isBookkeeping(context.program, id);
}

Environment::Environment(Context &context, const std::vector<model::FunctionId> &roots,
                         Globals globals, const std::set<model::GlobalId> &bound) {
  const std::vector<model::FunctionId> reached = context.reachedFrom(roots);
  addMemory(context, reached);
  addStandardInput(context, reached);
  std::set<std::string> symbols;
  for (const model::GlobalId global : bound)
    symbols.insert(context.program.globals[global].symbol);
  for (const model::FunctionId id : reached)
    for (const model::GlobalId global : context.function(id).readGlobals) {
      const bool isMissing =
          context.program.globals[global].definition == model::Definition::Missing;
      if ((globals == Globals::Generated || isMissing) && !context.stubs().replaces(id) &&
          isPublicState(context, global) &&
          symbols.insert(context.program.globals[global].symbol).second)
        addGlobal(context, asSeenFrom(context, global, context.function(roots.front()).source));
    }
  addStubs(context, roots);
}

void Environment::addStubs(Context &context, std::vector<model::FunctionId> roots) {
  llvm::append_range(roots, context.callsToBuild(inputFields));
  const std::vector<model::FunctionId> reached = context.reachedFrom(roots);
  for (const model::FunctionId id : reached)
    if (const std::optional<Stubs::Input> stub = context.stubs().inputOf(id)) {
      inputFields.insert(inputFields.begin(),
                         {context.function(id).name + "()", stub->shape, model::Role::Stub, id});
      steps.insert(steps.begin(), stub->load);
    }
  for (const auto &[field, load] : context.stubs().surroundings.inputsOf(context, reached)) {
    inputFields.insert(inputFields.begin(), field);
    steps.insert(steps.begin(), load);
  }
}

void Environment::addMemory(Context &context, const std::vector<model::FunctionId> &reached) {
  const std::vector<model::MemoryRegion> &regions = context.program.settings.memory;
  for (const model::FunctionId id : reached)
    for (const std::uint64_t address : context.function(id).fixedAddresses) {
      const auto holds = [&](const model::MemoryRegion &region) {
        return address - region.address < region.bytes;
      };
      if (address >= lowestAddress && address < highestAddress && llvm::none_of(regions, holds) &&
          !context.stubs().replaces(id))
        throw Unsupported(fmt::format(
            "{} uses the fixed address {:#x}; declare that memory with --memory {:#x}:BYTES",
            context.function(id).name, address, address));
    }
  if (!mayUseFixedMemory(context, reached))
    return;
  for (const model::MemoryRegion &region : regions) {
    const auto registers = static_cast<std::uint32_t>(std::min<std::uint64_t>(
        (region.bytes + registerBytes - 1) / registerBytes, model::unboundedLength));
    const model::ShapeId word = context.addShape(model::integerShape(8 * registerBytes, false));
    constexpr std::uint32_t mostSetWhole = 64;
    const model::ShapeId shape = context.addSequence(
        word, {.minLength = registers <= mostSetWhole ? registers : 0, .maxLength = registers});
    inputFields.push_back(
        {fmt::format("memory at {:#x}", region.address), shape, model::Role::Memory});
    steps.emplace_back([region](Code &code, Datum datum) {
      const std::string memory = code.fresh("registers");
      code.line("unsigned *{} = (unsigned *)rbt_map_memory({:#x}, {});", memory, region.address,
                region.bytes);
      datum.forEach(code, datum.length(code), [&](const std::string &index, Datum value) {
        if (!value.value() || value.value()->word)
          code.line("{}[{}] = {};", memory, index,
                    value.value() ? fmt::format("{:#x}", value.value()->word) : "*rbt_input++");
      });
    });
  }
}

void Environment::addStandardInput(Context &context,
                                   const std::vector<model::FunctionId> &reached) {
  const bool usesCin = mentionsGlobal(
      context, reached, [](const model::Global &global) { return global.name == "std::cin"; });
  const bool usesStdin = mentionsGlobal(context, reached, [](const model::Global &global) {
    return global.inSystemHeader && global.name == "stdin";
  });
  if (!usesCin && !usesStdin && llvm::none_of(reached, [&](model::FunctionId id) {
        return isLibraryFunction(context.function(id), "scanf getchar");
      }))
    return;
  inputFields.push_back({"stdin", contentShape(context), model::Role::Memory});
  const auto cin = llvm::find_if(context.program.globals, [](const model::Global &global) {
    return global.name == "std::cin";
  });
  steps.emplace_back([cin, usesCin](Code &code, Datum datum) {
    code.line("rbt_set_stdin({});", defineBytes(code, datum));
    if (usesCin)
      code.inSource(cin->source, "clear_cin", [](Code &there) { there.line("std::cin.clear();"); });
  });
}

void Environment::addGlobal(Context &context, model::GlobalId id) {
  const model::Global &global = context.program.globals[id];
  const model::Type &type = context.type(global.type);
  const bool isMissing = global.definition == model::Definition::Missing;
  // A table of pointers is the program's own wiring, and no data.
  if (!isMissing && type.kind != model::TypeKind::Pointer &&
      holdsPointer(context.program, global.type))
    return;
  RecipePtr recipe;
  try {
    recipe = recipeFor(context, global.type, {global.name, global.use});
  } catch (const Unsupported &) {
    return;
  }
  const bool mayKeep = !isScalar(type) && !isMissing;
  const model::ShapeId shape =
      mayKeep
          ? context.addChoice({{"as it starts", context.addRecord({})}, {"set to", recipe->shape}})
          : recipe->shape;
  inputFields.push_back(
      {global.name, shape, mayKeep ? model::Role::Memory : model::Role::Global, id});
  steps.emplace_back([&global, recipe, mayKeep](Code &code, Datum datum) {
    const auto set = [&](std::size_t isSet, Datum value) {
      if (isSet)
        code.inSource(global.source, "set_" + global.name,
                      [&](Code &there) { recipe->fill(there, global.name, value); });
    };
    if (mayKeep)
      datum.choose(code, 2, set);
    else
      set(1, datum);
  });
}

void Environment::build(Code &code, Datum &record) const {
  for (const auto &step : steps)
    step(code, record.next());
}

} // namespace rbt::emit

#include "Devices.h"

#include "../code/Functions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

/// Registers follow each other from a base address, which may be all that the code names.
constexpr std::uint64_t leastWindow = 1024;
/// In a 64-bit process, AddressSanitizer keeps what lies above this for itself.
constexpr std::uint64_t endOfLowMemory = 0x7fff8000;

/// Sorted, and apart from each other.
std::vector<model::MemoryRegion> windowsOf(const model::Program &program) {
  std::map<std::uint64_t, std::uint64_t> ends;
  const auto add = [&](std::uint64_t address, std::uint64_t bytes) {
    ends[address] = std::max(ends[address], address + bytes);
  };
  for (const model::Function &function : program.functions)
    for (const auto [address, bytes] : llvm::zip(function.fixedAddresses, function.fixedSizes))
      if (address >= 1 << 16)
        add(address, std::max(bytes, leastWindow));
  for (const model::MemoryRegion &region : program.settings.memory)
    add(region.address, region.bytes);
  std::vector<model::MemoryRegion> windows;
  for (const auto &[address, end] : ends)
    if (windows.empty() || address > windows.back().address + windows.back().bytes)
      windows.push_back({address, end - address});
    else
      windows.back().bytes = std::max(windows.back().bytes, end - windows.back().address);
  return windows;
}

void defineTable(GeneratedFiles &files, model::SourceId source, std::string_view noun,
                 const std::vector<std::string> &rows) {
  const std::string_view linkage = files.cLinkage(source);
  if (!rows.empty())
    files.add(source, fmt::format("\n{0}const struct rbt_{1} rbt_{1}s[] = {{\n  {2}}};\n{0}const "
                                  "unsigned rbt_{1}_count = {3};\n",
                                  linkage, noun, llvm::join(rows, ",\n  "), rows.size()));
}

void refuseWithoutRuntime(const Code &code) {
  if (code.files.standAlone)
    throw Unsupported("only rbt's runtime can stand in for hardware");
}

} // namespace

void writeRegisters(GeneratedFiles &files) {
  const model::Program &program = files.program;
  const bool usesRegisters =
      llvm::any_of(program.functions, std::mem_fn(&model::Function::usesRegisters));
  const std::vector<model::MemoryRegion> windows = windowsOf(program);
  if (files.standAlone || (!usesRegisters && windows.empty()))
    return;
  std::vector<std::string> rows;
  for (const model::MemoryRegion &window : windows)
    rows.push_back(fmt::format("{{{:#x}, {}}}", window.address, window.bytes));
  defineTable(files, 0, "window", rows);
  rows.clear();
  for (const model::Register &each : program.registers)
    rows.push_back(fmt::format("{{{:#x}, {:#x}, {}}}", each.reset, each.address,
                               model::stringLiteral(each.name)));
  defineTable(files, 0, "register", rows);
  if (!is32Bit(program) && !windows.empty() &&
      windows.back().address + windows.back().bytes > endOfLowMemory)
    files.add(0, "\nint rbt_maps_high_memory = 1;\n");
}

void loadReads(Code &code, Datum reads) {
  refuseWithoutRuntime(code);
  if (!reads.value())
    return reads.forEach(code, reads.length(code), [&](const std::string &, Datum) {
      code.line("rbt_add_read(*rbt_input++);");
    });
  const auto inHex = [](const model::Value &value) { return fmt::format("{:#x}", value.word); };
  if (!reads.value()->items.empty())
    code.line("RBT_READS_GIVE({});",
              llvm::join(llvm::map_range(reads.value()->items, inHex), ", "));
}

Interruption::Interruption(Code &code, const Call &call, const CallSite &site, Datum &input)
    : code(code), call(call) {
  const model::Function &function = code.function(call.function);
  if (call.mustNotTear && !code.exporting())
    code.line("{} = 0;",
              code.declare(code.type(function.result).unqualified, before = code.fresh("before")));
  for (const model::FunctionId id : call.interrupts)
    input.next().choose(code, 2, [&](std::size_t interrupts, Datum read) {
      if (!interrupts)
        return;
      refuseWithoutRuntime(code);
      const model::Function &handler = code.function(id);
      const bool isInSight = handler.source == code.source;
      const std::string name =
          isInSight ? handler.spelling : "rbt_" + model::identifierFrom(handler.symbol);
      if (!isInSight && code.files.isFirst(code.source, name))
        code.files.add(code.source, fmt::format("\nvoid {}(void) __asm__({});\n", name,
                                                model::stringLiteral(handler.symbol)));
      // Of several interrupts only the last comes.
      if (isArmed)
        code.line("rbt_end_interrupts();");
      if (call.mustNotTear)
        code.line("{} = {};",
                  before.empty() ? code.declare(code.type(function.result).unqualified,
                                                before = code.fresh("before"))
                                 : before,
                  callExpression(code, function, "", site.arguments));
      code.line("rbt_interrupt_at({}, {});", read.signedNumber(), name);
      isArmed = true;
    });
}

void Interruption::finish(const CallSite &site) {
  if (!isArmed)
    return;
  if (!call.mustNotTear)
    return code.line("rbt_end_interrupts();");
  const model::Function &function = code.function(call.function);
  code.line("if (rbt_end_interrupts() && {0} != {1} && {0} != {2})\n"
            "rbt_fail(RBT_UNDEFINED, \"torn read\", {3}, {4}, \"the result is neither that from "
            "before the interrupt, nor that from after it\");",
            site.result, before, callExpression(code, function, "", site.arguments),
            model::stringLiteral(code.files.shownPath(function.place.file)), function.place.line);
}

} // namespace rbt::emit

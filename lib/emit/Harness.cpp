
#include "rbt/emit/Harness.h"
#include "ContractProbes.h"
#include "Program.h"
#include "code/Refusable.h"
#include "rbt/model/UnitKey.h"
#include "stubs/Stubs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

std::string enterFile(std::string_view name) {
  return fmt::format("\n#undef {0}\n#define {0} \"{1}\"\n#line 1 {0}\n", currentFileMacro, name);
}

void writeEntry(GeneratedFiles &files, const model::Unit &unit, const TestProgram &program) {
  const std::uint64_t key = model::keyOf(unit);
  files.add(program.source, enterFile(fmt::format("{}{}", unitFilePrefix, key)));
  Code code(files, program.source);
  writeProgram(code, unit, program, {}, nullptr);
  files.add(program.source,
            fmt::format("{}RBT_GENERATED void rbt_unit_{}(void) {{\n{}}}{}",
                        files.cLinkage(program.source), key, code.text(), enterFile("rbt-shared")));
}

std::string entryTable(const GeneratedFiles &files, const std::vector<model::Unit> &units) {
  std::string text = "#include \"rbt_entry.h\"\n";
  if (files.usesStreams)
    text += "#include \"rbt_streams.h\"\n";
  std::string entries;
  for (const auto &[index, unit] : llvm::enumerate(units)) {
    if (unit.skipped.empty())
      text += fmt::format("RBT_ENTRY(rbt_entry_{0}, rbt_unit_{1})\n", index, model::keyOf(unit));
    entries += unit.skipped.empty() ? fmt::format("rbt_entry_{}, ", index) : "0, ";
  }
  return text + "const rbt_entry rbt_entries[] = {" + entries + "0};\n";
}

} // namespace

Harness writeHarness(const model::Program &program, const Plan &plan, model::ProbeTable &probes,
                     const Refusals &refused) {
  GeneratedFiles files(program, plan, &probes);
  model::UnitTable table = plan.table;
  for (const auto &[unit, steps] : llvm::zip(table.units, plan.programs))
    addContractProbes(files, steps, unit);
  writeShared(files);
  for (const auto &[unit, steps] : llvm::zip(table.units, plan.programs)) {
    if (const auto refusal = refused.find(model::keyOf(unit)); refusal != refused.end())
      unit.skipped =
          fmt::format("the call that rbt wrote for it does not compile ({}); test it through a "
                      "function with simpler parameters",
                      refusal->second);
    try {
      if (unit.skipped.empty())
        writeEntry(files, unit, steps);
    } catch (const Unsupported &reason) {
      unit.skipped = reason.what();
    }
  }
  Harness harness{.entryCode = files.entryCode,
                  .betweenStatements = files.betweenStatements,
                  .atAnnotations = files.atAnnotations,
                  .table = entryTable(files, table.units),
                  .linkFlags = linkFlagsOf(files)};
  std::string macros = fmt::format("#define {} \"rbt-shared\"\n", currentFileMacro);
  for (const auto &[key, complaint] : refused) {
    std::string literal = model::stringLiteral(complaint);
    std::erase(literal, '\n');
    macros += fmt::format("#define {} {}\n", refusalMacro(key), literal);
  }
  for (model::SourceId source = 0; source < program.sources.size(); ++source) {
    harness.appended.push_back(macros + files.text(source));
    if (files.isCxx(source))
      harness.tableLanguage = model::Language::Cxx;
  }
  harness.units = std::move(table);
  return harness;
}

Refusals refusalsIn(std::string_view compilerOutput) {
  Refusals refusals;
  // An error inside a template names the unit only in one of the notes that follow it.
  llvm::StringRef complaint;
  for (llvm::StringRef line : llvm::split(compilerOutput, '\n')) {
    if (line.contains(" error: "))
      complaint = line.split(" error: ").second;
    std::uint64_t key = 0;
    if (!complaint.empty() && line.consume_front(unitFilePrefix) && !line.consumeInteger(10, key)) {
      refusals.emplace(key, complaint);
      complaint = "";
    }
  }
  return refusals;
}

} // namespace rbt::emit

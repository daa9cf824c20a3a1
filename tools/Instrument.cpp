#include "Commands.h"
#include "Terminal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FileSystem.h>

namespace rbt::tools {
namespace {

model::MemoryRegion memoryRegion(llvm::StringRef text) {
  const auto [address, bytes] = text.split(':');
  model::MemoryRegion region;
  if (address.getAsInteger(0, region.address) || bytes.getAsInteger(0, region.bytes) ||
      region.bytes == 0)
    throw BadValue{"an address and a size, as in 0x40020000:1024"};
  return region;
}

} // namespace

void addProjectOptions(CommandLine &line, prepare::Options &options) {
  line.heading("What to read");
  line.text("database", "DB",
            "a compile_commands.json or its folder; SOURCE then picks the files to instrument, and "
            "the others are linked as far as they are needed",
            options.database, 'p');
  line.list("spec", "FILE", "contracts in a .sofl file", options.specifications);
  line.list("unit", "GLOB",
            "take only these units (default: the public interface, and all that is specified)",
            options.settings.unitGlobs);
  line.list("api", "GLOB",
            "these headers or functions are the public interface (default: found from visibility, "
            "export macros and who includes what)",
            options.settings.apiGlobs);
  line.list("exclude", "GLOB", "leave out these units, or the functions of these files",
            options.settings.excludedGlobs);
  line.number("jobs", "N", "work on N things at once (default: one for each core)", options.jobs,
              1);
}

void addInstrumentOptions(CommandLine &line, prepare::Options &options) {
  using model::Sanitize;
  model::HarnessSettings &settings = options.settings;
  addProjectOptions(line, options);
  line.flag("specified", "take only the functions with a contract, and the schemas and laws",
            settings.onlySpecified);
  line.heading("What to build");
  line.text("output", "OUT", "the folder for the target and its results", options.out.root, 'o');
  line.list("link", "FLAGS", "libraries and linker flags, such as -lz", options.linkFlags);
  line.list("stub", "NAME", "replace a defined function with a stub whose results are inputs",
            settings.stubs);
  line.list("allow", "NAME",
            "really make a call that deletes files, starts programs, opens sockets or reads the "
            "clock, the environment or an id; 'write' lets tests write outside their scratch "
            "folder; 'malloc' lets no allocation fail",
            settings.allowedCalls);
  line.add({"memory", "ADDRESS:BYTES",
            "plain memory at a fixed address, which becomes an input; may be repeated",
            [&](const std::string &text) { settings.memory.push_back(memoryRegion(text)); }});
  line.text("svd", "FILE", "the vendor's names and reset values of the registers", options.svd);
  line.number("sequences", "N", "also explore histories of up to N calls of each class or module",
              settings.sequences, 1);
  line.choice("tactics",
              "partition inputs as the contracts declare (default), or by the standard tactics too",
              settings.automaticTactics, {{"declared", false}, {"auto", true}});
  line.choice("sanitize",
              "run under AddressSanitizer and UBSan: the kept tests (default), the whole search, "
              "or nothing",
              settings.sanitize,
              {{"replay", Sanitize::Replay}, {"search", Sanitize::Search}, {"off", Sanitize::Off}});
  line.flag("keep-main", "build the program with its own main, to measure what its runs cover",
            settings.keepMain);
}

void takeSources(const CommandLine &line, Operands operands, prepare::Options &options) {
  options.sources = std::move(operands.words);
  options.compileFlags = std::move(operands.passedOn);
  if (!options.sources.empty() || !options.database.empty())
    return;
  const std::string message = "name the sources, or give a compile_commands.json with -p";
  for (const std::string folder : {".", "build"})
    if (llvm::sys::fs::exists(folder + "/compile_commands.json"))
      throw line.usageError(fmt::format("{}, as in '-p {}'", message, folder));
  throw line.usageError(message);
}

void instrumentProject(const prepare::Options &options) {
  const StatusLine status;
  const prepare::Summary summary = prepare::prepareTarget(options, [&](const std::string &step) {
    status.isLive() ? status.show(step) : status.print(step);
  });
  status.show("");
  printDiagnostics(summary.warnings);
  if (!summary.stubbedSymbols.empty())
    status.print(fmt::format("stubbed: {}", fmt::join(summary.stubbedSymbols, ", ")));
  std::string text =
      fmt::format("built {} from {}", options.out.target(), counted(summary.files, "file"));
  if (summary.reusedFiles)
    text += fmt::format(" ({} unchanged)", summary.reusedFiles);
  if (summary.linkedFiles)
    text += fmt::format(" and {} only linked", summary.linkedFiles);
  if (!options.settings.keepMain)
    text += ": " + counted(summary.units, "unit");
  if (summary.skippedUnits)
    text += fmt::format(", {} skipped", summary.skippedUnits);
  status.print(text);
}

int instrumentCommand(CommandLine &line) {
  prepare::Options options;
  addInstrumentOptions(line, options);
  takeSources(line, line.parseWithFlags(), options);
  if (options.out.root.empty())
    throw line.usageError("give the output folder with -o");
  claimOutFolder(options.out);
  instrumentProject(options);
  return 0;
}

} // namespace rbt::tools

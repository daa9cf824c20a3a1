#include "Commands.h"
#include "Terminal.h"

#include "rbt/emit/Export.h"

#include <fmt/format.h>

namespace rbt::tools {

int exportCommand(CommandLine &line) {
  using emit::ExportFormat;
  emit::ExportOptions options;
  std::string &folder = options.folder;
  std::string covered;
  line.choice<std::optional<ExportFormat>>("format",
                                           "GoogleTest (default), plain code that needs no library "
                                           "(default for firmware), Catch2 or Unity",
                                           options.format,
                                           {{"gtest", ExportFormat::GoogleTest},
                                            {"plain", ExportFormat::Plain},
                                            {"catch2", ExportFormat::Catch2},
                                            {"unity", ExportFormat::Unity}});
  line.text("covered", "FILE", "an lcov file of your own tests: export only what adds to them",
            covered);
  line.text("output", "DIR", "the folder for the project", folder, 'o');
  const model::OutFolder out = searchedOutFolder(line.parse(0, 1));
  if (folder.empty())
    throw line.usageError("give the project's folder with -o");

  if (!covered.empty())
    options.only = search::testsBeyond({.out = out}, covered);
  const emit::ExportSummary summary = emit::exportSuite(out, options);
  printDiagnostics(summary.warnings);
  std::string text = fmt::format("wrote {} to {}", counted(summary.tests, "test"), folder);
  if (summary.failingTests)
    text += fmt::format("; {} will fail until the code is mended", summary.failingTests);
  if (summary.replayOnlyTests)
    text += fmt::format("; {} may pass despite a fault, which 'rbt replay' shows",
                        summary.replayOnlyTests);
  fmt::print(stderr, "{}\n", text);
  return 0;
}

} // namespace rbt::tools

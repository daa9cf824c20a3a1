#include "Commands.h"
#include "Terminal.h"

#include "rbt/emit/Export.h"

#include <fmt/format.h>

namespace rbt::tools {

int exportCommand(CommandLine &line) {
  using emit::ExportFormat;
  ExportFormat format = ExportFormat::GoogleTest;
  std::string folder;
  line.choice("format", "GoogleTest (default), or plain code that needs no library", format,
              {{"gtest", ExportFormat::GoogleTest}, {"plain", ExportFormat::Plain}});
  line.text("output", "DIR", "the folder for the project", folder, 'o');
  const model::OutFolder out = searchedOutFolder(line.parse(0, 1));
  if (folder.empty())
    throw line.usageError("give the project's folder with -o");

  const emit::ExportSummary summary = emit::exportSuite(out, format, folder);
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

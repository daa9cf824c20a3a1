#include "Commands.h"
#include "Terminal.h"

#include "rbt/emit/Export.h"
#include "rbt/spec/Specification.h"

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

  const model::Program program = model::loadProgram(out.program());
  const emit::ExportSummary summary =
      emit::exportSuite(out, program, spec::build(program), format, folder);
  printDiagnostics(summary.warnings);
  fmt::print(stderr, "wrote {} to {}{}\n", counted(summary.tests, "test"), folder,
             summary.failingTests
                 ? fmt::format("; {} will fail until the code is mended", summary.failingTests)
                 : "");
  return 0;
}

} // namespace rbt::tools

#include "Commands.h"
#include "Report.h"

#include <llvm/Support/FileSystem.h>

namespace rbt::tools {

int runCommand(CommandLine &line) {
  constexpr const char *settingsFile = "rbt.json";
  prepare::Options preparing{.out = {defaultOut}};
  search::Options searching;
  ReportOptions reporting;
  reporting.brief = true;
  bool ignoreSettings = false;
  addInstrumentOptions(line, preparing);
  addSearchOptions(line, searching);
  addReportOptions(line, reporting);
  line.text("report", "PATH", "where the report goes (default: standard output)", reporting.path);
  line.heading("Other options");
  line.flag("no-settings",
            "do not read rbt.json, which otherwise gives what the arguments leave out",
            ignoreSettings);

  Operands operands = line.parseWithFlags();
  if (!ignoreSettings && llvm::sys::fs::exists(settingsFile))
    line.readSettings(settingsFile, operands);
  takeSources(line, std::move(operands), preparing);
  if (preparing.settings.keepMain)
    throw line.usageError("with --keep-main there is nothing to search: use rbt-instrument, run "
                          "OUT/target, then rbt-report");

  if (reporting.format == report::Format::Html && reporting.path.empty())
    reporting.path = preparing.out.root + "/html";

  // Mistakes that would otherwise show only after the search.
  if (!reporting.baseline.empty()) {
    if (reporting.format != report::Format::Text)
      throw line.usageError("a comparison is written as text only: leave out --format");
    for (const std::string &folder : reporting.baseline)
      if (llvm::sys::fs::equivalent(existingOutFolder(folder).root, preparing.out.root))
        throw line.usageError("this run would replace the one to --compare with; give another -o");
  }

  claimOutFolder(preparing.out);
  instrumentProject(preparing);
  searching.out = preparing.out;
  const int status = model::exitStatus(searchUnits(searching));
  const int reportStatus = writeReport({preparing.out.root}, reporting);
  // --fail-under says how much may stay open.
  return reporting.failUnder && status != 1 ? reportStatus : status;
}

} // namespace rbt::tools

// What rbt-report and rbt run share.
#pragma once

#include "CommandLine.h"

#include "rbt/report/Formats.h"

namespace rbt::tools {

struct ReportOptions : report::Options {
  std::optional<double> failUnder;
};

/// All but the report's path, which the two commands name differently.
void addReportOptions(CommandLine &line, ReportOptions &options);

/// Returns 3 when coverage is below --fail-under, else 0.
int writeReport(const std::vector<std::string> &folders, const ReportOptions &options);

} // namespace rbt::tools

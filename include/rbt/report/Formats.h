// rbt-report as library calls. Files under the working directory are named relative to it.
#pragma once

#include "rbt/report/Results.h"

#include <optional>
#include <string>

namespace rbt::report {

enum class Format { Text, Json, Html, Lcov, Cobertura, Junit, Sarif, Markdown };

struct Options {
  Format format = Format::Text;
  /// -o: a file, or for HTML a folder. HTML needs it.
  std::string path;
  /// --brief: the text leaves out the tests, what they cover, and most of a long list of goals.
  bool brief = false;
  /// --compare OUT: the text is what was gained and lost since the run in these folders.
  std::vector<std::string> baseline;
};

/// Writes the report to `options.path`. With no path it returns the report, to be printed.
std::string publish(const Results &results, const Options &options);

/// For --fail-under: a sentence when less than `percent` of the counted goals are covered,
/// infeasible or justified.
std::optional<std::string> shortfall(const Results &results, double percent);

} // namespace rbt::report

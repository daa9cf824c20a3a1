// rbt export: the kept tests as a CMake project that builds from the user's sources.
#pragma once

#include "rbt/model/Diagnostic.h"
#include "rbt/model/OutFolder.h"
#include "rbt/model/Program.h"

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace rbt::emit {

enum class ExportFormat { GoogleTest, Plain, Catch2, Unity };

struct ExportOptions {
  /// By default GoogleTest, but plain for firmware and 32-bit code, which seldom have that.
  std::optional<ExportFormat> format;
  std::string folder;
  /// The names of the tests to export, if not all.
  std::optional<std::set<std::string>> only;
};

struct ExportSummary {
  std::size_t tests = 0;
  /// Those among them that show a failure, and so fail until the code is mended.
  std::size_t failingTests = 0;
  /// Those whose fault only rbt's own build is sure to notice.
  std::size_t replayOnlyTests = 0;
  /// What was left out, and why.
  std::vector<model::Diagnostic> warnings;
};

/// Writes the project into its folder, replacing the files of an earlier export. Throws InputError
/// when `out` has no suite, or a file that is not as rbt wrote it would have to be replaced.
ExportSummary exportSuite(const model::OutFolder &out, const ExportOptions &options);

} // namespace rbt::emit

// The CMake project of an exported suite.
#pragma once

#include "rbt/emit/Export.h"

#include <map>

namespace rbt::emit {

/// On the first line of every file that an export writes, and may therefore replace.
inline constexpr std::string_view exportMark = "Written by rbt export";

struct ExportedProject {
  ExportFormat format = ExportFormat::GoogleTest;
  /// The test file that includes each source. A source with none is compiled as it is.
  std::map<model::SourceId, std::string> testFiles;
  /// The sources in the project's rbt/ folder.
  std::vector<std::string> runtimeSources;
  std::vector<std::string> linkFlags;
  /// Whether some test shows its failure only under a sanitizer.
  bool needsSanitizers = false;
};

/// The folder that the project names the user's sources from.
std::string sourceRootOf(const model::Program &program);

std::string cmakeLists(const model::Program &program, const ExportedProject &project);

} // namespace rbt::emit

// The CMake project of an exported suite.
#pragma once

#include "SourceTree.h"
#include "rbt/emit/Export.h"

#include <map>

namespace rbt::emit {

struct ExportedProject {
  ExportFormat format = ExportFormat::GoogleTest;
  std::string folder;
  /// The test file that includes each source. A source with none is compiled as it is.
  std::map<model::SourceId, std::string> testFiles;
  /// The sources in the project's rbt/ folder.
  std::vector<std::string> runtimeSources;
  std::vector<std::string> linkFlags;
  /// Whether some test shows its failure only under a sanitizer.
  bool needsSanitizers = false;
  bool looksForLeaks = false;
  bool overflowsStack = false;
  bool expectsJumps = false;
  bool failsAllocations = false;
};

/// How a test file includes the source.
std::string includedName(const model::SourceFile &source, const SourceTree &tree);

std::string cmakeLists(const model::Program &program, const SourceTree &tree,
                       const ExportedProject &project);

} // namespace rbt::emit

// The CMake and Meson projects of an exported suite.
#pragma once

#include "SourceTree.h"
#include "rbt/emit/Export.h"

#include <map>
#include <set>

namespace rbt::emit {

struct ExportedProject {
  ExportFormat format = ExportFormat::GoogleTest;
  std::string folder;
  /// The test file that includes each source. A source with none is compiled as it is.
  std::map<model::SourceId, std::string> testFiles;
  struct PublicFile {
    std::string name;
    /// Where it finds headers that its source's flags do not lead to.
    std::set<std::string> folders;
  };
  /// The test files that include only headers. Each has the flags of that source.
  std::map<model::SourceId, PublicFile> publicFiles;
  /// What the build calls the text that `rbt detach` gives of a source.
  std::map<model::SourceId, std::string> detachedFiles;
  /// The sources in the project's rbt/ folder: for Linux, and for a processor with no system. Of
  /// the latter, those that come after bare_first.c are put back before each test.
  std::vector<std::string> runtimeSources;
  std::vector<std::string> bareSources;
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

enum class Machine { This, Own };

/// What follows `rbt detach`, but for the output.
std::vector<std::string> argumentsToDetach(const model::SourceFile &source);
/// Those of a source that the runtime and the link need too.
std::vector<std::string> flagsOfProcessor(const model::Program &program, Machine machine);

/// For a source, or the test file that includes it.
std::vector<std::string> flagsOfSource(const model::Program &program, model::SourceId source,
                                       const ExportedProject &project,
                                       Machine machine = Machine::This);
std::vector<std::string> flagsOfPublicFile(const model::Program &program, model::SourceId source,
                                           const ExportedProject &project,
                                           Machine machine = Machine::This);
std::vector<std::string> sanitizerFlags();

std::string mesonBuild(const model::Program &program, const SourceTree &tree,
                       const ExportedProject &project);
std::string cmakeLists(const model::Program &program, const SourceTree &tree,
                       const ExportedProject &project);

} // namespace rbt::emit

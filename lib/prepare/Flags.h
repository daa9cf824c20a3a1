// From a compiler's command line to the flags that decide what a source means.
#pragma once

#include "Compilers.h"
#include "Database.h"
#include "FlagKinds.h"

#include <optional>

namespace rbt::prepare {

/// One way in which the user compiles a file.
struct Compilation {
  model::SourceFile source;
  instrument::Build build;
};

/// A flag is kept, in its order and as one word with an absolute path; or it is known to have no
/// bearing on meaning, or none but what the Build records; or else it is the Build's doubt.
class FlagReader {
public:
  /// `extra` has the flags that follow each command's own. With `mimicsBuild`, the level of
  /// optimisation stays too, and so does what __FILE__ says.
  FlagReader(CompileCommand extra, bool mimicsBuild)
      : extra(std::move(extra)), mimicsBuild(mimicsBuild) {}

  /// Nothing when the command compiles no C or C++, as for assembly or a precompiled header.
  /// `isNamed` says that the user asked for the file, which makes a header a source.
  std::optional<Compilation> read(const CompileCommand &command, bool isNamed);

private:
  /// Gives the flags that it has taken out.
  std::vector<std::string> dropRefusedFlags(std::vector<std::string> &flags,
                                            model::Language language);

  CompileCommand extra;
  bool mimicsBuild;
  FlagTable table;
  Compilers compilers;
  std::map<std::pair<model::Language, std::string>, bool> accepted;
};

/// The file that the command writes; empty when it does not say.
std::string objectOf(const CompileCommand &command);

/// The libraries, their folders and the linker's options among compile flags.
std::vector<std::string> linkerArguments(const std::vector<std::string> &arguments);

/// With absolute paths, and with what lets the target find shared libraries wherever it runs.
std::vector<std::string> portableLinkFlags(const std::vector<std::string> &arguments);

} // namespace rbt::prepare

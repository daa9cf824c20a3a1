// From a compiler's command line to the flags that decide what a source means.
#pragma once

#include "Database.h"
#include "rbt/model/Program.h"

#include <map>
#include <optional>

namespace rbt::prepare {

/// Each flag becomes one word with an absolute path. Warnings, optimisation, debugging, outputs and
/// the like are left out; a flag of meaning that Clang refuses is left out with a warning.
class FlagReader {
public:
  /// With `mimicsBuild`, the level of optimisation stays too, and so does what __FILE__ says.
  FlagReader(std::vector<model::Diagnostic> &warnings, bool mimicsBuild)
      : warnings(warnings), mimicsBuild(mimicsBuild) {}

  /// Nothing when the command compiles no C or C++, as for assembly or a precompiled header.
  /// `isNamed` says that the user asked for the file, which makes a header a source.
  std::optional<model::SourceFile> read(const CompileCommand &command, bool isNamed);

private:
  void dropRefusedFlags(model::SourceFile &source);

  std::vector<model::Diagnostic> &warnings;
  bool mimicsBuild;
  std::map<std::pair<model::Language, std::string>, bool> accepted;
};

/// The file that the command writes; empty when it does not say.
std::string objectOf(const CompileCommand &command);

/// The libraries, their folders and the linker's options among compile flags.
std::vector<std::string> linkerArguments(const std::vector<std::string> &arguments);

/// With absolute paths, and with what lets the target find shared libraries wherever it runs.
std::vector<std::string> portableLinkFlags(const std::vector<std::string> &arguments);

} // namespace rbt::prepare

// compile_commands.json, as build systems and bear write it.
#pragma once

#include "rbt/model/Diagnostic.h"

#include <string>
#include <vector>

namespace rbt::prepare {

struct CompileCommand {
  /// Absolute, as `directory` is. Neither need exist.
  std::string file;
  std::string directory;
  /// Its name alone, as "g++-12"; empty when the command shows none.
  std::string compiler;
  /// What follows the compiler, with response files read.
  std::vector<std::string> arguments;
};

/// `path` is the file or its folder.
std::vector<CompileCommand> readDatabase(const std::string &path,
                                         std::vector<model::Diagnostic> &warnings);

/// Splits as a shell would, and expands nothing.
std::vector<std::string> splitCommand(const std::string &command);

/// Replaces each @FILE with the words in it. One that does not exist is left out with a warning.
std::vector<std::string> expandResponseFiles(const std::vector<std::string> &arguments,
                                             const std::string &directory,
                                             std::vector<model::Diagnostic> &warnings);

} // namespace rbt::prepare

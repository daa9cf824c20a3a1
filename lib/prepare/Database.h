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
  /// An absolute path, or a name alone, as "g++-12"; empty when the command shows none.
  std::string compiler;
  /// What follows the compiler, with response files read.
  std::vector<std::string> arguments;
  /// Why these may not be all of its arguments; empty if they are.
  std::string doubt;
};

/// `path` is the file or its folder.
std::vector<CompileCommand> readDatabase(const std::string &path);

/// Replaces each @FILE with the words in it, split as compilers do: there a backslash escapes in
/// any quotes. One that does not exist is left out, and is the command's doubt.
void expandResponseFiles(CompileCommand &command);

} // namespace rbt::prepare

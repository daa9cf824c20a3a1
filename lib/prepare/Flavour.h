// The ways in which a target is built.
#pragma once

#include "Builder.h"

namespace rbt::prepare {

struct Flavour {
  /// Tells its objects from those of the others.
  std::string name;
  std::string target;
  /// They follow the user's.
  std::vector<std::string> compileFlags;
  std::vector<std::string> linkFlags;
};

/// The first is OUT/target.
std::vector<Flavour> flavoursFor(const model::Program &program, const model::OutFolder &out);

/// For a file of rbt's own that needs no more than to link with the program.
Flavour plainFlavour(const model::Program &program);

/// Compiles `arguments`, which name the input, to an object named after the user's file `origin`.
Job compileJob(const Builder &builder, const Flavour &flavour, const std::string &origin,
               std::vector<std::string> arguments);

/// The arguments that compile a file of rbt's own making.
std::vector<std::string> generatedFileArguments(const std::string &path);

/// The flags that find the runtime's headers.
std::vector<std::string> runtimeIncludeFlags();

} // namespace rbt::prepare

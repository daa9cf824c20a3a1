// How gcc builds a reproducer with the program's sources, and runs it.
#pragma once

#include "../export/SourceTree.h"
#include "Exposure.h"

#include <set>

namespace rbt::emit {

struct ReproducerBuild {
  /// Of the program that is built.
  std::string name;
  /// The reproducer has its language and its flags.
  model::SourceId source = 0;
  /// The sources that the reproducer includes, which are therefore not compiled.
  std::set<model::SourceId> included;
  /// Where it finds what it includes, beyond the folders of its flags.
  std::set<std::string> folders;
  std::vector<std::string> linkFlags;
  Exposure exposure;
};

class ReproducerCommands {
public:
  ReproducerCommands(const model::Program &program, const SourceTree &tree)
      : program(program), tree(tree) {}

  std::string fileName(const ReproducerBuild &build) const;
  /// The line that includes the file. Its folder is added to the build if need be.
  std::string include(const std::string &path, ReproducerBuild &build) const;
  /// For a shell, in lines that a comment can hold. Each starts with "$ ", and the last runs it.
  std::string text(const ReproducerBuild &build) const;
  /// The first error that gcc finds in the code, or rbt's Clang where there is no gcc. Nothing is
  /// linked or run.
  std::optional<std::string> firstError(const ReproducerBuild &build,
                                        const std::string &code) const;
  /// All that rbt's Clang has against the code, with more flags. It is the same on every machine.
  std::optional<std::string> errorsOfClang(const ReproducerBuild &build, const std::string &code,
                                           const std::vector<std::string> &flags) const;

private:
  std::vector<std::string> ownFlags(const ReproducerBuild &build) const;
  std::string command(const std::vector<std::string> &words) const;

  const model::Program &program;
  const SourceTree &tree;
};

} // namespace rbt::emit

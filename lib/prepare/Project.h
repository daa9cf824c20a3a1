// Which files the user's project has, and how each is compiled.
#pragma once

#include "Flags.h"
#include "rbt/prepare/Prepare.h"

namespace rbt::prepare {

struct OtherSource : Compilation {
  /// Where the user's own build puts its object; may be empty.
  std::string builtObject;
};

struct Project {
  /// A file is here once for each of its entries that has other code, unless its main is kept.
  std::vector<model::SourceFile> instrumented;
  /// One for each of `instrumented`.
  std::vector<instrument::Build> builds;
  /// The database's other files and entries. They are linked if they are needed.
  std::vector<OtherSource> others;
  std::vector<std::string> linkFlags;
  /// As in model::Program.
  std::map<std::string, std::string> leftOut;

  /// Takes the instrumented files with these positions out, each for its cause. Throws InputError
  /// if none is left.
  void leaveOut(const std::map<std::size_t, std::string> &causes,
                std::vector<model::Diagnostic> &warnings);
};

/// The file names, with no folder, that the files which are not instrumented include.
std::set<std::string> namesIncludedByOthers(const Project &project);

Project readProject(const Options &options, std::vector<model::Diagnostic> &warnings);

} // namespace rbt::prepare

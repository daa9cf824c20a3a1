// Which files the user's project has, and how each is compiled.
#pragma once

#include "rbt/prepare/Prepare.h"

namespace rbt::prepare {

struct OtherSource {
  model::SourceFile source;
  /// Where the user's own build puts its object; may be empty.
  std::string builtObject;
};

struct Project {
  std::vector<model::SourceFile> instrumented;
  /// The database's other files, and the later entries of a file that is compiled in several ways.
  /// They are linked if they are needed.
  std::vector<OtherSource> others;
  std::vector<std::string> linkFlags;
};

Project readProject(const Options &options, std::vector<model::Diagnostic> &warnings);

} // namespace rbt::prepare

// Which files the user's project has, and how each is compiled.
#pragma once

#include "rbt/prepare/Prepare.h"

namespace rbt::prepare {

struct Project {
  std::vector<model::SourceFile> instrumented;
  /// The database's other files, which are linked if they are needed.
  std::vector<model::SourceFile> others;
  std::vector<std::string> linkFlags;
};

Project readProject(const Options &options, std::vector<model::Diagnostic> &warnings);

} // namespace rbt::prepare

// What rbt init and rbt check --mutants need in order to build and search on their own.
#pragma once

#include "CommandLine.h"
#include "rbt/draft/Draft.h"

namespace rbt::tools {

/// --budget and --seed.
void addEffortOptions(CommandLine &line, draft::Effort &effort);

/// Gives `work` a temporary folder and a line for its progress.
void withScratch(draft::Effort effort, const std::function<void(const draft::Effort &)> &work);

} // namespace rbt::tools

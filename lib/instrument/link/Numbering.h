// Gives the sites of all files their ids in the target's one table.
#pragma once

#include "FileAnalysis.h"

namespace rbt::instrument {

struct IdRange {
  std::uint32_t first = 0;
  std::uint32_t capacity = 0;
};

/// The ids of the sites that a source is the first to have.
struct FileIds {
  IdRange probes;
  IdRange atoms;
};

/// By the scope of the source.
using IdRanges = std::map<std::string, FileIds>;

/// Fills in the table and each file's edits. Text that several files share gets one set of ids.
/// A source keeps its `ranges` while they hold it, so a change elsewhere leaves its text as it was.
void numberSites(std::vector<FileAnalysis> &files, const std::vector<std::string> &scopes,
                 IdRanges &ranges, Analysis &analysis);

void replaceAll(std::string &text, std::string_view placeholder, const std::string &value);

} // namespace rbt::instrument

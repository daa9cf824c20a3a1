// What one run leaves for the next, so that only the sources that changed are parsed again.
#pragma once

#include "FileAnalysis.h"
#include "link/Numbering.h"

#include <mutex>
#include <set>

namespace rbt::instrument {

/// A short name that differs between sources, and between two sets of flags for one file.
std::string scopeOf(const model::SourceFile &source);

class Cache {
public:
  /// With an empty `folder` nothing is kept.
  explicit Cache(std::string folder);

  /// The stored analysis of these very texts, which are a source's and then those of the file's
  /// other builds, or else that of `analyse`. Threads may share a cache.
  FileAnalysis analysisOf(const std::vector<const Readings *> &builds, const FileSettings &settings,
                          const std::function<FileAnalysis()> &analyse);

  /// Those of the last run.
  IdRanges idRanges() const;
  /// Stores the ranges, and removes the analyses that this run did not ask for.
  void finish(const IdRanges &ranges) const;

private:
  std::string folder;
  /// Tells this build of rbt from others, whose analyses may differ.
  std::string toolVersion;
  std::mutex mutex;
  std::set<std::string> used;
};

} // namespace rbt::instrument

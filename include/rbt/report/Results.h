// What the reports are made from: the output folders of one run, read and merged.
#pragma once

#include "rbt/model/Program.h"
#include "rbt/model/Report.h"

#include <map>
#include <string>
#include <vector>

namespace rbt::report {

struct Results {
  /// It has no units when a --keep-main target was measured.
  model::Report report;
  model::ProbeTable probes;
  /// For each probe, how often a --keep-main target passed it, or else how many kept tests do.
  std::vector<std::uint64_t> hits;
  bool measured = false;
  std::vector<model::SpecificationFile> specifications;
  std::vector<model::SourceFile> sources;
  /// Empty when a --keep-main target was measured.
  model::UnitTable units;
  /// The folder that keeps each unit's tests, as the user named it.
  std::map<std::string, std::string> folderOfUnit;
  /// The bodies that hold the goals of each public unit of the target that was skipped, or that
  /// the report lacks.
  std::map<std::string, std::vector<model::BodyId>> unsearchedBodies;
};

/// The folders must hold the same instrumented program. The units of shards come out in the order
/// of a single run, and the counts of --keep-main targets add up.
Results loadResults(const std::vector<std::string> &folders);

} // namespace rbt::report

// Coverage by source file rather than by unit, so that code which units share counts once.
#pragma once

#include "rbt/report/Results.h"

#include <map>
#include <string>
#include <vector>

namespace rbt::report {

void add(model::Counts &sum, const model::Counts &more);
void tally(model::Counts &counts, model::GoalStatus status);

/// The goals of all five counted kinds together.
model::Counts countedGoals(const model::UnitReport &unit);

/// The statement, branch or scenario goal that a probe stands for; none for another probe.
std::optional<model::Goal> goalOf(const model::ProbeTable &table, model::ProbeId id, bool covered);

struct LineCoverage {
  /// Of its most frequent statement or condition.
  std::uint64_t hits = 0;
  std::vector<model::ProbeId> branches;
};

struct FileCoverage {
  std::map<std::uint32_t, LineCoverage> lines;
  std::vector<model::BodyId> bodies;
  /// Each statement and branch, with its status over all the units.
  std::vector<model::Goal> goals;
  model::Counts functions;
  model::Counts statements;
  model::Counts branches;

  std::size_t linesHit() const;
};

using Coverage = std::map<std::string, FileCoverage>;

Coverage coverageByFile(const Results &results);

/// Only the three counts.
FileCoverage totalOf(const Coverage &coverage);

/// What the sequences of a schema or law reached: the statements and branches of each function
/// that they entered, and the scenarios that they met. Those not reached are open.
std::vector<model::Goal> reachedBySequences(const model::ProbeTable &table,
                                            const model::SequenceCounts &sequences);

} // namespace rbt::report

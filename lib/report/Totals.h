// Units share code, so their counts do not add up. Here each goal of the run counts once.
#pragma once

#include "rbt/model/Json.h"
#include "rbt/report/Results.h"

#include <vector>

namespace rbt::report {

struct CountedKind {
  model::GoalKind kind;
  /// In JSON, and in text.
  const char *key;
  const char *title;
};

inline constexpr CountedKind countedKinds[] = {
    {model::GoalKind::Scenario, "scenarios", "scenarios"},
    {model::GoalKind::Partition, "partitions", "partitions"},
    {model::GoalKind::Statement, "statements", "statements"},
    {model::GoalKind::Branch, "branches", "branches"},
    {model::GoalKind::Mcdc, "mcdc", "MC/DC"}};

struct CountedGoal {
  /// Covered if any unit covers it. Infeasible only if every public unit that has it proves that,
  /// since a proof holds only for the unit that it was made for.
  model::Goal goal;
  /// A public unit that has it.
  const model::UnitReport *unit = nullptr;
  /// False when only skipped units have it. It then has no key.
  bool wasSearched = true;
};

/// The goals of the five counted kinds. Code that only internal units reach has none.
std::vector<CountedGoal> goalsOnce(const Results &results);

struct Totals {
  std::map<model::GoalKind, model::Counts> byKind;
  model::Counts all;
};

Totals totalsOf(const Results &results);

model::Json toJson(const model::Counts &counts);

} // namespace rbt::report

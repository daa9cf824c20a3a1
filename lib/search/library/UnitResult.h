#pragma once

#include "rbt/model/Report.h"

namespace rbt::search {

/// What one unit's search gives, before it is settled with what the others have found.
struct UnitResult {
  /// An internal unit's failures are here too, without tests.
  model::UnitReport report;
  /// The goals of the code that its passing tests cover, those that other units list too.
  std::vector<model::ProbeId> shown;
  /// Whether another unit's test may cover its goals.
  bool sharesGoals = false;
  /// Passing inputs that were the first to reach some code, for other units to take parts of.
  std::vector<model::Words> discoveries;
  /// Other passing inputs, to try on mutants. A unit that has a memory keeps them there.
  std::vector<model::Words> spare;
};

/// Whether one test of any unit can cover it for all.
inline bool isCommonGoal(const model::Goal &goal) {
  return goal.kind == model::GoalKind::Statement || goal.kind == model::GoalKind::Branch ||
         goal.kind == model::GoalKind::Comparison;
}

} // namespace rbt::search

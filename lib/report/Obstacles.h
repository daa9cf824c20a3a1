// The open goals, gathered behind the few things that stand in their way.
#pragma once

#include "Totals.h"
#include "Wording.h"

namespace rbt::report {

struct Obstacle {
  /// The first open goal behind it: mostly an outcome of a condition that tests do reach.
  model::Goal goal;
  const model::UnitReport *unit = nullptr;
  /// The open goals that it is taken to keep tests from, its own too. Each counts for one obstacle.
  std::size_t behind = 0;
  std::string why;
  std::string remedy;

  std::vector<Fact> facts() const;
};

class Obstacles {
public:
  explicit Obstacles(const Results &results);

  /// Those with most behind them come first.
  const std::vector<Obstacle> &ranked() const { return all; }
  /// Null for a goal that some unit covers or that is not counted.
  const Obstacle *before(const model::Goal &goal) const;
  /// Why the goal is open and what would help, or else nothing.
  std::vector<Fact> explain(const model::Goal &goal) const;

private:
  std::vector<Obstacle> all;
  std::map<std::pair<model::GoalKind, model::ProbeId>, std::size_t> positions;
};

} // namespace rbt::report

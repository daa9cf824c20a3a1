// Shares one budget among many units. Each has a short first visit. What is left goes to longer
// visits of those that were cut short, by the goals that no unit has covered and by their yield.
#pragma once

#include "rbt/model/Report.h"

#include <optional>
#include <set>

namespace rbt::search {

/// For one thread at a time. Units go by their positions.
class Schedule {
public:
  struct Limits {
    /// Of the clock, for all the jobs together.
    double seconds = 0;
    std::size_t jobs = 1;
    /// For all the visits of one unit.
    std::optional<double> secondsForEach;
    bool revisits = true;
  };
  struct Visit {
    std::size_t unit = 0;
    /// 0 for a first visit that the budget has no room for.
    double seconds = 0;
    /// How many came before it.
    unsigned number = 0;
  };

  Schedule(std::size_t units, Limits limits) : limits(limits), units(units) {}

  /// None when no unit that is not being visited is worth the time that is left.
  std::optional<Visit> next(double elapsed);
  /// `wasCut` says that the search would have gone on. Gives whether it may have another visit.
  bool finish(const Visit &visit, const model::UnitReport &report, bool wasCut);

private:
  struct Unit {
    std::vector<model::ProbeId> open;
    double spent = 0;
    double lastSeconds = 0;
    unsigned visits = 0;
    /// The visits since it last covered what no unit had.
    unsigned barrenVisits = 0;
    bool isWaiting = false;
  };

  Visit firstVisit(double left);
  double secondsOfRevisit(const Unit &unit, double left) const;
  double promiseOf(const Unit &unit) const;

  const Limits limits;
  std::vector<Unit> units;
  std::size_t visited = 0;
  std::set<model::ProbeId> covered;
};

} // namespace rbt::search

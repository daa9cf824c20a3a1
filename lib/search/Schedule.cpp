#include "Schedule.h"

#include <algorithm>

namespace rbt::search {
namespace {

constexpr double shareOfFirstVisits = 0.3;
constexpr double shortestVisit = 0.01;
/// A visit starts from the kept tests alone, so a few long ones do more than many short ones.
constexpr double growth = 2.5;
/// The rest is for confirming and shrinking what a visit has found.
constexpr double usableShare = 0.8;
/// Beside a goal that no unit has covered: one that another has, and the faults that may be left.
constexpr double worthOfOwnGoal = 0.05;
constexpr double worthOfHunt = 1;

} // namespace

Schedule::Visit Schedule::firstVisit(double left) {
  const std::size_t waiting = units.size() - visited;
  const double forEach =
      left * static_cast<double>(std::min(limits.jobs, waiting)) / static_cast<double>(waiting);
  const double share =
      limits.revisits && units.size() > limits.jobs ? shareOfFirstVisits : usableShare;
  // The last of them must not take what the first have left for later visits.
  const double even =
      limits.seconds * static_cast<double>(limits.jobs) / static_cast<double>(units.size());
  const double fair = share * (limits.revisits ? std::min(forEach, even) : forEach);
  const double seconds = std::max(fair, shortestVisit);
  return {visited++, left > 0 ? std::min(seconds, limits.secondsForEach.value_or(seconds)) : 0};
}

double Schedule::secondsOfRevisit(const Unit &unit, double left) const {
  const double allowed = limits.secondsForEach ? *limits.secondsForEach - unit.spent : left;
  const double seconds = std::min({growth * unit.lastSeconds, usableShare * left, allowed});
  return seconds >= std::max(unit.lastSeconds / growth, shortestVisit) ? seconds : 0;
}

double Schedule::promiseOf(const Unit &unit) const {
  double worth = worthOfHunt;
  for (const model::ProbeId probe : unit.open)
    worth += covered.contains(probe) ? worthOfOwnGoal : 1;
  return worth / (1 + unit.barrenVisits) / std::max(unit.spent, shortestVisit);
}

std::optional<Schedule::Visit> Schedule::next(double elapsed) {
  const double left = limits.seconds - elapsed;
  if (visited < units.size())
    return firstVisit(left);
  std::optional<Visit> best;
  double bestPromise = 0;
  for (std::size_t position = 0; position < units.size(); ++position) {
    const Unit &unit = units[position];
    const double seconds = unit.isWaiting ? secondsOfRevisit(unit, left) : 0;
    if (const double promise = seconds > 0 ? promiseOf(unit) : 0; promise > bestPromise) {
      best = {position, seconds, unit.visits};
      bestPromise = promise;
    }
  }
  if (best)
    units[best->unit].isWaiting = false;
  return best;
}

bool Schedule::finish(const Visit &visit, const model::UnitReport &report, bool wasCut) {
  Unit &unit = units[visit.unit];
  const std::size_t coveredBefore = covered.size();
  unit.open.clear();
  for (const model::Goal &goal : report.goals)
    if (isCounted(goal.kind) && goal.status == model::GoalStatus::Open)
      unit.open.push_back(goal.probe);
    else if (isCounted(goal.kind) && goal.status == model::GoalStatus::Covered)
      covered.insert(goal.probe);
  unit.barrenVisits = covered.size() > coveredBefore ? 0 : unit.barrenVisits + 1;
  unit.spent = report.seconds;
  unit.lastSeconds = visit.seconds;
  ++unit.visits;
  return unit.isWaiting = limits.revisits && wasCut;
}

} // namespace rbt::search

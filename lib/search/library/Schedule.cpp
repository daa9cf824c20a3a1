#include "Schedule.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace rbt::search {
namespace {

constexpr double shareOfFirstVisits = 0.2;
constexpr double shareBeforeInternalUnits = 0.6;
constexpr double greatestShareOfPolish = 0.2;
constexpr double shortestVisit = 0.005;
/// A later visit starts by running its corpus again, which must not be most of it.
constexpr double shortestRevisit = 0.05;
constexpr double usualRevisit = 0.2;
constexpr double growth = 0.6;
constexpr double greatestShareOfVisit = 1.0 / 20;
/// The rest is for confirming what a visit has found.
constexpr double usableShare = 0.8;

/// Beside an open goal at the frontier: one that another unit has covered, the faults that may be
/// left, and a goal that was covered lately.
constexpr double worthOfOwnGoal = 0.05;
constexpr double worthOfHunt = 0.1;
constexpr double worthOfGain = 1;
/// A goal is worth half as much after so many seconds of visits that stood before it.
constexpr double patience = 1;

/// How far a promise may have fallen since it was reckoned, and still win.
constexpr double staleness = 1.25;

constexpr double secondsToStartPolish = 0.04;
constexpr double secondsToPolishTest = 0.015;

} // namespace

Schedule::Schedule(const std::vector<std::size_t> &sizes, std::size_t internalUnits, Limits limits,
                   std::function<bool(model::ProbeId)> isOpen)
    : limits(limits), isOpen(std::move(isOpen)), publicUnits(sizes.size() - internalUnits) {
  double sum = 0;
  for (const std::size_t size : sizes)
    sum += units.emplace_back(Unit{.weight = std::sqrt(static_cast<double>(size) + 1)}).weight;
  for (Unit &unit : units)
    unit.weight *= static_cast<double>(units.size()) / sum;
}

Schedule::Visit Schedule::begin(std::size_t position, double seconds, VisitKind kind) {
  Unit &unit = units[position];
  ++running;
  if (kind == VisitKind::Help) {
    ++unit.helpers;
  } else {
    unit.isRunning = true;
    unit.hasNews = false;
  }
  return {position, seconds, unit.visits++, kind};
}

Schedule::Visit Schedule::firstVisit(double left) {
  const std::size_t waiting = units.size() - visited;
  const double forEach =
      left * static_cast<double>(std::min(limits.jobs, waiting)) / static_cast<double>(waiting);
  double seconds = usableShare * forEach;
  if (limits.revisits && (units.size() > 1 || limits.jobs > 1)) {
    // The last of them must not take what the first have left for later visits.
    const double even =
        limits.seconds * static_cast<double>(limits.jobs) / static_cast<double>(units.size());
    seconds = std::min(shareOfFirstVisits * units[visited].weight * std::min(forEach, even),
                       greatestShareOfVisit * limits.seconds);
  }
  seconds = std::max(seconds, shortestVisit);
  return begin(visited++, left > 0 ? std::min(seconds, limits.secondsForEach.value_or(seconds)) : 0,
               VisitKind::Search);
}

double Schedule::secondsOfRevisit(const Unit &unit, double left) const {
  const double allowed = limits.secondsForEach ? *limits.secondsForEach - unit.spent : left;
  // While it gains, other units and jobs should soon hear of that.
  const double longest = std::max(greatestShareOfVisit * limits.seconds, unit.barrenSeconds / 2);
  const double wanted = std::max(std::min(growth * unit.spent, longest), usualRevisit);
  const double seconds = std::min({wanted, usableShare * left, allowed});
  return seconds >= std::max(wanted / 8, shortestRevisit) ? seconds : 0;
}

double Schedule::promiseOf(const Unit &unit) const {
  double worth = worthOfHunt + worthOfGain * unit.recentGains +
                 std::sqrt(static_cast<double>(unit.last.distantGoals)) / 4;
  for (const model::ProbeId probe : unit.last.frontier)
    worth += (isOpen(probe) ? 1 : worthOfOwnGoal) / (1 + sieges.at(probe) / patience);
  return worth / (usualRevisit + unit.barrenSeconds);
}

std::optional<Schedule::Visit> Schedule::revisit(double left) {
  const auto offerOf = [&](const Unit &unit) {
    const bool isOffered = unit.last.wasCut && (!unit.isRunning || unit.last.takesHelp) &&
                           secondsOfRevisit(unit, left) > 0;
    return isOffered ? unit.promise / (1 + unit.isRunning + unit.helpers) : 0;
  };
  while (limits.revisits && !units.empty()) {
    const auto best = std::ranges::max_element(units, {}, offerOf);
    if (offerOf(*best) == 0)
      break;
    const double promise = promiseOf(*best);
    if (std::exchange(best->promise, promise) <= promise * staleness)
      return begin(best - units.begin(), secondsOfRevisit(*best, left),
                   best->isRunning ? VisitKind::Help : VisitKind::Search);
  }
  return std::nullopt;
}

double Schedule::secondsToPolish(const Unit &unit) {
  if (unit.isPolished || (unit.last.roughTests == 0 && !unit.hasNews))
    return 0;
  return secondsToStartPolish + secondsToPolishTest * static_cast<double>(unit.last.roughTests);
}

double Schedule::secondsToPolishAll() const {
  double seconds = 0;
  for (const Unit &unit : units)
    seconds += secondsToPolish(unit);
  return seconds / static_cast<double>(limits.jobs);
}

std::optional<Schedule::Visit> Schedule::polish(double left) {
  // What the small ones leave of their time goes to the large. But inputs that no test has yet
  // must not be lost.
  const auto orderOf = [](const Unit &unit) {
    const double seconds = secondsToPolish(unit);
    return std::tuple(seconds == 0 || unit.isRunning || unit.helpers > 0, !unit.hasNews, seconds);
  };
  const auto first = std::ranges::min_element(units, {}, orderOf);
  if (first == units.end() || std::get<0>(orderOf(*first)) || left < secondsToStartPolish)
    return std::nullopt;
  const double seconds =
      usableShare * left * std::min(1.0, secondsToPolish(*first) / secondsToPolishAll());
  first->isPolished = true;
  return begin(first - units.begin(), seconds, VisitKind::Polish);
}

std::optional<Schedule::Visit> Schedule::next(double elapsed) {
  const double left = limits.seconds - reserved - elapsed;
  const double leftToSearch =
      left - std::min(secondsToPolishAll(), greatestShareOfPolish * limits.seconds);
  const bool hasFirstVisit = visited < units.size();
  if (visited < publicUnits ||
      (hasFirstVisit && elapsed > shareBeforeInternalUnits * limits.seconds))
    return firstVisit(std::max(leftToSearch, left / 2));
  if (!isPolishing)
    if (const std::optional<Visit> visit = revisit(leftToSearch))
      return visit;
  // An internal unit waits for what the public ones cover.
  if (hasFirstVisit && std::any_of(units.begin(), units.begin() + publicUnits,
                                   [](const Unit &unit) { return unit.isRunning; }))
    return std::nullopt;
  if (hasFirstVisit)
    return firstVisit(std::max(leftToSearch, left / 2));
  isPolishing |= running == 0 || leftToSearch < usualRevisit;
  return isPolishing ? polish(left) : std::nullopt;
}

void Schedule::finish(const Visit &visit, Yield yield) {
  Unit &unit = units[visit.unit];
  --running;
  unit.spent += yield.seconds;
  if (visit.kind == VisitKind::Help) {
    --unit.helpers;
    unit.hasNews |= yield.gained > 0;
    unit.barrenSeconds += yield.gained > 0 ? 0 : yield.seconds;
    return;
  }
  unit.isRunning = false;
  unit.barrenSeconds = yield.gained > 0 ? (unit.barrenSeconds + yield.seconds) / 2
                                        : unit.barrenSeconds + yield.seconds;
  // A first visit gains whatever is easy, which says little of the next.
  unit.recentGains =
      unit.recentGains / 3 + static_cast<double>(yield.gained) / (visit.number == 0 ? 8 : 1);
  for (const model::ProbeId probe : yield.frontier)
    sieges[probe] += yield.seconds;
  unit.last = std::move(yield);
  unit.promise = promiseOf(unit);
}

} // namespace rbt::search

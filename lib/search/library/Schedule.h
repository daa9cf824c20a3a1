// Shares one budget among many units. Each has a short first visit. Later visits go to the units
// that stand before open goals and have lately covered some. The last ones polish the suites.
#pragma once

#include "rbt/model/Probes.h"

#include <functional>
#include <optional>
#include <unordered_map>

namespace rbt::search {

enum class VisitKind {
  Search,
  /// Beside another job's visit of the unit. It only finds inputs for the next one.
  Help,
  /// No search: it chooses the unit's tests afresh, and makes them simple.
  Polish,
  /// No search: it runs the stored tests, before any other visit.
  Replay,
};

/// For one thread at a time. Units go by their positions, and the internal ones come last.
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
    /// How many began before it.
    unsigned number = 0;
    VisitKind kind = VisitKind::Search;
  };
  /// What a visit has shown of its unit.
  struct Yield {
    double seconds = 0;
    /// The goals that it was the first to cover.
    std::size_t gained = 0;
    /// The search would have gone on.
    bool wasCut = false;
    bool takesHelp = false;
    /// The goals that it seeks: those whose conditions it has reached, and how many others.
    std::vector<model::ProbeId> frontier;
    std::size_t distantGoals = 0;
    /// The tests that a last visit would improve.
    std::size_t roughTests = 0;
  };

  /// `sizes` has the number of each unit's goals. `isOpen` says whether no unit has covered one.
  Schedule(const std::vector<std::size_t> &sizes, std::size_t internalUnits, Limits limits,
           std::function<bool(model::ProbeId)> isOpen);

  /// None when nothing is worth starting before a visit that is running has finished.
  std::optional<Visit> next(double elapsed);
  void finish(const Visit &visit, Yield yield);
  /// Keeps that long free at the end, for writing the results.
  void reserve(double seconds) { reserved = seconds; }

private:
  struct Unit {
    /// Its part of the first visits' time, on average 1.
    double weight = 1;
    Yield last;
    double spent = 0;
    /// Since it last covered what no unit had, roughly.
    double barrenSeconds = 0;
    double recentGains = 0;
    /// No less than `promiseOf` gives now.
    double promise = 0;
    unsigned visits = 0;
    unsigned helpers = 0;
    bool isRunning = false;
    bool hasNews = false;
    bool isPolished = false;
  };

  Visit firstVisit(double left);
  std::optional<Visit> revisit(double left);
  std::optional<Visit> polish(double left);
  Visit begin(std::size_t position, double seconds, VisitKind kind);
  double secondsOfRevisit(const Unit &unit, double left) const;
  double promiseOf(const Unit &unit) const;
  static double secondsToPolish(const Unit &unit);
  double secondsToPolishAll() const;

  const Limits limits;
  const std::function<bool(model::ProbeId)> isOpen;
  std::vector<Unit> units;
  const std::size_t publicUnits;
  std::size_t visited = 0;
  std::size_t running = 0;
  bool isPolishing = false;
  double reserved = 0;
  /// The seconds of the visits that have ended before each goal.
  std::unordered_map<model::ProbeId, double> sieges;
};

} // namespace rbt::search

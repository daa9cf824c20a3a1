// How much of its time or its runs one unit has used.
#pragma once

#include "library/Purses.h"
#include "rbt/search/Search.h"

#include <llvm/ADT/ScopeExit.h>

#include <algorithm>

namespace rbt::search {

using execute::Clock;
using execute::Seconds;

inline Clock::time_point after(double seconds) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(Seconds(seconds));
}

/// With --runs alone no decision may depend on the clock, so effort is then an estimate of the
/// seconds that the work would take.
class Budget {
public:
  Budget(const Options &options, const std::atomic<bool> &interrupted)
      : seconds(options.seconds || options.runs ? options.seconds : defaultUnitSeconds),
        runs(options.runs.value_or(~std::uint64_t{0})), interrupted(interrupted),
        end(seconds ? after(*seconds) : Clock::time_point::max()) {}

  bool isTimed() const { return seconds.has_value(); }
  bool isSpent() const { return interrupted || runsLeft() == 0 || Clock::now() >= end; }
  Clock::time_point deadline() const { return end; }
  std::uint64_t runsLeft() const { return runs - std::min(runs, executed); }
  std::uint64_t executions() const { return executed; }

  double elapsed() const { return Seconds(Clock::now() - start).count(); }
  double effort() const { return isTimed() ? elapsed() : estimate; }
  /// The effort that the whole budget allows, roughly.
  double total() const { return seconds.value_or(static_cast<double>(runs) * secondsPerTest); }

  /// Of the time or of the runs, whichever is nearer its end.
  double shareUsed() const {
    return std::max(isTimed() ? elapsed() / *seconds : 0,
                    static_cast<double>(executed) / static_cast<double>(runs));
  }

  /// The end of a task that may take a share of the whole budget, even once that is spent.
  Clock::time_point allowance(double share, double leastSeconds) const {
    return isTimed() ? std::min(after(std::max(total() * share, leastSeconds)), latestAllowance)
                     : Clock::time_point::max();
  }
  /// For a unit whose overtime is taken from others.
  void shareWithOthers(Purses &shared, double overtime) {
    purses = &shared;
    latestAllowance = after(total() + overtime);
  }
  bool isShared() const { return purses != nullptr; }
  bool allows(Pursuit pursuit, double needed = 0) const {
    return !purses || purses->allow(pursuit, needed);
  }
  /// As the other, but while the pursuit is within its share the visit's end does not cut it short.
  Clock::time_point allowance(Pursuit pursuit, double share, double leastSeconds) const {
    return std::max(allowance(share, leastSeconds), purses && allows(pursuit)
                                                        ? after(purses->grant(leastSeconds))
                                                        : Clock::time_point::min());
  }
  /// The time for which the result lives is charged to the pursuit.
  [[nodiscard]] auto pursue(Pursuit pursuit) const {
    return llvm::make_scope_exit([this, pursuit, begun = Clock::now()] {
      if (purses)
        purses->charge(pursuit, Seconds(Clock::now() - begun).count());
    });
  }

  void chargeBatch(std::uint64_t tests, bool traced) {
    executed += tests;
    estimate += secondsPerBatch + static_cast<double>(tests) * secondsPerTest * (traced ? 8 : 1);
  }
  void chargeEstimate(double estimatedSeconds) { estimate += estimatedSeconds; }

private:
  static constexpr double secondsPerTest = 2e-7;
  static constexpr double secondsPerBatch = 2e-5;

  std::optional<double> seconds;
  std::uint64_t runs;
  const std::atomic<bool> &interrupted;
  Clock::time_point start = Clock::now();
  Clock::time_point end;
  Clock::time_point latestAllowance = Clock::time_point::max();
  Purses *purses = nullptr;
  std::uint64_t executed = 0;
  double estimate = 0;
};

/// How many tests to put into a batch, so that it takes about as long as it should.
struct BatchSize {
  std::size_t tests = 0;
  std::size_t least = 0;

  void adapt(bool wasQuick) {
    tests = std::clamp<std::size_t>(wasQuick ? tests * 3 / 2 : tests * 2 / 3, least, RBT_MAX_BATCH);
  }
};

} // namespace rbt::search

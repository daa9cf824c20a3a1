// Some work cannot be cut to the length of a short visit: a hang takes a whole timeout to confirm.
// Under one budget for all units, each such pursuit has a share of the run instead.
#pragma once

#include "rbt/execute/Executor.h"

#include <array>
#include <atomic>

namespace rbt::search {

enum class Pursuit { Proofs, Hangs, Depth, Shrinking };

/// For any thread.
class Purses {
public:
  Purses(execute::Clock::time_point start, double seconds, std::size_t jobs)
      : start(start), seconds(seconds), jobs(static_cast<double>(jobs)) {}

  /// Whether the pursuit is within its share so far, and the run has that long left.
  bool allow(Pursuit pursuit, double needed) const;
  void charge(Pursuit pursuit, double cost) { spent[static_cast<std::size_t>(pursuit)] += cost; }
  /// The longer no unit covers anything new, the more goes to proofs.
  void noteGain() { lastGain = elapsed(); }
  /// The seconds that one piece of work may take if it asks for `wanted`.
  double grant(double wanted) const;

private:
  double elapsed() const { return execute::Seconds(execute::Clock::now() - start).count(); }
  double shareOf(Pursuit pursuit) const;

  const execute::Clock::time_point start;
  const double seconds;
  const double jobs;
  std::array<std::atomic<double>, 4> spent{};
  std::atomic<double> lastGain = 0;
};

} // namespace rbt::search

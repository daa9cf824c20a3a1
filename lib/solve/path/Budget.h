// What one answer may cost.
#pragma once

#include "Interruption.h"
#include "SolverMemory.h"
#include "rbt/solve/Answer.h"

#include <algorithm>
#include <memory>

namespace rbt::solve::path {

inline constexpr unsigned highestLevel = 4;

/// Thrown by work that cannot stop half way when the budget is spent.
struct OutOfBudget {};

struct Budget {
  explicit Budget(const Effort &effort)
      : level(std::min(effort.level, highestLevel)), seed(effort.seed), deadline(effort.deadline),
        interruption(std::make_shared<Interruption>(effort.interrupted)),
        work(std::int64_t{60'000} << 3 * level), workLeft(4 * work) {}

  /// The same limits, with no work spent.
  Budget afresh() const {
    Budget whole = *this;
    whole.workLeft = 4 * work;
    return whole;
  }

  /// None without a deadline.
  std::optional<std::chrono::milliseconds> timeLeft() const {
    if (!deadline)
      return std::nullopt;
    return std::chrono::ceil<std::chrono::milliseconds>(*deadline -
                                                        std::chrono::steady_clock::now());
  }
  bool isLate() const {
    return interruption->hasHappened() ||
           (deadline && std::chrono::steady_clock::now() >= *deadline);
  }
  /// Other units' use of memory counts too, so without a deadline, where answers must repeat, it
  /// is not limited.
  bool isSpent() const { return isLate() || (deadline && SolverMemory::isExhausted()); }
  void check() const {
    if (isSpent())
      throw OutOfBudget();
  }

  unsigned level;
  std::uint64_t seed;
  std::optional<std::chrono::steady_clock::time_point> deadline;
  std::shared_ptr<Interruption> interruption;
  /// What each query may spend, in Z3's units, which do not depend on the machine's speed.
  std::int64_t work;
  /// What all the queries of the answer may still spend together.
  mutable std::int64_t workLeft;
};

} // namespace rbt::solve::path

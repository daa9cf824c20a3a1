// After the search: the units' tests get their observers, and are tried on mutants.
#pragma once

#include "../UnitContext.h"
#include "../library/UnitResult.h"

namespace rbt::search {

/// Of a budget that the units share.
double shareOfSharpening(const Options &options, const model::Program &program);

/// Why the tests are tried on no mutant, though the options ask for that. Or else empty.
std::string obstacleToMutants(const Options &options, const model::Program &program);

struct Sharpening {
  struct Unit {
    std::uint32_t index = 0;
    UnitResult *result = nullptr;
    /// Passing inputs that are no tests.
    std::vector<Words> spare;
  };

  const Options &options;
  const Target &target;
  const Rerun &rerun;
  /// Gives a context its stored tests.
  std::function<void(UnitContext &)> prepare;
  const std::atomic<bool> &interrupted;
  std::size_t jobs = 1;
  /// Where the units share a budget.
  std::optional<Clock::time_point> deadline;
  /// Whether any unit's test may kill a mutant for all.
  bool isOneSearch = false;

  void run(std::vector<Unit> units) const;
};

} // namespace rbt::search

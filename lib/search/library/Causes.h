// Which of the failures that have one cause shows it best.
#pragma once

#include "../Target.h"
#include "rbt/model/Causes.h"

#include <mutex>

namespace rbt::search {

/// What it takes to understand a failing test. Less is better.
struct WitnessCost {
  /// Beside the one under test. A failing allocation counts as one.
  std::size_t calls = 0;
  bool isInCallee = false;

  auto operator<=>(const WitnessCost &) const = default;
};
WitnessCost witnessCost(const Target &target, const model::Unit &unit,
                        const model::Failure &failure, const model::Value &input);

/// The causes that some unit of the run has a shrunk test of. For any thread.
class KnownCauses {
public:
  explicit KnownCauses(const model::ProbeTable &probes) : probes(probes) {}

  void add(const model::Failure &failure, WitnessCost cost);
  /// That of its best test. None for a cause that is new.
  std::optional<WitnessCost> costOf(const model::Failure &failure) const;

private:
  const model::ProbeTable &probes;
  mutable std::mutex mutex;
  std::vector<std::pair<model::Failure, WitnessCost>> causes;
};

} // namespace rbt::search

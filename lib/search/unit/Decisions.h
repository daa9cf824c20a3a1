// MC/DC as Clang measures it: unique cause, where a condition that a short circuit skips matches
// either value. Only decisions of two or more conditions count.
#pragma once

#include "../UnitContext.h"

#include <map>

namespace rbt::search {

/// One way through a decision.
struct DecisionPath {
  /// 'T', 'F' or '-' for each condition.
  std::string conditions;
  bool outcome = false;
  /// The outcome probes, in the order of evaluation.
  std::vector<ProbeId> outcomes;
};

/// A condition, with the pairs of paths that show its independence.
struct IndependentCondition {
  AtomId atom = noId;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
};

class Decisions {
public:
  /// A decision with more ways through it has no MC/DC goals, and a note says so.
  static constexpr std::size_t maxPaths = 2048;

  Decisions() = default;
  Decisions(const model::ProbeTable &probes, const std::vector<model::BodyId> &bodies);

  /// The indices in `paths` of the evaluations that a trace completes.
  std::vector<std::uint32_t> pathsIn(std::span<const Log> trace) const;

  std::vector<DecisionPath> paths;
  std::vector<IndependentCondition> conditions;
  std::vector<model::Place> tooLarge;

private:
  struct Position {
    const model::Decision *decision = nullptr;
    std::int32_t condition = 0;
  };

  void add(const model::ProbeTable &probes, const model::Decision &decision);

  std::map<AtomId, Position> positions;
  std::map<std::pair<const model::Decision *, std::string>, std::uint32_t> pathIndices;
};

} // namespace rbt::search

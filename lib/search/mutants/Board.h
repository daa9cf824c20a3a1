// The mutants of some code, and what the tests have shown of each. Any thread may use it.
#pragma once

#include "../UnitContext.h"

namespace rbt::search {

/// Twice a probe's id for the mutant that drops its statement, changes its sign or never takes its
/// outcome. One more, on a true outcome, for `<` in place of `<=` and so on.
using MutantId = std::uint32_t;

class MutantBoard {
public:
  using Fate = model::Mutant::Status;

  MutantBoard(const model::ProbeTable &table, std::span<const model::BodyId> bodies);

  /// Those that are not killed, and that a run with these hits might tell from the original.
  std::vector<MutantId> liveAmong(std::span<const execute::Hit> hits) const;
  std::size_t countLiveIn(std::span<const model::BodyId> bodies) const;
  Fate fateOf(MutantId id) const { return fates[id]; }
  /// Never lowers it.
  void raise(MutantId id, Fate fate);

  rbt_trial trialOf(MutantId id) const;
  model::Mutant describe(MutantId id) const;
  /// Those of the bodies that no earlier call has given. For one thread.
  std::vector<model::Mutant> takeThoseOf(std::span<const model::BodyId> bodies);

private:
  bool isLive(MutantId id) const { return exists[id] && fates[id] != Fate::Killed; }

  const model::ProbeTable &table;
  std::vector<bool> exists;
  std::vector<std::atomic<Fate>> fates;
  std::map<model::BodyId, std::vector<MutantId>> byBody;
};

} // namespace rbt::search

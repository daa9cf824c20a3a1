// Learns checksums from the perturbations that an Influence runs anyway. An equality is suspect
// when a few neighbouring scalars move one operand and many move the other, or when many move the
// only one that moves. Only then are tests run for it: each way of reading the scalars is tried
// out.
#pragma once

#include "../directed/Trace.h"
#include "Mender.h"

#include <llvm/ADT/MapVector.h>

#include <utility>

namespace rbt::search {

class Influence;

class ChecksumFinder {
public:
  explicit ChecksumFinder(Campaign &campaign)
      : mender(campaign.context, campaign.shape), campaign(campaign) {}

  /// Chooses the evaluations to watch while the input of `trace` is perturbed.
  void begin(const Trace &trace);
  /// `logs` are of the campaign's last run, and of one step of the move.
  void observe(std::uint32_t move, std::span<const Log> logs);
  /// Gives the mender the checksums that pass their trial.
  void conclude(const Influence &influence);

  /// An input that is worth perturbing for what it may show of a checksum, and for nothing else.
  std::optional<Words> takeExample() { return std::exchange(example, std::nullopt); }

  struct Effect {
    std::uint32_t move = 0;
    bool movesLeft = false;
    bool movesRight = false;
    /// What it adds to the operands' difference. For bytes it has no meaning but its identity.
    std::int64_t change = 0;
  };
  struct Suspect {
    /// Its index in the trace, and among the evaluations of its atom.
    std::size_t index = 0;
    std::uint32_t ordinal = 0;
    Operands operands;
    std::vector<Effect> effects;
  };

  /// Has the checksums that were found.
  ChecksumMender mender;

private:
  /// An atom is looked at ever more rarely, so that code without checksums pays next to nothing.
  struct Schedule {
    std::uint64_t sightings = 0;
    std::uint64_t nextLook = 0;
    unsigned failedTrials = 0;
    unsigned examples = 0;
  };
  /// The first and the last evaluation of an atom.
  struct Watched {
    llvm::SmallVector<Suspect, 2> suspects;
    std::uint32_t evaluations = 0;
  };

  bool isWorthALook(const Log &log);
  bool looksLikeChecksum(const Influence &influence, const Suspect &suspect) const;
  void seekExample(const Influence &influence, AtomId atom);

  Campaign &campaign;
  llvm::DenseMap<AtomId, Schedule> schedules;
  /// In the order of the trace.
  llvm::MapVector<AtomId, Watched> watched;
  std::optional<Words> example;
};

} // namespace rbt::search

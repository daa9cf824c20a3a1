// The cheap directed step, taken once for each new input: every condition that it evaluates is
// turned the other way, and brought to its boundary, by copying operands and by linear solving.
#pragma once

#include "Influence.h"

namespace rbt::search {

class Flips {
public:
  Flips(Campaign &campaign, ChecksumFinder &finder) : campaign(campaign), finder(finder) {}

  void flipConditionsOf(Influence &influence);

  /// The way by which `stuck` came to the atom may rule its open outcome out. So the condition just
  /// before it is flipped in another input, which then arrives with other operands.
  void findAnotherWayTo(AtomId atom, const Trace &stuck);

private:
  /// Gives the last open evaluation that no input bears on, if there is one.
  std::optional<std::size_t> flip(Influence &influence);
  bool isWorthFlipping(std::uint64_t path, std::uint32_t turn);

  Campaign &campaign;
  ChecksumFinder &finder;
  /// Which ways to a condition have been flipped at their end, by hash.
  std::vector<bool> flippedPaths = std::vector<bool>(1 << 22);
  /// How often each outcome has been flipped after each other outcome, by hash.
  std::vector<std::uint8_t> flippedTurns = std::vector<std::uint8_t>(1 << 16);
};

/// Keeps each guard of the contract true, and swings the distance between its sides.
void vibrateGuards(Campaign &campaign, const Influence &influence);

} // namespace rbt::search

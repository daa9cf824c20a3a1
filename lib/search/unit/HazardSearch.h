// Steers at the operations that can go wrong, as the unit's own campaign does at branches. It is a
// campaign apart because such an operation mostly stays open for good, and to log its operands all
// the time would slow the search for goals.
#pragma once

#include "Explorer.h"

namespace rbt::search {

class HazardSearch {
public:
  HazardSearch(Campaign &main, Goals &goals, Checker &checker, Failures &failures)
      : main(main),
        campaign(main.context, goals, checker, failures, Region::InsidePre, Focus::Operations) {}

  /// Takes the main campaign's discoveries, works a little, and gives back its own.
  void step();
  /// Whether an operation that has been reached is neither proved safe nor known to fail.
  bool hasWork();
  bool hasUrgentWork() const { return explorer.hasUrgentWork(); }

  Campaign &main;
  Campaign campaign;

private:
  Explorer explorer{campaign};
  /// How many entries of each corpus the other campaign has been offered.
  std::size_t taken = 0;
  std::size_t given = 0;
};

} // namespace rbt::search

// Finds out whether a suspect evaluation is a seal, by trying each reading that its effects allow.
#pragma once

#include "Influence.h"

namespace rbt::search {

enum class TrialOutcome {
  /// Its effects are not those of a seal, and no test was run.
  Dismissed,
  Failed,
  /// The sealer has it now.
  Proven,
};

TrialOutcome tryAsSeal(Campaign &campaign, Sealer &sealer, const Influence &influence,
                       const SealFinder::Suspect &suspect);

} // namespace rbt::search

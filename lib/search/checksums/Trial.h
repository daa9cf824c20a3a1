// Finds out whether a suspect evaluation is a checksum, by trying each reading that its effects
// allow.
#pragma once

#include "../directed/Influence.h"

namespace rbt::search {

enum class TrialOutcome {
  /// Its effects are not those of a checksum, and no test was run.
  Dismissed,
  Failed,
  /// The mender has it now.
  Proven,
};

TrialOutcome tryAsChecksum(Campaign &campaign, ChecksumMender &mender, const Influence &influence,
                           const ChecksumFinder::Suspect &suspect);

} // namespace rbt::search

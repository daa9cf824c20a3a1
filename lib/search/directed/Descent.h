// Descent on branch distance, for conditions that are not linear in any input.
#pragma once

#include "Influence.h"

namespace rbt::search {

/// Moves the input until the outcome happens or no move brings it nearer.
void descend(Campaign &campaign, Influence &start, const OpenOutcome &goal);

} // namespace rbt::search

// The cheap directed step, taken once for each new input: every condition that it evaluates is
// turned the other way, and brought to its boundary, by copying operands and by linear solving.
#pragma once

#include "Influence.h"

namespace rbt::search {

void flipConditions(Campaign &campaign, Influence &influence);

/// Keeps each guard of the contract true, and swings the distance between its sides.
void vibrateGuards(Campaign &campaign, const Influence &influence);

} // namespace rbt::search

// When two failures have one cause.
#pragma once

#include "rbt/model/Failure.h"
#include "rbt/model/Probes.h"

namespace rbt::model {

/// How the note starts that an internal unit has in place of a failure.
constexpr std::string_view directCallNote = "a direct call went wrong";
/// How the note on one that has gone starts.
constexpr std::string_view knownFailureNote = "the known failure";

bool holds(const Body &body, const Place &place);

/// Of two failures of one unit.
bool haveSameCause(const Failure &a, const Failure &b);

/// Of the failures of two units. Only what goes wrong at a known place in the code can be shared:
/// two functions that break one invariant have a fault each.
bool haveSameCauseAcrossUnits(const ProbeTable &probes, const Failure &a, const Failure &b);

} // namespace rbt::model

#pragma once

#include "Runner.h"
#include "rbt/spec/Sequences.h"

namespace rbt::search::sequences {

/// Unfolds a schema that leaves nothing to choose, one call at a time. A prefix that fails or is
/// inconclusive gives its verdict to every sequence that starts with it, and one that leaves a
/// state already seen at the same point of the schema takes the verdicts found there.
///
/// The tally is short of the schema's count if the budget ended. There is none if it became clear
/// that the budget would, while enough of it was left to sample instead.
std::optional<Tally> walk(Runner &runner, const spec::Schema &schema);

} // namespace rbt::search::sequences

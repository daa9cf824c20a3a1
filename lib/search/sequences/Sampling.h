#pragma once

#include "Runner.h"
#include "rbt/spec/Sequences.h"

namespace rbt::search::sequences {

struct Sample {
  /// Each sequence that was tried counts once, with the greatest outcome of its trials.
  Tally tally;
  std::uint64_t trials = 0;
};

/// Tries whole sequences, spread evenly over the schema in an order that the seed decides, until
/// `wanted` trials are made or the budget ends. None is tried twice before all have been tried.
/// Free arguments are chosen call by call, and again where `pre` refuses them.
Sample sample(Runner &runner, const spec::Schema &schema, std::uint64_t wanted);

} // namespace rbt::search::sequences

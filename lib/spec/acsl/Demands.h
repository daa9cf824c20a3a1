// What a precondition demands of values, so that inputs can be built to meet it.
#pragma once

#include "rbt/spec/Process.h"

namespace rbt::spec::acsl {

/// Fills in the intervals of `process.memory`, and the arrangement and interval of each footprint's
/// elements. What it does not recognise is left to the search.
void inferDemands(const model::Program &program, Process &process);

} // namespace rbt::spec::acsl

// How much memory a precondition wants behind each pointer, read from its `\valid`s at any depth
// of predicates.
#pragma once

#include "rbt/spec/Process.h"

namespace rbt::spec::acsl {

/// Fills in the footprints of `process.memory` and which of them are separated, or its obstacle.
/// `frames` are the Op::Preserved of its `assigns`, which give a size where no `\valid` does.
void inferFootprints(const model::Program &program, Process &process,
                     const std::vector<ExprPtr> &frames);

} // namespace rbt::spec::acsl

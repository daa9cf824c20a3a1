// The assertions and loop annotations in the bodies of functions.
#pragma once

#include "Contract.h"

namespace rbt::spec::acsl {

/// Adds the claims of an annotation in a body to the specification. What cannot be run is a note on
/// the function's process, or a warning if it has none.
void lowerClaims(const model::Program &program, Specification &specification, Lowering &lowering,
                 const ParsedAnnotation &parsed);

} // namespace rbt::spec::acsl

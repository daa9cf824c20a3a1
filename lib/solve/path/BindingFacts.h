// What follows from the way in which the plan has bound a contract's variables.
#pragma once

#include "Precondition.h"

namespace rbt::solve::path {

/// That pointers are not null, that lengths lie within their bounds, and that the elements which
/// every valid input has lie within theirs.
std::vector<Given> givenByBinding(const spec::Specification &specification, const model::Unit &unit,
                                  Inputs &inputs);

} // namespace rbt::solve::path

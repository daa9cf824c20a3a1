// What follows from the way in which the program holds a SOFL process's variables.
#pragma once

#include "Precondition.h"

namespace rbt::solve::path {

/// That pointers are not null, that lengths lie within their bounds, and that the elements which
/// every valid input has lie within theirs.
std::vector<Given> givenByBinding(const spec::Specification &specification,
                                  const spec::Process &process, const model::Program &program,
                                  Inputs &inputs);

} // namespace rbt::solve::path

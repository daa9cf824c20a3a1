// rbt init: a specification file with a process for each function, for its user to fill in.
#pragma once

#include "rbt/model/Program.h"

#include <string>

namespace rbt::plan {

/// Covers the functions that would be units with no specification, less those that have a
/// contract already. The text is valid as it stands, and demands nothing of the results.
/// Throws InputError when there is no such function.
std::string draftSpecification(const model::Program &program);

} // namespace rbt::plan

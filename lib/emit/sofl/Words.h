// From a specification's values to those of an input's shape, which a placement can then build.
#pragma once

#include "../code/Code.h"

namespace rbt::emit {

/// Builds the placement from `value`, which is code of its type's representation. The test is
/// rejected where the program's type cannot hold the value.
void buildComputed(Code &code, CallSite &site, const Placement &placement,
                   const std::string &value);

/// Ends the test as inconclusive where `condition` holds.
void rejectIf(Code &code, const std::string &condition);

} // namespace rbt::emit

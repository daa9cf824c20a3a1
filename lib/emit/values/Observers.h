#pragma once

#include "../code/Datum.h"

namespace rbt::emit {

/// Gives what it sees of the object to rbt_output in a harness, and compares it with the recorded
/// value in an export. `object` is evaluated more than once. `count` is the number of Elements.
void observe(Code &code, const Observer &observer, const std::string &object, Datum recorded,
             const std::string &count = "");

} // namespace rbt::emit

#pragma once

#include "rbt/report/Results.h"

namespace rbt::report {

/// For people: each long buffer of bytes among the inputs becomes a string, not a list of numbers.
Results withBytesAsText(Results results);

} // namespace rbt::report

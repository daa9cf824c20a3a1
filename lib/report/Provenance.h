// What was tested, by what, and for how long.
#pragma once

#include "Wording.h"

namespace rbt::report {

/// rbt's version, the compilers, the target, the flags kept and left out, the seed and the budget.
std::vector<Fact> provenanceOf(const Results &results);

/// The same in one sentence, without the flags that were kept.
std::string provenanceLine(const Results &results);

} // namespace rbt::report

// From what each unit found by itself to the report of the library: one failure for each cause, and
// each goal covered if any unit's kept test covers it.
#pragma once

#include "../Target.h"
#include "UnitResult.h"

namespace rbt::search {

/// The reports, in the same order. A failure that another unit shows better leaves a note in place
/// of its test. So does any failure of an internal unit.
std::vector<model::UnitReport> settle(const Target &target, std::vector<UnitResult> results);

} // namespace rbt::search

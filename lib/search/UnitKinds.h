// For each kind of unit, what it is searched for and by which strategies.
#pragma once

#include "unit/UnitSearch.h"

namespace rbt::search {

/// Throws execute::StartFailure.
UnitResult searchUnit(UnitContext &context, const UnitTask &task);

} // namespace rbt::search

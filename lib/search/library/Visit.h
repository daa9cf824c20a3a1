// One turn of one unit's search, and how its result joins those of the unit's earlier turns.
#pragma once

#include "../unit/UnitSearch.h"

namespace rbt::search {

struct VisitOutcome {
  UnitResult result;
  /// The search would have gone on.
  bool wasCut = false;
};

/// A unit that is not searched gives a result that says why. `hasTime` is false for a first visit
/// that comes after the budget's end.
VisitOutcome payVisit(UnitContext &context, const UnitTask &task, bool hasTime);

/// The unit's result after both visits.
UnitResult afterRevisit(UnitResult earlier, UnitResult later);

/// Moves into `memory` the inputs and failures that a visit beside the unit's own has found.
void takeFindings(UnitMemory &memory, UnitMemory helper);

} // namespace rbt::search

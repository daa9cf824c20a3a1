// The search of the units that are made of several calls.
#pragma once

#include "../unit/UnitSearch.h"

namespace rbt::search {

/// For a schema or a law. Throws execute::StartFailure.
model::UnitReport searchSequences(UnitContext &context, const UnitTask &task);

/// Says of each failure that was found from directly set state whether the histories that
/// --sequences explored lead to it too. It says nothing where none were explored.
void linkHistories(const Target &target, model::Report &report);

} // namespace rbt::search

#pragma once

#include "../Target.h"
#include "rbt/model/Report.h"

namespace rbt::search {

/// Gives each unit its process's comment, and its requirement ids with their scenarios' goals.
void traceRequirements(const Target &target, model::Report &report);

} // namespace rbt::search

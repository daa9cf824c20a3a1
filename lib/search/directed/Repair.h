// Keeps earlier conditions true: an input that leaves its parent's path too soon, at a sum or
// a length for instance, is put back on it by solving that condition for another input.
#pragma once

#include "Influence.h"

namespace rbt::search {

/// Runs the candidates, and mends those that leave the parent's path before evaluation `index`.
void runWithRepair(Campaign &campaign, const Influence &parent, std::vector<Words> candidates,
                   std::size_t index, std::string_view wonBy);

} // namespace rbt::search

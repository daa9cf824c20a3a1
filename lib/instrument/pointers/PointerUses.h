// What a function does with pointers, so that a harness can give them memory of the right kind.
#pragma once

#include "declarations/Declarations.h"
#include "pointers/PointerGraph.h"

namespace rbt::instrument {

void findPointerUses(const Evaluation &evaluation, Declarations &declarations, PointerGraph &graph);

} // namespace rbt::instrument

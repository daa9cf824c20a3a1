// What only another machine's compiler can parse: its assembly, and its attributes.
#pragma once

#include "parse/Expansion.h"

namespace rbt::instrument {

/// Rewrites them in place as what Clang takes here. Every token keeps its offset.
void blankForeignSyntax(Expansion &expansion);

} // namespace rbt::instrument

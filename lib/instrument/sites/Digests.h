#pragma once

#include "parse/Expansion.h"

#include <vector>

namespace rbt::instrument {

/// For each definition, a digest of its tokens and of all that lie in none of them. A line's number
/// and a file's path do not count, even where a macro gives them.
std::vector<std::uint64_t> digestsOf(const Expansion &expansion,
                                     const std::vector<TextRange> &definitions);

} // namespace rbt::instrument

// Where two expansions of one source are different programs. Attributes that are only hints,
// pragmas, static assertions and the choice of a builtin make no difference.
#pragma once

#include "parse/Expansion.h"

#include <set>

namespace rbt::instrument {

/// In terms of indices of Expansion::tokens.
struct Differences {
  /// The tokens that the other expansion lacks, or has in another form.
  std::set<std::size_t> changed;
  /// The tokens after which the other has more.
  std::set<std::size_t> extended;

  bool empty() const { return changed.empty() && extended.empty(); }
};

Differences differencesOf(const Expansion &own, const Expansion &other);

} // namespace rbt::instrument

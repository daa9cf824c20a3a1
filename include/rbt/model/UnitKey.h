#pragma once

#include "rbt/model/Unit.h"

#include <llvm/Support/xxhash.h>

namespace rbt::model {

/// The number in the name of a unit's entry, rbt_unit_KEY. Unlike its index, it stays the same when
/// another file gains a unit, so its own file need not be compiled again.
inline std::uint64_t keyOf(const Unit &unit) { return llvm::xxh3_64bits(unit.name); }

} // namespace rbt::model

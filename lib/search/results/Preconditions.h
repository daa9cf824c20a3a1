// A precondition that would exclude a failure, found by trying the failing input's neighbours.
#pragma once

#include "../UnitContext.h"

namespace rbt::search {

enum class Sample { Passes, Fails, Other };

/// Runs inputs, and says what each did. It may stop early.
using Sampler = std::function<std::vector<Sample>(std::span<const Words>)>;

/// In the specification language. It is false of every sample that fails in the same way and true
/// of as many others as it can be. Empty when no simple condition is.
std::string suggestPrecondition(UnitContext &context, const Words &failing, const Sampler &sample);

} // namespace rbt::search

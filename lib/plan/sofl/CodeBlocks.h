// The user's own code in a refinement: `setup`, `teardown` and `observe`.
#pragma once

#include "Layouts.h"

namespace rbt::plan {

/// The block as the function's tests run it. Null when the code names something that only other
/// specified functions have. Throws InputError for an `observe` that cannot give its value.
UserCode *userCodeOf(Binder &binder, const spec::CodeBlock &block, model::FunctionId function);

/// A value that `observe` reads. `built` sets it, or else those of `setups` that name it; with
/// neither, a test does not choose it.
PlacementPtr placeObserved(Binder &binder, const Item &item, const UserCode *observe,
                           PlacementPtr built, const std::vector<UserCode *> &setups);

} // namespace rbt::plan

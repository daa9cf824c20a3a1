#pragma once

#include "rbt/prepare/Prepare.h"

namespace rbt::prepare {

/// For originOf.
void saveOrigin(const model::OutFolder &out, const Options &options);

} // namespace rbt::prepare

// CMSIS-SVD, in which a vendor lists a chip's registers.
#pragma once

#include "rbt/model/Program.h"

namespace rbt::prepare {

/// Sorted by address. Of several at one address it keeps the first.
std::vector<model::Register> readSvd(const std::string &path);

} // namespace rbt::prepare

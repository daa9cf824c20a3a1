// The words for an operation that went wrong.
#pragma once

#include "rbt_protocol.h"

#include <string>

namespace rbt::execute {

/// With its operands: "table[key % 101]: the index is 100, and may be 0 to 99".
std::string describeOperation(const std::string &text, const rbt_failed_operation &failed);

/// For the failure that has the clause `RBT_LEAK_CLAUSE`.
std::string describeLeak(const rbt_failed_operation &failed);

} // namespace rbt::execute

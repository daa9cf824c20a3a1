#pragma once

#include "rbt/execute/Executor.h"

namespace rbt::search {

/// A note for each kind of check that a limit kept some of the executor's tests from making.
std::vector<std::string> describeOmissions(const execute::Executor &executor);

} // namespace rbt::search

#pragma once

#include "TestWriter.h"

namespace rbt::emit {

/// The text of the tests. Those of one suite that differ only in numbers and strings become the
/// rows of a table, where the first of them would be. Each row is still a test of its own name.
std::string withTables(const std::vector<WrittenTest> &tests);

} // namespace rbt::emit

// A test that ends in an allowed exception, or in a deliberate exit, records that as its only
// output.
#pragma once

#include "rbt/model/Suite.h"

namespace rbt::model {

ShownValue thrownOutput(const std::string &type);

/// The type of the allowed exception that the test ends in, if it does.
std::optional<std::string> thrownBy(const Test &test);

ShownValue exitOutput(int status);

/// The status with which the test's call ends the process on purpose, if it does.
std::optional<int> exitedWith(const Test &test);

} // namespace rbt::model

// A test that ends in an allowed exception records its type as its only output.
#pragma once

#include "rbt/model/Suite.h"

namespace rbt::model {

ShownValue thrownOutput(const std::string &type);

/// The type of the allowed exception that the test ends in, if it does.
std::optional<std::string> thrownBy(const Test &test);

} // namespace rbt::model

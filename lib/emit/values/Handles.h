#pragma once

#include "../code/Code.h"

namespace rbt::emit {

/// Has the handle destroyed when the test ends, if `condition` is empty or holds now.
void destroyAtEnd(Code &code, const Destroyer &destroyer, const std::string &handle,
                  const std::string &condition = "");

} // namespace rbt::emit

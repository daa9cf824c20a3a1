#pragma once

#include <string_view>

namespace rbt::model {

/// A name also matches itself, whatever signs it holds, as in `operator[]`.
bool matchesGlob(std::string_view glob, std::string_view name);

} // namespace rbt::model

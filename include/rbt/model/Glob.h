#pragma once

#include <string_view>

namespace rbt::model {

/// A name also matches itself, whatever signs it holds, as in `operator[]`.
bool matchesGlob(std::string_view glob, std::string_view name);

/// Whether the glob has a `.` or a `/`, and fits the path or a folder on it from the start of any
/// of its parts.
bool matchesPath(std::string_view glob, std::string_view path);

} // namespace rbt::model

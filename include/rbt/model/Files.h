// Reading and writing whole files. Each function throws InputError with the path and the cause.
#pragma once

#include <string>
#include <string_view>

namespace rbt::model {

std::string readBytes(const std::string &path);

/// The file as UTF-8 with "\n" line ends and no byte order mark.
std::string readText(const std::string &path);

/// Makes the folders on the way. A reader sees the old content or the new, never a part.
void writeAtomically(const std::string &path, std::string_view content);

} // namespace rbt::model

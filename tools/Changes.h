#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace rbt::tools {

/// By absolute path, the lines of the working tree's tracked files that differ from the commit, or
/// follow lines that are gone. The repository is the working directory's. Throws InputError.
std::map<std::string, std::set<std::uint32_t>> linesChangedSince(const std::string &commit);

} // namespace rbt::tools

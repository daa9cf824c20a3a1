// A named constant often spells the text that it stands for: `kind == TOKEN_WHILE` is reached by
// "while", though the comparison of bytes lies far away, in a table or behind a hash.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rbt::generate {

/// The last word of each constant's name in a piece of source, in capitals and in small letters.
std::vector<std::string> keywordsIn(std::string_view source);

} // namespace rbt::generate

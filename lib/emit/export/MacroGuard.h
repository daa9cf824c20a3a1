// Generated code has the names that the compiler saw, after macros were replaced. In an exported
// test it follows the original source, whose macros must not replace them again.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rbt::emit {

/// A header that undefines each name in the texts that a user's macro could have.
std::string macroGuardFor(const std::vector<std::string_view> &texts);

} // namespace rbt::emit

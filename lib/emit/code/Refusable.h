// Generated code that the compiler may refuse lies under a file name that says whose it is.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>

namespace rbt::emit {

/// Followed by the key of a unit, or of a function that units share.
inline constexpr std::string_view unitFilePrefix = "rbt-unit-";

/// A macro with the file name of the unit that is being written.
inline constexpr std::string_view currentFileMacro = "RBT_CURRENT_FILE";

/// A macro that is defined, as the compiler's complaint, once that code has been refused.
inline std::string refusalMacro(std::uint64_t key) { return fmt::format("RBT_REFUSED_{}", key); }

} // namespace rbt::emit

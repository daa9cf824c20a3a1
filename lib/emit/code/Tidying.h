// Takes out of a reproducer's main what only a test framework, or code in several files, needs.
#pragma once

#include <string>

namespace rbt::emit {

/// The statements are those of a Code, and keep their meaning.
std::string tidied(const std::string &statements, bool isCxx, bool isExportedTest = false);

/// The same statements, with a cast to void of each variable that nothing uses.
std::string withoutUnusedVariables(const std::string &statements);

} // namespace rbt::emit

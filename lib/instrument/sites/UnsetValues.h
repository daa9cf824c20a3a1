// Checks that a variable has been set before it is read, and that a function gives its result.
#pragma once

#include "sites/Sites.h"

namespace rbt::instrument {

/// Follows the scalars that Clang cannot show to be set at each use, and whose address is never
/// taken. `block` is the function's body. The sanitized build looks for other unset values.
void checkUnsetVariables(const ParsedFile &file, const clang::FunctionDecl &function,
                         const clang::Stmt &block, BodySites &found);

/// For a function whose end can be reached.
void checkResult(const ParsedFile &file, const clang::FunctionDecl &function,
                 const clang::Stmt &block, BodySites &found);

} // namespace rbt::instrument

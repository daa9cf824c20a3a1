#pragma once

#include "sites/Sites.h"

namespace rbt::instrument {

/// Has the runtime told which type a va_arg is about to take, and whether the function tests what
/// it takes.
void checkVariableArgument(const ParsedFile &file, const clang::FunctionDecl &function,
                           const clang::VAArgExpr &taken, BodySites &found);

} // namespace rbt::instrument

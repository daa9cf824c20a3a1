#pragma once

#include "sites/Sites.h"

namespace rbt::instrument {

/// Has the runtime told which type a va_arg is about to take.
void checkVariableArgument(const ParsedFile &file, const clang::VAArgExpr &taken, BodySites &found);

} // namespace rbt::instrument

#pragma once

#include "Syntax.h"
#include "rbt/model/Program.h"

#include <functional>

namespace rbt::spec::acsl {

using IsTypeName = std::function<bool(const std::string &)>;

/// It goes on after a mistake. A comment of another tool, such as Doxygen's `@{`, has no contents.
Contents parse(const model::Annotation &annotation, const IsTypeName &isTypeName);

} // namespace rbt::spec::acsl

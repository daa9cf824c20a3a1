// Abstract values as the plain C and C++ values that the user's code blocks take and give.
#pragma once

#include "../code/Code.h"

namespace rbt::emit {

/// The type of a plain scalar: "long long", "double", "const char *"...
std::string plainScalarType(const Code &code, const spec::Type &type);

/// Code of the boxed value of a plain scalar.
std::string boxPlain(const Code &code, const spec::Type &type, const std::string &value);

/// Defines the variable `name` from a boxed value. A record is a struct, and a map's element has
/// `key` and `value`. A collection is a pointer with `name_len` beside it; in C++ it is a range
/// too.
void definePlain(Code &code, const spec::Variable &variable, const std::string &boxed);

} // namespace rbt::emit

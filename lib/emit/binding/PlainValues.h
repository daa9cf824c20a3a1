// Abstract values as the plain C and C++ values that the user's code blocks take and give.
#pragma once

#include "Binder.h"

namespace rbt::emit::binding {

/// Whether it is a number, a character, a truth value, an enumerator or a string.
bool isPlainScalar(const spec::Type &type);

/// The type of a plain scalar: "long long", "double", "const char *"...
std::string plainScalarType(const Binder &binder, const spec::Type &type);

/// Code of the boxed value of a plain scalar.
std::string boxPlain(const Binder &binder, const spec::Type &type, const std::string &value);

/// Defines the variable `name` from a boxed value. A record is a struct, and a map's element has
/// `key` and `value`. A collection is a pointer with `name_len` beside it; in C++ it is a range
/// too. Throws InputError for an optional.
void definePlain(Binder &binder, Code &code, const spec::Variable &variable,
                 const std::string &boxed);

} // namespace rbt::emit::binding

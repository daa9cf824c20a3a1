// Values as text, for the steps that a failing history is shown in.
#pragma once

#include "Code.h"

namespace rbt::emit {

/// Has the harness add `words` to the text that rbt_take_text gives.
void describeWords(Code &code, std::string_view words);

/// The same for an object's value, with its private members. What lies behind a pointer is left
/// out unless it `isString`.
void describeValue(Code &code, model::TypeId type, const std::string &object,
                   bool isString = false);

} // namespace rbt::emit

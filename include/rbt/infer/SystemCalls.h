// What the functions of the C and C++ libraries do.
#pragma once

#include "rbt/infer/Facts.h"

namespace rbt::infer {

/// Whether a system header declares it and it has one of the names, which spaces separate.
bool isLibraryFunction(const model::Function &function, std::string_view names);
bool opensFiles(const model::Function &function);
/// Whether the program may ask a FILE for its descriptor, which a stream in memory lacks.
bool mayNeedDescriptors(const Facts &facts);

} // namespace rbt::infer

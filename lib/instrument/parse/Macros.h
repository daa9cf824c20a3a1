// Macros in text that the preprocessor does not read itself, such as an annotation.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace clang {
class Preprocessor;
}

namespace rbt::instrument {

/// Replaces the macros that are defined now, and keeps every line break. ACSL's own words, `assert`
/// and those that start with a backslash, stay.
std::string expandMacros(llvm::StringRef text, const clang::Preprocessor &preprocessor);

} // namespace rbt::instrument

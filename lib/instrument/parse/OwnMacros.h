// Lets the user's files see the macros of the user's compiler, while system headers see Clang's.
#pragma once

#include "rbt/instrument/Build.h"

#include <llvm/ADT/StringRef.h>

#include <set>

namespace clang {
class Preprocessor;
}

namespace rbt::instrument {

/// The names among `changes` that the text has. Only these change: the others may be needed by
/// Clang's own headers, whose macros also expand in the user's files.
std::set<std::string> macrosMentioned(llvm::StringRef text, const MacroChanges &changes);

/// The flags that the preprocessor of `applyInUserFiles` must have been made with.
std::vector<std::string> flagsCarrying(const MacroChanges &changes);

/// Call it before the main file is entered. `mentioned` gains the names that the user's files have,
/// and starts with those that the flags have. The headers in `folders` count as the user's too.
/// The arguments must outlast the preprocessor's run.
void applyInUserFiles(clang::Preprocessor &preprocessor, const MacroChanges &changes,
                      const std::vector<std::string> &folders, std::set<std::string> &mentioned);

} // namespace rbt::instrument

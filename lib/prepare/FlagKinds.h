// What each of a compiler's flags does to the meaning of a source.
#pragma once

#include "rbt/instrument/Build.h"

#include <llvm/ADT/StringRef.h>

namespace rbt::prepare {

enum class FlagKind {
  /// Clang builds with it, if it takes it.
  Kept,
  /// It has no bearing on meaning but through the macros that it predefines.
  Macros,
  /// It has no bearing on meaning.
  Idle,
  /// It may change anything.
  Unknown,
};

/// For a flag with its value as one word, other than those that name macros, headers and targets.
FlagKind kindOf(llvm::StringRef flag);

/// For a flag of the kind Macros, the code that means something else without it.
std::optional<instrument::Construct> constructChangedBy(llvm::StringRef flag);

/// Whether the later flag takes back the earlier, as -fno-openmp does -fopenmp.
bool undoes(llvm::StringRef later, llvm::StringRef earlier);

} // namespace rbt::prepare

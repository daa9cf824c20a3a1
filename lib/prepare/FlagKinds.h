// What each of a compiler's flags does to the meaning of a source.
#pragma once

#include "rbt/instrument/Build.h"

#include <llvm/ADT/StringMap.h>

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

struct FlagMeaning {
  FlagKind kind = FlagKind::Unknown;
  /// For the kind Macros, the code that means something else without the flag.
  std::optional<instrument::Construct> changes;
};

/// Remembers its answers, as a database has the same flags thousands of times.
class FlagTable {
public:
  /// For a flag with its value as one word, other than those that name macros and headers.
  const FlagMeaning &meaningOf(llvm::StringRef flag);

private:
  llvm::StringMap<FlagMeaning> known;
};

/// Whether the later flag takes back the earlier, as -fno-openmp does -fopenmp.
bool undoes(llvm::StringRef later, llvm::StringRef earlier);

} // namespace rbt::prepare

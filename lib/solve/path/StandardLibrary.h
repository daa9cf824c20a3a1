// What the functions of the C and C++ libraries are trusted not to do. One that is not listed here
// may do anything, whichever header declares it.
#pragma once

#include "rbt/model/Program.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstrTypes.h>

namespace rbt::solve::path {

class StandardLibrary {
public:
  enum class Conduct {
    /// It runs none of the program's code, and changes only errno and what it is handed.
    SelfContained,
    /// It runs none of the program's code, but may change any memory that is not a caller's own.
    Closed,
    /// It may also run what the program has registered with the library.
    CallsBack,
    Unknown,
  };

  StandardLibrary(const model::Program &program, const llvm::Triple &target);

  /// For a function that the program declares and does not define. One that is listed also gets
  /// the attributes that say what it reads and writes.
  Conduct recognise(llvm::Function &function) const;

  /// Whether floats round to nearest throughout.
  bool keepsRounding() const { return !setsRounding; }

private:
  llvm::TargetLibraryInfoImpl names;
  /// It may have been given a signal's handler, a stream's own functions or the like.
  bool hasCallbacks = false;
  bool replacesAllocator = false;
  bool lendsBuffers = false;
  bool setsRounding = false;
};

/// The function that a call of the library is handed just for that call, or null.
const llvm::Value *codeHandedTo(const llvm::CallBase &call);

} // namespace rbt::solve::path

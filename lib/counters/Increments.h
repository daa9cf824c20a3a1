// The code that counts. Each thread has counters of its own, so none of it is atomic.
#pragma once

#include "Flow.h"

#include <llvm/IR/GlobalVariable.h>

namespace rbt::counters {

/// `own` is the object file's thread-local pointer to counters. `attach` sets it, and keeps most
/// registers.
void addIncrements(llvm::Function &function, const std::vector<Counter> &counters,
                   llvm::GlobalVariable &own, llvm::Function &attach);

} // namespace rbt::counters

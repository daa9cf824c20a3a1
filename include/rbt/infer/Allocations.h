// Whether code is ready for an allocation to fail.
#pragma once

#include "rbt/infer/Facts.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <optional>

namespace rbt::infer {

/// The symbols of the library's functions that give null, or an error, when memory runs out.
llvm::ArrayRef<llvm::StringLiteral> allocatorSymbols();

/// What some functions do with the results of allocations, and of the functions that make them.
struct AllocationChecks {
  /// The first that tests one.
  std::optional<model::FunctionId> tester;
  /// Some result is used with no test.
  bool followsUntested = false;
  /// Some result is asserted with no test, or goes where it may be.
  bool trustsUntested = false;
  /// Some untested result is that of resizing a block.
  bool resizesUntested = false;
};
AllocationChecks allocationChecksIn(const Facts &facts,
                                    const std::vector<model::FunctionId> &functions);

} // namespace rbt::infer

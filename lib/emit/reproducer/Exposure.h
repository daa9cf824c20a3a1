// What a program that gcc builds needs, to end badly at one kind of fault.
#pragma once

#include "rbt/emit/Reproducers.h"

namespace rbt::emit {

struct Exposure {
  std::vector<std::string> flags;
  /// ASAN_OPTIONS
  std::string options;
  /// Statements for the start and the end of main, or nothing.
  std::string first;
  std::string last;
  /// The fault is one even if the call ends by throwing.
  bool outlastsThrow = false;
};

/// Throws Unsupported for a fault that such a program need not show.
Exposure exposureOf(const model::Failure &failure, bool isCxx, const ReproducerLimits &limits);

} // namespace rbt::emit

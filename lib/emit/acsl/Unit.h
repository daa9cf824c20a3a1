// The unit of a function under an ACSL contract: its inputs, and the checks around its call.
#pragma once

#include "Checks.h"

namespace rbt::emit::acsl {

struct NestedCalls {
  /// Whether the unit's own function has a monitor.
  bool ofItself = false;
  std::vector<OracleFunction> checks;
  /// Of those that are not checked.
  std::vector<std::string> notes;
};

/// Throws Unsupported.
std::unique_ptr<Contract> unitOf(Context &context, const Checks &checks, NestedCalls nested);

} // namespace rbt::emit::acsl

// Interrupt handlers, and where they can come between the steps of other code.
#pragma once

#include "rbt/infer/Facts.h"

namespace rbt::infer {

/// It takes and gives nothing, and an attribute or its name says what it is for.
bool isInterruptHandler(const Facts &facts, model::FunctionId function);

struct Interrupts {
  /// Those that change a volatile variable which the function reads.
  std::vector<model::FunctionId> handlers;
  /// Of those variables, the ones that only count. In time they come to any value.
  std::vector<model::GlobalId> counters;
  /// It gives an integer and changes nothing, so it must give what it would before or after one.
  bool onlyReads = false;
};

/// None where the function runs anything that could mask them: assembly, a stub, a register.
Interrupts interruptsOf(const Facts &facts, model::FunctionId function);

} // namespace rbt::infer

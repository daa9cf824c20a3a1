// The checks of a contract, in either notation, around any call but a unit's own.
#pragma once

#include "../code/Code.h"

namespace rbt::emit {

enum class Caller {
  /// A call outside `pre` drops the test, or makes it inconclusive.
  SetUp,
  Sequence,
  /// It is a fault of the code that makes it.
  Program,
  /// The same, and results that the contract does not allow drop the test.
  ProgramOfStub,
};

/// `call` writes the call, or a stub's body, and completes the site. `contract` may be null.
void aroundCall(Code &code, const Contract *contract, Caller caller, CallSite &site,
                const std::function<void()> &call);

/// Defines the monitors of nested calls, and what else the units of a harness share.
void writeMonitors(GeneratedFiles &files);

} // namespace rbt::emit

// Prints the program of a unit, as its entry in a harness or as one exported test.
#pragma once

#include "calls/TestedCalls.h"

namespace rbt::emit {

/// What comes before any unit's code: the stubs, and the monitors of contracts.
void writeShared(GeneratedFiles &files);

/// The code may `return;`. An exception that escapes it is caught and reported. In an export
/// rbt_fail fails the test, and rbt_mode has RBT_DESCRIBE, with RBT_OUTSIDE_PRE for a test outside
/// `pre`. `recording` is null in a harness, and for a test that failed.
void writeProgram(Code &code, const model::Unit &unit, const TestProgram &program, Datum input,
                  const Recording *recording);

} // namespace rbt::emit

// The code of a stub's or a callback's script.
#pragma once

#include "../code/Datum.h"

namespace rbt::emit {

/// Stores the calls' values for the stub, which must be in the same file.
void load(Code &code, const Script &script, Datum datum);
/// Sets the out-parameters, and defines the result.
void play(Code &code, const Script &script, CallSite &site);

} // namespace rbt::emit

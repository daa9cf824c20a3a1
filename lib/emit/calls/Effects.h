#pragma once

#include "../code/Code.h"
#include "../code/Datum.h"

namespace rbt::emit {

/// For an output from Output::Kind::StubCalls on. A harness looks if the test asks for the observer
/// of that number; an exported test expects what was recorded, if anything was.
void observeEffect(Code &code, const model::Function &called, const CallSite &site,
                   const Output &output, unsigned number, Datum recorded);

} // namespace rbt::emit

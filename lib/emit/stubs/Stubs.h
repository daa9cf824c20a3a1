// The definitions of the functions that a test stands in for.
#pragma once

#include "../code/Datum.h"

namespace rbt::emit {

/// Defines the stubs, and the variables that nothing else defines.
void writeStubs(GeneratedFiles &files);
std::vector<std::string> linkFlagsOf(const GeneratedFiles &files);
/// Stores what the stub's calls are to give.
void loadStub(Code &code, const Stub &stub, Datum datum);

} // namespace rbt::emit

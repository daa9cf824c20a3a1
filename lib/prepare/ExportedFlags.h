// Exported tests are built from a source's stored flags, and must see the code that was tested.
#pragma once

#include "rbt/instrument/Build.h"
#include "rbt/model/Program.h"

namespace rbt::prepare {

/// Sets those of the macros that come from flags which are not kept, such as -O2 and -fPIC. The
/// rest come from the user's compiler itself.
std::vector<std::string> flagsForMacros(const instrument::MacroChanges &macros);

/// Lets a file link though nothing gives the function a symbol.
std::string flagToLink(const instrument::InlineOnly &function);

/// Whether this machine's compiler could not build the source as it is, or would test other code.
bool needsDetaching(const model::SourceFile &source, const instrument::Fidelity &fidelity);

} // namespace rbt::prepare

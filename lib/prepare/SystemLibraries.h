// What the libraries of this machine define. None is linked unasked: a library's calls cannot be
// stubbed, so it could delete files or open sockets.
#pragma once

#include "Symbols.h"

#include <map>

namespace rbt::prepare {

bool isInCLibrary(const std::string &symbol);

/// The installed libraries that define any of `symbols`, as "-lz", each with those that it is for.
std::map<std::string, SymbolSet> librariesDefining(SymbolSet symbols);

} // namespace rbt::prepare

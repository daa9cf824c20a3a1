// An input that finds new code is mostly ballast, which all its descendants would carry.
#pragma once

#include "../unit/Campaign.h"
#include "Sealer.h"

namespace rbt::search {

/// The entry's input without the elements that its discoveries do not need. The campaign keeps it.
Words trim(Campaign &campaign, Sealer &sealer, const Entry &entry);

} // namespace rbt::search

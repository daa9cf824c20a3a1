// An input that finds new code is mostly ballast, which all its descendants would carry.
#pragma once

#include "../checksums/Mender.h"
#include "../unit/Campaign.h"

namespace rbt::search {

/// The entry's input without the elements that its discoveries do not need. The campaign keeps it.
Words trim(Campaign &campaign, ChecksumMender &mender, const Entry &entry);

} // namespace rbt::search

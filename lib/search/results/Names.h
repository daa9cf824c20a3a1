// What a test is called, and what is said of it. Neither depends on where its code lies.
#pragma once

#include "rbt/model/Probes.h"

namespace rbt::search {

/// The last few words of a piece of code, as a part of an identifier.
std::string wordsOf(std::string_view code);

/// "when_size_is_above_limit", for an outcome of a condition or a way out of a switch.
std::string conditionWords(const model::ProbeTable &table, model::ProbeId outcome);

/// The function that has the probe, or "contract".
std::string homeOf(const model::ProbeTable &table, model::ProbeId probe);

} // namespace rbt::search

// What a project's own tests cover, from an lcov tracefile.
#pragma once

#include "rbt/model/Probes.h"

namespace rbt::search {

/// For each probe, whether the file shows it covered: a statement if its line ran, and an outcome
/// if every branch of its line was taken too. Throws InputError.
std::vector<bool> coveredInLcov(const std::string &path, const model::ProbeTable &table);

} // namespace rbt::search

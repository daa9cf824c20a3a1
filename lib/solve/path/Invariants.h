#pragma once

#include "Encoding.h"
#include "Query.h"

namespace rbt::solve::path {

/// For each loop that the query has met, finds the conjectures that hold together at every
/// iteration, and states them in the formula. False if it found nothing new.
bool findInvariants(Encoding &encoding, const Query &query, const Budget &budget);

} // namespace rbt::solve::path

// The checks by which a function refuses what it is given before it has changed anything:
//
//   if (years < 0) throw std::invalid_argument("years");
//   assert(people > 0);
//   if (argc < 2) { usage(); exit(2); }
//
// Each tells the driver that the bad end which follows is meant.
#pragma once

#include "sites/Sites.h"

namespace rbt::instrument {

/// `block` is the body of a function that is not constexpr.
void findRefusals(const ParsedFile &file, const clang::Stmt &block, BodySites &found);

} // namespace rbt::instrument

#pragma once

#include "rbt/model/Program.h"

namespace rbt::spec {

/// The line for a message to show. Empty if it is in none of the files, or not fit to print.
std::string sourceLineAt(const std::vector<model::SpecificationFile> &files,
                         const model::Place &place);

} // namespace rbt::spec

// The code's own conditions, in the words of a contract.
#pragma once

#include "rbt/model/Probes.h"

#include <functional>
#include <optional>

namespace rbt::draft {

/// None unless the text is names, numbers and calls between operators, which is sure to parse.
/// `rename` is given each name that follows no dot.
std::optional<std::string>
inContract(std::string_view text, const std::function<std::string(const std::string &)> &rename);

/// The atom's text, with the comparison that a test for truth leaves out. For a switch, its
/// selector.
std::string textOf(const model::Atom &atom);

} // namespace rbt::draft

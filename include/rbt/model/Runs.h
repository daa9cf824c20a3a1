// A sequence that is longer than any that is generated was made by repeating a part, and is written
// so: "((((…x" is "(" 524,288 times, then "x" once.
#pragma once

#include "rbt/model/Shape.h"

#include <span>
#include <vector>

namespace rbt::model {

/// The `length` elements from `at` on, `times` over.
struct Run {
  std::size_t at = 0;
  std::size_t length = 0;
  std::size_t times = 1;
};

/// They make up all the elements, in order. Only a long repetition of a short part counts as one.
std::vector<Run> runsOf(std::span<const Word> elements);

/// Such a sequence is shown as `{runsKey: [[PART, TIMES], ...]}`. No field has a name like it.
inline constexpr const char *runsKey = "in runs";

} // namespace rbt::model

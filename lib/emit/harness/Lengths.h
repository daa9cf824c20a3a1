// Which parameters say how much memory lies behind a function's pointers.
#pragma once

#include "Context.h"

#include <optional>
#include <vector>

namespace rbt::emit {

/// By the parameters' positions.
struct Extent {
  /// An integer, or a pointer to one, that counts the elements.
  std::optional<std::size_t> length;
  /// A pointer just past the last element.
  std::optional<std::size_t> end;
  /// Other integers that its subscripts are made of: an index, a width, an element's size.
  std::vector<std::size_t> factors;
  /// For an output with no length of its own, the lengths of the buffers that are read to fill it.
  std::vector<std::size_t> sources;
};

/// One for each parameter; empty for what is no buffer.
std::vector<Extent> extentsOf(const Context &context,
                              const std::vector<model::Parameter> &parameters);

} // namespace rbt::emit

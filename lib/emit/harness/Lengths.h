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
  /// A subscript holds a product with a number, as in a[3 * i], or of variables, as in a[i * n].
  bool isStrided = false;
  bool isMultiplied = false;
  /// In append(buffer, length, capacity), how many elements there is room for.
  std::optional<std::size_t> capacity;
  /// A pointer just past the last element.
  std::optional<std::size_t> end;
  /// Other integers that its subscripts are made of: an index, a width, an element's size.
  std::vector<std::size_t> factors;
  /// For an output with no length of its own, the lengths of the buffers that are read to fill it.
  std::vector<std::size_t> sources;
};

/// One for each parameter; empty for what is no buffer. `statements` are the texts of the body.
std::vector<Extent> extentsOf(const Context &context,
                              const std::vector<model::Parameter> &parameters,
                              const std::vector<std::string_view> &statements = {});

} // namespace rbt::emit

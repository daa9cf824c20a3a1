// A test's words, with an index of what lies where, so that it can be changed without decoding.
#pragma once

#include "rbt/model/Value.h"

namespace rbt::generate {

using model::ShapeId;
using model::ShapeTable;
using model::Words;

struct Node {
  std::uint32_t at = 0;
  /// In words, with all that it holds.
  std::uint32_t size = 0;
  ShapeId shape = 0;
  /// The index in `containers` of the sequence that it is an element of, or `none`.
  std::uint32_t sequence = none;

  static constexpr std::uint32_t none = ~std::uint32_t{0};
};

struct Input {
  Words words;
  std::vector<Node> scalars;
  /// The indices in `scalars` of those that are no element of a sequence of scalars.
  std::vector<std::uint32_t> fields;
  /// Sequences and choices.
  std::vector<Node> containers;
  /// The indices in `containers` of those that lie in no other.
  std::vector<std::uint32_t> outermost;

  /// `words` must be a value of the shape.
  Input(const ShapeTable &shapes, ShapeId shape, Words words);
};

/// How many words the simplest value of each shape has. It makes no value, since one can be
/// exponentially larger than its shape.
class LeastSizes {
public:
  /// Stands for this size and any greater.
  static constexpr std::uint32_t beyondCounting = 1 << 30;

  explicit LeastSizes(const ShapeTable &shapes) : shapes(shapes), sizes(shapes.size(), unknown) {}

  std::uint32_t of(ShapeId id) { return sizes[id] == unknown ? count(id) : sizes[id]; }

private:
  static constexpr std::uint32_t unknown = ~std::uint32_t{0};

  std::uint32_t count(ShapeId id);

  const ShapeTable &shapes;
  std::vector<std::uint32_t> sizes;
};

/// Where the value that starts at `words` ends.
const model::Word *skipValue(const ShapeTable &shapes, ShapeId shape, const model::Word *words);

/// `words` with `removed` elements from `index` on of a sequence of scalars replaced by `inserted`.
/// The sequence is padded or cut at its end to a length that its shape allows.
Words spliced(const ShapeTable &shapes, const Words &words, const Node &sequence, std::size_t index,
              std::size_t removed, std::span<const model::Word> inserted);

/// `words` with a sequence of scalars cut, or padded with its last element, to the nearest length
/// that its shape allows.
Words resized(const ShapeTable &shapes, const Words &words, const Node &sequence, __int128 length);

} // namespace rbt::generate

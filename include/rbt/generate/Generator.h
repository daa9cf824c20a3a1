// Random values and mutants of one shape, written as flat words.
#pragma once

#include "rbt/generate/Input.h"
#include "rbt/generate/Normalize.h"
#include "rbt/generate/Scalars.h"

namespace rbt::generate {

class Generator {
public:
  /// No output is longer than `capacity` words. Throws InputError if the simplest value is.
  Generator(const ShapeTable &shapes, ShapeId root, const Dictionary &dictionary, Random &random,
            std::size_t capacity);

  /// Each writes a valid value to `out` and returns its size.
  std::size_t draw(Word *out);
  /// `parent` must not be longer than the capacity. Parts of `donor` may be copied in.
  std::size_t mutate(const Input &parent, const Input &donor, Word *out);
  /// The same two, in words of their own.
  Words draw() { return bufferUpTo(draw(buffer())); }
  Words mutate(const Input &parent, const Input &donor) {
    return bufferUpTo(mutate(parent, donor, buffer()));
  }

  /// Whether the shape has a value within the capacity. No part is ever made of one that has none.
  bool fits(ShapeId shape) { return leastSizes.of(shape) <= capacity; }
  /// The shape must fit.
  model::Value drawValue(ShapeId shape);

  /// Drops the duplicates from sets and maps and sorts what must be sorted.
  void normalize(Words &words) const;

  /// Sequences are drawn and grown up to about this length.
  std::size_t usualLength = 16;
  /// A sequence of scalars beyond that may still grow by this much in a mutant. Otherwise what is
  /// inserted pushes its end off, which spoils a document.
  std::size_t slack = 0;

private:
  Word *buffer();
  Words bufferUpTo(std::size_t size) const { return {scratch.data(), scratch.data() + size}; }
  void append(ShapeId id, Words &out, unsigned depth);
  /// A string of the code's, whole: a key that a library looks up gives no nearer miss.
  bool appendKeyword(const Shape &sequence, Words &out);
  /// Appends `from` if it is a scalar or a sequence of scalars of the same kind as the shape.
  bool appendCopy(ShapeId id, const Node &from, const Word *words, Words &out);
  std::size_t drawLength(const Shape &sequence, unsigned depth);
  std::size_t finish(Word *out, std::size_t size);

  void mutateScalarAt(const Input &parent, Word *out);
  /// These three keep what is equal in different parts of the input equal.
  void replaceEverywhere(const Input &parent, Word *out);
  std::size_t insertEverywhere(const Input &parent, const Input &donor, Word *out);
  /// Gives 0, and writes nothing, if the input has no set or map to edit.
  std::size_t editKeyEverywhere(const Input &parent, Word *out);
  /// Each leaves the container's new words in `part`.
  /// Gives false, and leaves nothing, if it finds no other container of that shape in `donor`.
  bool copyLike(const Node &node, const Input &donor);
  void mutateChoice(const Node &node);
  void insertRun(const Shape &sequence, const Word *original, Word count);
  void mutateRecords(const Node &node, const Word *words);
  /// The same for a run of elements, which it inserts.
  bool crossRecords(const Node &node, const Word *words, const Input &donor);
  const Node *pickLike(const Node &node, const Input &donor);
  void mutateScalars(const Node &node, const Word *words, const Input &donor);
  void editScalars(const Shape &sequence, const Input &donor);
  void drawCodePoint();
  void drawPiece(const Shape &sequence, const Input &donor);

  const ShapeTable &shapes;
  ShapeId root;
  const Dictionary &dictionary;
  Random &random;
  std::size_t capacity;
  LeastSizes leastSizes;
  bool normalizes;
  /// The scalars and sequences of scalars of the present draw, while it repeats them.
  std::vector<Node> drawn;
  bool repeats = false;
  Words part;
  Words piece;
  Words scratch;
};

} // namespace rbt::generate

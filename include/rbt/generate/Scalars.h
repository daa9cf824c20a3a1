// Single words: drawing them, changing them and keeping them in their shape.
#pragma once

#include "rbt/generate/Random.h"
#include "rbt/model/Shape.h"

#include <array>
#include <bit>
#include <string>
#include <vector>

namespace rbt::generate {

using model::Shape;
using model::Word;
using Wide = __int128;

inline double asReal(Word word) { return std::bit_cast<double>(word); }
inline Word asWord(double real) { return std::bit_cast<Word>(real); }

/// Constants that the code compares with.
struct Dictionary {
  std::vector<Word> integers;
  std::vector<double> reals;
  std::vector<std::string> strings;
  /// The integers and the strings' characters that fit in a byte.
  std::vector<unsigned char> bytes;
  /// Every byte, each as often as it should be drawn: a look-up costs no mispredicted branch.
  std::array<unsigned char, 2048> weightedBytes{};

  Dictionary() { weighBytes(); }

  /// Each ignores what is already there, and everything once the dictionary is full.
  void addInteger(Word integer);
  void addReal(double real);
  void addString(std::string_view text);

private:
  void addByte(unsigned char byte);
  void weighBytes();
};

/// A value of the shape near `word`: an integer wraps to its width and then into its bounds.
Word fit(const Shape &shape, Word word);

/// The number that a word stands for; for a real, its position among all doubles, with 0 at zero.
Wide position(const Shape &shape, Word word);

/// The value of the shape whose position is nearest.
Word atPosition(const Shape &shape, Wide position);

/// The least and the greatest value; for a real, the finite ones.
Word leastOf(const Shape &shape);
Word greatestOf(const Shape &shape);

Word drawScalar(const Shape &shape, const Dictionary &dictionary, Random &random);
Word mutateScalar(const Shape &shape, Word word, const Dictionary &dictionary, Random &random);

} // namespace rbt::generate

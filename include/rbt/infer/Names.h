// What programmers mean by the names that they choose. C's types do not say that an integer is a
// pointer's length, or that a function makes a handle; names and uses together do.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rbt::infer {

enum class Meaning {
  /// n, len, size, count...
  Length,
  Capacity,
  /// A position that may lie just past the last element: pos, offset, top.
  Cursor,
  /// A position of an element: index, head, tail.
  Index,
  /// One side of a table: width, rows, stride.
  Dimension,
  RangeEnd,
  Path,
  Descriptor,
  BackLink,
  LastNode,
  Creates,
  Initialises,
  Destroys,
  Removes,
  Reads,
  Writes,
  Format,
  /// Of a header, a namespace or a macro that is not for a library's users.
  Private,
  PublicFolder,
  Interrupt,
};

/// Whether the whole of the name is one such word.
bool isWordFor(std::string_view word, Meaning meaning);

/// Whether a word of the name says so. Words end at underscores, digits and changes of case.
bool suggests(std::string_view name, Meaning meaning);

/// As COLOUR_COUNT, NUM_COLOURS and numberOfColours do, but not TOKEN_NUMBER.
bool namesCount(std::string_view enumerator);

/// A length, a capacity, a cursor or an index.
bool suggestsPosition(std::string_view name);

/// Whether a word of one name starts a word of the other: "VALUE_STRING" and "str".
bool sharesWord(std::string_view one, std::string_view other);

/// Whether `length` is `pointer` with a word for length: "key_len", "nkeys", "argc" for "argv".
bool namesLengthOf(std::string_view length, std::string_view pointer);
/// That holds when the two have a stem in common.
std::vector<std::string> stemsOfLength(std::string_view name);
std::vector<std::string> stemsOfPointer(std::string_view name);

} // namespace rbt::infer

// Writes the code that makes an object by its recipe.
#pragma once

#include "../code/Datum.h"

namespace rbt::emit {

/// Defines a variable with the value, and gives its name.
std::string define(Code &code, const Recipe &recipe, std::string_view hint, Datum datum);
/// Gives the value to `place`, an lvalue that is zeroed or default-constructed.
void fill(Code &code, const Recipe &recipe, const std::string &place, Datum datum);
/// Makes an object that outlives the current block, and gives a variable that points to it.
std::string create(Code &code, const Recipe &recipe, std::string_view hint, Datum datum,
                   Storage storage);
/// An lvalue that lasts until the test ends: a variable where that will do.
std::string defineLasting(Code &code, const Recipe &recipe, std::string_view hint, Datum datum);

struct Literal {
  std::string text;
  /// False for what can only initialise, such as {1, 2} in C.
  bool isExpression = true;
};

/// The value in one piece, where it can be written so.
std::optional<Literal> literalOf(Code &code, const Recipe &recipe, const model::Value &value);
std::string scalarLiteral(const Code &code, model::TypeId type, model::Word word);
/// A sequence of bytes as a string.
std::string bytesOf(const model::Value &sequence);
/// "{a, b}", when each element has a literal.
std::optional<std::string> listLiteral(Code &code, const Recipe &element,
                                       const model::Value &sequence);
/// Fills the first `length` elements of anything that takes a subscript.
void fillElements(Code &code, const Recipe &element, const std::string &array,
                  const std::string &length, Datum datum);

/// "pointer, length", as arguments, for a sequence of bytes.
std::string defineBytes(Code &code, Datum datum);

struct BuiltBuffer {
  std::string pointer;
  std::string length;
  /// Where the recipe asks for them, a pointer to the elements' lengths.
  std::string elementLengths;
};
/// What makes the buffer longer than its sequence. Each text is an expression, or empty.
struct Room {
  std::string least;
  std::string spare;
  std::uint32_t timesLength = 1;
};

/// For a recipe that is a hold::Buffer.
BuiltBuffer defineBuffer(Code &code, const Recipe &recipe, std::string_view hint, Datum datum,
                         const Room &room = {});

/// Defines a variable that is zeroed or default-constructed, and gives its name.
std::string defineEmpty(Code &code, model::TypeId type, std::string_view hint);

/// Defines a pointer to `count` zeroed or default-constructed objects, or to a single one when
/// `count` is empty, and gives its name.
std::string allocate(Code &code, model::TypeId type, std::string_view hint,
                     const std::string &count, Storage storage);

/// Has the object that `pointer` got from new deleted when the test ends, if the test owns it.
void deleteLater(Code &code, const std::string &pointer, Storage storage);

/// Defines a pointer to `count` zeroed elements for a function to fill, and gives its name.
std::string defineRoom(Code &code, model::TypeId pointer, std::string_view hint,
                       const std::string &count);

} // namespace rbt::emit

// Values and the user's words as C and C++ text that gcc and clang read alike.
#pragma once

#include "rbt/model/Shape.h"

#include <string>
#include <string_view>
#include <vector>

namespace rbt::model {

std::string integerLiteral(Word word, bool isSigned);

/// Exact, and in decimal unless it is a NaN or infinite. `bits` are those of a double.
std::string realLiteral(Word bits, bool isFloat);

/// 'a' or '\n' for a code below 256, else the number.
std::string characterLiteral(Word code);

/// In quotes, in ASCII, for any bytes. A very long one may use the macros of rbt_support.h.
std::string stringLiteral(std::string_view bytes);

/// "{a, b}". This and a string literal break into lines when they are long.
std::string bracedList(const std::vector<std::string> &items);

/// "/* text */" on one line, whatever the text holds.
std::string commentOf(std::string_view text);

/// Letters, digits and single underscores: "Atm::open" gives "Atm_open".
std::string identifierFrom(std::string_view text);

} // namespace rbt::model

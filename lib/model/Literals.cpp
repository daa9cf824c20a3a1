#include "rbt/model/Literals.h"

#include "rbt/model/Runs.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <bit>
#include <cmath>
#include <limits>

namespace rbt::model {
namespace {

constexpr std::size_t literalWidth = 72;

std::string escaped(unsigned char byte, char quote) {
  if (byte == '\\' || static_cast<char>(byte) == quote)
    return {'\\', static_cast<char>(byte)};
  if (const std::size_t named = std::string_view("\n\t\r").find(byte); named != std::string::npos)
    return {'\\', "ntr"[named]};
  // Unlike a hexadecimal escape, three octal digits cannot swallow the next character.
  return llvm::isPrint(byte) ? std::string(1, byte) : fmt::format("\\{:03o}", byte);
}

std::string nanLiteral(Word bits, bool isFloat) {
  constexpr Word quietBit = Word{1} << 51;
  constexpr unsigned bitsThatFloatLacks = 29;
  const Word payload = (bits & (quietBit - 1)) >> (isFloat ? bitsThatFloatLacks : 0);
  return fmt::format("__builtin_nan{}{}(\"{}\")", (bits & quietBit) || isFloat ? "" : "s",
                     isFloat ? "f" : "", payload ? fmt::format("{:#x}", payload) : "");
}

std::string spelledOut(std::string_view bytes) {
  std::string text = "\"";
  std::size_t lineStart = 0;
  for (const char byte : bytes) {
    if (text.size() - lineStart > literalWidth) {
      text += "\"\n\"";
      lineStart = text.size();
    }
    // Two question marks could start a trigraph.
    text += byte == '?' && text.back() == '?' ? "\\?" : escaped(byte, '"');
  }
  return text + '"';
}

/// `times` is a power of two.
std::string repeatedLiteral(std::string literal, std::size_t times) {
  for (const std::size_t factor : {1024, 32, 2})
    for (; times >= factor; times /= factor)
      literal = fmt::format("RBT_TIMES_{}({})", factor, literal);
  return literal;
}

} // namespace

std::string integerLiteral(Word word, bool isSigned) {
  const auto number = static_cast<std::int64_t>(word);
  if (!isSigned)
    return fmt::format("{}{}", word, word > std::numeric_limits<int>::max() ? "u" : "");
  if (number == std::numeric_limits<std::int64_t>::min())
    return fmt::format("({} - 1)", number + 1);
  return std::to_string(number);
}

std::string realLiteral(Word bits, bool isFloat) {
  const auto real = std::bit_cast<double>(bits);
  const std::string sign = std::signbit(real) ? "-" : "";
  if (std::isnan(real))
    return sign + nanLiteral(bits, isFloat);
  if (std::isinf(real))
    return sign + (isFloat ? "__builtin_inff()" : "__builtin_inf()");
  std::string text =
      isFloat ? fmt::format("{}", static_cast<float>(real)) : fmt::format("{}", real);
  if (text.find_first_of(".e") == std::string::npos)
    text += ".0";
  return isFloat ? text + "f" : text;
}

std::string characterLiteral(Word code) {
  if (code > std::numeric_limits<unsigned char>::max())
    return std::to_string(code);
  return code ? "'" + escaped(code, '\'') + "'" : "'\\0'";
}

std::string stringLiteral(std::string_view bytes) {
  if (bytes.size() <= unboundedLength)
    return spelledOut(bytes);
  std::vector<std::string> parts;
  for (const Run &run : runsOf(std::vector<Word>(bytes.begin(), bytes.end())))
    for (std::size_t left = run.times; left > 0; left -= std::bit_floor(left))
      parts.push_back(
          repeatedLiteral(spelledOut(bytes.substr(run.at, run.length)), std::bit_floor(left)));
  // Callers know a literal by the quotes at its ends.
  const std::string text = llvm::join(parts, "\n");
  return (text.starts_with('"') ? "" : "\"\" ") + text + (text.ends_with('"') ? "" : " \"\"");
}

std::string bracedList(const std::vector<std::string> &items) {
  std::string text = "{";
  std::size_t lineStart = 0;
  for (const std::string &item : items) {
    if (&item != &items.front()) {
      const bool fits = text.size() - lineStart + item.size() <= literalWidth;
      text += fits ? ", " : ",\n";
      lineStart = fits ? lineStart : text.size();
    }
    text += item;
  }
  return text + '}';
}

std::string commentOf(std::string_view text) {
  std::string comment = "/* ";
  for (const char character : text) {
    const char last = comment.back();
    if ((last == '*' && character == '/') || (last == '/' && character == '*'))
      comment += ' ';
    comment += static_cast<unsigned char>(character) < ' ' ? ' ' : character;
  }
  return comment + " */";
}

std::string identifierFrom(std::string_view text) {
  std::string name;
  for (const char character : text) {
    if (llvm::isAlnum(character))
      name += character;
    else if (!name.empty() && name.back() != '_')
      name += '_';
  }
  if (name.ends_with('_'))
    name.pop_back();
  return name.empty() || llvm::isDigit(name.front()) ? "value" + name : name;
}

} // namespace rbt::model

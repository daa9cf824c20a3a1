#include "MacroGuard.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace rbt::emit {
namespace {

bool isNameCharacter(char character) {
  return llvm::isAlnum(character) || character == '_' || character == '$' ||
         !llvm::isASCII(character);
}

/// The length of the comment, literal, word or other character with which the text starts.
std::size_t tokenLength(llvm::StringRef text) {
  if (text.starts_with("/*"))
    return std::min(text.find("*/", 2), text.size()) + 2;
  if (text.starts_with("//"))
    return text.find('\n');
  if (text.front() != '"' && text.front() != '\'')
    return std::max<std::size_t>(text.take_while(isNameCharacter).size(), 1);
  std::size_t length = 1;
  while (length < text.size() && text[length] != text.front() && text[length] != '\n')
    length += text[length] == '\\' ? 2 : 1;
  return length + 1;
}

bool canBeUsersMacro(llvm::StringRef token) {
  constexpr llvm::StringLiteral neverMacros =
      "defined and and_eq bitand bitor compl not not_eq or or_eq xor xor_eq";
  const bool isReserved = token.starts_with("__") || token.starts_with_insensitive("rbt_") ||
                          (token.size() > 1 && token[0] == '_' && llvm::isUpper(token[1]));
  return isNameCharacter(token.front()) && !llvm::isDigit(token.front()) && !isReserved &&
         !llvm::is_contained(llvm::split(neverMacros, ' '), token);
}

} // namespace

std::string macroGuardFor(const std::vector<std::string_view> &texts) {
  std::set<llvm::StringRef> tokens;
  for (llvm::StringRef text : texts)
    while (!text.empty()) {
      const llvm::StringRef token = text.take_front(tokenLength(text));
      tokens.insert(token);
      text = text.drop_front(token.size());
    }
  std::string guard = "/* No macro of the source under test may change a name that the tests or "
                      "their framework use. */\n";
  for (const llvm::StringRef name : llvm::make_filter_range(tokens, canBeUsersMacro))
    guard += "#undef " + name.str() + "\n";
  return guard;
}

} // namespace rbt::emit

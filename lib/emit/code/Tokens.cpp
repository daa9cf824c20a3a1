#include "Tokens.h"

#include <llvm/ADT/StringExtras.h>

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

} // namespace

std::vector<llvm::StringRef> tokensOf(llvm::StringRef text) {
  std::vector<llvm::StringRef> tokens;
  for (; !text.empty(); text = text.drop_front(tokens.back().size()))
    tokens.push_back(text.take_front(tokenLength(text)));
  return tokens;
}

bool isName(llvm::StringRef token) {
  return !token.empty() && isNameCharacter(token.front()) && !llvm::isDigit(token.front());
}

std::string renamed(llvm::StringRef text, const Renaming &names) {
  std::string result;
  for (const llvm::StringRef token : tokensOf(text)) {
    const auto found = names.find(std::string_view(token));
    result += found == names.end() ? token : llvm::StringRef(found->second);
  }
  return result;
}

} // namespace rbt::emit

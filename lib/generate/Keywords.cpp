#include "rbt/generate/Keywords.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace rbt::generate {
namespace {

bool isInIdentifier(char character) { return llvm::isAlnum(character) || character == '_'; }

/// "WHILE" of TOKEN_WHILE, kWhile and Token::While; nothing of a variable's name or a number.
llvm::StringRef lastWordOf(llvm::StringRef identifier, bool isQualified) {
  if (llvm::isDigit(identifier.front()))
    return {};
  const bool isCamel =
      identifier.size() > 1 && identifier[0] == 'k' && llvm::isUpper(identifier[1]);
  if (isCamel)
    return identifier.drop_front();
  if (!isQualified && !llvm::isUpper(identifier.front()))
    return {};
  return identifier.substr(identifier.rfind('_') + 1);
}

} // namespace

std::vector<std::string> keywordsIn(std::string_view source) {
  std::vector<std::string> keywords;
  for (llvm::StringRef rest = source; !rest.empty();) {
    const llvm::StringRef between = rest.take_until(isInIdentifier);
    const llvm::StringRef identifier = rest.substr(between.size()).take_while(isInIdentifier);
    rest = rest.substr(between.size() + identifier.size());
    if (identifier.empty() || rest.starts_with("(") || rest.starts_with("::"))
      continue;
    const llvm::StringRef word = lastWordOf(identifier, between.ends_with("::"));
    if (word.size() < 2)
      continue;
    for (const std::string &spelling : {word.upper(), word.lower()})
      if (std::ranges::find(keywords, spelling) == keywords.end())
        keywords.push_back(spelling);
  }
  return keywords;
}

} // namespace rbt::generate

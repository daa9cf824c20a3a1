// Generated text, split as far as is needed to tell its names from its comments and literals.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <map>
#include <string>
#include <vector>

namespace rbt::emit {

/// Each comment, literal, word and other character. Together they are the text.
std::vector<llvm::StringRef> tokensOf(llvm::StringRef text);

bool isName(llvm::StringRef token);

using Renaming = std::map<std::string, std::string, std::less<>>;
std::string renamed(llvm::StringRef text, const Renaming &names);

} // namespace rbt::emit

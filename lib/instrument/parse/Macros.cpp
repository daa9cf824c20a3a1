#include "parse/Macros.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Lex/Preprocessor.h>

namespace rbt::instrument {
namespace {

/// Removes a name, a number, a quoted literal or one character from the front of the text.
llvm::StringRef takeWord(llvm::StringRef &text) {
  const char first = text.front();
  std::size_t length = 1;
  if (first == '"' || first == '\'') {
    while (length < text.size() && text[length] != first && text[length] != '\n')
      length += text[length] == '\\' ? 2 : 1;
    ++length;
  } else if (first == '\\' || clang::isAsciiIdentifierContinue(first)) {
    while (length < text.size() && clang::isAsciiIdentifierContinue(text[length]))
      ++length;
  }
  const llvm::StringRef word = text.take_front(length);
  text = text.drop_front(word.size());
  return word;
}

/// Removes "(a, b)" from the front of the text. None, and no change, if it is not there.
std::optional<std::vector<std::string>> takeArguments(llvm::StringRef &text,
                                                      const clang::MacroInfo &macro) {
  llvm::StringRef rest = text.ltrim();
  if (!rest.consume_front("("))
    return std::nullopt;
  std::vector<std::string> arguments(1);
  for (int depth = 0; !rest.empty();) {
    const llvm::StringRef word = takeWord(rest);
    depth += int{word == "("} - int{word == ")"};
    if (depth < 0) {
      text = rest;
      arguments.resize(macro.getNumParams());
      return arguments;
    }
    if (word == "," && depth == 0 && arguments.size() < macro.getNumParams())
      arguments.emplace_back();
    else
      arguments.back() += word == "\n" ? " " : word;
  }
  return std::nullopt;
}

class MacroExpander {
public:
  explicit MacroExpander(const clang::Preprocessor &preprocessor) : preprocessor(preprocessor) {}

  std::string expand(llvm::StringRef text) {
    std::string expanded;
    while (!text.empty()) {
      const llvm::StringRef word = takeWord(text);
      const llvm::StringRef afterWord = text;
      const clang::MacroInfo *macro = macroNamed(word);
      std::optional<std::vector<std::string>> arguments;
      if (macro)
        arguments =
            macro->isObjectLike() ? std::vector<std::string>() : takeArguments(text, *macro);
      if (!arguments) {
        expanded += word;
        continue;
      }
      const std::string body = substitute(*macro, *arguments);
      active.push_back(macro);
      expanded += " " + expand(body) + " ";
      active.pop_back();
      expanded.append(afterWord.drop_back(text.size()).count('\n'), '\n');
    }
    return expanded;
  }

private:
  const clang::MacroInfo *macroNamed(llvm::StringRef word) const {
    if (!clang::isAsciiIdentifierStart(word.front()) || word == "assert")
      return nullptr;
    const clang::MacroInfo *macro = preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(word));
    return macro && !macro->isBuiltinMacro() && !llvm::is_contained(active, macro) ? macro
                                                                                   : nullptr;
  }

  std::string substitute(const clang::MacroInfo &macro, const std::vector<std::string> &arguments) {
    const llvm::ArrayRef<clang::Token> tokens = macro.tokens();
    const auto is = [&](std::size_t at, clang::tok::TokenKind kind) {
      return at < tokens.size() && tokens[at].is(kind);
    };
    std::string body;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (is(at, clang::tok::hash) || is(at, clang::tok::hashhash))
        continue;
      const bool pasted = is(at - 1, clang::tok::hashhash);
      if (tokens[at].hasLeadingSpace() && !pasted && at > 0)
        body += ' ';
      const int parameter = macro.getParameterNum(tokens[at].getIdentifierInfo());
      if (parameter < 0) {
        body += preprocessor.getSpelling(tokens[at]);
        continue;
      }
      const llvm::StringRef argument = llvm::StringRef(arguments[parameter]).trim();
      if (is(at - 1, clang::tok::hash))
        body += '"' + clang::Lexer::Stringify(argument) + '"';
      else
        body += pasted || is(at + 1, clang::tok::hashhash) ? argument.str() : expand(argument);
    }
    return body;
  }

  const clang::Preprocessor &preprocessor;
  /// Those being expanded, which do not expand again.
  std::vector<const clang::MacroInfo *> active;
};

} // namespace

std::string expandMacros(llvm::StringRef text, const clang::Preprocessor &preprocessor) {
  return MacroExpander(preprocessor).expand(text);
}

} // namespace rbt::instrument

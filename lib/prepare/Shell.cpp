#include "Shell.h"

#include "rbt/model/Diagnostic.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace rbt::prepare {
namespace {

struct ShellWord {
  llvm::StringRef written;
  std::string value;
  bool expands = false;
};

bool startsExpansion(llvm::StringRef text) {
  const bool namesSomething =
      text.size() > 1 && (llvm::isAlnum(text[1]) || llvm::StringRef("_{('").contains(text[1]));
  return text.front() == '`' || (text.front() == '$' && namesSomething);
}

bool skipContinuation(llvm::StringRef &text) {
  return text.consume_front("\\\n") || text.consume_front("\\\r\n");
}

ShellWord takeShellWord(llvm::StringRef &text) {
  ShellWord word{text};
  char quote = 0;
  while (!text.empty() && (quote || !llvm::isSpace(text.front()))) {
    if (quote != '\'' && skipContinuation(text))
      continue;
    const char next = text.front();
    const bool escapes = next == '\\' && quote != '\'' && text.size() > 1 &&
                         (!quote || llvm::StringRef("$`\"\\").contains(text[1]));
    if (escapes) {
      text = text.drop_front();
      word.value += text.front();
    } else if (quote ? next == quote : next == '\'' || next == '"') {
      quote = quote ? 0 : next;
    } else {
      word.expands |= quote != '\'' && startsExpansion(text);
      word.value += next;
    }
    text = text.drop_front();
  }
  word.written = word.written.drop_back(text.size());
  if (quote)
    throw model::InputError(fmt::format("a quote is left open in {}", word.written.str()));
  return word;
}

} // namespace

std::vector<SimpleCommand> splitCommands(std::string_view line) {
  static const llvm::Regex redirection("^[0-9&]?(>>?|<)(.*)$");
  std::vector<SimpleCommand> commands(1);
  bool isRedirected = false;
  for (llvm::StringRef rest = line; !(rest = rest.ltrim()).empty();) {
    if (skipContinuation(rest))
      continue;
    if (rest.starts_with("#")) {
      rest = rest.split('\n').second;
      continue;
    }
    const ShellWord word = takeShellWord(rest);
    if (llvm::is_contained({"&&", "||", "|", ";"}, word.written)) {
      commands.emplace_back();
    } else if (llvm::SmallVector<llvm::StringRef> parts; redirection.match(word.written, &parts)) {
      isRedirected = parts.back().empty();
    } else if (!std::exchange(isRedirected, false)) {
      commands.back().words.push_back(word.value);
      if (word.expands)
        commands.back().unexpanded.push_back(word.value);
    }
  }
  return commands;
}

std::vector<std::string> splitWords(std::string_view line) {
  std::vector<std::string> words;
  for (const SimpleCommand &command : splitCommands(line))
    llvm::append_range(words, command.words);
  return words;
}

} // namespace rbt::prepare

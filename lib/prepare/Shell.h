// A command line as a POSIX shell reads it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rbt::prepare {

struct SimpleCommand {
  /// Without quotes, comments and redirections. Nothing is expanded.
  std::vector<std::string> words;
  /// Those of `words` in which the shell would put a variable's value or a command's output.
  std::vector<std::string> unexpanded;
};

/// The commands between `&&`, `||`, `|` and `;`. Such a sign counts only as a word of its own, as
/// some tools join arguments like -DMASK=1|2 without quotes. A quote left open is an InputError.
std::vector<SimpleCommand> splitCommands(std::string_view line);

/// The words of all the commands.
std::vector<std::string> splitWords(std::string_view line);

} // namespace rbt::prepare

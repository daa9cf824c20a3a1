// What the user's compiler predefines, and so how its build differs from Clang's on this machine.
#pragma once

#include "rbt/instrument/Build.h"
#include "rbt/model/Program.h"

#include <map>

namespace rbt::prepare {

using Macros = std::map<std::string, std::string>;

struct Invocation {
  /// A path, or a name to look for; empty when no database names one.
  std::string compiler;
  model::Language language = model::Language::C;
  /// The user's flags that can change a predefined macro, in their order. None reads a header or
  /// writes a file.
  std::vector<std::string> flags;
  /// Those that rbt builds with.
  std::vector<std::string> keptFlags;

  auto operator<=>(const Invocation &) const = default;
};

struct CompilerTraits {
  instrument::Build build;
  /// They give Clang the target's ways, and go before the user's own.
  std::vector<std::string> flags;
};

/// What the project's compiler says of the source followed by `file`. Empty if it is not installed.
std::string messagesOfOwnCompiler(const model::SourceFile &source, const std::string &file);

/// Asks the compiler with -dM -E. Clang stands in for a gcc or Clang that is not installed.
class Compilers {
public:
  const CompilerTraits &traitsOf(const Invocation &invocation);

private:
  /// Nothing if the compiler is absent or refuses the flags.
  const std::optional<Macros> &macrosOf(const std::string &compiler, model::Language language,
                                        const std::vector<std::string> &flags);
  CompilerTraits describe(const Invocation &invocation);
  /// The likeliest comes first. Empty when nothing is known of the compiler.
  std::vector<Macros> candidatesFor(const Invocation &invocation, std::string &whyUnknown);
  std::optional<Macros> askClangInstead(const Invocation &invocation);

  std::map<Invocation, CompilerTraits> traits;
  std::map<Invocation, std::optional<Macros>> answers;
};

} // namespace rbt::prepare

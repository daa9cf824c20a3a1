// The ways in which a source's conditionals can go, and the choice of the one to compile.
#pragma once

#include "parse/Differences.h"

#include <functional>

namespace rbt::instrument {

/// Where the text that is compiled is not, or may not be, the text that the user builds.
struct Deviation {
  Differences differences;
  std::string cause;
  bool isBetweenBuilds = false;
};

class Readings {
public:
  Readings(const model::SourceFile &source, const Build &build,
           const std::vector<std::string> &macroNames);

  /// Calls `compile` with the user's compiler's text. If that throws InputError, it is called again
  /// with Clang's text, and the result is the first error. `otherBuilds` are of the same file.
  std::optional<Complaint> choose(
      const std::vector<const Readings *> &otherBuilds,
      const std::function<void(const Expansion &, const std::vector<Deviation> &)> &compile) const;

  /// The changed macros that the user's text mentions, if they make it another program.
  MacroChanges macrosThatMatter() const;
  /// Whether `choose` could find anything to doubt, or choose another text than Clang's.
  bool isPlain() const;

  const Build &build;
  /// Predefined::macros, less those that the flags set.
  MacroChanges macros;
  /// With `macros`.
  Expansion own;
  /// With Clang's macros, where that gives another text.
  std::optional<Expansion> clangs;
  /// With each of Predefined::possible that gives another text.
  std::vector<Expansion> possible;
  /// With `macros` in the headers under -isystem too, where that changes the user's own code. Such
  /// libraries are compiled as they are meant for Clang, since what they give gcc often fails in
  /// it.
  std::optional<Expansion> throughLibraries;
  /// As a build with AddressSanitizer has it, where the user's text asks after that.
  std::optional<Expansion> sanitized;
};

} // namespace rbt::instrument

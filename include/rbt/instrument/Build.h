// How the user's own build of a source differs from what Clang makes of the source's flags.
#pragma once

#include "rbt/model/Diagnostic.h"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace rbt::instrument {

/// Predefined macros that are not as Clang has them: the value, or none if it is not defined.
using MacroChanges = std::map<std::string, std::optional<std::string>>;

/// Code whose meaning a flag or a target can change without changing its text.
enum class Construct {
  Reals,
  /// Reals are both multiplied and added.
  MultiplyAdd,
  /// Reals and errno are both used.
  MathErrors,
  LongDouble,
  WideCharacter,
  /// A call of a function of a system header, other than those that the compiler knows.
  LibraryCall,
  OpenMp,
};

/// They hold in the user's files. System headers see Clang's own, as Clang has to compile them.
struct Predefined {
  MacroChanges macros;
  /// What else the macros may be, and why that is not known.
  std::vector<MacroChanges> possible;
  std::string whyUnknown;
};

struct Build {
  /// The compiler, as messages name it.
  std::string compiler;
  /// Never null. It is large, and most sources have the same.
  std::shared_ptr<const Predefined> predefined = std::make_shared<Predefined>();
  /// The constructs whose meaning is not kept, each with the cause.
  std::map<Construct, std::string> unkept;
  /// Why nothing in the source can be trusted; empty if there is no such cause.
  std::string doubt;
  /// Why the source cannot be laid out as its compiler does; empty if it can.
  std::string refusal;
  /// As in model::SourceFile.
  bool isForeign = false;
  bool isBareMetal = false;
  /// The folders of system headers that are the target's own, and so see its macros.
  std::vector<std::string> targetHeaders;
};

/// A function or variable of a source that may not be the one that the user builds.
struct Doubt {
  std::string symbol;
  model::Place place;
  std::string cause;
  /// It only differs in another of the file's builds, which matters if that one defines it too.
  bool isBetweenBuilds = false;
};

/// A C function whose definition is only for inlining, and so gives no symbol.
struct InlineOnly {
  std::string symbol;
  /// Put after the file's text, it makes the definition an external one.
  std::string redeclaration;
  /// It is `extern inline` under GNU's old rules, not `inline` under those of C99.
  bool isGnu = false;
};

/// Clang's first complaint about a text.
struct Complaint {
  model::Place place;
  std::string message;
};

/// What reading a source showed of its Build.
struct Fidelity {
  std::vector<Doubt> doubts;
  /// About the text of the user's compiler, if Clang's own had to be taken in its place.
  std::optional<Complaint> complaint;
  /// Those of Predefined::macros that the source mentions, if they make it another program.
  MacroChanges macrosThatMatter;
  /// It has registers, waits, or what only another machine can compile.
  bool touchesHardware = false;
  bool readsVolatiles = false;
};

} // namespace rbt::instrument

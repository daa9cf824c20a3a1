// A source after the preprocessor, with the way back to what the user wrote.
#pragma once

#include "rbt/instrument/Build.h"
#include "rbt/model/Probes.h"
#include "rbt/model/Program.h"

#include <llvm/ADT/StringRef.h>

#include <set>

namespace rbt::instrument {

/// Offsets in a text; the end is not included.
struct TextRange {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  auto operator<=>(const TextRange &) const = default;
  bool contains(TextRange inner) const { return begin <= inner.begin && inner.end <= end; }
};

/// Where a token of the expanded text came from. One stands for a whole run of system headers.
struct TokenOrigin {
  /// The token is the first in the expanded text at or after this offset.
  std::uint32_t printedAt = 0;
  /// An index of Expansion::files; `noId` in a system header.
  std::uint32_t file = model::noId;
  /// The token, or the whole macro invocation that gave it.
  TextRange written;
  /// The token itself, when it was written in a macro's argument.
  std::optional<TextRange> argument;
  /// How many tokens of the same macro invocation come before it.
  std::uint32_t ordinal = 0;
  bool fromSystemMacro = false;
  /// Empty in a system header.
  std::string spelling;
};

struct UserFile {
  std::string path;
  /// Without a byte order mark's three bytes, lines start at these offsets of `text`.
  std::vector<std::uint32_t> lineStarts;
  std::string text;

  model::Place placeAt(std::uint32_t offset) const;
  std::string line(std::uint32_t number) const;
};

struct AnnotationComment {
  model::Annotation annotation;
  /// An index of Expansion::tokens, or their number.
  std::size_t nextToken = 0;
};

struct Expansion {
  /// The source's own path.
  std::string mainFile;
  std::string text;
  std::vector<TokenOrigin> tokens;
  /// One for each inclusion of a file that is no system header.
  std::vector<UserFile> files;
  /// As in model::Program.
  std::map<std::string, std::set<std::string>> inclusions;
  std::vector<AnnotationComment> comments;
  /// What the macros that were asked for expand to at the end of the file.
  std::map<std::string, std::string> macros;
  /// Those of the changed macros that the user's text mentions.
  std::set<std::string> changedMacros;
  /// The offsets in `text` just before what __DATE__, __TIME__ and __TIMESTAMP__ gave.
  std::vector<std::uint32_t> timesOfBuild;
  /// For a foreign source, by offset in `text`: the mnemonics of the assembly whose keyword is
  /// there, and the attributes that have been blanked.
  std::map<std::uint32_t, std::string> assembly;
  std::map<std::uint32_t, std::string> blankedAttributes;
  /// The preprocessor's messages, if it failed. The rest is then as far as it got.
  std::vector<model::Diagnostic> errors;

  /// The index of the token that starts at or covers an offset of `text`.
  std::size_t tokenAt(std::uint32_t offset) const;
  /// Where the token starts in the text, past any line markers.
  std::uint32_t startOf(std::size_t token) const;
};

/// `changes` hold in the user's files, and in the system headers under `folders`.
Expansion expand(const model::SourceFile &source, const std::vector<std::string> &macroNames,
                 const MacroChanges &changes, const std::vector<std::string> &folders = {});

} // namespace rbt::instrument

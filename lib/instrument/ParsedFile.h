// A source's expanded text, its AST, and the way back to what the user wrote.
#pragma once

#include "rbt/model/Probes.h"
#include "rbt/model/Program.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

#include <memory>

namespace clang {
class ASTUnit;
}

namespace rbt::instrument {

/// Where a token of the expanded text came from.
struct TokenOrigin {
  struct Extent {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    bool operator==(const Extent &) const = default;
  };
  /// The token is the first in the expanded text at or after this offset.
  std::uint32_t printedAt = 0;
  /// An index of `files`; `noId` in a system header.
  std::uint32_t file = model::noId;
  /// The token, or the whole macro invocation that gave it.
  Extent written;
  /// The token itself, when it was written in a macro's argument.
  std::optional<Extent> argument;
};

struct UserFile {
  std::string path;
  std::string text;
  std::vector<std::uint32_t> lineStarts;
};

struct Expansion {
  std::string text;
  std::vector<TokenOrigin> tokens;
  std::vector<UserFile> files;
};

/// Each macro of `macroNames` becomes the initialiser of a variable with this prefix.
inline constexpr llvm::StringLiteral macroVariablePrefix = "rbt_macro_";

/// Offsets in the expanded text; the end is not included.
struct TextRange {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  auto operator<=>(const TextRange &) const = default;
};

struct Written {
  model::Place place;
  model::Place end;
  /// On one line. For a part of a macro's expansion, the expanded text.
  std::string text;
};

class ParsedFile {
public:
  /// Throws InputError with the compiler's messages.
  ParsedFile(const model::SourceFile &source, const std::vector<std::string> &macroNames);
  ~ParsedFile();

  clang::ASTContext &context() const;
  /// Without the variables that stand for macros.
  llvm::StringRef expanded() const { return llvm::StringRef(expansion.text).take_front(programSize); }
  const std::vector<UserFile> &userFiles() const { return expansion.files; }

  std::uint32_t offsetOf(clang::SourceLocation location) const;
  TextRange rangeOf(clang::SourceRange tokens) const;
  bool isUserCode(clang::SourceLocation location) const;
  Written written(TextRange range) const;
  model::Place placeOf(clang::SourceLocation location) const;

  /// The same for every file and instantiation that has this function's text.
  std::string bodyKey(const clang::FunctionDecl &function) const;

private:
  std::size_t tokenAt(std::uint32_t offset) const;

  Expansion expansion;
  std::size_t programSize = 0;
  std::unique_ptr<clang::ASTUnit> unit;
};

} // namespace rbt::instrument

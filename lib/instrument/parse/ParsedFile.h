// The AST of a source's expanded text, and the user's own words for its parts.
#pragma once

#include "parse/Expansion.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

#include <memory>

namespace clang {
class ASTUnit;
}

namespace rbt::instrument {

/// Each of Expansion::macros becomes the initialiser of a variable with this prefix.
inline constexpr llvm::StringLiteral macroVariablePrefix = "rbt_macro_";

struct Written {
  model::Place place;
  model::Place end;
  /// On one line. For a part of a macro's expansion, the expanded text.
  std::string text;
};

class ParsedFile {
public:
  /// Throws InputError with the compiler's messages.
  ParsedFile(const model::SourceFile &source, const Expansion &expansion);
  ~ParsedFile();

  clang::ASTContext &context() const;
  bool isCxx() const { return context().getLangOpts().CPlusPlus; }

  std::uint32_t offsetOf(clang::SourceLocation location) const;
  TextRange rangeOf(clang::SourceRange tokens) const;
  TextRange rangeOf(const clang::Stmt &node) const { return rangeOf(node.getSourceRange()); }
  /// Also holds all of a fold expression that the tokens lie in.
  TextRange outerRangeOf(clang::SourceRange tokens) const;
  /// With its attributes, its loop pragmas and its semicolon.
  TextRange extentOf(const clang::Stmt &statement) const;
  /// Just after the first token of that kind from `offset` on that is in no brackets.
  std::uint32_t after(clang::tok::TokenKind kind, std::uint32_t offset) const;

  /// An instantiation keeps no trace of a fold's parentheses, and one text serves all its operands.
  /// Ranges in a function are right only after this call.
  void noteFolds(const clang::FunctionDecl &function);
  /// The outermost fold that `offset` is inside, unless it is in the body of a lambda there.
  std::optional<TextRange> foldAround(std::uint32_t offset) const;

  const TokenOrigin &originOf(std::uint32_t offset) const;
  bool isUserCode(clang::SourceLocation location) const;
  Written written(TextRange range) const;
  model::Place placeOf(clang::SourceLocation location) const;

  /// The same in every file that has this token, and another for each token of a user's file.
  std::string identityOf(std::uint32_t offset) const;
  /// The same for every file and instantiation that has this function's text.
  std::string bodyKey(const clang::FunctionDecl &function) const;

  const Expansion &expansion;
  /// See model::definedShiftsFlag.
  const bool definesShifts;

private:
  void noteFoldsIn(const clang::Stmt *text, std::optional<TextRange> around);

  std::unique_ptr<clang::ASTUnit> unit;
  /// What foldAround gives from each offset to the next.
  std::map<std::uint32_t, std::optional<TextRange>> folds = {{0, std::nullopt}};
  llvm::DenseSet<const clang::FunctionDecl *> searchedForFolds;
};

/// Qualified, without parameters or template arguments.
std::string bodyName(const clang::FunctionDecl &function);

} // namespace rbt::instrument

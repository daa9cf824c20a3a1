// From the text of a .sofl file to tokens. No word is a keyword here: the parser decides.
#pragma once

#include "Problems.h"
#include "rbt/spec/Type.h"

#include <string_view>

#include <set>

namespace rbt::spec::sofl {

enum class TokenKind {
  Word,
  /// A name in backquotes.
  QuotedName,
  Integer,
  Real,
  Character,
  String,
  /// `<red>`
  Enumerator,
  Symbol,
  /// What stands between the braces of `setup`, `teardown` or `observe v`.
  Code,
  /// A `comment` section, whose value is its text.
  Comment,
  End,
};

struct Token {
  TokenKind kind = TokenKind::End;
  /// A name, a string's bytes, or a symbol. A mathematical sign has its ASCII spelling.
  std::string value;
  /// A view into the file.
  std::string_view written;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  Integer integer = 0;
  double real = 0;
  /// Of a block of code: its identifiers that no `.` or `->` selects.
  std::set<std::string> codeWords;
  std::set<std::string> assignedWords;
  bool hasStatements = false;
  /// The `@ID`s that stand before it.
  std::vector<std::pair<std::string, model::Place>> ids;
};

/// Always ends with an End token.
std::vector<Token> tokenize(const model::SpecificationFile &file, Problems &problems);

} // namespace rbt::spec::sofl

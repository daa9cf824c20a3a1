#pragma once

#include "rbt/model/Diagnostic.h"

#include <string>
#include <string_view>
#include <vector>

namespace rbt::spec::acsl {

struct Token {
  enum class Kind { Word, Builtin, Number, Character, String, Sign, Invalid, End };

  Kind kind = Kind::End;
  /// A mathematical sign has its ASCII spelling here.
  std::string text;
  model::Place place;
  bool followsSpace = false;
};

/// The tokens of an annotation that starts at `start`, and an End.
std::vector<Token> tokenise(std::string_view text, const model::Place &start);

/// The tokens from `first` up to `end`, on one line.
std::string spell(const std::vector<Token> &tokens, std::size_t first, std::size_t end);

} // namespace rbt::spec::acsl

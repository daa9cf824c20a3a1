#include "Lexer.h"

#include <llvm/ADT/StringExtras.h>

namespace rbt::spec::acsl {
namespace {

using Kind = Token::Kind;

constexpr std::pair<std::string_view, std::string_view> mathematicalSigns[] = {
    {"∀", "\\forall"}, {"∃", "\\exists"}, {"∈", "\\in"}, {"ℤ", "integer"}, {"ℝ", "real"},
    {"𝔹", "boolean"},  {"∧", "&&"},       {"∨", "||"},   {"¬", "!"},       {"⊻", "^^"},
    {"⇒", "==>"},      {"⇔", "<==>"},     {"≡", "=="},   {"≢", "!="},      {"≠", "!="},
    {"≤", "<="},       {"≥", ">="},       {"−", "-"}};

/// Longer ones first.
constexpr std::string_view longSigns[] = {
    "<==>", "<-->", "==>", "-->", "==", "!=", "<=", ">=", "&&", "||", "^^", "<<", ">>", "->", ".."};

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '$' || (c & 0x80); }

const std::pair<std::string_view, std::string_view> *mathematicalSign(std::string_view rest) {
  for (const auto &sign : mathematicalSigns)
    if (rest.starts_with(sign.first))
      return &sign;
  return nullptr;
}

std::size_t wordLength(std::string_view rest) {
  std::size_t length = 1;
  while (length < rest.size() && isWordCharacter(rest[length]) &&
         !mathematicalSign(rest.substr(length)))
    ++length;
  return length;
}

std::size_t numberLength(std::string_view rest) {
  const char exponent = rest.starts_with("0x") || rest.starts_with("0X") ? 'p' : 'e';
  std::size_t length = 1;
  for (; length < rest.size() && !rest.substr(length).starts_with(".."); ++length) {
    const char c = rest[length];
    const bool signsExponent =
        (c == '+' || c == '-') && llvm::toLower(rest[length - 1]) == exponent;
    if (!llvm::isAlnum(c) && c != '.' && !signsExponent)
      break;
  }
  return length;
}

/// 0 if the line ends first.
std::size_t quotedLength(std::string_view rest) {
  for (std::size_t at = 1; at < rest.size(); at += rest[at] == '\\' ? 2 : 1)
    if (rest[at] == rest[0])
      return at + 1;
  return 0;
}

std::pair<Kind, std::size_t> scan(std::string_view rest) {
  const char first = rest[0];
  const char second = rest.size() > 1 ? rest[1] : '\0';
  if (llvm::isDigit(first) || (first == '.' && llvm::isDigit(second)))
    return {Kind::Number, numberLength(rest)};
  if (isWordCharacter(first))
    return {Kind::Word, wordLength(rest)};
  if (first == '\\' && llvm::isAlpha(second))
    return {Kind::Builtin, wordLength(rest)};
  if (first == '"' || first == '\'') {
    const std::size_t length = quotedLength(rest);
    return {!length        ? Kind::Invalid
            : first == '"' ? Kind::String
                           : Kind::Character,
            length ? length : 1};
  }
  for (const std::string_view sign : longSigns)
    if (rest.starts_with(sign))
      return {Kind::Sign, sign.size()};
  return {llvm::isPrint(first) ? Kind::Sign : Kind::Invalid, 1};
}

void tokeniseLine(std::string_view line, const model::Place &start, std::vector<Token> &tokens) {
  bool followsSpace = true;
  for (std::size_t at = 0; at < line.size() && !line.substr(at).starts_with("//");) {
    if (llvm::isSpace(line[at]) || line[at] == '@') {
      followsSpace = true;
      ++at;
      continue;
    }
    const auto *sign = mathematicalSign(line.substr(at));
    const std::string_view rest = sign ? sign->second : line.substr(at);
    const auto [kind, length] = scan(rest);
    model::Place place = start;
    place.column += at;
    tokens.push_back({kind, std::string(rest.substr(0, length)), place, followsSpace});
    at += sign ? sign->first.size() : length;
    followsSpace = sign != nullptr;
  }
}

} // namespace

std::vector<Token> tokenise(std::string_view text, const model::Place &start) {
  std::vector<Token> tokens;
  model::Place place = start;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    tokeniseLine(line, place, tokens);
    ++place.line;
    place.column = 1;
  }
  Token end = tokens.empty() ? Token{.place = start} : tokens.back();
  end.place.column += end.text.size();
  tokens.push_back({Kind::End, "", end.place, false});
  return tokens;
}

std::string spell(const std::vector<Token> &tokens, std::size_t first, std::size_t end) {
  constexpr std::size_t longest = 400;
  std::string text;
  for (std::size_t at = first; at < end; ++at) {
    if (text.size() > longest)
      return text + " ...";
    text += (at > first && tokens[at].followsSpace ? " " : "") + tokens[at].text;
  }
  return text;
}

} // namespace rbt::spec::acsl

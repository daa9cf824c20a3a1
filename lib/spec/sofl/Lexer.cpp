#include "Lexer.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <utility>

namespace rbt::spec::sofl {
namespace {

using llvm::StringRef;

struct Sign {
  StringRef written;
  StringRef meaning;
};

constexpr std::array<Sign, 12> mathematicalSigns{{
    {"∧", "and"},
    {"∨", "or"},
    {"¬", "not"},
    {"⇒", "=>"},
    {"⇔", "<=>"},
    {"≠", "<>"},
    {"≤", "<="},
    {"≥", ">="},
    {"∈", "inset"},
    {"∉", "notin"},
    {"∀", "forall"},
    {"∃", "exists"},
}};

/// Longest first.
constexpr std::array<StringRef, 19> longSymbols{"<==>", "<=>", "==>", "...", "=>", "==", "!=",
                                                "<>",   "<=",  ">=",  "<<",  ">>", "&&", "||",
                                                "**",   "->",  ":=",  "::",  ".."};
constexpr StringRef shortSymbols = "()[]{},;:.|&!?=<>+-*/%~^";
constexpr StringRef noBreakSpace = "\xC2\xA0";

const Sign *signAtStartOf(StringRef text) {
  for (const Sign &sign : mathematicalSigns)
    if (text.starts_with(sign.written))
      return &sign;
  return nullptr;
}

/// Letters beyond ASCII may be part of a name, as in C; punctuation and signs may not.
std::size_t nameLength(StringRef text) {
  std::size_t length = 0;
  while (length < text.size()) {
    const StringRef rest = text.substr(length);
    const auto byte = static_cast<unsigned char>(rest[0]);
    const bool isPunctuation = byte == 0xC2 || byte == 0xE2;
    if (byte < 0x80 ? !llvm::isAlnum(rest[0]) && byte != '_' && byte != '$' : isPunctuation)
      break;
    length += byte < 0x80 ? 1 : llvm::getNumBytesForUTF8(byte);
  }
  return std::min(length, text.size());
}

class Lexer {
public:
  Lexer(const model::SpecificationFile &file, Problems &problems)
      : path(file.path), rest(file.text), problems(problems) {}

  std::vector<Token> run() {
    while (skipBlanks(), !rest.empty()) {
      if (rest.size() > 1 && rest[0] == '@' && llvm::isAlnum(rest[1])) {
        scanId();
        continue;
      }
      token = {.line = line, .column = column};
      const StringRef start = rest;
      const bool isToken = scan();
      token.written = start.take_front(start.size() - rest.size());
      if (!isToken)
        continue;
      token.ids = std::exchange(ids, {});
      noteClause();
      tokens.push_back(std::move(token));
    }
    tokens.push_back({.written = rest, .line = line, .column = column, .ids = ids});
    return std::move(tokens);
  }

private:
  StringRef take(std::size_t count) {
    const StringRef taken = rest.take_front(count);
    for (const char byte : taken) {
      line += byte == '\n';
      column = byte == '\n' ? 1 : column + 1;
    }
    rest = rest.drop_front(taken.size());
    return taken;
  }

  void error(std::string message) {
    problems.error({path, token.line, token.column}, "syntax", std::move(message));
  }

  bool skipComment() {
    if (rest.starts_with("//")) {
      take(rest.find('\n'));
      return true;
    }
    if (!rest.starts_with("/*"))
      return false;
    const std::size_t end = rest.find("*/", 2);
    if (end == StringRef::npos)
      problems.error({path, line, column}, "syntax", "this comment is never closed");
    take(end == StringRef::npos ? end : end + 2);
    return true;
  }

  void skipBlanks() {
    do
      take(rest.find_if_not(llvm::isSpace));
    while (skipComment() || (rest.starts_with(noBreakSpace) && !take(noBreakSpace.size()).empty()));
  }

  bool scan() {
    const char first = rest[0];
    if (llvm::isDigit(first) || (first == '.' && rest.size() > 1 && llvm::isDigit(rest[1])))
      scanNumber();
    else if (first == '"' || first == '\'')
      scanQuoted(first);
    else if (first == '`')
      scanQuotedName();
    else if (first == '{' && expectsCode())
      scanCode();
    else if (atCommentSection())
      scanCommentSection();
    else if (const std::size_t length = nameLength(rest))
      set(TokenKind::Word, take(length));
    else
      return scanSymbol();
    return true;
  }

  void scanId() {
    const model::Place place{path, line, column};
    take(1);
    const StringRef id = rest.take_while(
        [](char letter) { return llvm::isAlnum(letter) || StringRef("_-.").contains(letter); });
    ids.emplace_back(take(id.rtrim("-.").size()), place);
  }

  void noteClause() {
    if (token.kind != TokenKind::Word)
      return;
    if (token.value == "process" || token.value == "end_process")
      stage = token.value == "process" ? Stage::Header : Stage::Outside;
    else if (stage == Stage::Header && llvm::is_contained({"pre", "post", "FSF"}, token.value))
      stage = Stage::Clauses;
  }

  /// `comment` is a name wherever an operand may stand.
  bool atCommentSection() const {
    constexpr StringRef beforeOperand =
        "pre post fails and or not in if then else of inset notin div "
        "rem mod xor bitand bitor compl let case";
    if (stage != Stage::Clauses || rest.take_front(nameLength(rest)) != "comment")
      return false;
    const Token &last = tokens.back();
    if (last.kind == TokenKind::Symbol)
      return StringRef(")]}").contains(last.value) || (last.value == ";" && last.line < line);
    return last.kind != TokenKind::Word ||
           !llvm::is_contained(llvm::split(beforeOperand, ' '), last.value);
  }

  void scanCommentSection() {
    take(nameLength(rest));
    llvm::SmallVector<StringRef> words;
    llvm::SplitString(take(rest.find("end_process")), words);
    set(TokenKind::Comment, llvm::join(words, " "));
  }

  void set(TokenKind kind, StringRef value) {
    token.kind = kind;
    token.value = value.str();
  }

  bool scanSymbol() {
    if (const Sign *sign = signAtStartOf(rest)) {
      take(sign->written.size());
      set(llvm::isAlpha(sign->meaning[0]) ? TokenKind::Word : TokenKind::Symbol, sign->meaning);
      return true;
    }
    const std::size_t length = rest[0] == '<' ? nameLength(rest.drop_front()) : 0;
    if (length && !llvm::isDigit(rest[1]) && rest.substr(length + 1).starts_with(">")) {
      set(TokenKind::Enumerator, take(length + 2).substr(1, length));
      return true;
    }
    for (const StringRef symbol : longSymbols)
      if (rest.starts_with(symbol)) {
        set(TokenKind::Symbol, take(symbol.size()));
        return true;
      }
    const StringRef character = take(llvm::getNumBytesForUTF8(rest[0]));
    set(TokenKind::Symbol, character);
    if (shortSymbols.contains(character))
      return true;
    const bool isVisible = character.size() > 1 || llvm::isPrint(character[0]);
    error(isVisible ? "unexpected character '" + token.value + "'"
                    : "unexpected byte 0x" + llvm::toHex(character));
    return false;
  }

  /// C's preprocessing number, but for a dot that another follows.
  std::size_t numberLength() const {
    const char exponent = rest.starts_with_insensitive("0x") ? 'p' : 'e';
    std::size_t length = 1;
    for (; length < rest.size(); ++length) {
      const char next = rest[length];
      const bool isSign =
          (next == '+' || next == '-') && llvm::toLower(rest[length - 1]) == exponent;
      const bool isSeparator =
          next == '\'' && length + 1 < rest.size() && llvm::isHexDigit(rest[length + 1]);
      const bool isPoint = next == '.' && !rest.substr(length).starts_with("..");
      if (!llvm::isAlnum(next) && !isSign && !isSeparator && !isPoint)
        break;
    }
    return length;
  }

  void scanNumber() {
    std::string digits = take(numberLength()).lower();
    std::erase(digits, '\'');
    const bool isReal = digits.find_first_of(digits.starts_with("0x") ? ".p" : ".e") != digits.npos;
    token.kind = isReal ? TokenKind::Real : TokenKind::Integer;
    if (isReal) {
      char *end = nullptr;
      token.real = std::strtod(digits.c_str(), &end);
      const StringRef suffix = end;
      if (suffix == "f")
        token.real = std::strtof(digits.c_str(), nullptr);
      if ((!suffix.empty() && suffix != "f" && suffix != "l") || !std::isfinite(token.real))
        error("this is not a finite number that a double can hold");
      return;
    }
    llvm::APInt value;
    if (digits.size() > 200 || StringRef(digits).rtrim("ul").getAsInteger(0, value))
      return error("this is not a number");
    if (value.getActiveBits() > 126)
      return error("this number is too large; the limit is 2**126");
    value = value.zextOrTrunc(128);
    token.integer = Integer{value.extractBitsAsZExtValue(64, 64)} << 64 |
                    Integer{value.extractBitsAsZExtValue(64, 0)};
  }

  unsigned takeDigits(unsigned radix, std::size_t most) {
    unsigned value = 0;
    for (; most && !rest.empty() && llvm::hexDigitValue(rest[0]) < radix; --most)
      value = value * radix + llvm::hexDigitValue(take(1)[0]);
    return value;
  }

  void scanEscape() {
    constexpr StringRef letters = "abefnrtv\\'\"?";
    constexpr StringRef meanings = "\a\b\033\f\n\r\t\v\\'\"?";
    if (llvm::hexDigitValue(rest[0]) < 8) {
      token.value += static_cast<char>(takeDigits(8, 3));
      return;
    }
    const char letter = take(1)[0];
    const bool hasDigits = !rest.empty() && llvm::isHexDigit(rest[0]);
    if (letters.contains(letter)) {
      token.value += meanings[letters.find(letter)];
    } else if (letter == 'x' && hasDigits) {
      token.value += static_cast<char>(takeDigits(16, 2));
    } else if (llvm::toLower(letter) == 'u' && hasDigits) {
      std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> bytes{};
      char *end = bytes.data();
      if (!llvm::ConvertCodePointToUTF8(takeDigits(16, letter == 'u' ? 4 : 8), end))
        error("this literal has an escape that names no character");
      token.value.append(bytes.data(), end);
    } else {
      error("this literal has an unknown escape");
    }
  }

  void scanQuoted(char quote) {
    token.kind = quote == '"' ? TokenKind::String : TokenKind::Character;
    take(1);
    while (!rest.empty() && rest[0] != quote && rest[0] != '\n') {
      const char byte = take(1)[0];
      if (byte == '\\' && !rest.empty())
        scanEscape();
      else
        token.value += byte;
    }
    if (!rest.starts_with(quote))
      return error("this literal is not closed on its line");
    take(1);
    if (token.kind != TokenKind::Character)
      return;
    llvm::SmallVector<llvm::UTF16> units;
    if (token.value.size() == 1)
      token.integer = static_cast<unsigned char>(token.value[0]);
    else if (llvm::convertUTF8ToUTF16String(token.value, units) && units.size() == 1)
      token.integer = units[0];
    else
      error("a character literal holds one character; a string takes double quotes");
  }

  void scanQuotedName() {
    take(1);
    set(TokenKind::QuotedName, take(rest.find_first_of("`\n")));
    if (!rest.starts_with("`") || token.value.empty())
      error("expected a name and a closing backquote");
    take(1);
  }

  bool expectsCode() const {
    const auto isWordBack = [&](std::size_t distance, StringRef word) {
      return tokens.size() >= distance && tokens[tokens.size() - distance].written == word.str();
    };
    return isWordBack(1, "setup") || isWordBack(1, "teardown") ||
           (isWordBack(2, "observe") && !isWordBack(1, "inset") && !isWordBack(1, "notin") &&
            !isWordBack(1, "in") && tokens.back().kind != TokenKind::Symbol);
  }

  /// Skips a C++ literal, so that the braces in it do not count.
  void skipCodeLiteral(char quote) {
    while (!rest.empty() && rest[0] != quote && rest[0] != '\n')
      take(rest[0] == '\\' ? 2 : 1);
    take(1);
  }

  void scanCode() {
    take(1);
    const StringRef start = rest;
    std::size_t depth = 1;
    bool startsStatement = true;
    std::string assigning;
    while (depth && !rest.empty()) {
      if (skipComment())
        continue;
      if (llvm::isAlpha(rest[0]) || rest[0] == '_') {
        const StringRef before = start.drop_back(rest.size()).rtrim();
        const StringRef word =
            take(rest.take_while([](char letter) { return llvm::isAlnum(letter) || letter == '_'; })
                     .size());
        const bool isSelected = before.ends_with(".") || before.ends_with("->");
        const bool isNew = !isSelected && token.codeWords.insert(word.str()).second;
        if (!isSelected && word == assigning)
          token.assignedWords.erase(assigning);
        if (std::exchange(startsStatement, false) && isNew && rest.ltrim().starts_with("=") &&
            !token.codeWords.contains("return") && !token.codeWords.contains("goto"))
          token.assignedWords.insert(assigning = word.str());
        continue;
      }
      const char byte = take(llvm::isDigit(rest[0]) ? numberLength() : 1)[0];
      token.hasStatements |= byte == ';';
      depth += (byte == '{') - (byte == '}');
      if (!llvm::isSpace(byte))
        startsStatement = depth == 1 && (byte == ';' || byte == '}');
      if (byte == ';')
        assigning.clear();
      if (byte == '"' || byte == '\'')
        skipCodeLiteral(byte);
    }
    if (depth)
      error("this block of code is never closed");
    set(TokenKind::Code, start.take_front(start.size() - rest.size() - (depth == 0)));
  }

  const std::string &path;
  StringRef rest;
  Problems &problems;
  std::uint32_t line = 1;
  std::uint32_t column = 1;
  Token token;
  std::vector<Token> tokens;
  std::vector<std::pair<std::string, model::Place>> ids;
  /// Where in a process the last token stands.
  enum class Stage { Outside, Header, Clauses } stage = Stage::Outside;
};

} // namespace

std::vector<Token> tokenize(const model::SpecificationFile &file, Problems &problems) {
  return Lexer(file, problems).run();
}

} // namespace rbt::spec::sofl

#include "Parser.h"

#include <fmt/format.h>

#include <algorithm>

namespace rbt::spec::sofl {

Parser::Parser(const model::SpecificationFile &file, Problems &problems, syntax::Document &document)
    : path(file.path), problems(problems), document(document), tokens(tokenize(file, problems)) {}

Parser::Nested::Nested(Parser &parser) : parser(parser) {
  if (parser.depth == syntax::maxNesting)
    parser.failTooDeep();
  ++parser.depth;
}

const Token &Parser::peek(std::size_t ahead) const {
  return tokens[std::min(position + ahead, tokens.size() - 1)];
}

const Token &Parser::next() {
  const Token &token = peek();
  position += token.kind != TokenKind::End;
  return token;
}

bool Parser::at(std::string_view spelling, std::size_t ahead) const {
  const Token &token = peek(ahead);
  return (token.kind == TokenKind::Word || token.kind == TokenKind::Symbol) &&
         token.value == spelling;
}

bool Parser::atAny(Words spellings, std::size_t ahead) const {
  return std::ranges::any_of(spellings, [&](std::string_view word) { return at(word, ahead); });
}

bool Parser::atName(std::size_t ahead) const {
  const Token &token = peek(ahead);
  if (token.kind != TokenKind::Word)
    return token.kind == TokenKind::QuotedName;
  return !token.value.starts_with("end_") ||
         !atAny({"end_module", "end_function", "end_process", "end_refine", "end_tactics",
                 "end_schema", "end_action", "end_law", "end_case", "end_relation", "end_seeds"},
                ahead);
}

bool Parser::accept(std::string_view spelling) {
  const bool found = at(spelling);
  position += found;
  return found;
}

void Parser::expect(std::string_view spelling) {
  if (!accept(spelling))
    failExpected(fmt::format("'{}'", spelling), {spelling});
}

void Parser::expectEnd(std::string_view word) {
  accept(";");
  expect(word);
  accept(";");
}

model::Place Parser::placeOf(std::size_t token) const {
  return {path, tokens[token].line, tokens[token].column};
}

std::string Parser::textSince(std::size_t first) const {
  std::string text;
  for (std::size_t index = first; index < position; ++index) {
    if (index > first && tokens[index - 1].written.end() != tokens[index].written.begin())
      text += ' ';
    text += tokens[index].written;
  }
  return text;
}

void Parser::fail(const model::Place &place, std::string message) {
  problems.error(place, "syntax", std::move(message));
  throw Abandoned();
}

void Parser::failExpected(const std::string &what, Words words) {
  const Token &found = peek();
  if (found.kind == TokenKind::End) {
    const bool isEmpty = position == 0;
    fail(placeOf(isEmpty ? 0 : position - 1), "expected " + what + " before the end of the file");
  }
  std::string hint;
  if (found.kind == TokenKind::Word)
    hint = suggestion(found.value, {words.begin(), words.end()});
  else if (at("->"))
    hint = "; '->' is a maplet, and a member is written r.f";
  else if (at("&") || at("^"))
    hint = "; the bit operators are bitand, bitor and xor";
  const bool isLong = found.kind == TokenKind::Code || found.written.size() > 40;
  fail(here(), fmt::format("expected {}, found {}{}", what,
                           isLong ? "this" : fmt::format("'{}'", found.written), hint));
}

void Parser::failTooDeep() {
  problems.error(here(), "limit",
                 fmt::format("this is nested more than {} deep", syntax::maxNesting));
  throw Abandoned();
}

void Parser::countCopies(std::size_t parts) {
  copiedParts += parts;
  if (copiedParts <= syntax::maxParts)
    return;
  problems.error(
      here(), "limit",
      fmt::format("chains and shared declarations repeat more than {} parts in this file",
                  syntax::maxParts));
  problems.throwErrors();
}

syntax::Name Parser::parseName(const std::string &what) {
  if (!atName())
    failExpected(what);
  const model::Place place = here();
  return {next().value, place};
}

syntax::Name Parser::parseQualifiedName(const std::string &what) {
  syntax::Name name = parseName(what);
  for (;;) {
    // The `<int>` of `Stack<int>::push` is scanned as an enumerator.
    if (peek().kind == TokenKind::Enumerator && (at("::", 1) || at("(", 1)))
      name.text += next().written;
    if (name.text.ends_with("::operator")) {
      if (at("(") && at(")", 1) && at("(", 2))
        for (int half = 0; half < 2; ++half)
          name.text += next().written;
      while (peek().kind == TokenKind::Symbol && !at("("))
        name.text += next().written;
      return name;
    }
    if (!accept("::"))
      return name;
    name.text += "::" + parseName("a name").text;
  }
}

} // namespace rbt::spec::sofl

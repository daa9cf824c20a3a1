// Terms, predicates and types. Each function throws Mistake or NotExecutable.
#pragma once

#include "Lexer.h"
#include "Parser.h"

namespace rbt::spec::acsl {

class TermParser {
public:
  TermParser(std::vector<Token> tokens, const IsTypeName &isTypeName)
      : tokens(std::move(tokens)), isTypeName(isTypeName) {}

  /// With any names before it: `inside: 0 <= i < n`.
  Node namedTerm();
  Node term();
  TypeName typeName();
  /// `int *a, v, integer n`
  std::vector<Declaration> declarations();
  /// `{K, L}`, or none.
  std::vector<std::string> labels();

protected:
  const Token &peek(std::size_t ahead = 0) const;
  const Token &take();
  bool at(std::string_view text, std::size_t ahead = 0) const { return peek(ahead).text == text; }
  bool atEnd() const { return peek().kind == Token::Kind::End; }
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string word(std::string_view what);
  Mistake mistake(std::string message, std::string code = "syntax") const;

  std::vector<Token> tokens;
  std::size_t position = 0;

private:
  Node node(Node::Kind kind, std::size_t first, std::string word, std::vector<Node> operands = {});
  bool acceptNames();
  Node range();
  Node binary(int loosest);
  Node comparisons(std::size_t first, Node left);
  Node unary();
  Node binder();
  Node postfix();
  Node primary();
  bool acceptTypeClaim();
  Node call();
  Node set();
  bool atType(std::size_t ahead) const;
  std::string baseType();
  unsigned stars();
  Mistake tooDeep() const;

  const IsTypeName &isTypeName;
  unsigned depth = 0;
  /// Between a `?` and its `:`, where `x :` is no name.
  bool awaitsColon = false;
};

} // namespace rbt::spec::acsl

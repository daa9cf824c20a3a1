// A recursive-descent parser that goes on after a mistake. Parser.cpp has the tokens' handling;
// the other Parse*.cpp files each have one part of the grammar.
#pragma once

#include "Lexer.h"
#include "Syntax.h"

namespace rbt::spec::sofl {

class Parser {
public:
  Parser(const model::SpecificationFile &file, Problems &problems, syntax::Document &document);

  /// Adds the file's declarations to the document.
  void parseFile();

private:
  using Node = syntax::Node;
  using Words = std::initializer_list<std::string_view>;

  /// Thrown, once the mistake is recorded, to where parsing can resume.
  struct Abandoned : std::exception {};

  /// Counts a level of nesting for as long as it lives.
  class Nested {
  public:
    explicit Nested(Parser &parser);
    ~Nested() { --parser.depth; }

  private:
    Parser &parser;
  };

  // Parser.cpp
  const Token &peek(std::size_t ahead = 0) const;
  const Token &next();
  bool at(std::string_view spelling, std::size_t ahead = 0) const;
  bool atAny(Words spellings, std::size_t ahead = 0) const;
  bool atName(std::size_t ahead = 0) const;
  bool accept(std::string_view spelling);
  void expect(std::string_view spelling);
  /// An `end_...` word and its optional semicolon.
  void expectEnd(std::string_view word);
  model::Place here() const { return placeOf(position); }
  model::Place placeOf(std::size_t token) const;
  /// The tokens from `first` up to the current one, on one line.
  std::string textSince(std::size_t first) const;
  [[noreturn]] void fail(const model::Place &place, std::string message);
  /// "expected WHAT", with a suggestion if the word here is a misspelling of one of `words`.
  [[noreturn]] void failExpected(const std::string &what, Words words = {});
  [[noreturn]] void failTooDeep();
  /// Before a part is repeated.
  void countCopies(std::size_t parts);
  syntax::Name parseName(const std::string &what);
  syntax::Name parseQualifiedName(const std::string &what);

  // ParseDeclarations.cpp
  bool atDeclaration() const;
  void parseDeclaration();
  void recover(std::size_t start);
  template <class T> T declare(syntax::Name name) const {
    T declaration;
    declaration.name = std::move(name);
    declaration.module = module;
    return declaration;
  }
  /// Items that end in `;`, for as long as `more` holds. A bad one does not lose the rest.
  void parseItems(const std::function<bool()> &more, const std::function<void()> &parseItem);
  void parseBlock(std::string_view endWord, const std::function<void()> &parseItem);
  void parseSection(const std::function<void()> &parseItem);
  void parseConstant();
  void parseNamedType();
  void parseState();
  void parseGhost();
  syntax::Function parseFunction(bool hasResult);
  void parseProcess();
  /// Takes the ids of the tokens from `first` up to the current one.
  void takeRequirements(syntax::Process &process, std::size_t first, std::size_t postAt);
  model::Ownership parseOwnership();
  void parseExternals(syntax::Process &process);
  void parseScenarioList(syntax::Process &process);
  std::vector<syntax::Entry> parseEntries();
  std::vector<syntax::Entry> parseParameters();
  void parseTactics();
  syntax::Tactic parseTactic();
  void parseSeeds();
  syntax::TypeNode parseType();
  void parseFields(syntax::TypeNode &record);

  // ParseRefinements.cpp
  void parseRefineItem();
  syntax::Mapping parseMapping();
  CodeName parseCodeName();
  std::vector<std::string> parseParameterTypes();
  Layout parseLayout();
  void parseLayoutNames(Layout &layout, const std::string &form);

  // ParseSequences.cpp
  syntax::Sequences parseNamedPattern(bool isSchema);
  syntax::Pattern parseSeries();
  syntax::Pattern parseChoice(bool isSchema);
  syntax::Pattern parseRepetition(bool isSchema);
  syntax::Call parseCall();
  std::vector<syntax::Call> parseSteps();
  void parseAction();
  void parseLaw();

  // ParseExpressions.cpp
  Node parseExpression();
  /// With `&&` and `||` as operators again, inside brackets.
  Node parseEnclosed();
  std::vector<Node> parseList();
  Node parseInfix(int loosest);
  Node parseChain(Node left, std::size_t first);
  Node parsePrefix(int loosest);
  Node parsePostfix();
  Node parseArgument();
  Node parsePrimary();
  Node parseLiteral();
  Node parseQuantifier();
  Node parseLet(std::size_t first);
  Node parseIf();
  Node parseCase();
  Node parseBraces();
  Node parseBrackets();
  Node parseComprehension(Op op, std::vector<Node> results, std::size_t first);
  std::vector<syntax::BinderNode> parseBinders();
  bool atInfixOperator(std::size_t ahead) const;
  /// Completes a node that began at token `first`.
  Node finish(syntax::Form form, Op op, std::size_t first, std::vector<Node> children,
              std::vector<syntax::BinderNode> binders = {});

  /// An initializer list would copy the trees.
  template <class... Nodes> static std::vector<Node> listOf(Nodes &&...nodes) {
    std::vector<Node> list;
    (list.push_back(std::forward<Nodes>(nodes)), ...);
    return list;
  }

  const std::string &path;
  Problems &problems;
  syntax::Document &document;
  std::vector<Token> tokens;
  std::size_t position = 0;
  unsigned depth = 0;
  std::size_t copiedParts = 0;
  std::string module;
  /// In an FSF list, `&&` and `||` separate; in a refinement, `==>` does.
  bool inScenarioList = false;
  bool inRefinement = false;
};

} // namespace rbt::spec::sofl

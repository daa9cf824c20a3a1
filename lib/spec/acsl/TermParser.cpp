#include "TermParser.h"

#include <fmt/core.h>
#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>
#include <map>
#include <set>

namespace rbt::spec::acsl {
namespace {

constexpr int conditionalLevel = 1, comparisonLevel = 13;

/// Higher binds tighter; 0 for what is no infix operator. The manual's table leaves out `\in`,
/// which is where Frama-C has it.
int levelOf(const Token &token) {
  static const std::map<std::string, int> levels{
      {"?", 1},   {"<==>", 2}, {"==>", 3}, {"||", 4},  {"^^", 5},    {"&&", 6},  {"<-->", 7},
      {"-->", 8}, {"|", 9},    {"^", 10},  {"&", 11},  {"\\in", 12}, {"==", 13}, {"!=", 13},
      {"<", 13},  {"<=", 13},  {">", 13},  {">=", 13}, {"<<", 14},   {">>", 14}, {"+", 15},
      {"-", 15},  {"*", 16},   {"/", 16},  {"%", 16}};
  const auto found = levels.find(token.text);
  return found == levels.end() ? 0 : found->second;
}

bool isQualifier(const Token &token) { return token.text == "const" || token.text == "volatile"; }

bool isTag(const Token &token) {
  return token.text == "struct" || token.text == "union" || token.text == "enum";
}

bool isBasicType(const Token &token) {
  static const std::set<std::string> words{"void",  "char",   "short",  "int",     "long",
                                           "float", "double", "signed", "unsigned"};
  return words.contains(token.text);
}

template <class... Nodes> std::vector<Node> operandsOf(Nodes... nodes) {
  std::vector<Node> all;
  (all.push_back(std::move(nodes)), ...);
  return all;
}

} // namespace

const Token &TermParser::peek(std::size_t ahead) const {
  return tokens[std::min(position + ahead, tokens.size() - 1)];
}

const Token &TermParser::take() {
  const Token &token = peek();
  position += !atEnd();
  return token;
}

bool TermParser::accept(std::string_view text) {
  const bool found = at(text);
  position += found;
  return found;
}

Mistake TermParser::mistake(std::string message, std::string code) const {
  return mistakeAt(peek().place, std::move(message), std::move(code));
}

Mistake TermParser::tooDeep() const {
  return mistake(fmt::format("a clause may nest {} deep at most", maxNesting), "nesting");
}

static std::string describe(const Token &token) {
  return token.kind == Token::Kind::End ? "the end of the annotation" : "'" + token.text + "'";
}

void TermParser::expect(std::string_view text) {
  if (!accept(text))
    throw mistake(fmt::format("expected '{}' before {}", text, describe(peek())));
}

std::string TermParser::word(std::string_view what) {
  if (peek().kind != Token::Kind::Word)
    throw mistake(fmt::format("expected {} before {}", what, describe(peek())));
  return take().text;
}

Node TermParser::node(Node::Kind kind, std::size_t first, std::string word,
                      std::vector<Node> operands) {
  Node made{.kind = kind,
            .word = std::move(word),
            .operands = std::move(operands),
            .text = spell(tokens, first, position),
            .place = tokens[first].place};
  for (const Node &operand : made.operands)
    made.height = std::max(made.height, operand.height + 1);
  if (made.height > maxNesting)
    throw tooDeep();
  return made;
}

bool TermParser::acceptNames() {
  const std::size_t first = position;
  while ((peek().kind == Token::Kind::Word || peek().kind == Token::Kind::String) && at(":", 1))
    position += 2;
  return position > first;
}

Node TermParser::namedTerm() {
  const llvm::SaveAndRestore enclosed(awaitsColon, false);
  acceptNames();
  return range();
}

Node TermParser::term() { return binary(conditionalLevel); }

Node TermParser::range() {
  const std::size_t first = position;
  Node low = at("..") ? Node{} : term();
  if (!accept(".."))
    return low;
  Node high = at("]") || at(")") ? Node{} : term();
  return node(Node::Kind::Range, first, "", operandsOf(std::move(low), std::move(high)));
}

Node TermParser::binary(int loosest) {
  const llvm::SaveAndRestore deeper(depth, depth + 1);
  const std::size_t first = position;
  Node left = unary();
  for (int level = levelOf(peek()); level >= loosest; level = levelOf(peek())) {
    if (level == comparisonLevel) {
      left = comparisons(first, std::move(left));
      continue;
    }
    const std::string sign = take().text;
    const bool groupsRight = sign == "?" || sign == "==>" || sign == "-->";
    std::vector<Node> operands = operandsOf(std::move(left));
    if (level == conditionalLevel) {
      const llvm::SaveAndRestore inMiddle(awaitsColon, true);
      operands.push_back(term());
      expect(":");
    }
    do
      operands.push_back(binary(groupsRight ? level : level + 1));
    while ((sign == "&&" || sign == "||") && accept(sign));
    left = node(level == conditionalLevel ? Node::Kind::Conditional : Node::Kind::Infix, first,
                sign, std::move(operands));
  }
  return left;
}

Node TermParser::comparisons(std::size_t first, Node left) {
  std::vector<Node> operands = operandsOf(std::move(left));
  std::vector<std::string> signs;
  while (levelOf(peek()) == comparisonLevel) {
    signs.push_back(take().text);
    operands.push_back(binary(comparisonLevel + 1));
  }
  Node chain = node(Node::Kind::Comparison, first, "", std::move(operands));
  chain.labels = std::move(signs);
  return chain;
}

Node TermParser::unary() {
  if (depth > maxNesting)
    throw tooDeep();
  const std::size_t first = position;
  const auto operand = [&] {
    const llvm::SaveAndRestore deeper(depth, depth + 1);
    return operandsOf(unary());
  };
  const auto typed = [&](Node::Kind kind) {
    expect("(");
    TypeName type = typeName();
    if (at("["))
      throw NotExecutable("it names an array type");
    expect(")");
    Node made = node(kind, first, "", kind == Node::Kind::Cast ? operand() : operandsOf());
    made.declarations.push_back({std::move(type), ""});
    return made;
  };
  // A name binds least of all, so `a && name: b ==> c` is `a && (b ==> c)`.
  if (!awaitsColon && acceptNames())
    return term();
  if (at("\\forall") || at("\\exists") || at("\\lambda") || at("\\let"))
    return binder();
  if (accept("sizeof"))
    return at("(") && atType(1) ? typed(Node::Kind::Sizeof)
                                : node(Node::Kind::Sizeof, first, "", operand());
  if (at("(") && atType(1))
    return typed(Node::Kind::Cast);
  for (const char *sign : {"!", "-", "+", "~", "*", "&"})
    if (accept(sign))
      return node(Node::Kind::Prefix, first, sign, operand());
  return postfix();
}

Node TermParser::binder() {
  const std::size_t first = position;
  if (accept("\\let")) {
    std::string name = word("a name");
    expect("=");
    Node value = range();
    expect(";");
    return node(Node::Kind::Let, first, std::move(name), operandsOf(std::move(value), term()));
  }
  std::string quantifier = take().text;
  std::vector<Declaration> variables = declarations();
  expect(";");
  Node made = node(Node::Kind::Binder, first, std::move(quantifier), operandsOf(term()));
  made.declarations = std::move(variables);
  return made;
}

Node TermParser::postfix() {
  const std::size_t first = position;
  Node whole = primary();
  while (at("[") || at(".") || at("->")) {
    if (accept("[")) {
      Node index = range();
      expect("]");
      whole =
          node(Node::Kind::Subscript, first, "", operandsOf(std::move(whole), std::move(index)));
      continue;
    }
    if (take().text == "->")
      whole = node(Node::Kind::Prefix, first, "*", operandsOf(std::move(whole)));
    whole = node(Node::Kind::Member, first, word("a member's name"), operandsOf(std::move(whole)));
  }
  return whole;
}

Node TermParser::primary() {
  const std::size_t first = position;
  switch (peek().kind) {
  case Token::Kind::Number: return node(Node::Kind::Number, first, take().text);
  case Token::Kind::Character: return node(Node::Kind::Character, first, take().text);
  case Token::Kind::String: return node(Node::Kind::String, first, take().text);
  case Token::Kind::Word:
  case Token::Kind::Builtin:
    return at("(", 1) || at("{", 1) ? call() : node(Node::Kind::Name, first, take().text);
  default: break;
  }
  if (at("{"))
    return set();
  if (at("[") && (at("|", 1) || at("||", 1)))
    throw NotExecutable("it has a list");
  if (!accept("("))
    throw mistake("expected a term before " + describe(peek()));
  Node inner = namedTerm();
  expect(")");
  return inner;
}

// `\typeof(p) <: \type(T *)` says how memory may be read, and a test's memory has no type.
bool TermParser::acceptTypeClaim() {
  if (!at("(") || !at(")", 2) || !at("<", 3) || !at(":", 4) || !at("\\type", 5) || !at("(", 6))
    return false;
  position += 7;
  typeName();
  expect(")");
  return true;
}

Node TermParser::call() {
  const std::size_t first = position;
  std::string name = take().text;
  if (name == "\\typeof" && acceptTypeClaim())
    return node(Node::Kind::Name, first, "\\true");
  if (name == "\\typeof" || name == "\\type" || name == "__builtin_offsetof")
    throw NotExecutable("it uses " + name);
  std::vector<std::string> moments = labels();
  std::vector<Node> arguments;
  if (accept("(")) {
    while (!at(")") && (arguments.empty() || accept(",")))
      arguments.push_back(range());
    expect(")");
  }
  if (name == "\\at" && arguments.size() == 2) {
    moments = {arguments.back().text};
    arguments.pop_back();
  }
  if ((name == "\\valid_range" && arguments.size() == 3) ||
      (name == "\\valid_index" && arguments.size() == 2)) {
    Node indices = node(Node::Kind::Range, first, "", {arguments[1], arguments.back()});
    arguments = operandsOf(
        node(Node::Kind::Infix, first, "+", operandsOf(arguments[0], std::move(indices))));
    name = "\\valid";
  }
  const Node::Kind kind = name == "\\union" ? Node::Kind::Set : Node::Kind::Call;
  Node made = node(kind, first, std::move(name), std::move(arguments));
  made.labels = std::move(moments);
  return made;
}

Node TermParser::set() {
  const std::size_t first = position;
  std::vector<Node> elements;
  expect("{");
  try {
    while (!at("}") && (elements.empty() || accept(",")))
      elements.push_back(range());
    expect("}");
  } catch (const Mistake &found) {
    if (found.diagnostic.code == "nesting")
      throw;
    throw NotExecutable("it has a set comprehension, a compound value or a \\with");
  }
  return node(Node::Kind::Set, first, "", std::move(elements));
}

std::vector<std::string> TermParser::labels() {
  std::vector<std::string> names;
  if (!accept("{"))
    return names;
  do
    names.push_back(word("a label"));
  while (accept(","));
  expect("}");
  return names;
}

bool TermParser::atType(std::size_t ahead) const {
  const Token &token = peek(ahead);
  if (isQualifier(token) || isTag(token) || isBasicType(token))
    return true;
  const bool endsLikeAType =
      at(")", ahead + 1) || at("*", ahead + 1) || isQualifier(peek(ahead + 1));
  return token.kind == Token::Kind::Word && endsLikeAType && isTypeName(token.text);
}

std::string TermParser::baseType() {
  while (isQualifier(peek()))
    take();
  if (at("\\list") || at("<", 1))
    throw NotExecutable("it uses the type " + peek().text + "<...>");
  const bool isTagged = isTag(peek());
  const bool isBasic = isBasicType(peek());
  std::string base = word("a type");
  if (isTagged)
    base += " " + word("a tag");
  while ((isBasic && isBasicType(peek())) || isQualifier(peek()))
    if (const Token &next = take(); !isQualifier(next))
      base += " " + next.text;
  return base;
}

unsigned TermParser::stars() {
  unsigned count = 0;
  while (at("*") || isQualifier(peek()))
    if ((count += take().text == "*") > maxNesting)
      throw tooDeep();
  return count;
}

TypeName TermParser::typeName() {
  TypeName type{.place = peek().place};
  type.base = baseType();
  type.pointers = stars();
  return type;
}

std::vector<Declaration> TermParser::declarations() {
  std::vector<Declaration> all;
  do {
    const bool sharesType =
        at("*") || (peek(1).kind != Token::Kind::Word && !at("*", 1) && !at("<", 1));
    TypeName type = all.empty() || !sharesType
                        ? typeName()
                        : TypeName{all.back().type.base, stars(), peek().place};
    std::string name = word("a name");
    if (accept("[")) {
      position += peek().kind == Token::Kind::Number;
      expect("]");
      ++type.pointers;
    }
    all.push_back({std::move(type), std::move(name)});
    if (all.size() > maxNesting)
      throw tooDeep();
  } while (accept(","));
  return all;
}

} // namespace rbt::spec::acsl

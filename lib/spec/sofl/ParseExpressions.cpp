#include "Parser.h"

#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>
#include <array>

namespace rbt::spec::sofl {
namespace {

using syntax::Form;

/// From loosest to tightest.
enum Level : int {
  Equivalence,
  Implication,
  Disjunction,
  Conjunction,
  Negation,
  Relation,
  BitwiseOr,
  BitwiseXor,
  BitwiseAnd,
  Shift,
  Sum,
  Product,
  Unary,
  Exponentiation,
};

struct Infix {
  std::string_view spelling;
  Op op;
  Level level;
};

constexpr auto infixOperators = std::to_array<Infix>({
    {"<=>", Op::Equivalent, Equivalence},
    {"<==>", Op::Equivalent, Equivalence},
    {"=>", Op::Implies, Implication},
    {"==>", Op::Implies, Implication},
    {"or", Op::Or, Disjunction},
    {"||", Op::Or, Disjunction},
    {"and", Op::And, Conjunction},
    {"&&", Op::And, Conjunction},
    {"=", Op::Equal, Relation},
    {"==", Op::Equal, Relation},
    {"<>", Op::NotEqual, Relation},
    {"!=", Op::NotEqual, Relation},
    {"<", Op::Less, Relation},
    {"<=", Op::LessEqual, Relation},
    {">", Op::Greater, Relation},
    {">=", Op::GreaterEqual, Relation},
    {"inset", Op::In, Relation},
    {"notin", Op::NotIn, Relation},
    {"bitor", Op::BitOr, BitwiseOr},
    {"xor", Op::BitXor, BitwiseXor},
    {"bitand", Op::BitAnd, BitwiseAnd},
    {"<<", Op::ShiftLeft, Shift},
    {">>", Op::ShiftRight, Shift},
    {"+", Op::Add, Sum},
    {"-", Op::Subtract, Sum},
    {"*", Op::Multiply, Product},
    {"/", Op::Divide, Product},
    {"div", Op::Divide, Product},
    {"rem", Op::Remainder, Product},
    {"%", Op::Remainder, Product},
    {"mod", Op::Modulo, Product},
    {"**", Op::Power, Exponentiation},
});

const Infix *infixOf(const Token &token) {
  if (token.kind != TokenKind::Word && token.kind != TokenKind::Symbol)
    return nullptr;
  const auto *found = std::ranges::find(infixOperators, token.value, &Infix::spelling);
  return found == infixOperators.end() ? nullptr : found;
}

bool isOrdering(Op op) { return op >= Op::Less && op <= Op::GreaterEqual; }

} // namespace

bool Parser::atInfixOperator(std::size_t ahead) const {
  if (inScenarioList && atAny({"&&", "||"}, ahead))
    return false;
  return infixOf(peek(ahead)) && !(inRefinement && at("==>", ahead));
}

Parser::Node Parser::finish(Form form, Op op, std::size_t first, std::vector<Node> children,
                            std::vector<syntax::BinderNode> binders) {
  Node node{form, op, placeOf(first), textSince(first)};
  node.size += node.text.size() / sizeof(Node);
  for (const Node &child : children) {
    node.height = std::max(node.height, child.height + 1);
    node.size += child.size;
  }
  for (const syntax::BinderNode &binder : binders) {
    node.height = std::max(node.height, binder.domain.height) + 1;
    node.size += binder.domain.size;
  }
  // The arms of a `case` become a nest of conditions.
  if (form == Form::Case)
    node.height += children.size() / 4;
  if (node.height > syntax::maxNesting)
    failTooDeep();
  node.children = std::move(children);
  node.binders = std::move(binders);
  return node;
}

Parser::Node Parser::parseExpression() {
  const std::size_t first = position;
  Node condition = parseInfix(Equivalence);
  if (!accept("?"))
    return condition;
  const Nested nested(*this);
  Node then = parseEnclosed();
  expect(":");
  Node otherwise = parseExpression();
  return finish(Form::Operator, Op::If, first,
                listOf(std::move(condition), std::move(then), std::move(otherwise)));
}

Parser::Node Parser::parseEnclosed() {
  const llvm::SaveAndRestore enclosed(inScenarioList, false);
  return parseExpression();
}

std::vector<Parser::Node> Parser::parseList() {
  std::vector<Node> list;
  do
    list.push_back(parseEnclosed());
  while (accept(","));
  return list;
}

Parser::Node Parser::parseInfix(int loosest) {
  const Nested nested(*this);
  const std::size_t first = position;
  Node left = parsePrefix(loosest);
  while (atInfixOperator(0) && infixOf(peek())->level >= loosest) {
    const Infix &infix = *infixOf(peek());
    if (infix.level == Relation) {
      left = parseChain(std::move(left), first);
      continue;
    }
    const bool groupsRight = infix.op == Op::Implies || infix.op == Op::Power;
    const bool takesMany = infix.op == Op::And || infix.op == Op::Or;
    std::vector<Node> operands = listOf(std::move(left));
    do {
      next();
      operands.push_back(parseInfix(infix.level + !groupsRight));
    } while (takesMany && atInfixOperator(0) && infixOf(peek())->op == infix.op);
    left = finish(Form::Operator, infix.op, first, std::move(operands));
  }
  return left;
}

Parser::Node Parser::parseChain(Node left, std::size_t first) {
  std::vector<Node> links;
  for (std::size_t start = first; atInfixOperator(0) && infixOf(peek())->level == Relation;) {
    const Op op = infixOf(peek())->op;
    if (!links.empty() && !(isOrdering(op) && isOrdering(links.back().op)))
      fail(here(), "only <, <=, > and >= chain; add parentheses or 'and'");
    next();
    if (!links.empty())
      countCopies(left.size);
    const std::size_t rightStart = position;
    Node right = parseInfix(Relation + 1);
    links.push_back(finish(Form::Operator, op, start, listOf(std::move(left), right)));
    left = std::move(right);
    start = rightStart;
  }
  return links.size() == 1 ? std::move(links[0])
                           : finish(Form::Operator, Op::And, first, std::move(links));
}

Parser::Node Parser::parsePrefix(int loosest) {
  const std::size_t first = position;
  if (accept("not"))
    return finish(Form::Operator, Op::Not, first, listOf(parseInfix(Negation)));
  if (accept("!")) {
    Node operand = parseInfix(Unary);
    if (loosest <= Relation && atInfixOperator(0) && infixOf(peek())->level >= Relation)
      fail(placeOf(first),
           "'!' before a comparison needs parentheses: write !(a == b) or (!a) == b");
    return finish(Form::Operator, Op::Not, first, listOf(std::move(operand)));
  }
  if (accept("+"))
    return parseInfix(Unary);
  if (accept("-"))
    return finish(Form::Operator, Op::Negate, first, listOf(parseInfix(Unary)));
  if (accept("compl"))
    return finish(Form::Operator, Op::Complement, first, listOf(parseInfix(Unary)));
  if (atAny({"forall", "exists"}) && atAny({"[", "!"}, 1))
    return parseQuantifier();
  if (at("let") && atName(1) && atAny({"=", ":"}, 2)) {
    next();
    return parseLet(first);
  }
  if (at("if"))
    return parseIf();
  return parsePostfix();
}

Parser::Node Parser::parsePostfix() {
  const std::size_t first = position;
  Node node = parsePrimary();
  for (;;) {
    if (!atAny({"(", "[", "."}))
      return node;
    std::vector<Node> children = listOf(std::move(node));
    if (accept(".")) {
      syntax::Name field = parseName("a field's name");
      node = finish(Form::Member, Op::Field, first, std::move(children));
      node.name = std::move(field.text);
    } else if (accept("[")) {
      children.push_back(parseEnclosed());
      expect("]");
      node = finish(Form::Subscript, Op::Index, first, std::move(children));
    } else {
      next();
      if (!at(")"))
        do
          children.push_back(parseArgument());
        while (accept(","));
      expect(")");
      node = finish(Form::Application, Op::Call, first, std::move(children));
    }
  }
}

Parser::Node Parser::parseArgument() {
  const std::size_t first = position;
  Node argument = parseEnclosed();
  if (!accept("->"))
    return argument;
  Node value = parseEnclosed();
  return finish(Form::Maplet, Op::Modify, first, listOf(std::move(argument), std::move(value)));
}

Parser::Node Parser::parsePrimary() {
  const std::size_t first = position;
  if (accept("(")) {
    Node inner = parseEnclosed();
    expect(")");
    return inner;
  }
  if (accept("~") || (at("old") && at("(", 1) && accept("old"))) {
    const Nested nested(*this);
    return finish(Form::Initial, Op::Variable, first, listOf(parsePrimary()));
  }
  if (at("{"))
    return parseBraces();
  if (at("["))
    return parseBrackets();
  if (at("case"))
    return parseCase();
  if (accept("nil"))
    return finish(Form::Nil, Op::Nil, first, {});
  if (!atName() || atAny({"true", "false"}))
    return parseLiteral();
  if (atAny({"and", "or", "then", "else"}) || (at("post") && !atInfixOperator(1) && atName(1)))
    failExpected("an expression");
  std::string name = parseQualifiedName("a name").text;
  Node node = finish(Form::Name, Op::Variable, first, {});
  node.name = std::move(name);
  return node;
}

Parser::Node Parser::parseLiteral() {
  const Token &token = peek();
  Expr literal{.integer = token.integer, .real = token.real};
  switch (token.kind) {
  case TokenKind::Integer: literal.type = intType(); break;
  case TokenKind::Real: literal.type = realType(); break;
  case TokenKind::Character: literal.type = charType(); break;
  case TokenKind::String: literal = {.type = stringType(), .bytes = token.value}; break;
  case TokenKind::Enumerator: break;
  default:
    if (!atAny({"true", "false"}))
      failExpected("an expression");
    literal = *makeBool(at("true"));
  }
  next();
  Node node =
      finish(literal.type ? Form::Literal : Form::Enumerator, Op::Literal, position - 1, {});
  node.name = token.value;
  node.literal = std::make_shared<Expr>(std::move(literal));
  return node;
}

std::vector<syntax::BinderNode> Parser::parseBinders() {
  std::vector<syntax::BinderNode> binders;
  do {
    std::vector<syntax::Name> names;
    do
      names.push_back(parseName("a name to bind"));
    while (accept(","));
    if (!accept("inset"))
      expect(":");
    const Node domain = parseEnclosed();
    countCopies((names.size() - 1) * domain.size);
    for (syntax::Name &name : names)
      binders.push_back({std::move(name), domain});
    if (binders.size() > syntax::maxNesting)
      failTooDeep();
  } while (accept(","));
  return binders;
}

Parser::Node Parser::parseQuantifier() {
  const std::size_t first = position;
  const Op op = next().value == "forall" ? Op::ForAll : accept("!") ? Op::ExistsUnique : Op::Exists;
  expect("[");
  std::vector<syntax::BinderNode> binders = parseBinders();
  expect("]");
  expect("|");
  Node predicate = parseExpression();
  return finish(Form::Binding, op, first, listOf(std::move(predicate)), std::move(binders));
}

Parser::Node Parser::parseLet(std::size_t first) {
  const Nested nested(*this);
  std::vector<syntax::BinderNode> binders(1);
  binders[0].name = parseName("a name to bind");
  const bool chooses = accept(":");
  if (!chooses)
    expect("=");
  binders[0].domain = parseEnclosed();
  std::vector<Node> children;
  if (chooses)
    children.push_back(accept("|") ? parseEnclosed()
                                   : Node{.text = "true", .literal = makeBool(true)});
  if (accept(",")) {
    children.push_back(parseLet(position));
  } else {
    expect("in");
    children.push_back(parseExpression());
  }
  return finish(Form::Binding, chooses ? Op::LetSuchThat : Op::Let, first, std::move(children),
                std::move(binders));
}

Parser::Node Parser::parseIf() {
  const std::size_t first = position;
  next();
  std::vector<Node> parts = listOf(parseEnclosed());
  expect("then");
  parts.push_back(parseEnclosed());
  expect("else");
  parts.push_back(parseExpression());
  return finish(Form::Operator, Op::If, first, std::move(parts));
}

Parser::Node Parser::parseCase() {
  const std::size_t first = position;
  next();
  std::vector<Node> parts = listOf(parseEnclosed());
  expect("of");
  for (bool more = true; more;) {
    const bool isDefault = accept("default");
    if (!isDefault) {
      const std::size_t start = position;
      parts.push_back(finish(Form::Operator, Op::SetOf, start, parseList()));
    }
    expect("->");
    parts.push_back(parseEnclosed());
    more = accept(";") && !at("end_case") && !isDefault;
  }
  expect("end_case");
  return finish(Form::Case, Op::If, first, std::move(parts));
}

Parser::Node Parser::parseComprehension(Op op, std::vector<Node> results, std::size_t first) {
  std::vector<syntax::BinderNode> binders = parseBinders();
  results.push_back(accept("&") ? parseEnclosed()
                                : Node{.text = "true", .literal = makeBool(true)});
  expect(op == Op::SequenceComprehension ? "]" : "}");
  return finish(Form::Binding, op, first, std::move(results), std::move(binders));
}

Parser::Node Parser::parseBraces() {
  const std::size_t first = position;
  next();
  Op op = accept("->") ? Op::MapOf : Op::SetOf;
  std::vector<Node> items;
  if (op == Op::SetOf && !at("}")) {
    items.push_back(parseEnclosed());
    if (accept("->")) {
      op = Op::MapOf;
      items.push_back(parseEnclosed());
    }
    if (accept("|"))
      return parseComprehension(op == Op::MapOf ? Op::MapComprehension : Op::SetComprehension,
                                std::move(items), first);
    if (op == Op::SetOf && (at("..") || (at(",") && at("...", 1)))) {
      op = Op::Range;
      position += at(",") ? 2 : 1;
      accept(",");
      items.push_back(parseEnclosed());
    }
    while (op != Op::Range && accept(",")) {
      items.push_back(parseEnclosed());
      if (op == Op::MapOf) {
        expect("->");
        items.push_back(parseEnclosed());
      }
    }
  }
  expect("}");
  return finish(Form::Operator, op, first, std::move(items));
}

Parser::Node Parser::parseBrackets() {
  const std::size_t first = position;
  next();
  std::vector<Node> items;
  if (!at("]"))
    items = parseList();
  if (items.size() == 1 && accept("|"))
    return parseComprehension(Op::SequenceComprehension, std::move(items), first);
  expect("]");
  return finish(Form::Operator, Op::SequenceOf, first, std::move(items));
}

} // namespace rbt::spec::sofl

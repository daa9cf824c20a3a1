// Literals, names and operators.
#include "Linear.h"
#include "Lowering.h"
#include "rbt/model/Literals.h"
#include "rbt/spec/Constants.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>

namespace rbt::spec::acsl {

ExprPtr make(Op op, const Type *type, std::vector<ExprPtr> operands, const Node &node) {
  return makeExpr(op, type, std::move(operands), node.text, node.place);
}

Term truthTerm(ExprPtr predicate) { return {{TermKind::Boolean}, std::move(predicate)}; }

ExprPtr worded(const ExprPtr &expr, const std::string &text, const model::Place &place) {
  auto copy = std::make_shared<Expr>(*expr);
  copy->text = text;
  copy->place = place;
  return copy;
}

void requireSmall(const ExprPtr &expr) {
  unsigned nodesLeft = 2000;
  forEachNode(expr, [&](const ExprPtr &) {
    if (--nodesLeft == 0)
      throw NotExecutable("it is too large once its \\let and chains are written out");
  });
}

static Term number(const std::string &spelling, const Node &node) {
  llvm::StringRef digits = llvm::StringRef(spelling).rtrim("uUlL");
  const bool isNegative = digits.consume_front("-");
  if (llvm::APInt magnitude; !digits.getAsInteger(0, magnitude)) {
    if (magnitude.getActiveBits() > 126)
      throw NotExecutable("it has an integer of more than 126 bits");
    const llvm::APInt wide = magnitude.zextOrTrunc(128);
    const Integer value = Integer{wide.getRawData()[1]} << 64 | wide.getRawData()[0];
    return {{TermKind::Integer}, makeNumber(isNegative ? -value : value)};
  }
  const bool isFloat = digits.consume_back_insensitive("f");
  digits.consume_back_insensitive("d");
  double real = 0;
  if (!llvm::to_float(digits, real))
    throw mistakeAt(node.place, "'" + spelling + "' is not a number", "syntax");
  real = isFloat ? static_cast<float>(real) : real;
  return {{TermKind::Real},
          std::make_shared<Expr>(
              Expr{.type = doubleType(), .text = spelling, .real = isNegative ? -real : real})};
}

static Term character(const Node &node, bool isSigned) {
  llvm::StringRef inside = llvm::StringRef(node.word).drop_front().drop_back();
  unsigned code = inside.empty() ? 0 : static_cast<unsigned char>(inside.back());
  bool isValid = inside.size() == 1;
  if (inside.consume_front("\\")) {
    const std::size_t escape = llvm::StringRef("abtnvfr").find(inside);
    const unsigned radix = inside.consume_front("x") ? 16 : 8;
    isValid = !inside.getAsInteger(radix, code) || inside.size() == 1;
    code = escape == llvm::StringRef::npos ? code : '\a' + escape;
  }
  if (!isValid)
    throw mistakeAt(node.place, node.word + " is not one character", "syntax");
  const Integer value = isSigned ? Integer{static_cast<signed char>(code)}
                                 : Integer{static_cast<unsigned char>(code)};
  return {{TermKind::Integer}, worded(makeNumber(value), node.text, node.place)};
}

ExprPtr Lowering::predicate(const Node &node, const Scope &scope) {
  return as({TermKind::Boolean}, value(node, scope), node);
}

Term Lowering::term(const Node &node, const Scope &scope) {
  const llvm::SaveAndRestore deeper(depth, depth + 1);
  if (depth > 2 * maxNesting)
    throw NotExecutable("its definitions nest too deeply");
  switch (node.kind) {
  case Node::Kind::Number: return number(node.word, node);
  case Node::Kind::Character: return character(node, types.isCharSigned());
  case Node::Kind::String: return string(node.word, node);
  case Node::Kind::Name: return name(node, scope);
  case Node::Kind::Call: return node.word[0] == '\\' ? builtin(node, scope) : call(node, scope);
  case Node::Kind::Prefix: return prefix(node, scope);
  case Node::Kind::Infix: return infix(node, scope);
  case Node::Kind::Comparison: return comparison(node, scope);
  case Node::Kind::Conditional: return conditional(node, scope);
  case Node::Kind::Subscript: return subscript(node, scope);
  case Node::Kind::Member: return member(node, scope);
  case Node::Kind::Cast: return cast(node, scope);
  case Node::Kind::Range: return range(node, scope, {});
  case Node::Kind::Binder: return quantifier(node, scope);
  case Node::Kind::Let: return let(node, scope);
  case Node::Kind::Sizeof: {
    const LogicType type = node.operands.empty() ? types.of(node.declarations[0].type)
                                                 : term(node.operands[0], scope).type;
    if (type.bytes == 0)
      throw NotExecutable("the size in `" + node.text + "` is not known");
    return {{TermKind::Integer}, makeNumber(type.bytes)};
  }
  default: throw NotExecutable("it uses a set as a value");
  }
}

Term Lowering::string(const std::string &literal, const Node &node) {
  const LogicType type = pointerTo({TermKind::Integer, 1, types.isCharSigned()});
  const Variable *&address = literals[literal];
  if (!address)
    address = &specification.addVariable(literal, VariableKind::ProgramConstant, types.held(type),
                                         node.place);
  return {type, makeVariable(*address)};
}

Term Lowering::name(const Node &node, const Scope &scope) {
  for (const auto &[bound, meaning] : llvm::reverse(scope.names)) {
    if (bound != node.word)
      continue;
    const auto earlier = scope.atEntry.find(meaning.expr->variable);
    if (scope.here == Moment::Now || earlier == scope.atEntry.end())
      return meaning;
    if (!earlier->second)
      throw NotExecutable("the value of " + bound + " before the call is not kept");
    return *earlier->second;
  }
  if (node.word == "\\true" || node.word == "\\false" || node.word == "true" ||
      node.word == "false")
    return truthTerm(makeBool(node.word.ends_with("true")));
  if (node.word == "\\null" || node.word == "NULL" || node.word == "__null" ||
      node.word == "nullptr")
    return {pointerTo({TermKind::Void}), worded(makeNumber(0), "\\null", node.place)};
  if (node.word == "\\result")
    throw mistakeAt(node.place,
                    "\\result has a value only in the 'ensures' of a function that returns one",
                    "misplaced");
  if (definitions.contains(node.word))
    return call(node, scope);
  if (const std::optional<Term> object = global(node.word, scope))
    return *object;
  const auto constant = program.constants.find(node.word);
  if (constant == program.constants.end())
    unknown(node, scope);
  if (constant->second.kind == model::Constant::Kind::String)
    return string(model::stringLiteral(constant->second.text), node);
  Term known = number(constant->second.text, node);
  known.expr = worded(known.expr, node.text, node.place);
  return known;
}

/// On reals if any operand is one, else on integers.
Term Lowering::calculate(Op op, const std::vector<Term> &operands, const Node &node) {
  const bool onReals = (op < Op::BitAnd || op > Op::ShiftRight) &&
                       std::ranges::any_of(operands, [](const Term &operand) {
                         return operand.type.is(TermKind::Real);
                       });
  const LogicType type{onReals ? TermKind::Real : TermKind::Integer};
  std::vector<ExprPtr> values;
  values.reserve(operands.size());
  for (const Term &operand : operands)
    values.push_back(as(type, operand, node));
  if (op == Op::Negate && !onReals && values[0]->op == Op::Literal)
    return {type, makeNumber(*spec::calculate(op, values[0]->integer))};
  return {type, make(op, types.held(type), std::move(values), node)};
}

Term Lowering::prefix(const Node &node, const Scope &scope) {
  const Node &operand = node.operands[0];
  switch (node.word[0]) {
  case '!': return truthTerm(make(Op::Not, boolType(), {predicate(operand, scope)}, node));
  case '-': return calculate(Op::Negate, {value(operand, scope)}, node);
  case '~': return calculate(Op::Complement, {value(operand, scope)}, node);
  case '*': return pointee(value(operand, scope), node, scope);
  case '+': return value(operand, scope);
  default: break;
  }
  Term object = term(operand, scope);
  if (!object.object)
    throw NotExecutable("it takes the address of `" + operand.text + "`, which is a value");
  object.type = pointerTo(object.type);
  object.object.reset();
  return object;
}

Term Lowering::connective(const Node &node, const Scope &scope) {
  std::vector<ExprPtr> operands;
  operands.reserve(node.operands.size());
  for (const Node &operand : node.operands)
    operands.push_back(predicate(operand, scope));
  const Op op = node.word == "&&"    ? Op::And
                : node.word == "||"  ? Op::Or
                : node.word == "==>" ? Op::Implies
                                     : Op::Equivalent;
  const ExprPtr whole = make(op, boolType(), std::move(operands), node);
  return truthTerm(node.word == "^^" ? make(Op::Not, boolType(), {whole}, node) : whole);
}

Term Lowering::infix(const Node &node, const Scope &scope) {
  static const std::set<std::string> connectives{"&&", "||", "^^", "==>", "<==>"};
  static const std::map<std::string, Op> operators{
      {"+", Op::Add},        {"-", Op::Subtract},    {"*", Op::Multiply}, {"/", Op::Divide},
      {"%", Op::Remainder},  {"&", Op::BitAnd},      {"|", Op::BitOr},    {"^", Op::BitXor},
      {"<<", Op::ShiftLeft}, {">>", Op::ShiftRight}, {"-->", Op::BitOr},  {"<-->", Op::BitXor}};
  if (connectives.contains(node.word))
    return connective(node, scope);
  Term left = value(node.operands[0], scope);
  if (node.word == "\\in")
    return truthTerm(worded(membership(left, node.operands[1], scope), node.text, node.place));
  Term right = value(node.operands[1], scope);
  const Op op = operators.at(node.word);
  if (op == Op::Add && right.type.is(TermKind::Pointer))
    std::swap(left, right);
  if (left.type.is(TermKind::Pointer) && (op == Op::Add || op == Op::Subtract))
    return offset(left, right, op, node);
  if (node.word.ends_with("-->"))
    left = calculate(Op::Complement, {left}, node);
  return calculate(op, {left, right}, node);
}

ExprPtr Lowering::sameObjects(const Term &left, const Term &right, const Node &node) {
  std::vector<ExprPtr> equalities;
  requireSmall(left.expr);
  requireSmall(right.expr);
  if (left.type.is(TermKind::Record)) {
    for (const model::Member &part : program.types[left.type.record].members) {
      const FoundMember found{part.type, part.bitOffset, part.bitWidth};
      equalities.push_back(sameObjects(member(left, found), member(right, found), node));
    }
    return conjunction(equalities);
  }
  if (!left.type.is(TermKind::Array))
    return relation(Op::Equal, value(left, node), value(right, node), node);
  const LogicType &element = *left.type.target;
  const Variable &index =
      specification.addVariable("index", VariableKind::Bound, intType(), node.place);
  const auto elementOf = [&](const Term &array) {
    const ExprPtr bytes = arithmetic(Op::Multiply, makeVariable(index), makeNumber(element.bytes));
    return Term{element, arithmetic(Op::Add, array.expr, bytes), array.object};
  };
  return overRange(Op::ForAll, index, makeNumber(0),
                   makeNumber(Integer{left.type.bytes / element.stride()} - 1),
                   sameObjects(elementOf(left), elementOf(right), node), node);
}

ExprPtr Lowering::relation(Op op, const Term &left, const Term &right, const Node &node) {
  const auto either = [&](TermKind kind) { return left.type.is(kind) || right.type.is(kind); };
  if (either(TermKind::Record) && op <= Op::NotEqual && types.same(left.type, right.type)) {
    const ExprPtr same = sameObjects(left, right, node);
    return op == Op::Equal ? same : make(Op::Not, boolType(), {same}, node);
  }
  const bool areTruths = either(TermKind::Boolean) && op <= Op::NotEqual;
  const LogicType type = either(TermKind::Pointer) ? pointerTo({TermKind::Void})
                         : either(TermKind::Real)  ? LogicType{TermKind::Real}
                         : areTruths               ? LogicType{TermKind::Boolean}
                                                   : LogicType{TermKind::Integer};
  return make(op, boolType(), {as(type, left, node), as(type, right, node)}, node);
}

Term Lowering::comparison(const Node &node, const Scope &scope) {
  static const std::map<std::string, Op> operators{{"==", Op::Equal},  {"!=", Op::NotEqual},
                                                   {"<", Op::Less},    {"<=", Op::LessEqual},
                                                   {">", Op::Greater}, {">=", Op::GreaterEqual}};
  if (node.labels.size() == 1 && operators.at(node.labels[0]) <= Op::NotEqual &&
      std::ranges::all_of(node.operands, isSet))
    return truthTerm(make(operators.at(node.labels[0]), boolType(),
                          {setOf(node.operands[0], scope), setOf(node.operands[1], scope)}, node));
  std::vector<ExprPtr> links;
  Term left = value(node.operands[0], scope);
  for (std::size_t index = 0; index < node.labels.size(); ++index) {
    const Node &first = node.operands[index], &second = node.operands[index + 1];
    const Term right = value(second, scope);
    const Node link{.text = first.text + " " + node.labels[index] + " " + second.text,
                    .place = first.place};
    if (index > 0)
      requireSmall(left.expr);
    links.push_back(relation(operators.at(node.labels[index]), left, right, link));
    left = right;
  }
  return truthTerm(worded(conjunction(links), node.text, node.place));
}

Term Lowering::conditional(const Node &node, const Scope &scope) {
  const ExprPtr test = predicate(node.operands[0], scope);
  const Term first = value(node.operands[1], scope);
  const Term second = value(node.operands[2], scope);
  LogicType type = first.type.kind >= second.type.kind ? first.type : second.type;
  if (type.isNumber())
    type = {type.kind};
  else if (!type.is(TermKind::Pointer))
    throw NotExecutable("it chooses between structs");
  else if (type.target->is(TermKind::Void) && second.type.is(TermKind::Pointer))
    type = second.type;
  return {type, make(Op::If, types.held(type),
                     {test, as(type, first, node), as(type, second, node)}, node)};
}

// The value is written out at each use, so it is evaluated only where it is needed.
Term Lowering::let(const Node &node, const Scope &scope) {
  const Term bound = term(node.operands[0], scope);
  requireSmall(bound.expr);
  Scope inner = scope;
  inner.names.emplace_back(
      node.word, bound.type.isScalar() && !bound.count ? value(bound, node.operands[0]) : bound);
  return term(node.operands[1], inner);
}

} // namespace rbt::spec::acsl

// Making expressions, with text that reads as if a user had written it.
#include "rbt/spec/Expr.h"

#include <algorithm>
#include <array>

namespace rbt::spec {
namespace {

struct RelationSpelling {
  Op op;
  Op opposite;
  const char *text;
};

constexpr std::array<RelationSpelling, 8> relationSpellings{{
    {Op::Equal, Op::NotEqual, " = "},
    {Op::NotEqual, Op::Equal, " <> "},
    {Op::Less, Op::GreaterEqual, " < "},
    {Op::LessEqual, Op::Greater, " <= "},
    {Op::Greater, Op::LessEqual, " > "},
    {Op::GreaterEqual, Op::Less, " >= "},
    {Op::In, Op::NotIn, " inset "},
    {Op::NotIn, Op::In, " notin "},
}};

const RelationSpelling *findRelation(Op op) {
  const auto *found = std::ranges::find(relationSpellings, op, &RelationSpelling::op);
  return found == relationSpellings.end() ? nullptr : found;
}

/// Higher binds tighter.
int tightness(Op op) {
  switch (op) {
  case Op::If:
  case Op::ForAll:
  case Op::Exists:
  case Op::ExistsUnique:
  case Op::Let:
  case Op::LetSuchThat: return 0;
  case Op::Equivalent: return 1;
  case Op::Implies: return 2;
  case Op::Or: return 3;
  case Op::And: return 4;
  case Op::Not: return 5;
  default: return findRelation(op) ? 6 : 7;
  }
}

/// `not (a < b)` is not `a >= b` where a NaN can occur.
bool ordersUnorderedValues(const Expr &relation) {
  return relation.op >= Op::Less && relation.op <= Op::GreaterEqual &&
         std::ranges::any_of(relation.operands, [](const ExprPtr &operand) {
           return operand->type->is(TypeKind::Real) && !operand->type->finite;
         });
}

ExprPtr connect(Op op, const std::vector<ExprPtr> &operands) {
  const bool neutral = op == Op::And;
  std::vector<ExprPtr> kept;
  for (const ExprPtr &operand : operands)
    if (!(neutral ? isTrue(*operand) : isFalse(*operand)))
      kept.push_back(operand);
  if (kept.size() <= 1)
    return kept.empty() ? makeBool(neutral) : kept.front();

  std::vector<ExprPtr> flat;
  std::string text;
  for (const ExprPtr &operand : kept) {
    if (!text.empty())
      text += neutral ? " and " : " or ";
    text += operand->op == op ? operand->text : operandText(*operand, op);
    if (operand->op == op)
      flat.insert(flat.end(), operand->operands.begin(), operand->operands.end());
    else
      flat.push_back(operand);
  }
  return makeExpr(op, boolType(), std::move(flat), std::move(text), kept.front()->place);
}

} // namespace

ExprPtr makeExpr(Op op, const Type *type, std::vector<ExprPtr> operands, std::string text,
                 model::Place place) {
  return std::make_shared<Expr>(
      Expr{op, type, std::move(place), std::move(text), std::move(operands)});
}

ExprPtr makeBool(bool value) {
  return std::make_shared<Expr>(
      Expr{.type = boolType(), .text = value ? "true" : "false", .integer = value});
}

ExprPtr makeNumber(Integer value, const Type *type) {
  Expr literal{.type = type, .text = toString(value), .integer = value};
  literal.real = static_cast<double>(value);
  const auto named = std::ranges::find(type->enumerators, value, &Enumerator::value);
  if (named != type->enumerators.end())
    literal.text = type->is(TypeKind::Enumeration) ? "<" + named->name + ">" : named->name;
  return std::make_shared<Expr>(std::move(literal));
}

ExprPtr makeVariable(const Variable &variable, bool initial) {
  return std::make_shared<Expr>(Expr{.op = Op::Variable,
                                     .type = variable.type,
                                     .place = variable.place,
                                     .text = (initial ? "~" : "") + variable.name,
                                     .variable = &variable,
                                     .initial = initial});
}

ExprPtr makeRelation(Op op, const ExprPtr &left, const ExprPtr &right) {
  return makeExpr(op, boolType(), {left, right},
                  operandText(*left, op) + findRelation(op)->text + operandText(*right, op),
                  left->place.line ? left->place : right->place);
}

ExprPtr conjunction(const std::vector<ExprPtr> &operands) { return connect(Op::And, operands); }

ExprPtr disjunction(const std::vector<ExprPtr> &operands) { return connect(Op::Or, operands); }

ExprPtr negation(const ExprPtr &predicate) {
  if (isTrue(*predicate) || isFalse(*predicate))
    return makeBool(isFalse(*predicate));
  if (predicate->op == Op::Not)
    return predicate->operands.front();
  const RelationSpelling *relation = findRelation(predicate->op);
  if (relation && !ordersUnorderedValues(*predicate))
    return makeRelation(relation->opposite, predicate->operands[0], predicate->operands[1]);
  return makeExpr(Op::Not, boolType(), {predicate}, "not " + operandText(*predicate, Op::Equal),
                  predicate->place);
}

bool isTrue(const Expr &expr) {
  return expr.op == Op::Literal && expr.type->is(TypeKind::Bool) && expr.integer != 0;
}

bool isFalse(const Expr &expr) {
  return expr.op == Op::Literal && expr.type->is(TypeKind::Bool) && expr.integer == 0;
}

std::vector<ExprPtr> conjuncts(const ExprPtr &predicate) {
  if (predicate->op != Op::And)
    return isTrue(*predicate) ? std::vector<ExprPtr>{} : std::vector{predicate};
  std::vector<ExprPtr> all;
  for (const ExprPtr &operand : predicate->operands)
    std::ranges::move(conjuncts(operand), std::back_inserter(all));
  return all;
}

std::string operandText(const Expr &expr, Op parent) {
  const int inner = tightness(expr.op);
  const bool isPostfix = parent == Op::Index || parent == Op::Field || parent == Op::Apply;
  const bool isArithmetic = expr.op >= Op::Negate && expr.op <= Op::ShiftRight;
  const bool enclosed = inner < 7 ? inner <= tightness(parent)
                                  : isArithmetic && (isPostfix || tightness(parent) == 7);
  return enclosed ? "(" + expr.text + ")" : expr.text;
}

} // namespace rbt::spec

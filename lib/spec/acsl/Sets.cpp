// Sets as values: membership, and what equality and `\subset` compare.
#include "Linear.h"
#include "Lowering.h"

#include <algorithm>
#include <utility>

namespace rbt::spec::acsl {

static bool isAtLabel(const Node &node) {
  return node.operands.size() == 1 &&
         (node.word == "\\old" || (node.word == "\\at" && node.labels.size() == 1));
}

bool isSet(const Node &node) {
  const bool passesOn = isAtLabel(node) || node.kind == Node::Kind::Subscript ||
                        node.kind == Node::Kind::Member || node.word == "*" || node.word == "+";
  return node.kind == Node::Kind::Set || node.kind == Node::Kind::Range ||
         (passesOn && std::ranges::any_of(node.operands, isSet));
}

ExprPtr Lowering::membership(const Term &element, const Node &set, const Scope &scope) {
  requireSmall(element.expr);
  if (set.kind == Node::Kind::Set) {
    std::vector<ExprPtr> choices;
    choices.reserve(set.operands.size());
    for (const Node &part : set.operands)
      choices.push_back(membership(element, part, scope));
    return disjunction(choices);
  }
  if (set.kind != Node::Kind::Range && isSet(set))
    return make(Op::In, boolType(), {as({TermKind::Integer}, element, set), setOf(set, scope)},
                set);
  if (set.kind != Node::Kind::Range)
    return relation(Op::Equal, element, value(set, scope), set);
  std::vector<ExprPtr> sides;
  for (const int side : {0, 1})
    if (const Node &end = set.operands[side]; end.kind != Node::Kind::Omitted)
      sides.push_back(
          relation(side ? Op::LessEqual : Op::GreaterEqual, element, value(end, scope), set));
  return conjunction(sides);
}

ExprPtr Lowering::setOf(const Node &node, const Scope &scope) {
  const Type *type = specification.setOf(intType());
  if (isAtLabel(node))
    return setOf(node.operands[0], scopeAt(node, scope));
  if (node.kind == Node::Kind::Set) {
    std::vector<ExprPtr> elements, sets;
    for (const Node &part : node.operands)
      if (const ExprPtr own = setOf(part, scope); own->op == Op::SetOf)
        elements.insert(elements.end(), own->operands.begin(), own->operands.end());
      else
        sets.push_back(own);
    ExprPtr whole = make(Op::SetOf, type, elements, node);
    for (const ExprPtr &set : sets)
      whole = make(Op::Union, type, {whole, set}, node);
    return whole;
  }
  Term each = term(node, scope);
  if (!each.type.is(TermKind::Integer))
    throw NotExecutable("it has a set of other than integers as a value");
  const ExprPtr count = std::exchange(each.count, nullptr);
  if (!count)
    return make(Op::SetOf, type, {value(each, node).expr}, node);
  const Variable &index =
      specification.addVariable("index", VariableKind::Bound, intType(), node.place);
  each.expr = arithmetic(Op::Add, each.expr,
                         arithmetic(Op::Multiply, makeVariable(index), makeNumber(each.stride)));
  return overRange(Op::SetComprehension, index, makeNumber(0),
                   arithmetic(Op::Subtract, count, makeNumber(1)), value(each, node).expr, node);
}

} // namespace rbt::spec::acsl

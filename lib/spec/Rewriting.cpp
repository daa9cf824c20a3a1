// Walking, comparing and rewriting expressions.
#include "rbt/spec/Expr.h"

#include <algorithm>
#include <bit>

namespace rbt::spec {
namespace {

using Renaming = std::map<const Variable *, const Variable *>;

bool anyNode(const ExprPtr &expr, const std::function<bool(const Expr &)> &test) {
  bool found = false;
  forEachNode(expr, [&](const ExprPtr &node) { found |= test(*node); });
  return found;
}

bool sameLiteral(const Expr &left, const Expr &right) {
  if (left.type->kind != right.type->kind)
    return false;
  if (left.type->is(TypeKind::Real))
    return std::bit_cast<std::uint64_t>(left.real) == std::bit_cast<std::uint64_t>(right.real);
  return left.integer == right.integer && left.bytes == right.bytes;
}

bool sameUnder(const Expr &left, const Expr &right, Renaming &renaming) {
  if (left.op != right.op || left.binders.size() != right.binders.size())
    return false;
  if (left.op == Op::Literal)
    return sameLiteral(left, right);
  // Without the program, only the text tells `p.x` from `p.y`.
  if (left.op == Op::Convert && left.type->is(TypeKind::Unknown) && left.text != right.text)
    return false;
  const auto renamed = renaming.find(left.variable);
  if ((renamed == renaming.end() ? left.variable : renamed->second) != right.variable ||
      left.initial != right.initial || left.integer != right.integer ||
      left.function != right.function || left.type->kind != right.type->kind)
    return false;
  const auto same = [&](const ExprPtr &a, const ExprPtr &b) {
    return a && b ? sameUnder(*a, *b, renaming) : a == b;
  };
  for (std::size_t i = 0; i < left.binders.size(); ++i) {
    if (!same(left.binders[i].domain, right.binders[i].domain))
      return false;
    renaming[left.binders[i].variable] = right.binders[i].variable;
  }
  return std::ranges::equal(left.operands, right.operands, same);
}

/// Copies only the nodes above one that `replace` changes. It sees operands before their parent.
ExprPtr replaceNodes(const ExprPtr &expr, const std::function<ExprPtr(const ExprPtr &)> &replace) {
  if (expr->operands.empty())
    return replace(expr);
  Expr copy = *expr;
  bool changed = false;
  const auto update = [&](ExprPtr &part) {
    ExprPtr replaced = replaceNodes(part, replace);
    changed |= replaced != part;
    part = std::move(replaced);
  };
  for (Binder &binder : copy.binders)
    if (binder.domain)
      update(binder.domain);
  std::ranges::for_each(copy.operands, update);
  return replace(changed ? std::make_shared<Expr>(std::move(copy)) : expr);
}

} // namespace

void forEachNode(const ExprPtr &expr, const std::function<void(const ExprPtr &)> &visit) {
  visit(expr);
  for (const Binder &binder : expr->binders)
    if (binder.domain)
      forEachNode(binder.domain, visit);
  for (const ExprPtr &operand : expr->operands)
    forEachNode(operand, visit);
}

bool mentions(const ExprPtr &expr, const Variable &variable) {
  return anyNode(expr, [&](const Expr &node) { return node.variable == &variable; });
}

bool isObservation(const Expr &node) {
  return node.op == Op::Query || (node.function && node.function->observes);
}

bool observesProgram(const ExprPtr &expr) { return anyNode(expr, isObservation); }

bool mentionsResult(const ExprPtr &expr) {
  return anyNode(expr, [](const Expr &node) {
    if (!node.variable)
      return (node.op == Op::Load || isObservation(node)) && !node.initial;
    return node.variable->kind == VariableKind::Output ||
           (node.variable->kind == VariableKind::State && !node.initial);
  });
}

bool sameExpr(const Expr &left, const Expr &right) {
  Renaming renaming;
  return &left == &right || sameUnder(left, right, renaming);
}

ExprPtr substitute(const ExprPtr &expr, const std::map<const Variable *, ExprPtr> &values) {
  return replaceNodes(expr, [&](const ExprPtr &node) {
    const auto found = values.find(node->variable);
    return found == values.end() ? node : found->second;
  });
}

ExprPtr bodyOfCall(const Expr &call) {
  std::map<const Variable *, ExprPtr> values;
  for (std::size_t index = 0; index < call.operands.size(); ++index)
    values[call.function->parameters[index]] = call.operands[index];
  return substitute(call.function->body, values);
}

ExprPtr inInitialState(const ExprPtr &expr) {
  return replaceNodes(expr, [](const ExprPtr &node) -> ExprPtr {
    const bool isState = node->variable && node->variable->kind == VariableKind::State;
    if (node->initial || !(isState || isObservation(*node)))
      return node;
    auto initial = std::make_shared<Expr>(*node);
    initial->initial = true;
    return initial;
  });
}

} // namespace rbt::spec

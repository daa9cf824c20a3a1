// What a failed check says: the clause, the values of its variables, and the part of it that is
// false, with the values of that part's sides.
#include "Compiler.h"

#include "rbt/model/Literals.h"

#include <algorithm>
#include <utility>

namespace rbt::oracle {

using model::FailureKind;
using spec::Expr;
using spec::ExprPtr;
using spec::Op;

/// How many helpers deep the false part is sought.
constexpr unsigned explainedCalls = 3;

static const char *breachKind(FailureKind kind) {
  switch (kind) {
  case FailureKind::Invariant: return "RBT_BROKEN_INVARIANT";
  case FailureKind::Type: return "RBT_BROKEN_TYPE";
  case FailureKind::Frame: return "RBT_BROKEN_FRAME";
  case FailureKind::Precondition: return "RBT_BROKEN_PRE";
  case FailureKind::Expect: return "RBT_BROKEN_EXPECT";
  case FailureKind::Law: return "RBT_BROKEN_LAW";
  case FailureKind::Specification: return "RBT_NOT_EVALUATED";
  default: return "RBT_BROKEN_POST";
  }
}

void Compiler::writeBreach(Routine &in, FailureKind kind, const std::string &clause,
                           const model::Place &place, const std::function<void()> &explain) {
  if (probes)
    in.line("rbt_abandon_if_undecided();");
  in.line("rbt_broken({}, {}, {}, {});", breachKind(kind), model::stringLiteral(clause),
          model::stringLiteral(place.file), place.line);
  const Origin origin = std::exchange(in.origin, std::nullopt);
  if (probes)
    in.block("if (rbt_mode & RBT_DESCRIBE)", explain);
  else
    explain();
  in.origin = origin;
}

void Compiler::explainValue(Routine &in, const ExprPtr &expr) {
  std::string name = expr->text;
  if (expr->op == Op::Variable)
    name = (expr->initial && expr->variable->kind == spec::VariableKind::State ? "~" : "") +
           expr->variable->name;
  if (expr->type->isAddress) {
    includes.insert("rbt_memory.h");
    in.line("rbt_explain_address({}, {});", model::stringLiteral(name), term(in, expr).code);
  } else {
    in.line("rbt_explain({}, {});", model::stringLiteral(name), boxed(in, expr));
  }
}

static bool isShownAlready(const Expr &side) {
  if (side.op == Op::Convert || side.op == Op::Wrap)
    return isShownAlready(side.operand(0));
  return side.op == Op::Literal || side.op == Op::Nil ||
         (side.op == Op::Variable && !side.type->isAddress);
}

static bool hasReason(const Expr &predicate, unsigned depth) {
  switch (predicate.op) {
  case Op::Call:
    return depth > 0 && !predicate.function->isRecursive &&
           hasReason(*predicate.function->body, depth - 1);
  case Op::Implies: return hasReason(predicate.operand(1), depth);
  case Op::Let: return hasReason(predicate.operand(0), depth);
  case Op::And:
    return std::ranges::any_of(predicate.operands,
                               [&](const ExprPtr &part) { return hasReason(*part, depth); });
  case Op::ForAll:
  case Op::Preserved: return true;
  default:
    return predicate.op >= Op::Equal && predicate.op <= Op::NotIn &&
           !(isShownAlready(predicate.operand(0)) && isShownAlready(predicate.operand(1)));
  }
}

void Compiler::explain(Routine &in, const ExprPtr &expr, bool isFalse) {
  std::set<const spec::Variable *> bound;
  std::set<std::pair<const spec::Variable *, bool>> shown;
  spec::forEachNode(expr, [&](const ExprPtr &node) {
    for (const spec::Binder &binder : node->binders)
      bound.insert(binder.variable);
    if (node->op == Op::Variable && !bound.contains(node->variable) && !node->type->isAddress &&
        shown.insert({node->variable, node->initial}).second)
      explainValue(in, node);
  });
  if (!isFalse || !hasReason(*expr, explainedCalls))
    return;
  Routine &why = begin("why", std::nullopt);
  writeReason(why, expr, explainedCalls);
  finish(why, "void", "");
  in.block("if (!rbt_fault)", [&] {
    in.line("{};", in.call(why));
    in.line("rbt_fault = 0;");
  });
}

void Compiler::writeReason(Routine &in, const ExprPtr &predicate, unsigned depth) {
  if (!hasReason(*predicate, depth))
    return;
  const auto whereFalse = [&](const ExprPtr &part, const std::function<void()> &witnesses) {
    in.block("if (rbt_surely(!" + term(in, part).operand() + "))", [&] {
      witnesses();
      writeReason(in, part, depth);
      in.line("return;");
    });
  };
  switch (predicate->op) {
  case Op::Call:
    for (std::size_t index = 0; index < predicate->operands.size(); ++index)
      writeLet(in, {predicate->function->parameters[index], predicate->operands[index]});
    return writeReason(in, predicate->function->body, depth - 1);
  case Op::Implies: return writeReason(in, predicate->operands[1], depth);
  case Op::Let:
    writeLet(in, predicate->binders[0]);
    return writeReason(in, predicate->operands[0], depth);
  case Op::And:
    for (const ExprPtr &part : predicate->operands)
      whereFalse(part, [] {});
    return;
  case Op::ForAll:
    return walk(in, *predicate, [&] {
      whereFalse(predicate->operands[0], [&] {
        for (const spec::Binder &binder : predicate->binders)
          explainValue(in, spec::makeVariable(*binder.variable));
      });
    });
  case Op::Preserved: return in.line("rbt_explain_change();");
  default:
    for (const ExprPtr &side : predicate->operands)
      if (!isShownAlready(*side) && side->op != Op::Range)
        explainValue(in, side);
  }
}

} // namespace rbt::oracle

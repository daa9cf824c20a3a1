// Predicates that may have no verdict. Such a part sets a fault, which a connective sets aside to
// see whether another part decides the whole.
#include "Compiler.h"

#include "rbt/spec/Unbounded.h"
#include "rbt/spec/Variants.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace rbt::oracle {

using spec::Expr;
using spec::ExprPtr;
using spec::Op;

static bool isUndecidedItself(const Expr &node) {
  if (node.op == Op::Valid)
    return !node.initial && node.integer != spec::validAsGuard;
  return (node.op == Op::Load && node.integer <= spec::objectStart) || spec::isSampled(node);
}

static bool reachesUndecided(const spec::Function &first) {
  llvm::SetVector<const spec::Function *> reached;
  reached.insert(&first);
  bool found = false;
  for (std::size_t index = 0; index < reached.size() && !found; ++index)
    spec::forEachNode(reached[index]->body, [&](const ExprPtr &node) {
      found |= isUndecidedItself(*node);
      if (node->function)
        reached.insert(node->function);
    });
  return found;
}

bool Compiler::mayBeUndecided(const ExprPtr &expr) {
  if (const auto known = undecided.find(expr); known != undecided.end())
    return known->second;
  return undecided[expr] =
             isUndecidedItself(*expr) ||
             llvm::any_of(expr->operands,
                          [&](const ExprPtr &part) { return mayBeUndecided(part); }) ||
             (expr->function && reachesUndecided(*expr->function));
}

static void beginUnsure(Routine &in) {
  in.line("const char *rbt_unsure = 0;");
  in.line("if (rbt_fault)");
  in.line("  return 0;");
}

Term Compiler::undecidedConnective(Routine &in, const ExprPtr &expr) {
  if (const auto known = bindings.find({expr.get(), in.origin, traced}); known != bindings.end())
    return in.call(*known->second);
  const bool needsAll = expr->op == Op::And;
  Routine &own = begin(needsAll ? "all" : "any", in.origin);
  beginUnsure(own);
  for (const auto &[index, operand] : llvm::enumerate(expr->operands)) {
    const bool settlesWhenFalse = needsAll || (expr->op == Op::Implies && index == 0);
    own.line("if (rbt_stops_at({}{}, &rbt_unsure))", settlesWhenFalse ? "!" : "",
             condition(own, operand).operand());
    own.line("  return {:d};", !needsAll);
  }
  own.line("return rbt_conclude({:d}, rbt_unsure);", needsAll);
  finish(own, "int", expr->text);
  bindings[{compiled.insert(expr).first->get(), in.origin, traced}] = &own;
  return in.call(own);
}

std::string Compiler::withVerdict(Routine &in, const ExprPtr &part, model::ProbeId due) {
  const bool isExecutable = part->op != Op::NoCase;
  std::string holds = isExecutable ? condition(in, part).operand() : "1";
  if (!probes)
    return holds;
  const model::ProbeId probe = addProbe(
      in,
      {.kind = model::ProbeKind::Verdict, .place = part->place, .text = part->text, .index = due});
  return isExecutable ? fmt::format("rbt_verdict({}, {})", probe, holds) : holds;
}

void Compiler::writeVerdicts(Routine &in, const ExprPtr &part, model::ProbeId due) {
  if (part->op == Op::And) {
    for (const ExprPtr &conjunct : part->operands)
      writeVerdicts(in, conjunct, due);
    return;
  }
  if (part->op != Op::Implies) {
    in.line("if (rbt_stops_at(!{}, &rbt_unsure))", withVerdict(in, part, due));
    return in.line("  return 0;");
  }
  const ExprPtr &premise = part->operands[0];
  if (spec::isTrue(*premise))
    return writeVerdicts(in, part->operands[1], due);
  std::string holds = condition(in, premise).code;
  if (probes) {
    due = addProbe(in, {.kind = model::ProbeKind::ContractBranch,
                        .place = premise->place,
                        .text = premise->text,
                        .label = "true"});
    holds = fmt::format("rbt_premise({}, {})", due, holds);
  }
  in.block("if (rbt_applies(" + holds + ", &rbt_unsure))",
           [&] { writeVerdicts(in, part->operands[1], due); });
}

Term Compiler::verdict(Routine &in, const ExprPtr &clause) {
  if (clause->op != Op::And && clause->op != Op::Implies)
    return withVerdict(in, clause, model::noId);
  Routine &own = begin("clause", in.origin);
  own.line("const char *rbt_unsure = 0;");
  writeVerdicts(own, clause, model::noId);
  own.line("return rbt_conclude(1, rbt_unsure);");
  finish(own, "int", clause->text);
  return in.call(own);
}

} // namespace rbt::oracle

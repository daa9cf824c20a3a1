// Quantifiers, comprehensions and `let`: each is a function of the variables that are free in it.
#include "Compiler.h"

#include "rbt/spec/Unbounded.h"

#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>

namespace rbt::oracle {

using spec::Expr;
using spec::ExprPtr;
using spec::Op;
using spec::TypeKind;

static bool mayAllocate(const ExprPtr &expr) {
  bool allocates = false;
  spec::forEachNode(expr, [&](const ExprPtr &node) {
    const bool selects = node->op == Op::Variable || node->op == Op::Index || node->op == Op::Field;
    allocates |=
        node->op == Op::Call || !node->binders.empty() || (isBoxed(*node->type) && !selects);
  });
  return allocates;
}

static const char *hintFor(Op op) {
  switch (op) {
  case Op::ForAll: return "forall";
  case Op::Exists:
  case Op::ExistsUnique: return "exists";
  case Op::Let:
  case Op::LetSuchThat: return "let";
  default: return "comprehension";
  }
}

Term Compiler::binding(Routine &in, const Expr &expr) {
  if (const auto known = bindings.find({&expr, in.origin, traced}); known != bindings.end())
    return in.call(*known->second);
  Routine &own = begin(hintFor(expr.op), in.origin);
  if (expr.op == Op::Let) {
    writeLet(own, expr.binders[0]);
    own.line("return {};", term(own, expr.operands[0]).code);
  } else if (expr.op == Op::LetSuchThat) {
    writeChoice(own, expr);
  } else if (expr.type->is(TypeKind::Bool)) {
    writeQuantifier(own, expr);
  } else {
    writeComprehension(own, expr);
  }
  finish(own, representation(*expr.type), expr.text);
  bindings[{&expr, in.origin, traced}] = &own;
  return in.call(own);
}

void Compiler::writeLet(Routine &in, const spec::Binder &binder) {
  const std::string value = term(in, binder.domain).code;
  in.line("const {} {} = {};", representation(*binder.variable->type), in.bind(*binder.variable),
          value);
}

void Compiler::writeQuantifier(Routine &in, const Expr &expr) {
  const ExprPtr &predicate = expr.operands[0];
  if (expr.op == Op::ExistsUnique)
    in.line("int count = 0;");
  const bool mayBeUnsure = spec::isSampled(expr) || mayBeUndecided(predicate);
  if (mayBeUnsure) {
    in.line("const char *rbt_unsure = {};", spec::isSampled(expr) ? "rbt_left_open" : "0");
    in.line("if (rbt_fault)");
    in.line("  return 0;");
  }
  walk(in, expr, [&] {
    const bool frees = mayAllocate(predicate);
    if (frees)
      in.line("const unsigned long used = rbt_arena_used;");
    const Term holds = condition(in, predicate);
    const std::string settles = expr.op == Op::ForAll ? "!" + holds.operand() : holds.code;
    if (expr.op == Op::ExistsUnique)
      in.line("if ({} && ++count > 1)", holds.operand());
    else
      in.line("if ({})", mayBeUnsure ? "rbt_stops_at(" + settles + ", &rbt_unsure)" : settles);
    in.line("  return {:d};", expr.op == Op::Exists);
    if (frees)
      in.line("rbt_arena_used = used;");
  });
  const std::string unsettled = expr.op == Op::ExistsUnique ? "count"
                                : expr.op == Op::ForAll     ? "1"
                                                            : "0";
  in.line("return {};", mayBeUnsure ? "rbt_conclude(" + unsettled + ", rbt_unsure)" : unsettled);
}

void Compiler::writeChoice(Routine &in, const Expr &expr) {
  const bool isPredicate = expr.type->is(TypeKind::Bool);
  walk(in, expr, [&] {
    const Term chosen = condition(in, expr.operands[0]);
    if (isPredicate) {
      in.line("if ({} && {})", chosen.operand(), condition(in, expr.operands[1]).operand());
      in.line("  return 1;");
    } else {
      in.line("if ({})", chosen.code);
      in.line("  return {};", term(in, expr.operands[1]).code);
    }
  });
  in.line("return {};",
          isPredicate ? "0" : failing(*expr.type, "rbt_undefined(\"no value satisfies a let\")"));
}

void Compiler::writeComprehension(Routine &in, const Expr &expr) {
  const auto append = [&] {
    for (std::size_t index = 0; index + 1 < expr.operands.size(); ++index)
      in.line("rbt_append(&items, {});", boxed(in, expr.operands[index]));
  };
  in.line("rbt_value items = rbt_new_sequence(0);");
  walk(in, expr, [&] {
    if (spec::isTrue(*expr.operands.back()))
      append();
    else
      in.block("if (" + condition(in, expr.operands.back()).code + ")", append);
  });
  if (expr.op == Op::SequenceComprehension)
    in.line("return {};", expr.type->isString() ? "rbt_into_string(items)" : "items");
  else
    in.line("return rbt_into_{}(items);", expr.op == Op::MapComprehension ? "map" : "set");
}

// Beside the memory, it tries the variables and literals that the predicate mentions.
std::string Compiler::valuesInView(Routine &in, const Expr &expr, const spec::Type &type) {
  includes.insert("rbt_memory.h");
  std::set<const spec::Variable *> inner;
  std::set<std::string> others;
  const auto noteBinders = [&](const Expr &node) {
    for (const spec::Binder &binder : node.binders)
      inner.insert(binder.variable);
  };
  noteBinders(expr);
  spec::forEachNode(expr.operands[0], [&](const ExprPtr &node) {
    noteBinders(*node);
    const bool isFree = node->op == Op::Variable && !inner.contains(node->variable);
    if ((isFree || node->op == Op::Literal) && node->type->is(type.kind) && !node->type->isAddress)
      others.insert(boxed(in, node));
  });
  std::string sequence = fmt::format("rbt_sequence({}", others.size());
  for (const std::string &other : others)
    sequence += ", " + other;
  if (type.is(TypeKind::Real))
    return fmt::format("rbt_reals_in_view({}, {}))", &type == spec::floatType() ? 4 : 8, sequence);
  const unsigned bytes = type.greatest ? width(*spec::makeNumber(*type.greatest)) / 8 : sizeof(int);
  return fmt::format("rbt_integers_in_view({}, {:d}, {}))", bytes, type.least != 0, sequence);
}

void Compiler::walkLandmarks(Routine &in, const spec::Variable &variable, bool isOrdered,
                             const std::function<void()> &body) {
  includes.insert("rbt_unbounded.h");
  const spec::Type &type = *variable.type;
  const bool isReal = type.is(TypeKind::Real);
  const std::string trials = in.local("trials");
  const std::string next =
      isReal ? fmt::format("rbt_try_real(&{}, {})", trials, &type == spec::floatType() ? 4 : 8)
             : fmt::format("rbt_try_integer(&{}, {}, {}, {:d})", trials,
                           type.least ? integerTerm(*type.least).code : "-RBT_FARTHEST",
                           type.greatest ? integerTerm(*type.greatest).code : "RBT_FARTHEST",
                           isOrdered);
  in.line("struct rbt_trials {} = RBT_NO_TRIALS;", trials);
  in.block(fmt::format("while ({} && rbt_go_on())", next), [&] {
    in.line("const {} {} = {}.{};", representation(type), in.bind(variable), trials,
            isReal ? "real" : "integer");
    in.line("(void){};", in.read({&variable}));
    body();
  });
}

void Compiler::walk(Routine &in, const Expr &expr, const std::function<void()> &body,
                    std::size_t first) {
  if (first == expr.binders.size())
    return body();
  const spec::Variable *variable = expr.binders[first].variable;
  const ExprPtr &domain = expr.binders[first].domain;
  const spec::Type &type = *variable->type;
  if (domain && (domain->op == Op::Range || domain->op == Op::Indices)) {
    const bool isRange = domain->op == Op::Range;
    const std::string low = isRange ? term(in, domain->operands[0]).code : "1";
    const std::string high =
        isRange ? term(in, domain->operands[1]).code : applied(in, "rbt_size", *domain);
    const std::string last = in.local("last");
    const std::string name = in.bind(*variable);
    widths[variable] = isRange ? width(*domain) : width(*spec::makeNumber(INT32_MAX));
    in.line("const rbt_int {} = {};", last, high);
    in.line("rbt_int {} = {};", name, low);
    return in.block(fmt::format("for (; {0} <= {1} && rbt_go_on(); {0}++)", name, last),
                    [&] { walk(in, expr, body, first + 1); });
  }
  if (spec::UnboundedUse use = spec::unboundedUseOf(expr); !domain && !use.isComputedWith) {
    use.variables.insert(traced.begin(), traced.end());
    const llvm::SaveAndRestore tracing(traced, use.variables);
    return walkLandmarks(in, *variable, use.isOrdered, [&] { walk(in, expr, body, first + 1); });
  }
  const std::string values = domain ? term(in, domain).code : valuesInView(in, expr, type);
  const std::string all = in.local("all");
  const std::string at = in.local("at");
  in.line("const rbt_value {} = {};", all, values);
  in.line("int {} = 0;", at);
  in.block(fmt::format("for (; {0} < {1}.size && rbt_go_on(); {0}++)", at, all), [&] {
    in.line("const {} {} = {};", representation(type), in.bind(*variable),
            unbox(type, fmt::format("{}.as.items[{}]", all, at)));
    walk(in, expr, body, first + 1);
  });
}

} // namespace rbt::oracle

#include "rbt/spec/Unbounded.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::spec {
namespace {

class UnboundedUseFinder {
public:
  UnboundedUse run(const Expr &quantifier) {
    // A parameter may turn out to get a variable after its function was looked at.
    for (std::size_t known = ~std::size_t{0}; known != use.variables.size();) {
      known = use.variables.size();
      entered.clear();
      visit(quantifier);
    }
    return use;
  }

private:
  bool isUnbounded(const Expr &expr) const { return use.variables.contains(expr.variable); }

  bool dependsOnUnbounded(const ExprPtr &expr) const {
    return llvm::any_of(use.variables,
                        [&](const Variable *variable) { return mentions(expr, *variable); });
  }

  void noteComparison(const Expr &comparison, const ExprPtr &other) {
    const bool isOrdering = comparison.op >= Op::Less;
    use.isOrdered |= isOrdering;
    use.isComputedWith |=
        dependsOnUnbounded(other) || (isOrdering && other->type->is(TypeKind::Real));
  }

  void visit(const Expr &expr) {
    use.isComputedWith |= isUnbounded(expr);
    for (const auto &[variable, domain] : expr.binders)
      if (domain)
        visit(*domain);
      else
        use.variables.insert(variable);
    for (const auto &[index, operand] : llvm::enumerate(expr.operands))
      if (isUnbounded(*operand) && expr.op == Op::Call)
        use.variables.insert(expr.function->parameters[index]);
      else if (isUnbounded(*operand) && expr.op >= Op::Equal && expr.op <= Op::GreaterEqual)
        noteComparison(expr, expr.operands[1 - index]);
      else
        visit(*operand);
    if (expr.function && entered.insert(expr.function).second)
      visit(*expr.function->body);
  }

  UnboundedUse use;
  std::set<const Function *> entered;
};

} // namespace

UnboundedUse unboundedUseOf(const Expr &expr) {
  if (llvm::all_of(expr.binders, [](const Binder &binder) { return binder.domain != nullptr; }))
    return {};
  return UnboundedUseFinder().run(expr);
}

} // namespace rbt::spec

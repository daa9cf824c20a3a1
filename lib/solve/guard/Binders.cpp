// Quantifiers, comprehensions, `let` and helpers.
#include "Evaluator.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::solve::guard {
namespace {

using spec::Expr;
using spec::ExprPtr;
using spec::Op;

/// For a recursion on constants, which most often ends by itself.
constexpr unsigned deepestRecursion = 64;

} // namespace

Value Evaluator::binding(const ExprPtr &expr, const Scope &scope) {
  const auto last = [&](const Scope &inner) { return evaluate(expr->operands.back(), inner); };
  if (llvm::any_of(expr->binders, [](const spec::Binder &binder) { return !binder.domain; })) {
    requireThat(opaqueTerm(expr, scope, encoding.context.bool_sort()), expr, scope);
    return opaque(expr, scope);
  }
  switch (expr->op) {
  case Op::Let: {
    const auto &[variable, written] = expr->binders[0];
    const Value value = evaluate(written, scope);
    return last(scope.with(variable, value, identityOf(written, value, scope)));
  }
  case Op::ForAll:
    return scalarValue(negate(
        search(expr, scope, [&](const Scope &inner) { return negate(last(inner).term()); })));
  case Op::Exists:
    return scalarValue(search(expr, scope, [&](const Scope &inner) { return last(inner).term(); }));
  case Op::ExistsUnique: return existsUnique(expr, scope);
  case Op::LetSuchThat: return letSuchThat(expr, scope);
  default: return comprehension(expr, scope);
  }
}

/// Whether `body` is true for some values of the binders. The walk ends at the first such values,
/// so the faults after them do not happen; where the order is not known, neither is that.
Term Evaluator::search(const ExprPtr &expr, const Scope &scope, const Body &body,
                       std::size_t binder) {
  if (binder == expr->binders.size())
    return body(scope);
  const auto &[variable, written] = expr->binders[binder];
  const Value domain = evaluate(written, scope);
  const bool isInOrder = domain.isOrdered && llvm::all_of(domain.runs, [](const Run &run) {
                           return run.capacity.has_value();
                         });
  const std::size_t faultsBefore = encoding.faults.size();
  Term hasEnded = encoding.truth(false);
  const Term found = encoding.some(domain, [&](const Slot &slot) {
    const Scope inner = scope.where(both(slot.isPresent, negate(hasEnded)));
    const Term passes = search(expr, inner.with(variable, slot.item), body, binder + 1);
    if (isInOrder)
      hasEnded = either(hasEnded, both(slot.isPresent, passes));
    return passes;
  });
  if (!isInOrder && !encoding.bound && encoding.faults.size() > faultsBefore) {
    const Term comesToFault = either(negate(found), encoding.fresh(encoding.context.bool_sort()));
    for (Fault &fault : llvm::drop_begin(encoding.faults, faultsBefore))
      fault.when = both(fault.when, comesToFault);
  }
  return found;
}

/// Visits each choice of values for the binders, with whether it is there. False, perhaps after
/// some visits, if a domain cannot be written out.
bool Evaluator::enumerate(const Expr &expr, const Scope &scope, const Term &isPresent,
                          const std::function<void(const Scope &, const Term &)> &visit,
                          std::size_t binder) {
  if (binder == expr.binders.size()) {
    visit(scope, isPresent);
    return true;
  }
  const Value domain = evaluate(expr.binders[binder].domain, scope);
  // A set comprehension minds neither repeats nor order.
  const bool isSet = expr.op == Op::SetComprehension;
  const auto slots = isSet ? encoding.slotsOf(domain) : encoding.distinctSlots(domain);
  const bool isMisordered = !isSet && !domain.isOrdered && expr.op != Op::ExistsUnique;
  if (!slots || (isMisordered && !encoding.bound))
    return false;
  encoding.isGuess |= isMisordered;
  return llvm::all_of(*slots, [&](const Slot &slot) {
    const Scope inner = scope.where(slot.isPresent).with(expr.binders[binder].variable, slot.item);
    return enumerate(expr, inner, both(isPresent, slot.isPresent), visit, binder + 1);
  });
}

Value Evaluator::existsUnique(const ExprPtr &expr, const Scope &scope) {
  const auto test = [&](const Scope &inner) { return evaluate(expr->operands[0], inner).term(); };
  const std::size_t faultsBefore = encoding.faults.size();
  Term count = encoding.number(0);
  const bool isCounted =
      enumerate(*expr, scope, encoding.truth(true), [&](const Scope &inner, const Term &isPresent) {
        count = add(count, counted(both(isPresent, test(inner))));
      });
  const Term isUnique = isCounted ? isSame(count, encoding.number(1))
                                  : both(search(expr, scope, test), opaque(expr, scope).term());
  // The walk may end at the second value that passes.
  if (!encoding.bound && encoding.faults.size() > faultsBefore) {
    const Term mayFault = opaqueTerm(expr, scope, encoding.context.bool_sort());
    encoding.faults.erase(encoding.faults.begin() + static_cast<std::ptrdiff_t>(faultsBefore),
                          encoding.faults.end());
    requireThat(mayFault, expr, scope);
  }
  return scalarValue(isUnique);
}

Value Evaluator::letSuchThat(const ExprPtr &expr, const Scope &scope) {
  const ExprPtr &condition = expr->operands[0];
  const ExprPtr &result = expr->operands[1];
  if (expr->type->is(spec::TypeKind::Bool))
    return scalarValue(search(expr, scope, [&](const Scope &inner) {
      const Term isChosen = evaluate(condition, inner).term();
      return both(isChosen, evaluate(result, inner.where(isChosen)).term());
    }));
  const Value domain = evaluate(expr->binders[0].domain, scope);
  if (!encoding.bound) {
    requireThat(opaqueTerm(expr, scope, encoding.context.bool_sort()), expr, scope);
    return opaque(expr, scope);
  }
  encoding.isGuess |= !domain.isOrdered;
  Term exists = encoding.truth(false);
  Value found = anyValue(*expr->type);
  const std::vector<Slot> slots = encoding.slotsOf(domain).value();
  for (const Slot &slot : slots) {
    const Term isTried = both(slot.isPresent, negate(exists));
    const Scope inner = scope.where(isTried).with(expr->binders[0].variable, slot.item);
    const Term isChosen = both(isTried, evaluate(condition, inner).term());
    found = encoding.choose(isChosen, evaluate(result, inner.where(isChosen)), found);
    exists = either(exists, isChosen);
  }
  requireThat(exists, expr, scope);
  return found;
}

Slot Evaluator::member(const Expr &comprehension, const Scope &scope) {
  const Term isKept = evaluate(comprehension.operands.back(), scope).term();
  Value item = evaluate(comprehension.operands[0], scope.where(isKept));
  if (comprehension.op == Op::MapComprehension)
    item = recordValue({item, evaluate(comprehension.operands[1], scope.where(isKept))});
  return {isKept, item};
}

Value Evaluator::comprehension(const ExprPtr &expr, const Scope &scope) {
  std::vector<Slot> slots;
  if (enumerate(*expr, scope, encoding.truth(true), [&](const Scope &inner, const Term &isPresent) {
        slots.push_back(member(*expr, inner));
        slots.back().isPresent = both(isPresent, slots.back().isPresent);
      }))
    return expr->op == Op::SetComprehension   ? encoding.setOf(std::move(slots))
           : expr->op == Op::MapComprehension ? mapOf(std::move(slots))
                                              : encoding.sequenceOf(slots);

  // One walk to the end finds the faults. Later ones are only for the values.
  search(expr, scope, [&](const Scope &inner) {
    member(*expr, inner);
    return encoding.truth(false);
  });
  if (expr->op != Op::SetComprehension || expr->binders.size() > 1)
    return opaque(expr, scope);
  const auto change = [this, expr, scope](const Slot &slot) {
    const Slot made = member(
        *expr, scope.where(encoding.truth(false)).with(expr->binders[0].variable, slot.item));
    return Slot{both(slot.isPresent, made.isPresent), made.item};
  };
  const Value domain = evaluate(expr->binders[0].domain, scope);
  Value set = encoding.transformed(domain, change, spec::isTrue(*expr->operands.back()));
  set.form = Value::Form::Set;
  set.isDistinct = domain.isDistinct && domain.form == Value::Form::Set &&
                   expr->operand(0).variable == expr->binders[0].variable;
  set.isOrdered = false;
  return set;
}

/// So that what is left open of a computed value is the same each time that it is computed.
std::optional<Term> Evaluator::identityOf(const ExprPtr &expr, const Value &value,
                                          const Scope &scope) {
  if (encoding.bound || value.handle || (value.scalar && !value.isNaN))
    return std::nullopt;
  return opaqueTerm(expr, scope, encoding.context.int_sort());
}

Value Evaluator::call(const ExprPtr &expr, const Values &arguments, const Scope &scope) {
  const spec::Function &function = *expr->function;
  const bool isConstant = llvm::all_of(
      arguments, [](const Value &value) { return value.scalar && value.term().isLiteral(); });
  const std::size_t deepest = isConstant       ? deepestRecursion
                              : encoding.bound ? std::max(encoding.widest, *encoding.bound) + 1
                                               : 1;
  if (function.isRecursive && scope.recursion > std::min<std::size_t>(deepest, deepestRecursion)) {
    if (!encoding.bound)
      requireThat(opaqueTerm(expr, scope, encoding.context.bool_sort()), expr, scope);
    return approximate(expr, scope, encoding.truth(false), anyValue(*expr->type));
  }
  // A `real` that is not finite is a fault too, which only rounding can tell.
  const auto checkType = [&](const Value &value, const spec::Type &type) {
    Term isInType = conforms(value, type, false);
    requireThat(isInType, expr, scope);
    if (!encoding.bound && type.is(spec::TypeKind::Real) && type.finite && !value.isFinite)
      requireThat(opaqueTerm(expr, scope, encoding.context.bool_sort()), expr, scope);
    return isInType;
  };
  Scope inner{scope.path, nullptr, scope.recursion + function.isRecursive};
  for (const auto &[parameter, written, argument] :
       llvm::zip(function.parameters, expr->operands, arguments)) {
    inner = inner.where(checkType(argument, *parameter->type))
                .with(parameter, argument, identityOf(written, argument, scope));
  }
  Value result = evaluate(function.body, inner);
  checkType(result, *function.result);
  return result;
}

} // namespace rbt::solve::guard

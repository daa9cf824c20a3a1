#include "Evaluator.h"

#include "rbt/spec/Variants.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace rbt::solve::guard {
namespace {

using spec::Expr;
using spec::ExprPtr;
using spec::Op;
using spec::TypeKind;

/// How far a recursive type's bounds and invariants are followed without a bound.
constexpr unsigned deepestConformance = 4;
constexpr spec::Integer largestHint = 256;

const Scope::Binding *bindingOf(const Scope &scope, const spec::Variable *variable) {
  for (const Scope::Binding *at = scope.bindings.get(); at; at = at->outer.get())
    if (at->variable == variable)
      return at;
  return nullptr;
}

bool isRestricted(const spec::Type &type) {
  return type.least || type.greatest || !type.invariants.empty();
}

} // namespace

Scope Scope::with(const spec::Variable *variable, Value value, std::optional<Term> identity) const {
  return {
      path,
      std::make_shared<Binding>(Binding{variable, std::move(value), std::move(identity), bindings}),
      recursion};
}

Value Evaluator::evaluate(const ExprPtr &expr, const Scope &scope) {
  encoding.charge();
  if (!expr->binders.empty())
    return binding(expr, scope);
  if (spec::isObservation(*expr) || (expr->op == Op::SumOf && expr->integer == spec::asProduct))
    return opaque(expr, scope);
  switch (expr->op) {
  case Op::Literal: return literal(*expr);
  case Op::Variable: return variable(*expr, scope);
  case Op::And:
  case Op::Or:
  case Op::Implies: return scalarValue(connective(*expr, scope));
  case Op::If: return choice(*expr, scope);
  default: break;
  }
  Values operands;
  for (const ExprPtr &operand : expr->operands)
    operands.push_back(evaluate(operand, scope));
  return strictOperator(expr, operands, scope);
}

Term Evaluator::holds(const ExprPtr &predicate, const Scope &scope) {
  std::vector<Fault> outer = std::exchange(encoding.faults, {});
  Term verdict = evaluate(predicate, scope).term();
  for (const Fault &fault : std::exchange(encoding.faults, std::move(outer)))
    verdict = both(verdict, negate(fault.when));
  return verdict;
}

Term Evaluator::conforms(const Value &value, const spec::Type &type, bool withInvariants,
                         unsigned depth) {
  Term all = encoding.truth(true);
  if (!anyPartOf(type, isRestricted) || (!encoding.bound && depth > deepestConformance))
    return all;
  if (type.least)
    all = isAtMost(encoding.number(*type.least), value.term());
  if (type.greatest)
    all = both(all, isAtMost(value.term(), encoding.number(*type.greatest)));
  for (const auto &[field, part] : llvm::zip(type.fields, value.fields))
    all = both(all, conforms(part, *field.type, withInvariants, depth));
  if (type.element)
    all = both(all, encoding.every(value, [&](const Slot &slot) {
      if (!type.key)
        return conforms(slot.item, *type.element, withInvariants, depth + 1);
      return both(conforms(slot.item.fields[0], *type.key, withInvariants, depth + 1),
                  conforms(slot.item.fields[1], *type.element, withInvariants, depth + 1));
    }));
  if (withInvariants)
    for (const spec::TypeInvariant &invariant : type.invariants)
      all = both(all, holds(invariant.predicate, outermost().with(invariant.variable, value)));
  return all;
}

Value Evaluator::literal(const Expr &expr) {
  if (expr.type->is(TypeKind::Bool))
    return scalarValue(encoding.truth(expr.integer != 0));
  if (expr.type->is(TypeKind::Real))
    return realLiteral(expr.real);
  longestText = std::max(longestText, expr.bytes.size());
  if (expr.type->is(TypeKind::Integer) && expr.integer > 0 && expr.integer <= largestHint)
    largestCount = std::max<std::size_t>(largestCount, expr.integer);
  if (!expr.type->isString())
    return scalarValue(encoding.number(expr.integer));
  std::vector<Slot> characters;
  for (const unsigned char byte : expr.bytes)
    characters.push_back({encoding.truth(true), scalarValue(encoding.number(byte))});
  return encoding.sequenceOf(characters);
}

Value Evaluator::variable(const Expr &expr, const Scope &scope) {
  if (expr.variable->observation)
    return evaluate(expr.variable->observation, scope);
  const Scope::Binding *bound = bindingOf(scope, expr.variable);
  return bound ? bound->value : lookUp(*expr.variable, expr.initial);
}

Term Evaluator::connective(const Expr &expr, const Scope &scope) {
  // Whether no operand so far has decided the result.
  Term isOpen = encoding.truth(true);
  for (const ExprPtr &operand : expr.operands) {
    if (isOpen.is_false())
      break;
    const Term value = evaluate(operand, scope.where(isOpen)).term();
    const bool goesOnIfTrue =
        expr.op == Op::And || (expr.op == Op::Implies && &operand == &expr.operands.front());
    isOpen = both(isOpen, goesOnIfTrue ? value : negate(value));
  }
  return expr.op == Op::And ? isOpen : negate(isOpen);
}

Value Evaluator::choice(const Expr &expr, const Scope &scope) {
  const Term condition = evaluate(expr.operands[0], scope).term();
  if (condition.isLiteral())
    return evaluate(expr.operands[condition.is_true() ? 1 : 2], scope);
  const Value first = evaluate(expr.operands[1], scope.where(condition));
  return encoding.choose(condition, first,
                         evaluate(expr.operands[2], scope.where(negate(condition))));
}

Value Evaluator::strictOperator(const ExprPtr &expr, const Values &operands, const Scope &scope) {
  const Op op = expr->op;
  if ((op >= Op::Equal && op <= Op::NotIn) || op == Op::Subset || op == Op::ProperSubset)
    return scalarValue(relation(expr, operands[0], operands[1], scope));
  if (op >= Op::Negate && op <= Op::Max)
    return expr->operand(0).type->is(TypeKind::Real) ? realOperator(expr, operands, scope)
                                                     : integerOperator(expr, operands, scope);
  if (op >= Op::MinOf && op <= Op::SumOf)
    return aggregate(expr, operands[0], scope);
  if (op >= Op::SetOf && op <= Op::RecordOf)
    return display(expr, operands, scope);
  if (op >= Op::Size && op <= Op::Difference)
    return setOperator(expr, operands, scope);
  if (op >= Op::Head && op <= Op::Slice)
    return sequenceOperator(expr, operands, scope);
  if (op >= Op::Apply && op <= Op::RangeBy)
    return mapOperator(expr, operands, scope);
  switch (op) {
  case Op::Nil:
  case Op::Wrap: return display(expr, operands, scope);
  case Op::Unwrap: return elementAt(expr, operands[0].run(), encoding.number(0), scope);
  case Op::Convert:
    return operands.size() == 1 && !expr->type->is(TypeKind::Unknown)
               ? conversion(expr, operands[0], scope)
               : opaque(expr, scope);
  case Op::Not: return scalarValue(negate(operands[0].term()));
  case Op::Equivalent: return scalarValue(isSame(operands[0].term(), operands[1].term()));
  case Op::Field: return operands[0].fields.at(expr->integer);
  case Op::Modify: {
    Value changed = recordValue(operands[0].fields);
    changed.fields.at(expr->integer) = operands[1];
    return changed;
  }
  case Op::NoCase:
    if (expr->integer != spec::leftOpen)
      requireThat(encoding.truth(false), expr, scope);
    return anyValue(*expr->type);
  case Op::Call: return call(expr, operands, scope);
  case Op::Load:
    requireThat(opaqueTerm(expr, scope, encoding.context.bool_sort()), expr, scope);
    return opaque(expr, scope);
  default: return opaque(expr, scope);
  }
}

Value Evaluator::conversion(const ExprPtr &expr, const Value &value, const Scope &scope) {
  const Expr &operand = expr->operand(0);
  if (expr->type->is(TypeKind::Given) && operand.type->isString()) {
    if (!llvm::is_contained(givenNames, operand.bytes))
      givenNames.push_back(operand.bytes);
    return scalarValue(
        encoding.number(firstName + (llvm::find(givenNames, operand.bytes) - givenNames.begin())));
  }
  if (!operand.type->is(TypeKind::Real))
    return convert(value, *operand.type, *expr->type);
  if (expr->type->is(TypeKind::Real) && expr->integer != sizeof(float))
    return value;
  if (expr->type->is(TypeKind::Real) && value.isFinite && value.term().is_numeral())
    return realLiteral(static_cast<float>(doubleOf(value.term())));
  if (expr->type->is(TypeKind::Real) && encoding.bound) {
    encoding.isUnrounded = true;
    return value;
  }
  if (!expr->type->is(TypeKind::Real))
    requireThat(opaqueTerm(expr, scope, encoding.context.bool_sort()), expr, scope);
  return opaque(expr, scope);
}

Value Evaluator::convert(const Value &value, const spec::Type &from, const spec::Type &to) {
  if (to.is(TypeKind::Unknown) || spec::sameRepresentation(from, to))
    return value;
  if (from.is(TypeKind::Unknown)) {
    Value typed = encoding.unknown({&to}, encoding.identityOf(value));
    encoding.facts.push_back(encoding.isWellFormed(typed, {&to}));
    encoding.isGuess |= to.kind >= TypeKind::Real;
    return typed;
  }
  if (to.element) {
    Value converted = encoding.transformed(value, [this, &from, &to](Slot slot) {
      slot.item = to.key ? recordValue({convert(slot.item.fields[0], *from.key, *to.key),
                                        convert(slot.item.fields[1], *from.element, *to.element)})
                         : convert(slot.item, *from.element, *to.element);
      return slot;
    });
    const bool mayMerge = to.element->is(TypeKind::Bool) || to.element->is(TypeKind::Real);
    converted.isDistinct &= !(to.is(TypeKind::Set) && mayMerge);
    return converted;
  }
  const Term whole = value.term().is_bool() ? counted(value.term()) : value.term();
  if (to.is(TypeKind::Bool))
    return scalarValue(negate(isSame(whole, encoding.number(0))));
  return to.is(TypeKind::Real) ? integerAsReal(whole) : scalarValue(whole);
}

Term Evaluator::relation(const ExprPtr &expr, const Value &left, const Value &right,
                         const Scope &scope) {
  if (onComparison)
    onComparison({expr, scope.path, left, right});
  const Term no = encoding.truth(false);
  const Term areNumbers = negate(either(left.isNaN.value_or(no), right.isNaN.value_or(no)));
  switch (expr->op) {
  case Op::Equal: return both(areNumbers, encoding.areEqual(left, right));
  case Op::NotEqual: return negate(both(areNumbers, encoding.areEqual(left, right)));
  case Op::Less: return both(areNumbers, precedes(expr, left, right, scope));
  case Op::LessEqual: return both(areNumbers, negate(precedes(expr, right, left, scope)));
  case Op::Greater: return both(areNumbers, precedes(expr, right, left, scope));
  case Op::GreaterEqual: return both(areNumbers, negate(precedes(expr, left, right, scope)));
  case Op::In: return encoding.contains(right, left);
  case Op::NotIn: return negate(encoding.contains(right, left));
  case Op::Subset: return encoding.isSubset(left, right);
  default: return both(encoding.isSubset(left, right), negate(encoding.isSubset(right, left)));
  }
}

Term Evaluator::precedes(const ExprPtr &expr, const Value &left, const Value &right,
                         const Scope &scope) {
  if (left.scalar)
    return isBelow(left.term(), right.term());
  const auto first = encoding.slotsOf(left);
  const auto second = encoding.slotsOf(right);
  if (!first || !second) {
    if (!left.handle || !right.handle)
      return opaqueTerm(expr, scope, encoding.context.bool_sort());
    const auto rank = [&](const Value &text) {
      return encoding.apply("rank", {*text.handle}, encoding.context.real_sort());
    };
    encoding.facts.push_back(
        isSame(isSame(rank(left), rank(right)), isSame(*left.handle, *right.handle)));
    return isBelow(rank(left), rank(right));
  }
  Term isBefore = isBelow(left.run().count, right.run().count);
  for (std::size_t index = std::min(first->size(), second->size()); index-- > 0;) {
    const Slot &own = (*first)[index];
    const Slot &other = (*second)[index];
    const Term differs = both(both(own.isPresent, other.isPresent),
                              negate(isSame(own.item.term(), other.item.term())));
    isBefore = select(differs, isBelow(own.item.term(), other.item.term()), isBefore);
  }
  return isBefore;
}

void Evaluator::requireThat(const Term &condition, const ExprPtr &site, const Scope &scope) {
  if (const Term when = both(scope.path, negate(condition)); !when.is_false())
    encoding.faults.push_back({site, when, condition});
}

Term Evaluator::opaqueTerm(const ExprPtr &expr, const Scope &scope, const z3::sort &sort) {
  encoding.isGuess = true;
  const auto known = llvm::find_if(
      opaqueExpressions, [&](const ExprPtr &other) { return spec::sameExpr(*other, *expr); });
  const std::string name = "opaque" + std::to_string(known - opaqueExpressions.begin());
  if (known == opaqueExpressions.end())
    opaqueExpressions.push_back(expr);
  std::vector<Term> arguments;
  std::set<const spec::Variable *> seen;
  spec::forEachNode(expr, [&](const ExprPtr &node) {
    for (const spec::Binder &binder : node->binders)
      seen.insert(binder.variable);
    if (const Scope::Binding *bound = bindingOf(scope, node->variable);
        bound && seen.insert(node->variable).second)
      arguments.push_back(bound->identity ? *bound->identity : encoding.identityOf(bound->value));
  });
  return encoding.apply(name, arguments, sort);
}

Value Evaluator::opaque(const ExprPtr &expr, const Scope &scope) {
  const Layout layout{.type = expr->type, .isComputed = true};
  Value value = encoding.unknown(layout, opaqueTerm(expr, scope, encoding.context.int_sort()));
  encoding.facts.push_back(encoding.isWellFormed(value, layout));
  return value;
}

Value Evaluator::anyValue(const spec::Type &type) {
  if (type.element)
    return type.is(TypeKind::Set) || type.key ? encoding.setOf({}) : encoding.sequenceOf({});
  if (type.is(TypeKind::Real))
    return realLiteral(0);
  if (!type.is(TypeKind::Record))
    return scalarValue(type.is(TypeKind::Bool) ? encoding.truth(false) : encoding.number(0));
  Values fields;
  for (const spec::RecordField &field : type.fields)
    fields.push_back(anyValue(*field.type));
  return recordValue(std::move(fields));
}

Value Evaluator::approximate(const ExprPtr &expr, const Scope &scope, const Term &fits,
                             const Value &exact) {
  if (fits.is_true())
    return exact;
  if (!encoding.bound)
    return encoding.choose(fits, exact, opaque(expr, scope));
  encoding.isCut = true;
  encoding.facts.push_back(implies(scope.path, fits));
  return exact;
}

} // namespace rbt::solve::guard

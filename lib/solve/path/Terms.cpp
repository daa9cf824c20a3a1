#include "Terms.h"

#include <llvm/ADT/StringExtras.h>

namespace rbt::solve::path {
namespace {

bool areOpposite(const Term &left, const Term &right) { return negate(left).same(right); }

bool isZero(const Term &term) {
  std::uint64_t value = 1;
  return term.is_numeral_u64(value) && value == 0;
}

/// The operator of `term` on its literals, with each choice replaced by one of its arms.
Term withArm(const Term &term, unsigned arm) {
  z3::expr_vector operands(term.ctx());
  for (unsigned i = 0; i < term.num_args(); ++i) {
    const Term operand = term.arg(i);
    operands.push_back(operand.isLiteral() ? z3::expr(operand) : operand.arg(arm));
  }
  return folded(term.decl()(operands));
}

} // namespace

bool isChoiceOfLiterals(const Term &term) {
  return term.is(Z3_OP_ITE) && Term(term.arg(1)).isLiteral() && Term(term.arg(2)).isLiteral();
}

Term number(z3::context &context, const llvm::APInt &value) {
  if (value.getActiveBits() <= 64)
    return context.bv_val(value.getZExtValue(), value.getBitWidth());
  return context.bv_val(llvm::toString(value, 10, false).c_str(), value.getBitWidth());
}

Term numberLike(const Term &like, std::int64_t value) {
  return number(like.ctx(), llvm::APInt(64, value).sextOrTrunc(like.width()));
}

std::optional<llvm::APInt> constantOf(const Term &term) {
  if (!term.isLiteral())
    return std::nullopt;
  if (term.is_bool())
    return llvm::APInt(1, term.is_true());
  if (term.width() <= 64)
    return llvm::APInt(term.width(), term.get_numeral_uint64());
  return llvm::APInt(term.width(), Z3_get_numeral_string(term.ctx(), term), 10);
}

Term folded(const Term &term) {
  std::optional<Term> choice;
  for (unsigned i = 0; i < term.num_args(); ++i) {
    const Term operand = term.arg(i);
    if (operand.isLiteral())
      continue;
    if (choice || !isChoiceOfLiterals(operand))
      return term;
    choice = operand;
  }
  if (choice)
    return choose(choice->arg(0), withArm(term, 1), withArm(term, 2));
  return z3::model(term.ctx()).eval(term);
}

Term negate(const Term &truth) {
  if (truth.isLiteral())
    return truth.ctx().bool_val(truth.is_false());
  return truth.is(Z3_OP_NOT) ? truth.arg(0) : !truth;
}

Term both(const Term &left, const Term &right) {
  if (left.is_false() || right.is_true() || left.same(right))
    return left;
  if (right.is_false() || left.is_true())
    return right;
  return left && right;
}

Term either(const Term &left, const Term &right) {
  if (left.is_true() || right.is_false() || left.same(right))
    return left;
  if (right.is_true() || left.is_false())
    return right;
  if (areOpposite(left, right))
    return left.ctx().bool_val(true);
  return left || right;
}

Term choose(const Term &condition, const Term &ifTrue, const Term &ifFalse) {
  if (condition.is_true() || ifTrue.same(ifFalse))
    return ifTrue;
  if (condition.is_false())
    return ifFalse;
  if (ifTrue.is_true() && ifFalse.is_false())
    return condition;
  if (ifTrue.is_false() && ifFalse.is_true())
    return negate(condition);
  if (ifTrue.width() == 64 || ifTrue.width() == 32) {
    const Address first(ifTrue);
    const Address second(ifFalse);
    if (first.base.same(second.base) && first.base.is_const())
      return Address(first.base, choose(condition, first.offset, second.offset)).pointer();
  }
  return z3::ite(condition, ifTrue, ifFalse);
}

Term equal(const Term &left, const Term &right) {
  if (left.same(right) || (left.isLiteral() && right.isLiteral()))
    return left.ctx().bool_val(left.same(right));
  return folded(left == right);
}

Term asBits(const Term &term) { return term.is_bool() ? resize(term, 1) : term; }

Term isNonzero(const Term &term) {
  return term.is_bool() ? term : negate(equal(term, numberLike(term, 0)));
}

Term slice(const Term &bits, unsigned low, unsigned count) {
  if (count == bits.width())
    return bits;
  if (const auto constant = constantOf(bits))
    return number(bits.ctx(), constant->extractBits(count, low));
  if (bits.is(Z3_OP_CONCAT) && bits.num_args() == 2) {
    const Term lower = bits.arg(1);
    if (low + count <= lower.width())
      return slice(lower, low, count);
    if (low >= lower.width())
      return slice(bits.arg(0), low - lower.width(), count);
  }
  if ((bits.is(Z3_OP_ZERO_EXT) || bits.is(Z3_OP_SIGN_EXT)) &&
      low + count <= Term(bits.arg(0)).width())
    return slice(bits.arg(0), low, count);
  return folded(bits.extract(low + count - 1, low));
}

Term resize(const Term &term, unsigned width, bool isSigned) {
  if (term.is_bool()) {
    const Term zero = term.ctx().bv_val(0, width);
    return choose(term, numberLike(zero, isSigned ? -1 : 1), zero);
  }
  if (width <= term.width())
    return slice(term, 0, width);
  if (const auto constant = constantOf(term))
    return number(term.ctx(), isSigned ? constant->sext(width) : constant->zext(width));
  const unsigned added = width - term.width();
  return folded(isSigned ? z3::sext(term, added) : z3::zext(term, added));
}

Term spliced(const Term &whole, unsigned low, const Term &part) {
  Term result = part;
  if (low > 0)
    result = folded(z3::concat(result, slice(whole, 0, low)));
  if (const unsigned used = result.width(); used < whole.width())
    result = folded(z3::concat(slice(whole, used, whole.width() - used), result));
  return result;
}

Term plus(const Term &left, const Term &right) {
  if (isZero(right))
    return left;
  if (isZero(left))
    return right;
  if (right.is_numeral() && left.is_numeral())
    return number(left.ctx(), *constantOf(left) + *constantOf(right));
  if (right.is_numeral() && left.is(Z3_OP_BADD) && left.arg(1).is_numeral())
    return plus(left.arg(0), plus(left.arg(1), right));
  return folded(left + right);
}

Address::Address(const Term &pointer)
    : base(pointer.is(Z3_OP_BADD) ? Term(pointer.arg(0)) : pointer),
      offset(pointer.is(Z3_OP_BADD) ? Term(pointer.arg(1)) : numberLike(pointer, 0)) {}

Term Address::pointer() const {
  if (isZero(offset))
    return base;
  return base.is_numeral() ? plus(base, offset) : Term(base + offset);
}

} // namespace rbt::solve::path

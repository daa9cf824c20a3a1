#include "Floats.h"

#include <llvm/ADT/APFloat.h>

#include <cmath>

namespace rbt::solve::path {
namespace {

using FloatKind = FloatOperation::Kind;

unsigned fractionBits(unsigned width) { return width == 32 ? 23 : 52; }

const llvm::fltSemantics &semanticsOf(unsigned width) {
  return width == 32 ? llvm::APFloat::IEEEsingle() : llvm::APFloat::IEEEdouble();
}

llvm::APFloat floatOf(const llvm::APInt &bits) { return {semanticsOf(bits.getBitWidth()), bits}; }

llvm::APFloat roundedTo(llvm::APFloat value, llvm::RoundingMode mode) {
  value.roundToIntegral(mode);
  return value;
}

llvm::APFloat compute(FloatKind kind, const std::vector<llvm::APInt> &operands, unsigned width) {
  constexpr auto nearest = llvm::RoundingMode::NearestTiesToEven;
  if (kind == FloatKind::FromSigned || kind == FloatKind::FromUnsigned) {
    llvm::APFloat result(semanticsOf(width));
    result.convertFromAPInt(operands[0], kind == FloatKind::FromSigned, nearest);
    return result;
  }
  llvm::APFloat first = floatOf(operands[0]);
  switch (kind) {
  case FloatKind::Add: return first + floatOf(operands[1]);
  case FloatKind::Subtract: return first - floatOf(operands[1]);
  case FloatKind::Multiply: return first * floatOf(operands[1]);
  case FloatKind::Divide: return first / floatOf(operands[1]);
  case FloatKind::SquareRoot:
    return width == 32 ? llvm::APFloat(std::sqrt(first.convertToFloat()))
                       : llvm::APFloat(std::sqrt(first.convertToDouble()));
  case FloatKind::Floor: return roundedTo(first, llvm::RoundingMode::TowardNegative);
  case FloatKind::Ceiling: return roundedTo(first, llvm::RoundingMode::TowardPositive);
  case FloatKind::Truncate: return roundedTo(first, llvm::RoundingMode::TowardZero);
  default: {
    bool losesInformation = false;
    first.convert(semanticsOf(width), nearest, &losesInformation);
    return first;
  }
  }
}

z3::sort floatSort(const Term &bits) {
  const unsigned significand = fractionBits(bits.width()) + 1;
  return bits.ctx().fpa_sort(bits.width() - significand, significand);
}

Term asFloat(const Term &bits) {
  return z3::to_expr(bits.ctx(), Z3_mk_fpa_to_fp_bv(bits.ctx(), bits, floatSort(bits)));
}

Term exactValue(const FloatOperation &operation) {
  z3::context &context = operation.result.ctx();
  const auto made = [&](Z3_ast ast) { return Term(z3::expr(context, ast)); };
  const Term nearest = made(Z3_mk_fpa_rne(context));
  const z3::sort sort = floatSort(operation.result);
  if (operation.kind == FloatKind::FromSigned)
    return made(Z3_mk_fpa_to_fp_signed(context, nearest, operation.operands[0], sort));
  if (operation.kind == FloatKind::FromUnsigned)
    return made(Z3_mk_fpa_to_fp_unsigned(context, nearest, operation.operands[0], sort));
  const Term left = asFloat(operation.operands.front());
  const Term right = asFloat(operation.operands.back());
  const auto rounded = [&](Z3_ast mode) {
    return made(Z3_mk_fpa_round_to_integral(context, made(mode), left));
  };
  switch (operation.kind) {
  case FloatKind::Add: return made(Z3_mk_fpa_add(context, nearest, left, right));
  case FloatKind::Subtract: return made(Z3_mk_fpa_sub(context, nearest, left, right));
  case FloatKind::Multiply: return made(Z3_mk_fpa_mul(context, nearest, left, right));
  case FloatKind::Divide: return made(Z3_mk_fpa_div(context, nearest, left, right));
  case FloatKind::SquareRoot: return made(Z3_mk_fpa_sqrt(context, nearest, left));
  case FloatKind::Floor: return rounded(Z3_mk_fpa_rtn(context));
  case FloatKind::Ceiling: return rounded(Z3_mk_fpa_rtp(context));
  case FloatKind::Truncate: return rounded(Z3_mk_fpa_rtz(context));
  default: return made(Z3_mk_fpa_to_fp_float(context, nearest, left, sort));
  }
}

Term areBothZero(const Term &left, const Term &right) {
  return both(negate(isNonzero(magnitude(left))), negate(isNonzero(magnitude(right))));
}

/// For operands that are not NaN.
Term isBelow(const Term &left, const Term &right) {
  const Term smaller = folded(z3::ult(magnitude(left), magnitude(right)));
  const Term larger = folded(z3::ugt(magnitude(left), magnitude(right)));
  return choose(isNegative(left),
                choose(isNegative(right), larger, negate(areBothZero(left, right))),
                both(negate(isNegative(right)), smaller));
}

Term liesIn(const Term &bits, const FloatRange &range) {
  return isNegative(bits) == bits.ctx().bool_val(range.negative) &&
         z3::uge(magnitude(bits), number(bits.ctx(), range.least)) &&
         z3::ule(magnitude(bits), number(bits.ctx(), range.greatest));
}

} // namespace

Term isNegative(const Term &bits) { return isNonzero(slice(bits, bits.width() - 1, 1)); }

Term magnitude(const Term &bits) { return slice(bits, 0, bits.width() - 1); }

llvm::APInt infiniteMagnitude(unsigned width) {
  return llvm::APInt::getBitsSetFrom(width - 1, fractionBits(width));
}

Term isNaN(const Term &bits) {
  return folded(z3::ugt(magnitude(bits), number(bits.ctx(), infiniteMagnitude(bits.width()))));
}

Term compareFloats(llvm::CmpInst::Predicate predicate, const Term &left, const Term &right) {
  // A predicate's four bits accept equal, greater, less and unordered operands.
  const auto accepts = [&](llvm::CmpInst::Predicate relation) { return predicate & relation; };
  Term ordered = left.ctx().bool_val(false);
  if (accepts(llvm::CmpInst::FCMP_OEQ))
    ordered = either(equal(left, right), areBothZero(left, right));
  if (accepts(llvm::CmpInst::FCMP_OGT))
    ordered = either(ordered, isBelow(right, left));
  if (accepts(llvm::CmpInst::FCMP_OLT))
    ordered = either(ordered, isBelow(left, right));
  const Term unordered = either(isNaN(left), isNaN(right));
  return accepts(llvm::CmpInst::FCMP_UNO) ? either(unordered, ordered)
                                          : both(negate(unordered), ordered);
}

Term floatToInteger(const Term &bits, bool isSigned, const Term &outOfRange) {
  const unsigned width = outOfRange.width();
  const unsigned fraction = fractionBits(bits.width());
  const unsigned exponentBits = bits.width() - fraction - 1;
  const int bias = (1 << (exponentBits - 1)) - 1;
  const Term exponent = resize(slice(bits, fraction, exponentBits), fraction + width + 1);
  const auto isUnder = [&](int power) {
    return folded(z3::ult(exponent, numberLike(exponent, bias + power)));
  };
  const Term significand =
      spliced(numberLike(exponent, std::int64_t{1} << fraction), 0, slice(bits, 0, fraction));
  const Term shift =
      resize(slice(plus(exponent, numberLike(exponent, -bias)), 0, 8), exponent.width());
  const Term whole = slice(folded(z3::shl(significand, shift)), fraction, width);
  const Term fits = isSigned
                        ? isUnder(std::min<int>(width - 1, bias + 1))
                        : both(isUnder(std::min<int>(width, bias + 1)), negate(isNegative(bits)));
  return choose(isUnder(0), numberLike(whole, 0),
                choose(fits, choose(isNegative(bits), folded(-whole), whole), outOfRange));
}

std::optional<Term> FloatOperation::constantResult() const {
  std::vector<llvm::APInt> values;
  for (const Term &operand : operands) {
    const auto value = constantOf(operand);
    if (!value)
      return std::nullopt;
    values.push_back(*value);
  }
  const llvm::APFloat value = compute(kind, values, result.width());
  if (value.isNaN())
    return std::nullopt;
  return number(result.ctx(), value.bitcastToAPInt());
}

bool FloatOperation::holdsIn(const z3::model &model) const {
  FloatOperation evaluated = *this;
  for (Term &operand : evaluated.operands)
    operand = model.eval(operand, true);
  const Term actual = model.eval(result, true);
  const std::optional<Term> expected = evaluated.constantResult();
  return expected ? expected->same(actual) : isNaN(actual).is_true();
}

Term FloatOperation::circuit() const {
  z3::context &context = result.ctx();
  z3::goal goal(context);
  goal.add(z3::to_expr(context, Z3_mk_eq(context, asFloat(result), exactValue(*this))));
  const z3::tactic simplify(context, "simplify");
  return (simplify & z3::tactic(context, "fpa2bv") & simplify)(goal)[0].as_expr();
}

Term FloatOperation::boundedBy(const std::vector<FloatRange> &ranges) const {
  z3::context &context = result.ctx();
  Term propagatesNaN = context.bool_val(true);
  Term inside = context.bool_val(true);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    propagatesNaN = both(propagatesNaN, z3::implies(isNaN(operands[i]), isNaN(result)));
    inside = both(inside, liesIn(operands[i], ranges[i]));
  }
  // While no operand changes its sign each operation is monotone, so corners give the extremes.
  std::optional<llvm::APFloat> least;
  std::optional<llvm::APFloat> greatest;
  for (unsigned corner = 0; corner < 1U << operands.size(); ++corner) {
    std::vector<llvm::APInt> values;
    values.reserve(ranges.size());
    for (const FloatRange &range : ranges)
      values.push_back(llvm::APInt(1, range.negative)
                           .concat(corner >> values.size() & 1 ? range.greatest : range.least));
    const llvm::APFloat value = compute(kind, values, result.width());
    if (value.isNaN())
      return propagatesNaN;
    least = llvm::minimum(least.value_or(value), value);
    greatest = llvm::maximum(greatest.value_or(value), value);
  }
  const auto compared = [&](llvm::CmpInst::Predicate predicate, const llvm::APFloat &bound) {
    return compareFloats(predicate, result, number(context, bound.bitcastToAPInt()));
  };
  return propagatesNaN && z3::implies(inside, compared(llvm::CmpInst::FCMP_OGE, *least) &&
                                                  compared(llvm::CmpInst::FCMP_OLE, *greatest));
}

} // namespace rbt::solve::path

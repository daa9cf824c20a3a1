#include "sites/Ranges.h"

#include <algorithm>

namespace rbt::instrument {
namespace {

using Wide = __int128;

constexpr ValueRange boundless{-(Wide{1} << 100), Wide{1} << 100};
/// Looking no deeper keeps the work for a long sum in step with its length.
constexpr unsigned deepestRange = 6;

ValueRange rangeOfBits(unsigned bits, bool isSigned) {
  const Wide count = Wide{1} << (bits - isSigned);
  return {isSigned ? -count : 0, count - 1};
}

Wide boundedProduct(Wide a, Wide b) {
  Wide product = 0;
  if (__builtin_mul_overflow(a, b, &product))
    return (a < 0) == (b < 0) ? boundless.most : boundless.least;
  return std::clamp(product, boundless.least, boundless.most);
}

ValueRange rangeOfOperator(clang::BinaryOperatorKind operation, const ValueRange &left,
                           const ValueRange &right) {
  switch (operation) {
  case clang::BO_And:
    if (left.least >= 0 && right.least >= 0)
      return {0, std::min(left.most, right.most)};
    return left.least >= 0    ? ValueRange{0, left.most}
           : right.least >= 0 ? ValueRange{0, right.most}
                              : boundless;
  case clang::BO_Or:
  case clang::BO_Xor:
    return left.least >= 0 && right.least >= 0 ? ValueRange{0, left.most + right.most} : boundless;
  case clang::BO_Rem:
    return right.least > 0 ? ValueRange{left.least < 0 ? 1 - right.most : 0, right.most - 1}
                           : boundless;
  case clang::BO_Div:
    return right.isConstant() && right.least > 0
               ? ValueRange{left.least / right.least, left.most / right.least}
               : boundless;
  case clang::BO_Shr:
    return right.isConstant() && right.liesIn({0, 63})
               ? ValueRange{left.least >> right.least, left.most >> right.least}
               : boundless;
  default: return rangeOfResult(operation, left, right);
  }
}

ValueRange rangeAtDepth(const clang::Expr &written, const clang::ASTContext &context,
                        unsigned depth) {
  const clang::Expr &value = *written.IgnoreParens();
  const ValueRange whole = rangeOfType(value.getType(), context);
  if (!whole.liesIn({INT64_MIN, UINT64_MAX}) || depth > deepestRange || value.isValueDependent())
    return whole;
  if (clang::Expr::EvalResult constant;
      value.isPRValue() && value.EvaluateAsInt(constant, context)) {
    const llvm::APSInt &number = constant.Val.getInt();
    const Wide exact = number.isSigned() ? Wide{number.getSExtValue()} : number.getZExtValue();
    return {exact, exact};
  }
  ValueRange range = whole;
  const auto *binary = llvm::dyn_cast<clang::BinaryOperator>(&value);
  if (value.isKnownToHaveBooleanValue()) {
    range = {0, 1};
  } else if (const auto *cast = llvm::dyn_cast<clang::CastExpr>(&value)) {
    const clang::FieldDecl *bits = cast->getSubExpr()->getSourceBitField();
    if (bits && bits->getBitWidthValue(context) <= 64)
      range = rangeOfBits(bits->getBitWidthValue(context),
                          bits->getType()->isSignedIntegerOrEnumerationType());
    else if (cast->getCastKind() == clang::CK_IntegralCast || cast->getCastKind() == clang::CK_NoOp)
      range = rangeAtDepth(*cast->getSubExpr(), context, depth);
  } else if (const auto *choice = llvm::dyn_cast<clang::ConditionalOperator>(&value)) {
    const ValueRange one = rangeAtDepth(*choice->getTrueExpr(), context, depth + 1);
    const ValueRange other = rangeAtDepth(*choice->getFalseExpr(), context, depth + 1);
    range = {std::min(one.least, other.least), std::max(one.most, other.most)};
  } else if (binary && !binary->isAssignmentOp()) {
    range =
        rangeOfOperator(binary->getOpcode(), rangeAtDepth(*binary->getLHS(), context, depth + 1),
                        rangeAtDepth(*binary->getRHS(), context, depth + 1));
  }
  return range.liesIn(whole) ? range : whole;
}

} // namespace

ValueRange rangeOfType(clang::QualType type, const clang::ASTContext &context) {
  if (!type->isIntegralOrEnumerationType() || context.getTypeSize(type) > 64)
    return boundless;
  return rangeOfBits(context.getIntWidth(type), type->isSignedIntegerOrEnumerationType());
}

ValueRange rangeOfValue(const clang::Expr &value, const clang::ASTContext &context) {
  return rangeAtDepth(value, context, 0);
}

ValueRange rangeOfResult(clang::BinaryOperatorKind operation, const ValueRange &left,
                         const ValueRange &right) {
  switch (operation) {
  case clang::BO_Add: return {left.least + right.least, left.most + right.most};
  case clang::BO_Sub: return {left.least - right.most, left.most - right.least};
  case clang::BO_Mul: {
    const auto [least, most] = std::minmax(
        {boundedProduct(left.least, right.least), boundedProduct(left.least, right.most),
         boundedProduct(left.most, right.least), boundedProduct(left.most, right.most)});
    return {least, most};
  }
  case clang::BO_Shl:
    return left.least >= 0 && right.liesIn({0, 63})
               ? rangeOfResult(clang::BO_Mul, left, {Wide{1} << right.least, Wide{1} << right.most})
               : boundless;
  default: return boundless;
  }
}

} // namespace rbt::instrument

// Checks of signed results, shifts, divisors and conversions from reals.
#include "sites/Hazards.h"

#include <fmt/core.h>

namespace rbt::instrument {
namespace {

using clang::BinaryOperatorKind;
using model::AtomOperator;
using model::Hazard;
using model::OperandKind;

/// Its name in rbt_runtime.h; null unless its result can be out of range.
const char *operationName(BinaryOperatorKind operation) {
  switch (operation) {
  case clang::BO_Add: return "RBT_ADD";
  case clang::BO_Sub: return "RBT_SUBTRACT";
  case clang::BO_Mul: return "RBT_MULTIPLY";
  case clang::BO_Div: return "RBT_DIVIDE";
  case clang::BO_Shl: return "RBT_SHIFT";
  default: return nullptr;
  }
}

BinaryOperatorKind plainOperation(const clang::BinaryOperator &binary) {
  return binary.isCompoundAssignmentOp()
             ? clang::BinaryOperator::getOpForCompoundAssignment(binary.getOpcode())
             : binary.getOpcode();
}

/// The type that the operator computes in.
clang::QualType workingType(const clang::BinaryOperator &binary) {
  const auto *assignment = llvm::dyn_cast<clang::CompoundAssignOperator>(&binary);
  return (assignment ? assignment->getComputationResultType() : binary.getType())
      .getCanonicalType()
      .getUnqualifiedType();
}

} // namespace

const char *HazardFinder::checkerFor(clang::QualType type) const {
  const char *name = context.hasSameUnqualifiedType(type, context.IntTy)    ? "rbt_checked_int"
                     : context.hasSameUnqualifiedType(type, context.LongTy) ? "rbt_checked_long"
                     : context.hasSameUnqualifiedType(type, context.LongLongTy)
                         ? "rbt_checked_long_long"
                         : nullptr;
  return name && isGeneric ? "rbt_any" : name;
}

bool HazardFinder::canOverflow(BinaryOperatorKind operation, clang::QualType type,
                               const ValueRange &left, const ValueRange &right) const {
  const clang::LangOptions &language = context.getLangOpts();
  const bool isOfAnyType = operation != clang::BO_Div && operation != clang::BO_Shl;
  if (!operationName(operation) || !checkerFor(type) || (isGeneric && !isOfAnyType) ||
      (left.isConstant() && right.isConstant()))
    return false;
  ValueRange fitting = rangeOfType(type, context);
  if (operation == clang::BO_Div)
    return left.holds(fitting.least) && right.holds(-1);
  if (language.isSignedOverflowDefined() ||
      (operation == clang::BO_Shl && (language.CPlusPlus20 || file.definesShifts)))
    return false;
  if (operation == clang::BO_Shl && language.CPlusPlus)
    fitting.most = 2 * fitting.most + 1;
  return !rangeOfResult(operation, left, right).liesIn(fitting);
}

Site HazardFinder::overflowSite(const clang::Expr &whole) const {
  const auto *binary = llvm::dyn_cast<clang::BinaryOperator>(&whole);
  const BinaryOperatorKind operation = binary ? plainOperation(*binary) : clang::BO_Add;
  if (operation == clang::BO_Div)
    return siteFor(whole, Hazard::Overflow, AtomOperator::Equal, OperandKind::Signed);
  Site site = siteFor(whole, operation == clang::BO_Shl ? Hazard::ShiftedValue : Hazard::Overflow,
                      AtomOperator::Greater, OperandKind::Unsigned);
  // What is logged is the result, which no input holds a copy of.
  site.atom->leftIsConstant = true;
  return site;
}

std::optional<Site> HazardFinder::result(const clang::BinaryOperator &binary) const {
  const clang::Expr &left = *binary.getLHS();
  const clang::Expr &right = *binary.getRHS();
  if (!operationName(binary.getOpcode()) || !left.getType()->isIntegerType() ||
      !isPlainNumber(left) || !isPlainNumber(right) ||
      !canOverflow(binary.getOpcode(), binary.getType(), rangeOfValue(left, context),
                   rangeOfValue(right, context)))
    return std::nullopt;
  Site site = overflowSite(binary);
  const SiteKey key{file.rangeOf(binary), Layer::Operation};
  // A template deduces the promoted type only from an operand that has been promoted.
  const char *promotion = isGeneric ? "+" : "";
  site.open(key, fmt::format(" {}(@A, @P, {}, {}(", checkerFor(binary.getType()),
                             operationName(binary.getOpcode()), promotion));
  site.replace(file.rangeOf(binary.getOperatorLoc()), fmt::format("), {}(", promotion));
  site.close(key, "))");
  return site;
}

std::optional<Site> HazardFinder::update(const clang::CompoundAssignOperator &assignment) const {
  const BinaryOperatorKind operation = plainOperation(assignment);
  const clang::Expr &left = *assignment.getLHS();
  const clang::Expr &right = *assignment.getRHS();
  const std::optional<std::string> before = rereadOf(left);
  if (!before || !isPlainNumber(right) ||
      !canOverflow(operation, workingType(assignment), rangeOfType(left.getType(), context),
                   rangeOfValue(right, context)))
    return std::nullopt;
  Site site = overflowSite(assignment);
  const char *promotion = isGeneric ? "+" : "";
  // Outside the check of a count or a divisor, which has the same range.
  site.wrap({file.rangeOf(right), Layer::Jump},
            fmt::format(" {}_operand(@A, @P, {}, {}(", checkerFor(workingType(assignment)),
                        operationName(operation), promotion),
            fmt::format("), {}{})", promotion, *before));
  return site;
}

std::optional<Site> HazardFinder::step(const clang::UnaryOperator &unary) const {
  const clang::Expr &place = *unary.getSubExpr();
  const BinaryOperatorKind operation = unary.isIncrementOp() ? clang::BO_Add : clang::BO_Sub;
  const std::optional<std::string> before = rereadOf(place);
  if (!before || boundedSteps.contains(&unary) || place.getSourceBitField() ||
      !canOverflow(operation, place.getType(), rangeOfType(place.getType(), context), {1, 1}))
    return std::nullopt;
  Site site = overflowSite(unary);
  site.wrap({file.rangeOf(unary), Layer::Operation},
            fmt::format(" ((void){}_operand(@A, @P, {}, 1, {}), ", checkerFor(place.getType()),
                        operationName(operation), *before),
            ")");
  return site;
}

std::optional<Site> HazardFinder::negation(const clang::UnaryOperator &unary) const {
  const clang::Expr &operand = *unary.getSubExpr();
  if (unary.getOpcode() != clang::UO_Minus || !isPlainNumber(operand) ||
      !canOverflow(clang::BO_Sub, unary.getType(), {0, 0}, rangeOfValue(operand, context)))
    return std::nullopt;
  Site site = overflowSite(unary);
  wrapOperand(site, operand,
              fmt::format("{}_operand(@A, @P, RBT_SUBTRACT, +", checkerFor(unary.getType())),
              ", 0)");
  return site;
}

std::optional<Site> HazardFinder::shiftCount(const clang::BinaryOperator &shift) const {
  const clang::Expr &count = *shift.getRHS();
  if (!workingType(shift)->isIntegerType() || !count.getType()->isIntegerType() ||
      context.getTypeSize(count.getType()) > 64 || !isPlainNumber(count))
    return std::nullopt;
  const unsigned most = context.getIntWidth(workingType(shift)) - 1;
  const ValueRange counts = rangeOfValue(count, context);
  const std::optional<std::string> shifted = copyOf(*shift.getLHS());
  if (counts.liesIn({0, most}) || (isGeneric && !shifted) ||
      (counts.isConstant() && rangeOfValue(*shift.getLHS(), context).isConstant()))
    return std::nullopt;
  Site site = siteFor(shift, Hazard::ShiftCount, AtomOperator::Greater, OperandKind::Signed);
  wrapOperand(site, count, "rbt_at_most(@A, @P, RBT_SHIFT_COUNT, ",
              isGeneric ? fmt::format(", 8 * sizeof(+{}) - 1)", *shifted)
                        : fmt::format(", {})", most));
  return site;
}

std::optional<Site> HazardFinder::divisor(const clang::BinaryOperator &division) const {
  const BinaryOperatorKind operation = plainOperation(division);
  const clang::QualType type = workingType(division);
  const clang::Expr &right = *division.getRHS();
  if ((operation != clang::BO_Div && operation != clang::BO_Rem) || !type->isBuiltinType() ||
      !type->isIntegerType() || context.getTypeSize(type) > 64 || !isPlainNumber(right) ||
      !rangeOfValue(right, context).holds(0))
    return std::nullopt;
  Site site = siteFor(division, Hazard::Divisor, AtomOperator::Equal, OperandKind::Signed);
  const std::string cast = "(" + type.getAsString(context.getPrintingPolicy()) + ")";
  wrapOperand(site, right,
              isGeneric ? "rbt_any_divisor(@A, @P, +" : cast + "rbt_divisor(@A, @P, " + cast, ")");
  return site;
}

std::optional<Site> HazardFinder::conversion(const clang::CastExpr &cast) const {
  const clang::Expr &real = *cast.getSubExpr();
  const bool isFloat = context.hasSameUnqualifiedType(real.getType(), context.FloatTy);
  if (!(isFloat || context.hasSameUnqualifiedType(real.getType(), context.DoubleTy)) ||
      context.getTypeSize(cast.getType()) > 64 || !isPlainNumber(real) ||
      real.getSourceRange().isInvalid() || real.isEvaluatable(context))
    return std::nullopt;
  const ValueRange fitting = rangeOfType(cast.getType(), context);
  Site site = siteFor(cast, Hazard::Conversion, AtomOperator::GreaterEqual, OperandKind::Real);
  site.wrap({file.rangeOf(real), Layer::Conversion},
            isFloat ? " (float)rbt_converted(@A, @P, (" : " rbt_converted(@A, @P, (",
            fmt::format("), {}.0, {}.0)", fitting.least, fitting.most + 1));
  return site;
}

} // namespace rbt::instrument

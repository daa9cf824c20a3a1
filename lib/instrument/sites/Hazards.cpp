#include "sites/Hazards.h"

#include "hardware/Places.h"
#include "parse/Evaluation.h"

#include <clang/AST/Attr.h>

namespace rbt::instrument {
namespace {

/// Each check nests two pairs of brackets, and Clang takes 256. The sanitizers see what is deeper.
constexpr std::size_t deepestChecks = 32;

const clang::ValueDecl *variableNamedBy(const clang::Expr &value) {
  const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(value.IgnoreParenLValueCasts());
  return name ? name->getDecl() : nullptr;
}

bool onlyReads(const clang::Stmt &node, const clang::ValueDecl &variable) {
  if (const auto *cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&node);
      cast && cast->getCastKind() == clang::CK_LValueToRValue && variableNamedBy(*cast))
    return true;
  if (const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&node))
    return name->getDecl() != &variable;
  return llvm::all_of(node.children(), [&](const clang::Stmt *child) {
    return !child || onlyReads(*child, variable);
  });
}

/// Whether the condition holds only while the variable is below, or else above, something.
bool limits(const clang::Expr &condition, const clang::ValueDecl &variable, bool fromAbove,
            const clang::ASTContext &context) {
  const auto *binary = llvm::dyn_cast<clang::BinaryOperator>(condition.IgnoreParenImpCasts());
  if (binary && binary->getOpcode() == clang::BO_LAnd)
    return limits(*binary->getLHS(), variable, fromAbove, context) ||
           limits(*binary->getRHS(), variable, fromAbove, context);
  if (!binary || variableNamedBy(*binary->getLHS()) != &variable)
    return false;
  const ValueRange whole = rangeOfType(variable.getType(), context);
  const ValueRange limit = rangeOfValue(*binary->getRHS(), context);
  switch (binary->getOpcode()) {
  case clang::BO_LT: return fromAbove;
  case clang::BO_LE: return fromAbove && limit.most < whole.most;
  case clang::BO_GT: return !fromAbove;
  case clang::BO_GE: return !fromAbove && limit.least > whole.least;
  default: return false;
  }
}

} // namespace

Site hazardSite(const ParsedFile &file, TextRange range, model::Hazard hazard) {
  Site site{model::Atom{}, {2, probeAt(file, range, model::ProbeKind::Fault)}};
  site.probes[0].hazard = hazard;
  site.probes[1].kind = model::ProbeKind::Safe;
  site.atom->op = model::AtomOperator::Equal;
  site.atom->operands = model::OperandKind::Signed;
  site.atom->place = site.probes[0].place;
  site.atom->text = site.probes[0].text;
  site.atom->leftIsConstant = site.atom->rightIsConstant = true;
  return site;
}

bool isPlainNumber(const clang::Expr &operand) {
  const clang::Expr *bare = operand.IgnoreParenImpCasts();
  const auto *call = llvm::dyn_cast<clang::CXXMemberCallExpr>(bare);
  return bare->getType()->isScalarType() &&
         !(call && llvm::isa_and_nonnull<clang::CXXConversionDecl>(call->getMethodDecl()));
}

bool isExemptFromChecks(const clang::FunctionDecl &function) {
  return llvm::any_of(function.specific_attrs<clang::NoSanitizeAttr>(), [](const auto *attribute) {
    return static_cast<bool>(attribute->getMask() & clang::SanitizerKind::Undefined);
  });
}

Site HazardFinder::siteFor(const clang::Expr &whole, model::Hazard hazard, model::AtomOperator op,
                           model::OperandKind operands) const {
  Site site = hazardSite(file, file.rangeOf(whole), hazard);
  site.atom->op = op;
  site.atom->operands = operands;
  site.atom->bits = 64;
  site.atom->leftIsConstant = false;
  const std::set<std::string> names = inputs.inputsOf(whole);
  site.atom->inputs.assign(names.begin(), names.end());
  return site;
}

void HazardFinder::add(const clang::Expr &whole, Layer layer, std::optional<Site> site) {
  const TextRange range = file.rangeOf(whole);
  // What Clang makes up, as the subscripts that copy an array, has operands with no text.
  const auto liesInText = [&](const Edit &edit) {
    return range.contains({edit.offset, edit.offset + edit.removed});
  };
  if (site && llvm::all_of(site->edits, liesInText)) {
    enclosing.push_back(range);
    found.add({range, layer}, std::move(*site));
  } else if (isGeneric) {
    found.forbid({range, layer});
  }
}

void HazardFinder::wrapOperand(Site &site, const clang::Expr &operand, const std::string &before,
                               const std::string &after) const {
  site.wrap({file.rangeOf(operand), Layer::Operand}, " " + before + "(", ")" + after);
}

std::optional<std::string> HazardFinder::copyOf(const clang::Expr &value) const {
  const TextRange range = file.rangeOf(value);
  const llvm::StringRef text = llvm::StringRef(file.expansion.text).slice(range.begin, range.end);
  // A line marker, a block or one of the edits' placeholders would not bear repeating.
  return text.find_first_of("\n{@") == llvm::StringRef::npos ? std::optional("(" + text.str() + ")")
                                                             : std::nullopt;
}

std::optional<std::string> HazardFinder::rereadOf(const clang::Expr &place) const {
  const clang::QualType type = place.getType();
  return place.HasSideEffects(context) || type.isVolatileQualified() || type->isAtomicType() ||
                 numberBehind(place)
             ? std::nullopt
             : copyOf(place);
}

bool HazardFinder::isTooDeep(const clang::Expr &whole) {
  const TextRange range = file.rangeOf(whole);
  while (!enclosing.empty() && !enclosing.back().contains(range))
    enclosing.pop_back();
  return enclosing.size() >= deepestChecks;
}

void HazardFinder::noteLoop(const clang::Expr *condition, const clang::Stmt &body,
                            const clang::Expr *step) {
  const auto *unary = step ? llvm::dyn_cast<clang::UnaryOperator>(step->IgnoreParens()) : nullptr;
  if (!condition || !unary || !unary->isIncrementDecrementOp())
    return;
  const auto *variable =
      llvm::dyn_cast_or_null<clang::VarDecl>(variableNamedBy(*unary->getSubExpr()));
  if (variable && variable->hasLocalStorage() &&
      limits(*condition, *variable, unary->isIncrementOp(), context) &&
      onlyReads(*condition, *variable) && onlyReads(body, *variable))
    boundedSteps.insert(unary);
}

void HazardFinder::visit(const clang::Expr &value, bool servesOtherTypes) {
  using llvm::dyn_cast;
  isGeneric = servesOtherTypes;
  const auto *cast = dyn_cast<clang::CastExpr>(&value);
  const bool isCandidate = cast ? cast->getCastKind() == clang::CK_FloatingToIntegral && !isGeneric
                                : llvm::isa<clang::BinaryOperator, clang::UnaryOperator,
                                            clang::ArraySubscriptExpr, clang::CallExpr>(value);
  if (!isCandidate || (isGeneric && !context.getLangOpts().CPlusPlus11) ||
      value.getSourceRange().isInvalid() || isTooDeep(value))
    return;
  std::optional<Site> ofOperand, ofResult;
  if (cast)
    return add(value, Layer::Conversion, conversion(*cast));
  if (const auto *binary = dyn_cast<clang::BinaryOperator>(&value)) {
    const auto *assignment = dyn_cast<clang::CompoundAssignOperator>(binary);
    ofOperand =
        binary->isShiftOp() || binary->isShiftAssignOp() ? shiftCount(*binary) : divisor(*binary);
    ofResult = assignment ? update(*assignment) : result(*binary);
  } else if (const auto *unary = dyn_cast<clang::UnaryOperator>(&value)) {
    if (unary->getOpcode() == clang::UO_AddrOf)
      addressOnly.insert(unary->getSubExpr()->IgnoreParens());
    else if (unary->getOpcode() == clang::UO_Deref)
      enteredRows.insert(unary->getSubExpr()->IgnoreParenImpCasts());
    ofResult = unary->isIncrementDecrementOp() ? step(*unary) : negation(*unary);
  } else if (const auto *subscript = dyn_cast<clang::ArraySubscriptExpr>(&value)) {
    ofResult = index(*subscript);
  } else if (const auto *overloaded = dyn_cast<clang::CXXOperatorCallExpr>(&value);
             overloaded && overloaded->getOperator() == clang::OO_Subscript) {
    ofResult = element(*overloaded);
  } else {
    const auto &call = llvm::cast<clang::CallExpr>(value);
    if (call.getBuiltinCallee() != 0)
      for (const clang::Expr *argument : call.arguments())
        enteredRows.insert(argument->IgnoreParenImpCasts());
    ofResult = llvm::isa<clang::CXXOperatorCallExpr, clang::CXXMemberCallExpr>(call) ? content(call)
                                                                                     : copy(call);
  }
  add(value, Layer::Operand, std::move(ofOperand));
  add(value, Layer::Operation, std::move(ofResult));
}

} // namespace rbt::instrument

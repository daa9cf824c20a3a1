#include "sites/Atoms.h"

#include <clang/Basic/Builtins.h>
#include <fmt/core.h>

namespace rbt::instrument {
namespace {

using clang::Expr;
using llvm::dyn_cast;
using model::AtomOperator;
using model::OperandKind;

constexpr std::uint32_t wordBits = 64;
constexpr const char *opaqueOpening = " RBT_TEST(@P)(";
constexpr const char *opaqueClosing = ")RBT_TESTED(@A, @P)";

/// How operands of one type reach the function that logs them.
struct Passing {
  OperandKind kind = OperandKind::Opaque;
  std::string function;
  /// Goes before an operand in parentheses.
  std::string conversion;
  std::uint32_t bits = 0;
};

Passing typedPassing(clang::QualType type, const clang::ASTContext &context) {
  type = type.getAtomicUnqualifiedType().getCanonicalType();
  if (const auto *enumeration = type->getAs<clang::EnumType>())
    type = enumeration->getDecl()->getIntegerType().getCanonicalType();
  if (type->isPointerType() && !context.getLangOpts().CPlusPlus)
    return {OperandKind::Pointer, "rbt_pointers", "(const volatile void *)", wordBits};
  if (type->isObjectPointerType())
    return {OperandKind::Pointer, "rbt_addresses", "", wordBits};
  const bool isReal = type->isRealFloatingType();
  if (!type->isBuiltinType() || !(isReal || type->isIntegerType()) ||
      context.getTypeSize(type) > wordBits)
    return {};
  const auto bits = static_cast<std::uint32_t>(context.getTypeSize(type));
  const std::string cast = "(" + type.getAsString(context.getPrintingPolicy()) + ")";
  if (isReal)
    return {OperandKind::Real, "rbt_real", cast, bits};
  if (type->isSignedIntegerType())
    return {OperandKind::Signed, "rbt_signed", cast, bits};
  return {OperandKind::Unsigned, "rbt_unsigned", cast, bits};
}

/// The type of the operand's own text, before any conversion.
clang::QualType writtenType(const Expr &operand) {
  const Expr *bare = operand.IgnoreParenImpCasts();
  const auto *call = dyn_cast<clang::CXXMemberCallExpr>(bare);
  if (call && llvm::isa_and_nonnull<clang::CXXConversionDecl>(call->getMethodDecl()))
    return call->getImplicitObjectArgument()->IgnoreParenImpCasts()->getType();
  return bare->getType();
}

/// Whether a template that takes the operand by value sees what the built-in operator does.
bool passesByValue(const Expr &operand, OperandKind kind, const clang::ASTContext &context) {
  const clang::QualType type = writtenType(operand);
  if (kind == OperandKind::Pointer)
    return type->isPointerType() || type->isArrayType();
  return type->isScalarType() && !type->isAtomicType() &&
         !operand.IgnoreParenImpCasts()->getSourceBitField() &&
         !(type->isEnumeralType() && context.getTypeSize(type) >= wordBits);
}

/// Whether a cast could choose another conversion than the operator does.
bool hasExplicitConversion(const Expr &operand) {
  const clang::CXXRecordDecl *record = writtenType(operand)->getAsCXXRecordDecl();
  return record && llvm::any_of(record->getVisibleConversionFunctions(), [](const auto *declared) {
           const clang::FunctionDecl *conversion = declared->getUnderlyingDecl()->getAsFunction();
           return llvm::cast<clang::CXXConversionDecl>(conversion)->isExplicit();
         });
}

Passing passingOf(llvm::ArrayRef<const Expr *> operands, Logging logging,
                  const clang::ASTContext &context) {
  Passing passing = typedPassing(operands.front()->getType(), context);
  const bool deduced = logging == Logging::Generic || passing.conversion.empty();
  const auto fits = [&](const Expr *operand) {
    return typedPassing(operand->getType(), context).conversion == passing.conversion &&
           !hasExplicitConversion(*operand) &&
           (!deduced || passesByValue(*operand, passing.kind, context));
  };
  if (logging == Logging::None || passing.kind == OperandKind::Opaque ||
      !llvm::all_of(operands, fits))
    return {};
  if (deduced && passing.kind != OperandKind::Pointer)
    return {passing.kind, "rbt_numbers", "", passing.bits};
  return passing;
}

AtomOperator operatorOf(const clang::BinaryOperator *comparison) {
  switch (comparison ? comparison->getOpcode() : clang::BO_NE) {
  case clang::BO_EQ: return AtomOperator::Equal;
  case clang::BO_LT: return AtomOperator::Less;
  case clang::BO_LE: return AtomOperator::LessEqual;
  case clang::BO_GT: return AtomOperator::Greater;
  case clang::BO_GE: return AtomOperator::GreaterEqual;
  default: return AtomOperator::NotEqual;
  }
}

} // namespace

std::vector<const clang::SwitchCase *> labelsOf(const clang::SwitchStmt &statement) {
  std::vector<const clang::SwitchCase *> labels;
  for (const auto *label = statement.getSwitchCaseList(); label; label = label->getNextSwitchCase())
    labels.push_back(label);
  std::ranges::sort(labels, {},
                    [](const auto *label) { return label->getBeginLoc().getRawEncoding(); });
  return labels;
}

model::Atom AtomBuilder::describe(TextRange range, const Expr &value) const {
  auto written = file.written(range);
  model::Atom atom{.place = std::move(written.place), .text = std::move(written.text)};
  if (logging == Logging::None)
    return atom;
  collectConstants(value, {atom.integers, atom.reals, atom.strings}, Tables::Skipped);
  const std::set<std::string> names = inputs.inputsOf(value);
  atom.inputs.assign(names.begin(), names.end());
  return atom;
}

void AtomBuilder::describeOperands(model::Atom &atom, const Expr &left, const Expr &right) const {
  atom.leftText = file.written(file.rangeOf(left)).text;
  atom.rightText = file.written(file.rangeOf(right)).text;
  atom.leftIsConstant = left.isEvaluatable(file.context());
  atom.rightIsConstant = right.isEvaluatable(file.context());
  if (atom.leftIsConstant || atom.rightIsConstant)
    addValueOf(atom.rightIsConstant ? right : left, file.context(),
               {atom.integers, atom.reals, atom.strings});
}

ConditionCore AtomBuilder::coreOf(const Expr &condition) const {
  const Expr &bare = *condition.IgnoreParenImpCasts();
  if (logging != Logging::Typed)
    return {bare};
  if (const auto *unary = dyn_cast<clang::UnaryOperator>(&bare);
      unary && unary->getOpcode() == clang::UO_LNot) {
    const ConditionCore inner = coreOf(*unary->getSubExpr());
    return {inner.expression, !inner.isNegated};
  }
  const auto *call = dyn_cast<clang::CallExpr>(&bare);
  if (!call || call->getBuiltinCallee() != clang::Builtin::BI__builtin_expect)
    return {bare};
  const clang::QualType type = writtenType(*call->getArg(0));
  const bool keepsItsTruth = type->isIntegerType() && file.context().getTypeSize(type) <= wordBits;
  return keepsItsTruth ? coreOf(*call->getArg(0)) : ConditionCore{bare};
}

Site AtomBuilder::outcomes(TextRange range, const Expr &value, model::ProbeKind kind) const {
  Site site{describe(range, value), {2, probeAt(file, range, kind)}};
  site.probes[0].label = "true";
  site.probes[1].label = "false";
  return site;
}

Site AtomBuilder::opaqueCondition(const SiteKey &key, const Expr &leaf,
                                  model::ProbeKind kind) const {
  Site site = outcomes(key.range, leaf, kind);
  site.probes[0].canMutate = site.probes[1].canMutate = true;
  site.wrap(key, opaqueOpening, opaqueClosing);
  return site;
}

Site AtomBuilder::condition(const SiteKey &key, const Expr &leaf, model::ProbeKind kind) const {
  const auto [core, isNegated] = coreOf(leaf);
  const auto *comparison = dyn_cast<clang::BinaryOperator>(&core);
  if (comparison && !comparison->isRelationalOp() && !comparison->isEqualityOp())
    comparison = nullptr;
  const Passing passing =
      comparison ? passingOf({comparison->getLHS(), comparison->getRHS()}, logging, file.context())
                 : passingOf({&core}, logging, file.context());
  const bool hasNoDistance = core.getType()->isBooleanType() || passing.function == "rbt_addresses";

  // Files in C and in C++ can share this text, and must agree on which probe is which.
  Site site = outcomes(key.range, leaf, kind);
  site.probes[0].canMutate = site.probes[1].canMutate = true;
  const SiteKey inner{file.rangeOf(core), key.layer};
  model::Atom &atom = *site.atom;
  if (inner.range != key.range)
    atom.text = file.written(inner.range).text;
  if (isNegated)
    std::swap(site.probes[0], site.probes[1]);
  if (passing.kind == OperandKind::Opaque || (!comparison && hasNoDistance)) {
    site.wrap(inner, opaqueOpening, opaqueClosing);
    return site;
  }
  atom.operands = passing.kind;
  atom.bits = passing.bits;
  atom.op = operatorOf(comparison);
  site.open(inner, fmt::format(" {}(@A, @P, {}, {}(", passing.function, static_cast<int>(atom.op),
                               passing.conversion));
  if (comparison) {
    describeOperands(atom, *comparison->getLHS(), *comparison->getRHS());
    site.replace(file.rangeOf(comparison->getOperatorLoc()), "), " + passing.conversion + "(");
    site.close(inner, "))");
  } else {
    atom.leftText = atom.text;
    atom.rightText = "0";
    atom.rightIsConstant = true;
    site.close(inner, "), 0)");
  }
  return site;
}

void AtomBuilder::logSelector(const clang::SwitchStmt &statement, Site &site) const {
  const Expr &selector = *statement.getCond();
  const Logging how = logging == Logging::Typed && selector.getType()->isEnumeralType()
                          ? Logging::Generic
                          : logging;
  const Passing passing = passingOf({&selector}, how, file.context());
  if (passing.kind == OperandKind::Opaque || statement.getConditionVariable())
    return;
  site.atom->operands = passing.kind;
  site.atom->bits = passing.bits;
  const std::string logged =
      how == Logging::Generic ? " rbt_selected(@A, ("
                              : fmt::format("{0}rbt_selector(@A, {1:d}, {0}(", passing.conversion,
                                            passing.kind == OperandKind::Signed);
  site.wrap({file.rangeOf(selector), Layer::Switch}, logged, "))");
}

Site AtomBuilder::selection(const clang::SwitchStmt &statement, bool logsSelector) const {
  const Expr &selector = *statement.getCond();
  Site site{describe(file.rangeOf(selector), selector)};
  site.atom->op = AtomOperator::Switch;
  if (logsSelector)
    logSelector(statement, site);
  const auto addWayOut = [&](TextRange place, std::string label) {
    site.probes.push_back(probeAt(file, place, model::ProbeKind::Branch));
    site.probes.back().text = site.atom->text;
    site.probes.back().label = std::move(label);
  };
  // Falling through skips the probe, so that it counts only the jumps to its label.
  const auto addLabel = [&](const clang::SwitchCase &label, std::string name) {
    const TextRange range = file.rangeOf({label.getKeywordLoc(), label.getColonLoc()});
    site.wrap({range, Layer::Switch}, " if (0) { ",
              fmt::format(" RBT_CASE(@P + {}); }} ", site.probes.size()));
    addWayOut(range, std::move(name));
  };
  const auto valueOf = [&](const Expr *bound) {
    return bound->EvaluateKnownConstInt(file.context()).extOrTrunc(wordBits).getZExtValue();
  };
  const clang::SwitchCase *otherwise = nullptr;
  for (const clang::SwitchCase *label : labelsOf(statement)) {
    const auto *valued = dyn_cast<clang::CaseStmt>(label);
    if (!valued) {
      otherwise = label;
      continue;
    }
    const Expr *last = valued->getRHS() ? valued->getRHS() : valued->getLHS();
    site.atom->cases.push_back({valueOf(valued->getLHS()), valueOf(last)});
    const TextRange values = file.rangeOf({valued->getLHS()->getBeginLoc(), last->getEndLoc()});
    addLabel(*label, "case " + file.written(values).text);
  }
  if (otherwise) {
    addLabel(*otherwise, "default");
    return site;
  }
  const std::uint32_t beforeBody = file.rangeOf(statement.getRParenLoc()).end;
  site.replace({beforeBody, beforeBody},
               fmt::format(" if (0) {{ default: RBT_CASE(@P + {}); }} else ", site.probes.size()));
  addWayOut(file.rangeOf(selector), "default");
  return site;
}

} // namespace rbt::instrument

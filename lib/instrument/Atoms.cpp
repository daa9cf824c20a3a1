#include "Atoms.h"

#include <clang/AST/ExprCXX.h>
#include <fmt/core.h>

namespace rbt::instrument {
namespace {

using llvm::dyn_cast;
using model::AtomOperator;
using model::OperandKind;

constexpr std::size_t maxConstants = 256;
constexpr std::size_t maxConstantString = 256;

template <class T> void addConstant(std::vector<T> &constants, const T &constant) {
  if (constants.size() < maxConstants && !llvm::is_contained(constants, constant))
    constants.push_back(constant);
}

/// How operands of one type reach the function that logs them.
struct Passing {
  OperandKind kind = OperandKind::Opaque;
  const char *function = "";
  std::string cast;
  std::uint32_t bits = 0;
};

Passing passingOf(clang::QualType type, const clang::ASTContext &context) {
  type = type.getAtomicUnqualifiedType().getCanonicalType();
  if (const auto *enumeration = type->getAs<clang::EnumType>())
    type = enumeration->getDecl()->getIntegerType().getCanonicalType();
  // In C++ a cast to void * would skip the adjustment between a class and its base.
  if (type->isPointerType() && !context.getLangOpts().CPlusPlus)
    return {OperandKind::Pointer, "rbt_pointers", "(const volatile void *)", 64};
  if (!type->isBuiltinType() || !type->isArithmeticType() || context.getTypeSize(type) > 64)
    return {};
  const auto bits = static_cast<std::uint32_t>(context.getTypeSize(type));
  const std::string cast = "(" + type.getAsString(context.getPrintingPolicy()) + ")";
  if (type->isRealFloatingType())
    return {OperandKind::Real, "rbt_real", cast, bits};
  if (type->isSignedIntegerType())
    return {OperandKind::Signed, "rbt_signed", cast, bits};
  return {OperandKind::Unsigned, "rbt_unsigned", cast, bits};
}

AtomOperator operatorOf(clang::BinaryOperatorKind kind) {
  switch (kind) {
  case clang::BO_EQ: return AtomOperator::Equal;
  case clang::BO_LT: return AtomOperator::Less;
  case clang::BO_LE: return AtomOperator::LessEqual;
  case clang::BO_GT: return AtomOperator::Greater;
  case clang::BO_GE: return AtomOperator::GreaterEqual;
  default: return AtomOperator::NotEqual;
  }
}

bool isStandardString(clang::QualType type) {
  const auto *record =
      llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return record && record->isInStdNamespace() &&
         (record->getName() == "basic_string" || record->getName() == "basic_string_view") &&
         record->getTemplateArgs()[0].getAsType()->isCharType();
}

bool isCString(clang::QualType type) {
  return (type->isPointerType() || type->isArrayType()) &&
         type->getPointeeOrArrayElementType()->isCharType();
}

} // namespace

std::set<std::string> inputsOf(const clang::Stmt &expression, const Origins &origins) {
  std::set<std::string> names;
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(&expression)) {
    if (const auto known = origins.find(reference->getDecl()); known != origins.end())
      names = known->second;
    const auto *variable = dyn_cast<clang::VarDecl>(reference->getDecl());
    if (variable && (llvm::isa<clang::ParmVarDecl>(variable) || variable->isFileVarDecl()))
      names.insert(variable->getNameAsString());
  } else if (const auto *member = dyn_cast<clang::MemberExpr>(&expression)) {
    if (llvm::isa<clang::FieldDecl>(member->getMemberDecl()) &&
        llvm::isa<clang::CXXThisExpr>(member->getBase()->IgnoreParenImpCasts()))
      names.insert(member->getMemberDecl()->getNameAsString());
  }
  for (const clang::Stmt *child : expression.children())
    if (child)
      names.merge(inputsOf(*child, origins));
  return names;
}

void collectConstants(const clang::Stmt &root, const Constants &constants, bool followTables) {
  if (const auto *integer = dyn_cast<clang::IntegerLiteral>(&root)) {
    addConstant<std::int64_t>(constants.integers, integer->getValue().getLimitedValue());
  } else if (const auto *character = dyn_cast<clang::CharacterLiteral>(&root)) {
    addConstant<std::int64_t>(constants.integers, character->getValue());
  } else if (const auto *real = dyn_cast<clang::FloatingLiteral>(&root)) {
    if (const double value = real->getValueAsApproximateDouble(); std::isfinite(value))
      addConstant(constants.reals, value);
  } else if (const auto *text = dyn_cast<clang::StringLiteral>(&root)) {
    if (text->getCharByteWidth() == 1 && text->getLength() <= maxConstantString)
      addConstant(constants.strings, text->getBytes().str());
  } else if (const auto *reference = dyn_cast<clang::DeclRefExpr>(&root)) {
    if (const auto *enumerator = dyn_cast<clang::EnumConstantDecl>(reference->getDecl()))
      addConstant<std::int64_t>(constants.integers, enumerator->getInitVal().tryExtValue().value_or(0));
    const auto *table = dyn_cast<clang::VarDecl>(reference->getDecl());
    if (followTables && table && table->isFileVarDecl() && table->getAnyInitializer())
      collectConstants(*table->getAnyInitializer(), constants, false);
  }
  std::size_t visited = 0;
  for (const clang::Stmt *child : root.children())
    if (child && !llvm::isa<clang::PredefinedExpr>(child) && (followTables || visited++ < maxConstants))
      collectConstants(*child, constants, followTables);
}

model::Atom AtomBuilder::describe(const clang::Expr &expression) const {
  const Written written = file.written(file.rangeOf(expression.getSourceRange()));
  model::Atom atom;
  atom.place = written.place;
  atom.text = written.text;
  collectConstants(expression, {atom.integers, atom.reals, atom.strings}, false);
  const std::set<std::string> inputs = inputsOf(expression, origins);
  atom.inputs.assign(inputs.begin(), inputs.end());
  return atom;
}

model::Probe AtomBuilder::outcome(const clang::Expr &expression, model::ProbeKind kind,
                                  std::string label) const {
  const Written written = file.written(file.rangeOf(expression.getSourceRange()));
  return {.kind = kind, .place = written.place, .endLine = written.end.line,
          .endColumn = written.end.column, .text = written.text, .label = std::move(label)};
}

void AtomBuilder::describeOperands(model::Atom &atom, const clang::Expr &left,
                                   const clang::Expr &right) const {
  atom.leftText = file.written(file.rangeOf(left.getSourceRange())).text;
  atom.rightText = file.written(file.rangeOf(right.getSourceRange())).text;
  atom.leftIsConstant = left.isEvaluatable(file.context());
  atom.rightIsConstant = right.isEvaluatable(file.context());
}

Site AtomBuilder::opaqueCondition(const clang::Expr &leaf, model::ProbeKind kind) const {
  const SiteKey key = keyOf(leaf, SiteKind::Condition);
  const bool isCxx = file.context().getLangOpts().CPlusPlus;
  return {describe(leaf),
          {outcome(leaf, kind, "true"), outcome(leaf, kind, "false")},
          {opening(key, isCxx ? " rbt_truth(@A, @P, static_cast<bool>(" : " rbt_truth(@A, @P, !!("),
           closing(key, "))")}};
}

Site AtomBuilder::condition(const clang::Expr &leaf, model::ProbeKind kind) const {
  Site site = opaqueCondition(leaf, kind);
  const auto *comparison = dyn_cast<clang::BinaryOperator>(&leaf);
  if (comparison && !comparison->isComparisonOp())
    comparison = nullptr;
  const clang::QualType type = comparison ? comparison->getLHS()->getType() : leaf.getType();
  const Passing passing = passingOf(type, file.context());
  if (passing.kind == OperandKind::Opaque || type->isBooleanType() ||
      (comparison && passingOf(comparison->getRHS()->getType(), file.context()).cast != passing.cast))
    return site;

  model::Atom &atom = *site.atom;
  atom.operands = passing.kind;
  atom.bits = passing.bits;
  atom.op = comparison ? operatorOf(comparison->getOpcode()) : AtomOperator::NotEqual;
  const SiteKey key = keyOf(leaf, SiteKind::Condition);
  site.edits = {opening(key, fmt::format(" {}(@A, @P, {}, {}(", passing.function,
                                         static_cast<int>(atom.op), passing.cast)),
                closing(key, comparison ? "))" : "), 0)")};
  if (comparison) {
    describeOperands(atom, *comparison->getLHS(), *comparison->getRHS());
    const TextRange sign = file.rangeOf(comparison->getOperatorLoc());
    site.edits.push_back({sign.begin, sign.end - sign.begin, 0, "), " + passing.cast + "("});
  } else {
    atom.leftText = atom.text;
    atom.rightText = "0";
    atom.rightIsConstant = true;
  }
  return site;
}

std::optional<Site> AtomBuilder::selector(const clang::SwitchStmt &statement) const {
  const clang::Expr &selected = *statement.getCond();
  const Passing passing = passingOf(selected.getType(), file.context());
  if (passing.kind == OperandKind::Opaque || statement.getConditionVariable())
    return std::nullopt;
  std::vector<const clang::CaseStmt *> labels;
  for (const auto *label = statement.getSwitchCaseList(); label; label = label->getNextSwitchCase())
    if (const auto *valued = dyn_cast<clang::CaseStmt>(label))
      labels.push_back(valued);

  Site site{describe(selected)};
  site.atom->op = AtomOperator::Switch;
  site.atom->operands = passing.kind;
  site.atom->bits = passing.bits;
  std::string dispatch;
  for (const clang::CaseStmt *label : llvm::reverse(labels)) {
    const clang::Expr *last = label->getRHS() ? label->getRHS() : label->getLHS();
    const auto valueOf = [&](const clang::Expr *bound) {
      return bound->EvaluateKnownConstInt(file.context()).extOrTrunc(64).getZExtValue();
    };
    const model::SwitchCase range{valueOf(label->getLHS()), valueOf(last)};
    const Written written = file.written(file.rangeOf({label->getLHS()->getBeginLoc(), last->getEndLoc()}));
    dispatch += fmt::format("case {0}{1}ULL ... {0}{2}ULL: rbt_case(@P + {3}); break; ", passing.cast,
                            range.low, range.high, site.probes.size());
    site.atom->cases.push_back(range);
    site.probes.push_back(outcome(selected, model::ProbeKind::Branch, "case " + written.text));
  }
  dispatch += fmt::format("default: rbt_case(@P + {});", site.probes.size());
  site.probes.push_back(outcome(selected, model::ProbeKind::Branch, "default"));

  // A second switch on the same value tells a jump to a label from falling through to it.
  const SiteKey key = keyOf(selected, SiteKind::Switch);
  const bool scoped = selected.getType()->isScopedEnumeralType();
  site.edits = {
      opening(key, scoped ? "({ auto rbt_v = (" : "({ __typeof__" + passing.cast + " rbt_v = ("),
      closing(key, fmt::format("); rbt_selector(@A, {}, {}rbt_v); switch ({}rbt_v) {{ {} }} rbt_v; }})",
                               int{passing.kind == OperandKind::Signed}, passing.cast, passing.cast, dispatch))};
  return site;
}

std::optional<Site> AtomBuilder::libraryCall(const clang::CallExpr &call) const {
  static const std::map<llvm::StringRef, unsigned> arities = {
      {"strcmp", 2}, {"strcasecmp", 2}, {"strspn", 2}, {"strcspn", 2},
      {"strncmp", 3}, {"strncasecmp", 3}, {"memcmp", 3}};
  const clang::FunctionDecl *callee = call.getDirectCallee();
  if (!callee || !callee->getIdentifier() || callee->hasBody() || !callee->isExternC())
    return std::nullopt;
  const auto arity = arities.find(callee->getName());
  if (arity == arities.end() || arity->second != call.getNumArgs())
    return std::nullopt;
  Site site{describe(call)};
  site.atom->operands = OperandKind::Bytes;
  site.atom->op = callee->getName().ends_with("spn") ? AtomOperator::Contains : AtomOperator::Equal;
  site.atom->ignoresCase = callee->getName().contains("case");
  describeOperands(*site.atom, *call.getArg(0), *call.getArg(1));
  const TextRange name = file.rangeOf(call.getCallee()->getSourceRange());
  const auto afterParenthesis = static_cast<std::uint32_t>(file.expanded().find('(', name.end) + 1);
  Edit edit = opening({name, SiteKind::StringComparison}, " rbt_" + callee->getName().str() + "(@A, ");
  edit.removed = afterParenthesis - name.begin;
  site.edits = {edit};
  return site;
}

std::optional<Site> AtomBuilder::stringEquality(const clang::Expr &whole, const clang::Expr &left,
                                                const clang::Expr &right) const {
  const clang::QualType a = left.IgnoreUnlessSpelledInSource()->getType();
  const clang::QualType b = right.IgnoreUnlessSpelledInSource()->getType();
  if (!(isStandardString(a) && (isStandardString(b) || isCString(b))) &&
      !(isCString(a) && isStandardString(b)))
    return std::nullopt;
  const SiteKey first = keyOf(left, SiteKind::StringComparison);
  const SiteKey second = keyOf(right, SiteKind::StringComparison);
  Site site{describe(whole), {}, {opening(first, " rbt_left(@A, "), closing(first, ")"),
                                  opening(second, " rbt_right(@A, "), closing(second, ")")}};
  site.atom->operands = OperandKind::Bytes;
  site.atom->op = AtomOperator::Equal;
  describeOperands(*site.atom, left, right);
  return site;
}

std::optional<Site> AtomBuilder::stringComparison(const clang::Expr &expression) const {
  if (const auto *rewritten = dyn_cast<clang::CXXRewrittenBinaryOperator>(&expression)) {
    const bool isEquality = clang::BinaryOperator::isEqualityOp(rewritten->getOperator());
    return isEquality && !rewritten->isReversed()
               ? stringEquality(expression, *rewritten->getLHS(), *rewritten->getRHS())
               : std::nullopt;
  }
  if (const auto *call = dyn_cast<clang::CXXOperatorCallExpr>(&expression)) {
    const bool isEquality =
        call->getOperator() == clang::OO_EqualEqual || call->getOperator() == clang::OO_ExclaimEqual;
    return isEquality ? stringEquality(expression, *call->getArg(0), *call->getArg(1)) : std::nullopt;
  }
  const auto *call = dyn_cast<clang::CallExpr>(&expression);
  return call ? libraryCall(*call) : std::nullopt;
}

} // namespace rbt::instrument

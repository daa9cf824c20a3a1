// Comparisons of strings that a library makes, where no probe sees the characters.
#include "sites/Atoms.h"

#include <clang/AST/DeclTemplate.h>

namespace rbt::instrument {
namespace {

using clang::Expr;
using llvm::dyn_cast;
using model::AtomOperator;

struct LibraryComparison {
  unsigned arguments;
  AtomOperator op;
};

/// rbt_probes.h has a function rbt_NAME for each.
const LibraryComparison *libraryComparison(llvm::StringRef name) {
  static const std::map<llvm::StringRef, LibraryComparison> known = {
      {"strcmp", {2, AtomOperator::Equal}},     {"strcasecmp", {2, AtomOperator::Equal}},
      {"strncmp", {3, AtomOperator::Equal}},    {"strncasecmp", {3, AtomOperator::Equal}},
      {"memcmp", {3, AtomOperator::Equal}},     {"strspn", {2, AtomOperator::Contains}},
      {"strcspn", {2, AtomOperator::Contains}}, {"strstr", {2, AtomOperator::Contains}},
      {"strpbrk", {2, AtomOperator::Contains}}, {"strchr", {2, AtomOperator::Contains}},
      {"strrchr", {2, AtomOperator::Contains}}, {"memchr", {3, AtomOperator::Contains}}};
  const auto found = known.find(name);
  return found == known.end() ? nullptr : &found->second;
}

bool isStandardString(clang::QualType type) {
  const auto *record =
      llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return record && record->isInStdNamespace() &&
         (record->getName() == "basic_string" || record->getName() == "basic_string_view") &&
         record->getTemplateArgs()[0].getAsType()->isCharType();
}

bool isPlainChar(const clang::Type &type) {
  return type.isSpecificBuiltinType(clang::BuiltinType::Char_S) ||
         type.isSpecificBuiltinType(clang::BuiltinType::Char_U);
}

/// The operand without the conversions and copies that the call adds.
const Expr &spelled(const Expr &operand) {
  const Expr *bare = operand.IgnoreParenImpCasts()->IgnoreImplicit();
  const auto *made = dyn_cast<clang::CXXConstructExpr>(bare);
  if (made && made->getParenOrBraceRange().isInvalid() && made->getNumArgs() > 0)
    return spelled(*made->getArg(0));
  const auto *call = dyn_cast<clang::CXXMemberCallExpr>(bare);
  if (call && call->getSourceRange() == call->getImplicitObjectArgument()->getSourceRange())
    return spelled(*call->getImplicitObjectArgument());
  return *bare;
}

/// How the names of rbt_left and rbt_right end for the operand; null if they cannot take it.
const char *operandSuffix(const Expr &operand) {
  const Expr &bare = spelled(operand);
  const auto *made = dyn_cast<clang::CXXConstructExpr>(&bare);
  if (made && !llvm::isa<clang::CXXTemporaryObjectExpr>(made))
    return nullptr;
  const clang::QualType type = bare.getType();
  if (isStandardString(type))
    return "";
  if (isPlainChar(*type))
    return "_character";
  const bool isCString = (type->isPointerType() || type->isArrayType()) &&
                         isPlainChar(*type->getPointeeOrArrayElementType());
  return isCString ? "_characters" : nullptr;
}

} // namespace

Site AtomBuilder::bytesAtom(const Expr &whole, const Expr &left, const Expr &right,
                            AtomOperator op) const {
  Site site{describe(file.rangeOf(whole), whole)};
  site.atom->operands = model::OperandKind::Bytes;
  site.atom->op = op;
  describeOperands(*site.atom, left, right);
  site.atom->leftIsConstant |= llvm::isa<clang::StringLiteral>(spelled(left));
  site.atom->rightIsConstant |= llvm::isa<clang::StringLiteral>(spelled(right));
  return site;
}

std::optional<Site> AtomBuilder::libraryCall(const clang::CallExpr &call) const {
  const clang::FunctionDecl *callee = call.getDirectCallee();
  const Expr *name = call.getCallee()->IgnoreImpCasts();
  if (!callee || !callee->getIdentifier() || !llvm::isa<clang::DeclRefExpr>(name) ||
      !callee->getDeclContext()->getRedeclContext()->isTranslationUnit())
    return std::nullopt;
  const LibraryComparison *known = libraryComparison(callee->getName());
  const bool isLibrarys =
      !file.isUserCode(callee->getLocation()) || (callee->getBuiltinID() && !callee->hasBody());
  if (!known || !isLibrarys || known->arguments != call.getNumArgs() ||
      call.isEvaluatable(file.context()))
    return std::nullopt;

  Site site = bytesAtom(call, *call.getArg(0), *call.getArg(1), known->op);
  site.atom->ignoresCase = callee->getName().contains("case");
  const TextRange range = file.rangeOf(*name);
  // C++ overloads the searches on const.
  if (call.getType()->isPointerType() && call.getType()->getPointeeType().isConstQualified())
    site.wrap({file.rangeOf(call), Layer::Observation}, " rbt_to_const(", ")");
  site.open({range, Layer::Observation}, " rbt_" + callee->getName().str());
  site.edits.back().removed = range.end - range.begin;
  const std::uint32_t firstArgument = file.after(clang::tok::l_paren, range.end);
  site.replace({firstArgument, firstArgument}, "@A, ");
  return site;
}

/// `first` is evaluated first.
std::optional<Site> AtomBuilder::stringOperands(const Expr &whole, const Expr &first,
                                                const Expr &second, AtomOperator op) const {
  const char *left = operandSuffix(first);
  const char *right = operandSuffix(second);
  if (!left || !right || llvm::StringRef(left) == "_character")
    return std::nullopt;
  Site site = bytesAtom(whole, first, second, op);
  site.wrap({file.rangeOf(first), Layer::Switch}, " rbt_left" + std::string(left) + "(@A, ", ")");
  site.wrap({file.rangeOf(second), Layer::Switch}, " rbt_right" + std::string(right) + "(@A, ",
            ")");
  return site;
}

std::optional<Site> AtomBuilder::stringMethod(const clang::CXXMemberCallExpr &call) const {
  const auto *member = dyn_cast<clang::MemberExpr>(call.getCallee());
  if (!member || member->isArrow() || !member->getMemberDecl()->getIdentifier() ||
      call.getNumArgs() == 0 || !isStandardString(member->getBase()->getType()))
    return std::nullopt;
  const llvm::StringRef name = member->getMemberDecl()->getName();
  const Expr &object = *member->getBase();
  if (name == "compare" && (call.getNumArgs() == 1 || call.getNumArgs() == 3))
    return stringOperands(call, object, *call.getArg(call.getNumArgs() - 1),
                          call.getNumArgs() == 1 ? AtomOperator::Equal : AtomOperator::Contains);
  // With a third argument the characters need not end in a NUL.
  if ((name.contains("find") || name.ends_with("_with") || name == "contains") &&
      call.getNumArgs() < 3)
    return stringOperands(call, object, *call.getArg(0), AtomOperator::Contains);
  return std::nullopt;
}

std::optional<Site> AtomBuilder::stringComparison(const Expr &expression) const {
  if (const auto *method = dyn_cast<clang::CXXMemberCallExpr>(&expression))
    return stringMethod(*method);
  const Expr *called = &expression;
  if (const auto *rewritten = dyn_cast<clang::CXXRewrittenBinaryOperator>(&expression))
    called = rewritten->getDecomposedForm().InnerBinOp;
  if (const auto *call = dyn_cast<clang::CXXOperatorCallExpr>(called)) {
    const bool isLibrarys = call->getDirectCallee() && call->getDirectCallee()->isInStdNamespace();
    return call->isComparisonOp() && isLibrarys
               ? stringOperands(expression, *call->getArg(0), *call->getArg(1), AtomOperator::Equal)
               : std::nullopt;
  }
  const auto *call = dyn_cast<clang::CallExpr>(&expression);
  return call ? libraryCall(*call) : std::nullopt;
}

} // namespace rbt::instrument

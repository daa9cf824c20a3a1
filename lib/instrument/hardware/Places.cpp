#include "hardware/Places.h"

#include "parse/Evaluation.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

namespace rbt::instrument {
namespace {

using clang::Expr;
using llvm::dyn_cast;

bool isCastOfNumber(const clang::Stmt &node) {
  const auto *cast = dyn_cast<clang::CastExpr>(&node);
  return cast && cast->getCastKind() == clang::CK_IntegralToPointer;
}

const Expr &rootOfPointer(const Expr &pointer) {
  const Expr &bare = *pointer.IgnoreParens();
  if (const auto *cast = dyn_cast<clang::CastExpr>(&bare)) {
    if (cast->getCastKind() == clang::CK_ArrayToPointerDecay)
      return rootOf(*cast->getSubExpr());
    if (cast->getCastKind() == clang::CK_NoOp || cast->getCastKind() == clang::CK_BitCast)
      return rootOfPointer(*cast->getSubExpr());
    const auto *name = dyn_cast<clang::DeclRefExpr>(cast->getSubExpr()->IgnoreParens());
    const auto *variable = name ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
    if (variable && variable->getType().isConstQualified() && variable->hasInit() &&
        !llvm::isa<clang::ParmVarDecl>(variable))
      if (const Expr &value = *variable->getInit()->IgnoreImpCasts()->IgnoreParens();
          isCastOfNumber(value))
        return value;
  }
  if (const auto *sum = dyn_cast<clang::BinaryOperator>(&bare); sum && sum->isAdditiveOp())
    return rootOfPointer(
        *(sum->getLHS()->getType()->isPointerType() ? sum->getLHS() : sum->getRHS()));
  const auto *address = dyn_cast<clang::UnaryOperator>(&bare);
  return address && address->getOpcode() == clang::UO_AddrOf ? rootOf(*address->getSubExpr())
                                                             : bare;
}

bool hasOnlyAssembly(const clang::Stmt *node) {
  return llvm::isa<clang::NullStmt, clang::AsmStmt, clang::ContinueStmt>(node) ||
         (llvm::isa<clang::CompoundStmt>(node) && llvm::all_of(node->children(), hasOnlyAssembly));
}

bool mayLeave(const clang::Stmt &node, bool isNested) {
  isNested |= bodyOfLoop(node) || llvm::isa<clang::SwitchStmt, clang::CXXForRangeStmt>(node);
  return llvm::isa<clang::ReturnStmt, clang::GotoStmt>(node) ||
         (llvm::isa<clang::BreakStmt>(node) && !isNested) ||
         llvm::any_of(evaluatedChildren(node),
                      [&](const auto *part) { return mayLeave(*part, isNested); });
}

/// What is done on the way out of a loop does not count.
bool leavesAllAlone(const clang::Stmt *node) {
  if (const auto *block = dyn_cast<clang::CompoundStmt>(node);
      block && llvm::isa_and_nonnull<clang::ReturnStmt, clang::BreakStmt, clang::GotoStmt>(
                   block->body_back()))
    return true;
  if (const auto *binary = dyn_cast<clang::BinaryOperator>(node);
      binary && binary->isAssignmentOp()) {
    const auto *variable =
        llvm::dyn_cast_or_null<clang::VarDecl>(binary->getLHS()->getReferencedDeclOfCallee());
    const Expr &value = *binary->getRHS()->IgnoreParenCasts();
    return !binary->isCompoundAssignmentOp() && variable && variable->hasLocalStorage() &&
           llvm::isa<clang::DeclRefExpr>(binary->getLHS()->IgnoreParens()) &&
           (value.getType().isVolatileQualified() || llvm::isa<clang::CallExpr>(value));
  }
  if (const auto *unary = dyn_cast<clang::UnaryOperator>(node);
      unary && unary->isIncrementDecrementOp())
    return false;
  return !llvm::isa<clang::CXXOperatorCallExpr>(node) &&
         llvm::all_of(evaluatedChildren(*node), leavesAllAlone);
}

/// Whether it reads a volatile variable, and no other.
bool testsOnlyFlags(const clang::Stmt &node, bool &hasFlag) {
  const auto *name = dyn_cast<clang::DeclRefExpr>(&node);
  if (const auto *variable = name ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr)
    return hasFlag = variable->getType().isVolatileQualified() && variable->hasGlobalStorage();
  return llvm::all_of(evaluatedChildren(node),
                      [&](const auto *part) { return testsOnlyFlags(*part, hasFlag); });
}

/// A volatile integer, or an array or a struct with nothing else in it but unused padding.
bool isRegisters(clang::QualType type, const clang::ASTContext &context) {
  type = context.getBaseElementType(type);
  const clang::RecordDecl *record = type->getAsRecordDecl();
  if (!record)
    return type.isVolatileQualified() && type->isIntegerType();
  return llvm::all_of(record->fields(), [&](const clang::FieldDecl *each) {
    return isRegisters(each->getType().withCVRQualifiers(type.getCVRQualifiers()), context) ||
           (!each->isReferenced() && context.getBaseElementType(each->getType())->isIntegerType());
  });
}

} // namespace

std::optional<std::uint64_t> fixedAddressAt(const clang::Stmt &node,
                                            const clang::ASTContext &context) {
  constexpr std::uint64_t firstAddress = 256;
  const auto *cast = dyn_cast<clang::CastExpr>(&node);
  clang::Expr::EvalResult result;
  if (!isCastOfNumber(node) || cast->isValueDependent() ||
      !cast->getSubExpr()->EvaluateAsInt(result, context) || result.Val.getInt().isNegative())
    return std::nullopt;
  const std::uint64_t address = result.Val.getInt().getLimitedValue();
  const std::uint64_t last = llvm::maxUIntN(context.getTypeSize(context.VoidPtrTy));
  return address >= firstAddress && address <= last - firstAddress ? std::optional(address)
                                                                   : std::nullopt;
}

const Expr &rootOf(const Expr &place) {
  const Expr &bare = *place.IgnoreParens();
  if (const auto *member = dyn_cast<clang::MemberExpr>(&bare);
      member && llvm::isa<clang::FieldDecl>(member->getMemberDecl()))
    return member->isArrow() ? rootOfPointer(*member->getBase()) : rootOf(*member->getBase());
  if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(&bare))
    return rootOfPointer(*element->getBase());
  const auto *unary = dyn_cast<clang::UnaryOperator>(&bare);
  return unary && unary->getOpcode() == clang::UO_Deref ? rootOfPointer(*unary->getSubExpr())
                                                        : bare;
}

bool holdsAddress(const clang::Stmt &number) {
  const auto *cast = dyn_cast<clang::CastExpr>(&number);
  return (cast && cast->getCastKind() == clang::CK_PointerToIntegral) ||
         llvm::any_of(evaluatedChildren(number),
                      [](const auto *part) { return holdsAddress(*part); });
}

const Expr *numberBehind(const Expr &place) {
  const Expr &root = rootOf(place);
  return isCastOfNumber(root) && !holdsAddress(root)
             ? llvm::cast<clang::CastExpr>(root).getSubExpr()
             : nullptr;
}

bool isInRegisterBlock(const Expr &place) {
  const auto *member = dyn_cast<clang::MemberExpr>(place.IgnoreParens());
  const auto *field =
      member && member->isArrow() ? dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
  if (!field)
    return false;
  const clang::ASTContext &context = field->getASTContext();
  return llvm::count_if(field->getParent()->fields(),
                        [&](const auto *each) { return isRegisters(each->getType(), context); }) >
             1 &&
         isRegisters(context.getRecordType(field->getParent()), context);
}

const clang::Stmt *bodyOfLoop(const clang::Stmt &node) {
  if (const auto *loop = dyn_cast<clang::ForStmt>(&node))
    return loop->getBody();
  if (const auto *loop = dyn_cast<clang::WhileStmt>(&node))
    return loop->getBody();
  const auto *loop = dyn_cast<clang::DoStmt>(&node);
  return loop ? loop->getBody() : nullptr;
}

bool isHalt(const clang::Stmt &node) {
  return bodyOfLoop(node) && hasOnlyAssembly(bodyOfLoop(node)) && isEndless(node);
}

bool isEndless(const clang::Stmt &node) {
  return isUnconditionalLoop(node) && !mayLeave(*bodyOfLoop(node), /*isNested=*/false);
}

bool isUnconditionalLoop(const clang::Stmt &node) {
  const clang::Stmt *body = bodyOfLoop(node);
  return body && llvm::all_of(evaluatedChildren(node), [&](const clang::Stmt *part) {
           const Expr *value =
               llvm::isa<Expr>(part) ? llvm::cast<Expr>(part)->IgnoreParenCasts() : nullptr;
           const auto *number = llvm::dyn_cast_or_null<clang::IntegerLiteral>(value);
           const auto *truth = llvm::dyn_cast_or_null<clang::CXXBoolLiteralExpr>(value);
           return part == body || (number && number->getValue() != 0) ||
                  (truth && truth->getValue());
         });
}

bool isWait(const clang::Stmt &node) {
  const auto *once = dyn_cast<clang::DoStmt>(&node);
  const auto *zero =
      once ? dyn_cast<clang::IntegerLiteral>(once->getCond()->IgnoreParenCasts()) : nullptr;
  const auto *loop = dyn_cast<clang::WhileStmt>(&node);
  if (bool hasFlag = false; loop && testsOnlyFlags(*loop->getCond(), hasFlag) && hasFlag)
    return true;
  return bodyOfLoop(node) && !(zero && zero->getValue() == 0) && leavesAllAlone(&node);
}

} // namespace rbt::instrument

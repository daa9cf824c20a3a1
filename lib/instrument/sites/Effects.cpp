#include "sites/Effects.h"

#include "parse/Evaluation.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace rbt::instrument {
namespace {

/// Calls are followed this deep, which also ends a recursion.
constexpr unsigned deepestHarmlessCall = 3;

bool changes(const clang::Stmt &node, unsigned depth);

bool anyPartChanges(const clang::Stmt &node, unsigned depth) {
  return changes(node, depth) || llvm::any_of(evaluatedChildren(node), [&](const auto *child) {
           return anyPartChanges(*child, depth);
         });
}

bool isOfLibrary(const clang::FunctionDecl &function) {
  return function.getBuiltinID() != 0 ||
         function.getASTContext().getSourceManager().isInSystemHeader(
             function.getFirstDecl()->getLocation());
}

bool isStream(clang::QualType type) {
  const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return record && record->isInStdNamespace() && record->getName() == "basic_ostream";
}

bool prints(const clang::FunctionDecl &function) {
  return function.getIdentifier() &&
         llvm::is_contained<llvm::StringRef>({"printf", "fprintf", "vprintf", "vfprintf", "puts",
                                              "fputs", "putchar", "fputc", "perror", "fflush"},
                                             function.getName());
}

/// An iterator or a view whose elements are not const.
bool givesWriteAccess(clang::QualType type) {
  const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (!record || !record->getIdentifier() ||
      !(record->getName().contains("iterator") || record->getName() == "span"))
    return false;
  const auto names = record->lookup(&record->getASTContext().Idents.get("reference"));
  const auto *reference = names.find_first<clang::TypedefNameDecl>();
  return !reference || !reference->getUnderlyingType().getNonReferenceType().isConstQualified();
}

/// As `local.begin()` does.
bool comesFromLocal(const clang::Expr &iterator) {
  const auto *call =
      llvm::dyn_cast<clang::CXXMemberCallExpr>(iterator.IgnoreUnlessSpelledInSource());
  return call && localHolding(*call->getImplicitObjectArgument());
}

/// Whether a function that is given the argument can only change the caller's own variables.
bool isHarmlessArgument(const clang::Expr &argument) {
  const clang::QualType type = argument.getType();
  if (argument.isGLValue())
    return type.isConstQualified() || isStream(type) || localHolding(argument);
  if (givesWriteAccess(type))
    return comesFromLocal(argument);
  if (!type->isPointerType() || type->getPointeeType().isConstQualified() ||
      type->isFunctionPointerType())
    return true;
  const clang::Expr *bare = argument.IgnoreParenCasts();
  const auto *address = llvm::dyn_cast<clang::UnaryOperator>(bare);
  if (address && address->getOpcode() == clang::UO_AddrOf)
    return localHolding(*address->getSubExpr());
  return llvm::isa<clang::StringLiteral>(bare) ||
         (bare->getType()->isArrayType() && localHolding(*bare));
}

/// As `begin` and a vector's `[]`, which only give access.
bool hasConstOverload(const clang::FunctionDecl &function) {
  const auto *method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  return method && llvm::any_of(method->getParent()->lookup(method->getDeclName()),
                                [](const clang::NamedDecl *overload) {
                                  const auto *other = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(
                                      overload->getAsFunction());
                                  return other && other->isConst();
                                });
}

bool callChanges(const clang::CallExpr &call, unsigned depth) {
  const clang::FunctionDecl *callee = call.getDirectCallee();
  if (!callee)
    return true;
  const auto *method = llvm::dyn_cast<clang::CXXMethodDecl>(callee);
  if (neverReturns(call) || callee->hasAttr<clang::PureAttr>() ||
      callee->hasAttr<clang::ConstAttr>())
    return false;
  const auto *member = llvm::dyn_cast<clang::CXXMemberCallExpr>(&call);
  const auto areArgumentsHarmless = [&] {
    return llvm::all_of(call.arguments(), [](const auto *one) { return isHarmlessArgument(*one); });
  };
  if (isOfLibrary(*callee))
    return !prints(*callee) && !hasConstOverload(*callee) &&
           !(areArgumentsHarmless() &&
             (!member || isHarmlessArgument(*member->getImplicitObjectArgument())));
  if (method && method->isConst() && areArgumentsHarmless())
    return false;
  const clang::Stmt *body = callee->getBody();
  if (body)
    return depth == deepestHarmlessCall || anyPartChanges(*body, depth + 1);
  // Of another file's function, one that is only shown things and gives an answer asks a question.
  return method || callee->getReturnType()->isVoidType() || call.getNumArgs() == 0 ||
         !areArgumentsHarmless();
}

bool changes(const clang::Stmt &node, unsigned depth) {
  if (const auto *binary = llvm::dyn_cast<clang::BinaryOperator>(&node))
    return binary->isAssignmentOp() && !localHolding(*binary->getLHS());
  if (const auto *unary = llvm::dyn_cast<clang::UnaryOperator>(&node))
    return unary->isIncrementDecrementOp() && !localHolding(*unary->getSubExpr());
  if (const auto *call = llvm::dyn_cast<clang::CallExpr>(&node))
    return callChanges(*call, depth);
  if (const auto *made = llvm::dyn_cast<clang::CXXConstructExpr>(&node))
    return !isOfLibrary(*made->getConstructor()) &&
           !llvm::all_of(made->arguments(),
                         [](const auto *one) { return isHarmlessArgument(*one); });
  return llvm::isa<clang::CXXDeleteExpr, clang::AsmStmt, clang::AtomicExpr,
                   clang::CoroutineSuspendExpr>(node);
}

} // namespace

const clang::VarDecl *localHolding(const clang::Expr &object) {
  const clang::Expr *bare = object.IgnoreParenImpCasts();
  if (const auto *member = llvm::dyn_cast<clang::MemberExpr>(bare))
    return member->isArrow() ? nullptr : localHolding(*member->getBase());
  if (const auto *element = llvm::dyn_cast<clang::ArraySubscriptExpr>(bare)) {
    const clang::Expr &array = *element->getBase()->IgnoreParenImpCasts();
    return array.getType()->isArrayType() ? localHolding(array) : nullptr;
  }
  const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(bare);
  const auto *variable = name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  return variable && variable->hasLocalStorage() && !variable->getType()->isReferenceType()
             ? variable
             : nullptr;
}

llvm::SmallVector<const clang::VarDecl *> localsOpenTo(const clang::CallExpr &call) {
  llvm::SmallVector<const clang::Expr *> given(call.arguments());
  if (const auto *member = llvm::dyn_cast<clang::CXXMemberCallExpr>(&call))
    given.push_back(member->getImplicitObjectArgument());
  llvm::SmallVector<const clang::VarDecl *> locals;
  for (const clang::Expr *one : given) {
    const clang::QualType type = one->getType();
    const bool isArray = type->isPointerType() && !type->getPointeeType().isConstQualified() &&
                         one->IgnoreParenCasts()->getType()->isArrayType();
    if (const clang::VarDecl *local = localHolding(*one);
        local && (isArray || (one->isGLValue() && !type.isConstQualified())))
      locals.push_back(local);
  }
  return locals;
}

bool changesSomething(const clang::Stmt &node) { return changes(node, 0); }

} // namespace rbt::instrument

#include "parse/Evaluation.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace rbt::instrument {
namespace {

using llvm::dyn_cast;

constexpr Touch readOnly{true, false};

void visitAll(const clang::Stmt &node, llvm::function_ref<void(const clang::Stmt &)> visit) {
  visit(node);
  for (const clang::Stmt *child : evaluatedChildren(node))
    visitAll(*child, visit);
}

} // namespace

Evaluation::Evaluation(const clang::FunctionDecl &function)
    : function(function), parents(function.getBody()) {
  if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(&function))
    for (const clang::CXXCtorInitializer *initializer : constructor->inits()) {
      roots.push_back(initializer->getInit());
      parents.addStmt(initializer->getInit());
    }
  roots.push_back(function.getBody());
}

void Evaluation::forEach(llvm::function_ref<void(const clang::Stmt &)> visit) const {
  for (const clang::Stmt *root : roots)
    visitAll(*root, visit);
}

Touch Evaluation::touchThrough(const clang::Expr &address) const {
  const clang::Stmt *parent = parents.getParentIgnoreParens(&address);
  if (const auto *element = llvm::dyn_cast_or_null<clang::ArraySubscriptExpr>(parent))
    return touchOf(*element);
  const auto *cast = llvm::dyn_cast_or_null<clang::ImplicitCastExpr>(parent);
  const bool toConst = cast && cast->getType()->isPointerType() &&
                       cast->getType()->getPointeeType().isConstQualified();
  return toConst ? readOnly : Touch();
}

Touch Evaluation::touchOf(const clang::Expr &place) const {
  const clang::Stmt *parent = parents.getParentIgnoreParens(&place);
  if (place.getType().isConstQualified())
    return readOnly;
  if (!parent)
    return {};
  if (const auto *member = dyn_cast<clang::MemberExpr>(parent))
    return llvm::isa<clang::FieldDecl>(member->getMemberDecl()) ? touchOf(*member) : Touch();
  if (const auto *cast = dyn_cast<clang::ImplicitCastExpr>(parent)) {
    if (cast->getCastKind() == clang::CK_ArrayToPointerDecay)
      return touchThrough(*cast);
    return cast->isGLValue() ? touchOf(*cast) : readOnly;
  }
  if (const auto *unary = dyn_cast<clang::UnaryOperator>(parent))
    return unary->getOpcode() == clang::UO_AddrOf ? touchThrough(*unary) : Touch();
  const auto *binary = dyn_cast<clang::BinaryOperator>(parent);
  const bool assigned = binary && binary->getOpcode() == clang::BO_Assign &&
                        binary->getLHS()->IgnoreParens() == &place;
  return {!assigned, true};
}

const clang::Stmt *writtenBody(const clang::FunctionDecl &function) {
  const auto *coroutine = llvm::dyn_cast_or_null<clang::CoroutineBodyStmt>(function.getBody());
  if (!coroutine)
    return function.getBody();
  // A function-try-block is put in a block that has no text.
  const clang::CompoundStmt *block = coroutine->getBody();
  return block->getLBracLoc().isValid() ? block : block->body_front();
}

llvm::SmallVector<const clang::Stmt *> evaluatedChildren(const clang::Stmt &node) {
  if (llvm::isa<clang::UnaryExprOrTypeTraitExpr, clang::CXXNoexceptExpr>(node))
    return {};
  if (const auto *argument = dyn_cast<clang::CXXDefaultArgExpr>(&node))
    return {argument->getExpr()};
  if (const auto *initialiser = dyn_cast<clang::CXXDefaultInitExpr>(&node))
    return {initialiser->getExpr()};
  if (const auto *generic = dyn_cast<clang::GenericSelectionExpr>(&node))
    return {generic->getResultExpr()};
  llvm::SmallVector<const clang::Stmt *> children(node.children());
  // The text of a generic lambda has no types; its instantiations stand in for it.
  if (const auto *closure = dyn_cast<clang::LambdaExpr>(&node);
      closure && closure->isGenericLambda()) {
    children.pop_back();
    for (const clang::FunctionDecl *instance :
         closure->getDependentCallOperator()->specializations())
      children.push_back(instance->getBody());
  }
  llvm::erase(children, nullptr);
  return children;
}

bool neverReturns(const clang::Stmt &node) {
  const auto *call = dyn_cast<clang::CallExpr>(&node);
  const clang::FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  const auto *method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(callee);
  return callee && callee->isNoReturn() && !(method && method->isVirtual());
}

} // namespace rbt::instrument

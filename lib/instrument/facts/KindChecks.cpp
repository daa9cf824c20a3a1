#include "facts/Finders.h"

namespace rbt::instrument {
namespace {

/// Looks for `parameter->member != CONSTANT` among the alternatives of the condition, with nothing
/// but tests for null before it. Gives whether a later alternative may still count.
bool noteKindCheck(const Definition &definition, const clang::Expr &condition) {
  const clang::Expr &bare = *condition.IgnoreParenImpCasts();
  const clang::ASTContext &context = definition.evaluation.function.getASTContext();
  const auto *binary = llvm::dyn_cast<clang::BinaryOperator>(&bare);
  if (binary && binary->getOpcode() == clang::BO_LOr)
    return noteKindCheck(definition, *binary->getLHS()) &&
           noteKindCheck(definition, *binary->getRHS());
  const auto *negation = llvm::dyn_cast<clang::UnaryOperator>(&bare);
  const clang::Expr &left = *(binary     ? binary->getLHS()
                              : negation ? negation->getSubExpr()
                                         : &bare)
                                 ->IgnoreParenImpCasts();
  const auto *member = llvm::dyn_cast<clang::MemberExpr>(&left);
  if (!member)
    return llvm::isa<clang::DeclRefExpr>(left) && !bare.HasSideEffects(context);
  const auto *base = llvm::dyn_cast<clang::DeclRefExpr>(member->getBase()->IgnoreParenImpCasts());
  const auto *parameter = base ? llvm::dyn_cast<clang::ParmVarDecl>(base->getDecl()) : nullptr;
  if (!parameter || parameter->getDeclContext() != &definition.evaluation.function || !binary ||
      binary->getOpcode() != clang::BO_NE || binary->getRHS()->isValueDependent())
    return false;
  if (const auto kind = binary->getRHS()->getIntegerConstantExpr(context)) {
    model::Parameter &described = definition.declarations.described(definition.evaluation.function)
                                      .parameters[parameter->getFunctionScopeIndex()];
    described.kindMember = member->getMemberDecl()->getNameAsString();
    described.isKindZero = kind->isZero();
  }
  return false;
}

const clang::Stmt *firstOf(const clang::Stmt *node) {
  const auto *block = llvm::dyn_cast_or_null<clang::CompoundStmt>(node);
  return block ? block->body_front() : node;
}

} // namespace

void findKindChecks(const Definition &definition) {
  const auto *check =
      llvm::dyn_cast_or_null<clang::IfStmt>(firstOf(definition.evaluation.function.getBody()));
  const auto *leaving =
      check ? llvm::dyn_cast_or_null<clang::ReturnStmt>(firstOf(check->getThen())) : nullptr;
  if (!leaving || !check->getCond() || check->getInit())
    return;
  const clang::Expr *result = leaving->getRetValue();
  if (!result || (!result->isValueDependent() &&
                  result->isEvaluatable(definition.evaluation.function.getASTContext())))
    noteKindCheck(definition, *check->getCond());
}

} // namespace rbt::instrument

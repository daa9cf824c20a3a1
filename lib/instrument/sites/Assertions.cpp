#include "sites/Assertions.h"

#include "hardware/Places.h"
#include "parse/Evaluation.h"

#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>

namespace rbt::instrument {
namespace {

/// Whether a macro's own text, and not the user's argument to it, has the token.
bool isWrittenByMacro(clang::SourceLocation location, const ParsedFile &file) {
  if (!file.isUserCode(location))
    return false;
  const TokenOrigin &token = file.originOf(file.offsetOf(location));
  const bool isLast = &token == &file.expansion.tokens.back();
  return !token.argument && (token.ordinal > 0 || (!isLast && (&token)[1].ordinal > 0));
}

/// The statements or operands that run in turn whenever the node does.
llvm::SmallVector<const clang::Stmt *> stepsOf(const clang::Stmt &node) {
  const auto *binary = llvm::dyn_cast<clang::BinaryOperator>(&node);
  const auto *unary = llvm::dyn_cast<clang::UnaryOperator>(&node);
  if (const auto *loop = llvm::dyn_cast<clang::DoStmt>(&node))
    return {loop->getBody()};
  if ((binary && binary->isCommaOp()) || (unary && unary->getOpcode() == clang::UO_Extension) ||
      llvm::isa<clang::CompoundStmt, clang::StmtExpr, clang::ParenExpr, clang::CastExpr,
                clang::ExprWithCleanups>(node))
    return llvm::SmallVector<const clang::Stmt *>(node.children());
  return {};
}

bool endsInAbort(const clang::Stmt *node) {
  return node && (callsAbort(*node) || isHalt(*node) || llvm::any_of(stepsOf(*node), endsInAbort));
}

} // namespace

const clang::Stmt *haltIn(const clang::Stmt *node) {
  if (!node || isHalt(*node))
    return node;
  for (const clang::Stmt *step : stepsOf(*node))
    if (const clang::Stmt *halt = haltIn(step))
      return halt;
  return nullptr;
}

bool callsAbort(const clang::Stmt &node) {
  const auto *call = llvm::dyn_cast<clang::CallExpr>(&node);
  const clang::FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  if (!callee || !callee->getIdentifier())
    return false;
  if (llvm::is_contained<llvm::StringRef>(
          {"__assert_fail", "abort", "__builtin_abort", "__builtin_trap"}, callee->getName()))
    return true;
  // A handler of the program's own, which prints and then aborts.
  const auto *body = llvm::dyn_cast_or_null<clang::CompoundStmt>(callee->getBody());
  if (body && !body->body_empty() && isHalt(*body->body_back()) && !callee->isMain())
    return true;
  const auto *last = body ? llvm::dyn_cast_or_null<clang::CallExpr>(body->body_back()) : nullptr;
  return last && last->getDirectCallee() && !last->getDirectCallee()->hasBody() &&
         callsAbort(*last);
}

const clang::Expr &bareCondition(const clang::Expr &condition) {
  const clang::Expr *bare = condition.IgnoreParenImpCasts();
  if (const auto *cast = llvm::dyn_cast<clang::ExplicitCastExpr>(bare);
      cast && cast->getType()->isBooleanType())
    return bareCondition(*cast->getSubExpr());
  if (const auto *call = llvm::dyn_cast<clang::CallExpr>(bare);
      call && call->getBuiltinCallee() == clang::Builtin::BI__builtin_expect)
    return bareCondition(*call->getArg(0));
  return *bare;
}

std::optional<Assertion> assertionAt(const clang::Stmt &node, const ParsedFile &file) {
  const clang::Expr *condition = nullptr;
  const clang::Stmt *ifTrue = nullptr, *ifFalse = nullptr;
  clang::SourceLocation keyword;
  if (const auto *statement = llvm::dyn_cast<clang::IfStmt>(&node)) {
    std::tie(condition, ifTrue, ifFalse, keyword) = std::tuple(
        statement->getCond(), statement->getThen(), statement->getElse(), statement->getIfLoc());
  } else if (const auto *choice = llvm::dyn_cast<clang::ConditionalOperator>(&node)) {
    std::tie(condition, ifTrue, ifFalse, keyword) = std::tuple(
        choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr(), choice->getQuestionLoc());
  } else if (const auto *logical = llvm::dyn_cast<clang::BinaryOperator>(&node);
             logical && logical->isLogicalOp()) {
    condition = logical->getLHS();
    (logical->getOpcode() == clang::BO_LAnd ? ifTrue : ifFalse) = logical->getRHS();
    keyword = logical->getOperatorLoc();
  }
  if (!condition || !isWrittenByMacro(keyword, file) || endsInAbort(ifTrue) == endsInAbort(ifFalse))
    return std::nullopt;
  const bool failsWhen = endsInAbort(ifTrue);
  return Assertion{condition, failsWhen, failsWhen ? ifTrue : ifFalse};
}

bool alwaysFailsAssertion(const clang::Stmt *node, const ParsedFile &file) {
  if (!node)
    return false;
  if (const auto *label = llvm::dyn_cast<clang::SwitchCase>(node))
    return alwaysFailsAssertion(label->getSubStmt(), file);
  if (const auto assertion = assertionAt(*node, file)) {
    bool value = false;
    return !assertion->condition->isValueDependent() &&
           assertion->condition->EvaluateAsBooleanCondition(value, file.context()) &&
           value == assertion->failsWhen;
  }
  llvm::SmallVector<const clang::Stmt *> steps = stepsOf(*node);
  if (llvm::isa<clang::CompoundStmt>(node) && !steps.empty())
    steps.resize(1);
  return llvm::any_of(steps, [&](const auto *step) { return alwaysFailsAssertion(step, file); });
}

} // namespace rbt::instrument

#include "facts/NullGuards.h"

#include "hardware/Places.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>

namespace rbt::instrument {
namespace {

using clang::Expr;
using clang::Stmt;
using llvm::dyn_cast;

struct GuardState {
  llvm::SmallPtrSet<Place, 8> guarded;
  /// Control does not get here.
  bool ended = false;
  llvm::SmallPtrSet<const clang::ValueDecl *, 4> filled;

  void join(const GuardState &other) {
    if (ended) {
      *this = other;
    } else if (!other.ended) {
      guarded.remove_if([&](Place place) { return !other.guarded.contains(place); });
      filled.remove_if([&](const auto *variable) { return !other.filled.contains(variable); });
    }
  }
};

struct GuardOutcomes {
  GuardState whenTrue;
  GuardState whenFalse;
  /// The pointers that the condition tests.
  std::vector<const Expr *> tested;
};

class GuardWalk {
public:
  GuardWalk(clang::ASTContext &context, GuardListener &listener)
      : context(context), listener(listener) {}

  void walk(const Stmt *node) {
    if (!node)
      return;
    const auto *binary = dyn_cast<clang::BinaryOperator>(node);
    if (const auto *choice = dyn_cast<clang::IfStmt>(node)) {
      walk(choice->getInit());
      walk(choice->getConditionVariableDeclStmt());
      branch(choice->getCond(), choice->getThen(), choice->getElse());
    } else if (const auto *conditional = dyn_cast<clang::ConditionalOperator>(node)) {
      branch(conditional->getCond(), conditional->getTrueExpr(), conditional->getFalseExpr());
    } else if (const auto *shortened = dyn_cast<clang::BinaryConditionalOperator>(node)) {
      branch(shortened->getCommon(), nullptr, shortened->getFalseExpr());
    } else if (isTest(*node)) {
      branch(llvm::cast<Expr>(node), nullptr, nullptr);
    } else if (isHalt(*node)) {
      plain(*node);
    } else if (const auto *whileLoop = dyn_cast<clang::WhileStmt>(node)) {
      walk(whileLoop->getConditionVariableDeclStmt());
      loop(whileLoop->getCond(), whileLoop->getBody(), nullptr, false);
    } else if (const auto *forLoop = dyn_cast<clang::ForStmt>(node)) {
      walk(forLoop->getInit());
      walk(forLoop->getConditionVariableDeclStmt());
      loop(forLoop->getCond(), forLoop->getBody(), forLoop->getInc(), false);
    } else if (const auto *doLoop = dyn_cast<clang::DoStmt>(node)) {
      loop(doLoop->getCond(), doLoop->getBody(), nullptr, true);
    } else {
      plain(*node);
    }
    if (!binary || binary->getOpcode() != clang::BO_Assign)
      return;
    assigned(*binary->getLHS(), *binary->getRHS());
    if (const auto *object = dyn_cast<clang::UnaryOperator>(binary->getLHS()->IgnoreParens());
        object && object->getOpcode() == clang::UO_Deref)
      if (const auto *name =
              dyn_cast<clang::DeclRefExpr>(object->getSubExpr()->IgnoreParenImpCasts()))
        state.filled.insert(name->getDecl());
  }

private:
  void plain(const Stmt &node) {
    if (llvm::isa<clang::LabelStmt>(node))
      state.join(atGotos);
    // These can be entered from their start, whatever the part before them did.
    const bool rejoins =
        llvm::isa<clang::SwitchStmt, clang::CXXTryStmt, clang::CXXForRangeStmt, clang::LambdaExpr>(
            node);
    if (rejoins)
      entries.push_back(state);
    else if (llvm::isa<clang::SwitchCase, clang::CXXCatchStmt>(node))
      state.join(entries.back());
    for (const Stmt *child : evaluatedChildren(node))
      walk(child);
    listener.evaluated(node, {state.guarded, state.filled, loopCondition});
    if (rejoins)
      state.join(entries.pop_back_val());
    if (llvm::isa<clang::GotoStmt, clang::IndirectGotoStmt>(node))
      atGotos.join(state);
    const bool endsProgram = neverReturns(node) || isHalt(node);
    if (endsProgram)
      for (const Expr *pointer : suspects)
        listener.insistedOn(*pointer);
    state.ended |=
        endsProgram || llvm::isa<clang::ReturnStmt, clang::GotoStmt, clang::IndirectGotoStmt,
                                 clang::BreakStmt, clang::ContinueStmt, clang::CXXThrowExpr>(node);
  }

  void assigned(const Expr &left, const Expr &value) {
    const Place place = placeOf(left);
    if (!place.getPointer() || !left.getType()->isPointerType())
      return;
    state.filled.erase(variableOf(left));
    if (variableOf(value) && !place.getInt() && !state.guarded.contains(placeOf(value)))
      state.guarded.erase(place);
    else
      state.guarded.insert(place);
  }

  void side(const GuardState &start, const GuardOutcomes &outcomes, const Stmt *code) {
    state = start;
    const std::size_t outer = suspects.size();
    for (const Expr *pointer : outcomes.tested)
      if (!state.guarded.contains(placeOf(*pointer)))
        suspects.push_back(pointer);
    walk(code);
    suspects.resize(outer);
  }

  void branch(const Expr *condition, const Stmt *ifTrue, const Stmt *ifFalse) {
    const GuardOutcomes outcomes = test(condition);
    side(outcomes.whenTrue, outcomes, ifTrue);
    const GuardState afterTrue = state;
    side(outcomes.whenFalse, outcomes, ifFalse);
    state.join(afterTrue);
    // After `if (n > 0 && !p) return;` the author has dealt with null.
    if (afterTrue.ended && outcomes.whenTrue.guarded.size() == outcomes.whenFalse.guarded.size())
      for (const Expr *pointer : outcomes.tested)
        state.guarded.insert(placeOf(*pointer));
  }

  void loop(const Expr *condition, const Stmt *body, const Expr *step, bool bodyFirst) {
    const Expr *outer = std::exchange(loopCondition, condition);
    const GuardState entry = state;
    if (bodyFirst) {
      walk(body);
      state.join(entry);
    }
    const GuardOutcomes outcomes = test(condition);
    if (!bodyFirst) {
      state = outcomes.whenTrue;
      walk(body);
      state.join(outcomes.whenTrue);
      walk(step);
    }
    state = outcomes.whenFalse;
    state.join(entry);
    loopCondition = outer;
  }

  bool isZero(const Expr &value) const {
    const auto *character = dyn_cast<clang::CharacterLiteral>(value.IgnoreParenCasts());
    return character ? character->getValue() == 0 : isNull(value, context);
  }

  bool isTest(const Stmt &node) const {
    if (const auto *unary = dyn_cast<clang::UnaryOperator>(&node))
      return unary->getOpcode() == clang::UO_LNot;
    const auto *binary = dyn_cast<clang::BinaryOperator>(&node);
    return binary &&
           (binary->isLogicalOp() ||
            (binary->isEqualityOp() && (isZero(*binary->getLHS()) || isZero(*binary->getRHS()))));
  }

  static GuardOutcomes negated(GuardOutcomes outcomes) {
    std::swap(outcomes.whenTrue, outcomes.whenFalse);
    return outcomes;
  }

  GuardOutcomes logical(const clang::BinaryOperator &joint) {
    const bool isAnd = joint.getOpcode() == clang::BO_LAnd;
    const GuardOutcomes left = test(joint.getLHS());
    state = isAnd ? left.whenTrue : left.whenFalse;
    GuardOutcomes right = test(joint.getRHS());
    (isAnd ? right.whenFalse : right.whenTrue).join(isAnd ? left.whenFalse : left.whenTrue);
    llvm::append_range(right.tested, left.tested);
    return right;
  }

  GuardOutcomes test(const Expr *written) {
    if (!written)
      return {state, state};
    const Expr &condition = *written->IgnoreParenCasts();
    const auto *call = dyn_cast<clang::CallExpr>(&condition);
    if (call && call->getBuiltinCallee() == clang::Builtin::BI__builtin_expect)
      return test(call->getArg(0));
    if (!isTest(condition))
      return truthOf(condition);
    if (const auto *negation = dyn_cast<clang::UnaryOperator>(&condition))
      return negated(test(negation->getSubExpr()));
    const auto &binary = llvm::cast<clang::BinaryOperator>(condition);
    if (binary.isLogicalOp())
      return logical(binary);
    GuardOutcomes outcomes = test(isZero(*binary.getRHS()) ? binary.getLHS() : binary.getRHS());
    return binary.getOpcode() == clang::BO_EQ ? negated(std::move(outcomes)) : outcomes;
  }

  GuardOutcomes truthOf(const Expr &value) {
    walk(&value);
    listener.testedForZero(value);
    GuardOutcomes outcomes{state, state};
    if (placeOf(value).getPointer() && value.getType()->isPointerType()) {
      outcomes.whenTrue.guarded.insert(placeOf(value));
      outcomes.tested.push_back(&value);
    }
    return outcomes;
  }

  clang::ASTContext &context;
  GuardListener &listener;
  GuardState state;
  GuardState atGotos{{}, true};
  llvm::SmallVector<GuardState, 4> entries;
  /// The pointers whose being null may be what has led here.
  std::vector<const Expr *> suspects;
  const Expr *loopCondition = nullptr;
};

} // namespace

const Expr *changedBy(const Expr &expression) {
  const Expr *bare = expression.IgnoreParenCasts();
  if (const auto *step = dyn_cast<clang::UnaryOperator>(bare);
      step && step->isIncrementDecrementOp())
    return changedBy(*step->getSubExpr());
  const auto *binary = dyn_cast<clang::BinaryOperator>(bare);
  return binary && binary->isAssignmentOp() ? changedBy(*binary->getLHS()) : bare;
}

const clang::ValueDecl *variableOf(const Expr &expression) {
  const Expr *bare = changedBy(expression);
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(bare))
    return dyn_cast<clang::VarDecl>(reference->getDecl());
  const auto *member = dyn_cast<clang::MemberExpr>(bare);
  return member ? dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
}

const Expr *dereferenced(const Stmt &node) {
  if (const auto *subscript = dyn_cast<clang::ArraySubscriptExpr>(&node))
    return subscript->getBase();
  const auto *unary = dyn_cast<clang::UnaryOperator>(&node);
  return unary && unary->getOpcode() == clang::UO_Deref ? unary->getSubExpr() : nullptr;
}

bool isNull(const Expr &value, clang::ASTContext &context) {
  return value.IgnoreParenCasts()->isNullPointerConstant(context,
                                                         Expr::NPC_ValueDependentIsNotNull);
}

Place placeOf(const Expr &expression) {
  const Expr *pointer = dereferenced(*changedBy(expression));
  const clang::ValueDecl *variable = variableOf(pointer ? *pointer : expression);
  return {variable, variable && pointer};
}

void walkWithGuards(const Evaluation &evaluation, GuardListener &listener) {
  GuardWalk walk(evaluation.function.getASTContext(), listener);
  for (const Stmt *root : evaluation.roots)
    walk.walk(root);
}

} // namespace rbt::instrument

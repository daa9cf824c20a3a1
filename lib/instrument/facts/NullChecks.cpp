// Follows each pointer that a call gives, in the order of the text, until it is tested for null.
#include "facts/Finders.h"
#include "facts/Library.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SetVector.h>

namespace rbt::instrument {
namespace {

using clang::Expr;
using llvm::dyn_cast;

class NullCheckFinder : public GuardListener, Definition {
public:
  explicit NullCheckFinder(const Definition &definition) : Definition(definition) {}

  void run() {
    walkWithGuards(evaluation, *this);
    std::set<model::NullCheck> checks;
    for (auto &[call, result] : results) {
      if (result.kinds.empty())
        result.kinds.insert(result.isReturned ? Kind::Returned : Kind::Trusted);
      for (const Kind kind : result.kinds)
        if (result.callee || givesBytes(*call) || kind == Kind::Followed || kind == Kind::Trusted)
          checks.insert({kind, result.callee});
    }
    declarations.described(evaluation.function).nullChecks.assign(checks.begin(), checks.end());
  }

private:
  using Kind = model::NullCheck::Kind;
  using Calls = llvm::SmallSetVector<const Expr *, 2>;

  struct Result {
    std::optional<model::FunctionId> callee;
    std::set<Kind> kinds;
    bool isReturned = false;
  };

  /// A function pointer that gives anything else is no allocator, and its targets speak for it.
  static bool givesBytes(const Expr &call) {
    return call.getType()->isVoidPointerType() || call.getType()->getPointeeType()->isCharType();
  }

  void evaluated(const clang::Stmt &node, const Surroundings &) override {
    const auto *member = dyn_cast<clang::MemberExpr>(&node);
    const auto *binary = dyn_cast<clang::BinaryOperator>(&node);
    if (const Expr *pointer =
            member && member->isArrow() ? member->getBase() : dereferenced(node)) {
      use(*pointer, Kind::Followed);
    } else if (binary && binary->getOpcode() == clang::BO_Assign) {
      hold(placeOf(*binary->getLHS()), *binary->getRHS());
    } else if (binary && binary->isAdditiveOp()) {
      use(*binary->getLHS(), Kind::Followed);
    } else if (const auto *statement = dyn_cast<clang::DeclStmt>(&node)) {
      for (const clang::Decl *declaration : statement->decls())
        if (const auto *local = dyn_cast<clang::VarDecl>(declaration); local && local->hasInit())
          hold(Place(local), *local->getInit());
    } else if (const auto *call = dyn_cast<clang::CallExpr>(&node)) {
      called(*call);
    } else if (const auto *made = dyn_cast<clang::CXXNewExpr>(&node);
               made && made->getOperatorNew() && made->shouldNullCheckAllocation()) {
      results[made].callee = declarations.functionId(*made->getOperatorNew());
    } else if (const auto *returned = dyn_cast<clang::ReturnStmt>(&node);
               returned && returned->getRetValue()) {
      for (const Expr *origin : originsOf(*returned->getRetValue()))
        results[origin].isReturned = true;
    }
  }

  void testedForZero(const Expr &value) override {
    if (!originsOf(value).empty())
      use(value, isAsserted(value) ? Kind::Trusted : Kind::Tested);
  }

  /// The walk does not tell this of a pointer that the function has itself assigned.
  void insistedOn(const Expr &) override {}

  bool isAsserted(const Expr &value) const {
    const clang::Stmt *branch = evaluation.parentOf(value);
    while (llvm::isa_and_nonnull<Expr>(branch) && !llvm::isa<clang::ConditionalOperator>(branch))
      branch = evaluation.parentOf(*branch);
    return llvm::isa_and_nonnull<clang::IfStmt, clang::ConditionalOperator>(branch) &&
           llvm::any_of(evaluatedChildren(*branch), aborts);
  }

  static bool aborts(const clang::Stmt *arm) {
    if (const auto *block = dyn_cast<clang::CompoundStmt>(arm))
      return !block->body_empty() && aborts(block->body_back());
    const auto *value = dyn_cast<Expr>(arm);
    const auto *call = value ? dyn_cast<clang::CallExpr>(value->IgnoreParenCasts()) : nullptr;
    return call && isOneOf(call->getDirectCallee(), "__assert_fail trap");
  }

  void called(const clang::CallExpr &call) {
    const clang::FunctionDecl *callee = call.getDirectCallee();
    const bool isOwn = !callee || declarations.isUsers(*callee);
    if (!isOneOf(callee, "free expect"))
      for (const Expr *argument : call.arguments())
        use(*argument, isOwn ? Kind::Trusted : Kind::Followed);
    if (!callee && call.getType()->isPointerType())
      results[&call];
    else if (callee && call.getType()->isPointerType() && !callee->isDependentContext() &&
             !clang::isLambdaCallOperator(callee) && (isOwn || allocates(callee)))
      results[&call].callee = declarations.functionId(*callee);
    else if (isOneOf(callee, "posix_memalign"))
      addStatus(call);
  }

  /// A status is not followed: one that is kept may be tested, or asserted.
  void addStatus(const clang::CallExpr &call) {
    Result result{declarations.functionId(*call.getDirectCallee()), {Kind::Trusted}};
    if (!llvm::isa_and_nonnull<clang::CompoundStmt>(evaluation.parentOf(call)))
      result.kinds.insert(Kind::Tested);
    results[&call] = std::move(result);
  }

  /// The calls whose result the value may be.
  Calls originsOf(const Expr &value) const {
    const Expr *bare = value.IgnoreParenCasts();
    if (results.contains(bare))
      return Calls(&bare, &bare + 1);
    const auto *choice = dyn_cast<clang::ConditionalOperator>(bare);
    if (!choice)
      return held.lookup(placeOf(*bare));
    Calls origins = originsOf(*choice->getTrueExpr());
    origins.set_union(originsOf(*choice->getFalseExpr()));
    return origins;
  }

  /// What the place held before stays, if nothing has been done with it: the two assignments may
  /// lie in the arms of a branch.
  void hold(Place place, const Expr &value) {
    if (!place.getPointer() || !value.getType()->isPointerType())
      return;
    Calls origins = originsOf(value);
    for (const Expr *earlier : held.lookup(place))
      if (results[earlier].kinds.empty())
        origins.insert(earlier);
    held[place] = std::move(origins);
  }

  void use(const Expr &pointer, Kind kind) {
    for (const Expr *origin : originsOf(pointer))
      if (!results[origin].kinds.contains(Kind::Tested))
        results[origin].kinds.insert(kind);
  }

  llvm::MapVector<const Expr *, Result> results;
  llvm::DenseMap<Place, Calls> held;
};

} // namespace

void findNullChecks(const Definition &definition) { NullCheckFinder(definition).run(); }

} // namespace rbt::instrument

#include "facts/Finders.h"

#include <clang/AST/ExprCXX.h>

namespace rbt::instrument {
namespace {

using clang::Expr;
using clang::Stmt;
using llvm::dyn_cast;

/// The member of `this` that the value is, or whose size or comparison with a name or number it is.
std::string memberGivenBy(const Expr &value) {
  const Expr *given = value.IgnoreUnlessSpelledInSource();
  if (const auto *comparison = dyn_cast<clang::BinaryOperator>(given);
      comparison && comparison->isComparisonOp()) {
    const Expr *other = comparison->getRHS()->IgnoreParenCasts();
    if (!other->children().empty() && memberGivenBy(*other).empty())
      return "";
    given = comparison->getLHS()->IgnoreUnlessSpelledInSource();
  }
  if (const auto *call = dyn_cast<clang::CXXMemberCallExpr>(given);
      call && call->getMethodDecl() && call->getRecordDecl()->isInStdNamespace() &&
      llvm::is_contained({"size", "empty", "length"}, call->getMethodDecl()->getNameAsString()))
    given = call->getImplicitObjectArgument()->IgnoreParenImpCasts();
  const auto *member = dyn_cast<clang::MemberExpr>(given);
  return member && llvm::isa<clang::CXXThisExpr>(member->getBase()->IgnoreParenImpCasts())
             ? member->getMemberDecl()->getNameAsString()
             : "";
}

class ResultUseFinder : Definition {
public:
  explicit ResultUseFinder(const Definition &definition) : Definition(definition) {}

  void run() {
    const auto *body = dyn_cast<clang::CompoundStmt>(evaluation.function.getBody());
    const clang::ReturnStmt *usual = body ? returnIn(*body) : nullptr;
    if (usual)
      result.usual = sources.constantOf(usual->getRetValue());
    if (usual && body->size() == 1 && usual->getRetValue())
      result.member = memberGivenBy(*usual->getRetValue());
    evaluation.forEach([&](const Stmt &node) {
      if (const auto *call = dyn_cast<clang::CallExpr>(&node))
        called(*call);
      else if (const auto *branch = dyn_cast<clang::IfStmt>(&node);
               branch && branch->getCond() && !result.afterNull)
        result.afterNull = constantAfterNull(*branch);
      else if (const auto *returned = dyn_cast<clang::ReturnStmt>(&node);
               returned && returned->getRetValue())
        returnedPointer(*returned->getRetValue());
    });
    declarations.described(evaluation.function).returns = std::move(result);
  }

private:
  /// The one that ends the statement, short of its branches and of labels that follow.
  static const clang::ReturnStmt *returnIn(const Stmt &statement) {
    if (llvm::isa<clang::CompoundStmt, clang::LabelStmt>(statement))
      for (const Stmt *inner : statement.children())
        if (const clang::ReturnStmt *found = returnIn(*inner))
          return found;
    return dyn_cast<clang::ReturnStmt>(&statement);
  }

  bool testsForNull(const Expr &condition) const {
    const Expr &bare = *condition.IgnoreParenCasts();
    if (const auto *negation = dyn_cast<clang::UnaryOperator>(&bare))
      return negation->getOpcode() == clang::UO_LNot &&
             negation->getSubExpr()->IgnoreParenCasts()->getType()->isPointerType();
    const auto *binary = dyn_cast<clang::BinaryOperator>(&bare);
    if (binary && binary->getOpcode() == clang::BO_LOr)
      return testsForNull(*binary->getLHS()) || testsForNull(*binary->getRHS());
    return binary && binary->getOpcode() == clang::BO_EQ &&
           binary->getLHS()->getType()->isPointerType() &&
           isNull(*binary->getRHS(), evaluation.function.getASTContext());
  }

  std::optional<std::int64_t> constantAfterNull(const clang::IfStmt &branch) const {
    const clang::ReturnStmt *returned =
        testsForNull(*branch.getCond()) ? returnIn(*branch.getThen()) : nullptr;
    return returned ? sources.constantOf(returned->getRetValue()) : std::nullopt;
  }

  void returnedPointer(const Expr &value) {
    const clang::QualType type = value.IgnoreParenCasts()->getType();
    if (value.getType()->isVoidPointerType() && type->isPointerType() &&
        type->getPointeeType()->isRecordType())
      result.pointer.castTo = declarations.typeId(type);
    if (value.getType()->isPointerType() && sources.isHandedOn(value))
      graph.nodes[resultNode(declarations.keyOf(evaluation.function))].facts |= UseNode::Shared;
  }

  void called(const clang::CallExpr &call) {
    const clang::FunctionDecl *callee = call.getDirectCallee();
    // Only a function that is not seen here may come to be a stub that counts bytes.
    if (!callee || callee->getReturnType().isNull() || !callee->getReturnType()->isIntegerType() ||
        call.getNumArgs() < 2 ||
        !(declarations.isUsers(*callee) || (callee->isExternC() && !callee->getBuiltinID())))
      return;
    const Stmt *parent = evaluation.parentOf(call);
    const auto *unary = llvm::dyn_cast_or_null<clang::UnaryOperator>(parent);
    const auto *binary = llvm::dyn_cast_or_null<clang::BinaryOperator>(parent);
    const auto *branch = llvm::dyn_cast_or_null<clang::IfStmt>(parent);
    const auto *loop = llvm::dyn_cast_or_null<clang::WhileStmt>(parent);
    const Expr *condition = branch ? branch->getCond() : loop ? loop->getCond() : nullptr;
    const bool isTested =
        (condition && condition->IgnoreParenCasts() == &call) ||
        (unary && unary->getOpcode() == clang::UO_LNot) || (binary && binary->isLogicalOp()) ||
        (binary && binary->isEqualityOp() && sources.constantOf(binary->getRHS()) == 0);
    Facts &facts = graph.nodes[resultNode(declarations.keyOf(*callee))].facts;
    if (isTested)
      facts |= UseNode::Tested;
    else if (llvm::isa_and_nonnull<Expr, clang::DeclStmt, clang::ReturnStmt>(parent))
      facts |= UseNode::Kept;
  }

  model::ResultUse result;
};

} // namespace

void findResultUses(const Definition &definition) { ResultUseFinder(definition).run(); }

} // namespace rbt::instrument

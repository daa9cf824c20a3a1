// Finds the function pointers that release memory, by the functions that they are given.
#include "facts/Finders.h"
#include "facts/Library.h"

namespace rbt::instrument {

void findHooks(const std::string &node, const clang::Expr &value, Declarations &declarations,
               UseGraph &graph) {
  const clang::Expr &bare = *value.IgnoreParenCasts();
  const auto flowTo = [&](const std::string &to) {
    if (!node.empty())
      graph.flows.push_back(
          {.from = argumentNode(node), .to = to, .carries = UseNode::Freed | UseNode::Released});
  };
  const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&bare);
  if (const auto *list = llvm::dyn_cast<clang::InitListExpr>(&bare)) {
    for (const auto &[field, part] : fieldsSetBy(*list))
      if (part->getType()->isFunctionPointerType() || part->getType()->isRecordType())
        findHooks(nodeOf(*field, declarations), *part, declarations, graph);
  } else if (const auto *choice = llvm::dyn_cast<clang::ConditionalOperator>(&bare)) {
    findHooks(node, *choice->getTrueExpr(), declarations, graph);
    findHooks(node, *choice->getFalseExpr(), declarations, graph);
  } else if (const auto *address = llvm::dyn_cast<clang::UnaryOperator>(&bare)) {
    findHooks(node, *address->getSubExpr(), declarations, graph);
  } else if (const auto *function =
                 name ? llvm::dyn_cast<clang::FunctionDecl>(name->getDecl()) : nullptr) {
    if (releasesFirst(function))
      flowTo(releaseNode);
    else if (declarations.isUsers(*function) && !function->isDependentContext())
      for (const clang::ParmVarDecl *parameter : function->parameters())
        if (parameter->getType()->isVoidPointerType())
          flowTo(parameterNode(declarations.keyOf(*function), parameter->getFunctionScopeIndex()));
  } else if (const clang::ValueDecl *other = variableOf(bare);
             other && bare.getType()->isFunctionPointerType()) {
    flowTo(argumentNode(nodeOf(*other, declarations)));
  }
}

} // namespace rbt::instrument

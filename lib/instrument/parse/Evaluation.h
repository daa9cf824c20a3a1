// The code that runs when a function is called, and how it touches the objects that it names.
#pragma once

#include <clang/AST/Expr.h>
#include <clang/AST/ParentMap.h>

namespace rbt::instrument {

struct Touch {
  bool reads = true;
  bool writes = true;
};

class Evaluation {
public:
  explicit Evaluation(const clang::FunctionDecl &function);

  /// Calls `visit` for each node, a parent before its children, and lambdas' bodies too.
  void forEach(llvm::function_ref<void(const clang::Stmt &)> visit) const;

  /// What may be done to the object that an lvalue names.
  Touch touchOf(const clang::Expr &place) const;

  /// What uses the node, beyond parentheses and casts. Null at a root.
  const clang::Stmt *parentOf(const clang::Stmt &node) const {
    return parents.getParentIgnoreParenCasts(&node);
  }

  const clang::FunctionDecl &function;
  /// A constructor's initialisers, then the body.
  std::vector<const clang::Stmt *> roots;

private:
  Touch touchThrough(const clang::Expr &address) const;

  clang::ParentMap parents;
};

/// The body without what Clang adds around a coroutine's. Null if there is no definition.
const clang::Stmt *writtenBody(const clang::FunctionDecl &function);

/// The children that are evaluated with the node.
llvm::SmallVector<const clang::Stmt *> evaluatedChildren(const clang::Stmt &node);

/// Whether it is a call of a function that never returns.
bool neverReturns(const clang::Stmt &node);

} // namespace rbt::instrument

// Whether code changes anything that a caller could see, but for what it prints.
#pragma once

#include <clang/AST/Expr.h>

namespace rbt::instrument {

/// For the node itself, whatever its operands do. What is not known to be harmless is a change.
bool changesSomething(const clang::Stmt &node);

/// The local variables that a call may change.
llvm::SmallVector<const clang::VarDecl *> localsOpenTo(const clang::CallExpr &call);

/// The local variable that holds the object, if it is in one and behind no pointer.
const clang::VarDecl *localHolding(const clang::Expr &object);

} // namespace rbt::instrument

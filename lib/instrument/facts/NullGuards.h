// Which pointers a test has shown not to be null, at each point of a function.
#pragma once

#include "parse/Evaluation.h"

#include <llvm/ADT/PointerIntPair.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace rbt::instrument {

/// The variable or member that an expression reads, if it is no more than that.
const clang::ValueDecl *variableOf(const clang::Expr &expression);
/// The `x` of `x++` or `x = y`; any other expression itself, without parentheses and casts.
const clang::Expr *changedBy(const clang::Expr &expression);
/// The pointer of `*p` or `p[i]`; null for any other expression.
const clang::Expr *dereferenced(const clang::Stmt &node);
bool isNull(const clang::Expr &value, clang::ASTContext &context);

/// A variable or member or, with the flag, what it points to: `*p` and `p[i]` are one place.
using Place = llvm::PointerIntPair<const clang::ValueDecl *, 1, bool>;
/// It has no variable if the expression is anything else.
Place placeOf(const clang::Expr &expression);

struct Surroundings {
  /// The variables and members that are not null here, or no longer hold what they were given.
  const llvm::SmallPtrSetImpl<Place> &guarded;
  /// The pointers whose object has been assigned on every way here.
  const llvm::SmallPtrSetImpl<const clang::ValueDecl *> &filled;
  /// The condition of the innermost loop, if any.
  const clang::Expr *loopCondition = nullptr;
};

class GuardListener {
public:
  virtual ~GuardListener() = default;

  /// For each expression and statement but those that only direct control, after its children.
  virtual void evaluated(const clang::Stmt &node, const Surroundings &surroundings) = 0;
  /// A pointer is compared with null, or a character or number with 0.
  virtual void testedForZero(const clang::Expr &value) = 0;
  /// The program stops if the pointer is null, as an assertion makes it.
  virtual void insistedOn(const clang::Expr &pointer) = 0;
};

void walkWithGuards(const Evaluation &evaluation, GuardListener &listener);

} // namespace rbt::instrument

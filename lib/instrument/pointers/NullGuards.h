// Which pointers a test has shown not to be null, at each point of a function.
#pragma once

#include "parse/Evaluation.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace rbt::instrument {

/// The variable or member that an expression reads, if it is no more than that.
const clang::ValueDecl *variableOf(const clang::Expr &expression);

struct Surroundings {
  /// The variables and members that are not null here, or no longer hold what they were given.
  const llvm::SmallPtrSetImpl<const clang::ValueDecl *> &guarded;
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

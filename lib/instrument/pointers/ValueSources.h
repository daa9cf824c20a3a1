// Traces the values of a function's expressions back through its local variables.
#pragma once

#include "declarations/Declarations.h"
#include "pointers/PointerGraph.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace rbt::instrument {

/// A node of the PointerGraph that a pointer may have come from.
struct PointerRoot {
  std::string node;
  /// Null for a function's result.
  const clang::ValueDecl *variable = nullptr;
  /// Whether something was added or subtracted on the way.
  bool moved = false;
};

class ValueSources {
public:
  ValueSources(const Evaluation &evaluation, Declarations &declarations);

  /// Empty for a local variable.
  std::string nodeOf(const clang::ValueDecl &variable) const;

  std::vector<PointerRoot> rootsOf(const clang::Expr &pointer) const;
  /// The nodes that an integer is computed from or is kept below. What is loaded through a pointer
  /// is data, and not followed.
  NodeNames limitsOf(const clang::Expr &integer) const;
  /// Either of the two, by the type of the value.
  NodeNames nodesOf(const clang::Expr &value) const;
  /// The pointers through which a character was read.
  std::vector<const clang::Expr *> readThrough(const clang::Expr &character) const;

  /// Whether it is a variable to which the function applies ++, --, += or -=.
  bool isStepped(const clang::Expr &value) const;

  /// What the function assigns to members.
  const std::map<std::string, NodeNames> &storedInMembers() const { return memberValues; }

private:
  using Seen = llvm::SmallPtrSet<const clang::ValueDecl *, 8>;
  using Values = llvm::MapVector<const clang::ValueDecl *, std::vector<const clang::Expr *>>;

  void note(const clang::Stmt &node);
  void addRoots(const clang::Expr &pointer, bool moved, Seen &seen,
                std::vector<PointerRoot> &roots) const;
  void addLimits(const clang::Stmt &integer, Seen &seen, NodeNames &limits) const;

  const clang::FunctionDecl &function;
  Declarations &declarations;
  Values assigned;
  Values comparedWith;
  Seen stepped;
  std::map<std::string, NodeNames> memberValues;
};

/// The pointer of `*p` or `p[i]`; null for any other expression.
const clang::Expr *dereferenced(const clang::Stmt &node);

} // namespace rbt::instrument

// Traces the values of a function's expressions back through its local variables.
#pragma once

#include "declarations/Declarations.h"
#include "facts/NullGuards.h"
#include "facts/UseGraph.h"

#include <llvm/ADT/MapVector.h>

namespace rbt::instrument {

/// A node of the UseGraph that a pointer may have come from.
struct PointerRoot {
  std::string node;
  /// None for a function's result.
  Place place;
  /// Whether something was added or subtracted on the way.
  bool moved = false;
};

/// Empty for a local variable.
std::string nodeOf(const clang::ValueDecl &variable, Declarations &declarations);

/// The members that a list for a struct initialises, with their values.
std::vector<std::pair<const clang::FieldDecl *, const clang::Expr *>>
fieldsSetBy(const clang::InitListExpr &list);

class ValueSources {
public:
  using Values = llvm::MapVector<const clang::ValueDecl *, std::vector<const clang::Expr *>>;

  ValueSources(const Evaluation &evaluation, Declarations &declarations);

  /// Empty for a local variable.
  std::string nodeOf(const clang::ValueDecl &variable) const;
  /// The nodes of the very variable, or of what is loaded through a pointer.
  NodeNames nodesAt(const clang::Expr &place) const;
  /// The same for an integer, but a character that is loaded is data.
  NodeNames integersAt(const clang::Expr &place) const;

  std::vector<PointerRoot> rootsOf(const clang::Expr &pointer) const;
  /// The nodes that an integer is computed from or is kept below. What is loaded through a pointer
  /// is data, and not followed.
  NodeNames limitsOf(const clang::Expr &integer) const;
  /// Either of the two, by the type of the value.
  NodeNames nodesOf(const clang::Expr &value) const;
  /// The function pointers that a call goes through.
  NodeNames hooksOf(const clang::CallExpr &call) const;
  /// The pointers through which a character was read.
  std::vector<const clang::Expr *> readThrough(const clang::Expr &character) const;

  /// What is assigned to a variable that is no member.
  llvm::ArrayRef<const clang::Expr *> valuesOf(Place place) const;
  /// The places that are assigned the variable as it is, unless they are too many to mean anything.
  llvm::ArrayRef<const clang::Expr *> copiesOf(const clang::ValueDecl *variable) const;
  /// What is assigned to each variable and member.
  const Values &assignments() const { return assigned; }

  /// Whether it is a variable to which the function applies ++, --, += or -=.
  bool isStepped(const clang::Expr &value) const { return has(stepped, value); }
  /// Whether it is a variable that the function reads or writes through.
  bool isDereferenced(const clang::ValueDecl *variable) const {
    return followed.contains(variable);
  }
  /// Whether it is a pointer variable that the function compares with another, or subtracts from.
  bool isCompared(const clang::ValueDecl *variable) const { return compared.contains(variable); }
  /// Whether it is a variable that the function passes to another, or stores.
  bool isHandedOn(const clang::Expr &value) const { return has(handedOn, value); }

  /// None unless it is an integer constant whose magnitude is below `limit`.
  std::optional<std::int64_t> constantOf(const clang::Expr *number,
                                         std::int64_t limit = 1 << 20) const;
  bool hasCase(const clang::SwitchStmt &choice, std::int64_t value) const;

private:
  using Seen = llvm::SmallPtrSet<const clang::ValueDecl *, 8>;

  static bool has(const Seen &variables, const clang::Expr &value) {
    return variableOf(value) && variables.contains(variableOf(value));
  }
  void note(const clang::Stmt &node);
  void noteComparison(const clang::BinaryOperator &binary);
  void addRoots(const clang::Expr &pointer, bool moved, Seen &seen,
                std::vector<PointerRoot> &roots) const;
  void addResultRoots(const clang::CallExpr &call, bool moved, Seen &seen,
                      std::vector<PointerRoot> &roots) const;
  void addLimits(const clang::Stmt &integer, Seen &seen, NodeNames &limits) const;

  const clang::FunctionDecl &function;
  Declarations &declarations;
  Values assigned;
  Values comparedWith;
  Seen stepped;
  Seen followed;
  Seen handedOn;
  Seen compared;
  Values copies;
  mutable llvm::DenseMap<const clang::ValueDecl *, std::string> nodes;
};

} // namespace rbt::instrument

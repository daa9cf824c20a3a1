// The sites of operations that can go wrong. Each passes its operands through a function of
// rbt_hazards.h, which checks them and tells the search how near they came:
//
//   table[key % 101]     table[rbt_at_most(ATOM, PROBE, RBT_INDEX, (key % 101), 99)]
#pragma once

#include "sites/Hints.h"
#include "sites/Ranges.h"
#include "sites/Sites.h"

#include <clang/AST/ExprCXX.h>

namespace rbt::instrument {

/// An atom that is true when the operation goes wrong, and its two probes.
Site hazardSite(const ParsedFile &file, TextRange range, model::Hazard hazard);

class HazardFinder {
public:
  HazardFinder(const ParsedFile &file, const InputTracker &inputs, BodySites &found)
      : file(file), context(file.context()), inputs(inputs), found(found) {}

  /// Adds the sites of the expression itself. A parent must come before its children.
  void visit(const clang::Expr &value, bool servesOtherTypes);
  /// The step of `for (...; i < n; i++)` cannot overflow unless the body changes `i`.
  void noteLoop(const clang::Expr *condition, const clang::Stmt &body, const clang::Expr *step);

private:
  struct Bound {
    __int128 most = 0;
    /// The array may stand for a longer object, as one that ends a struct does.
    bool isOfLastMember = false;
  };

  enum class Copied { Text, Bytes, FixedBytes };

  // Hazards.cpp
  Site siteFor(const clang::Expr &whole, model::Hazard hazard, model::AtomOperator op,
               model::OperandKind operands) const;
  void add(const clang::Expr &whole, Layer layer, std::optional<Site> site);
  void wrapOperand(Site &site, const clang::Expr &operand, const std::string &before,
                   const std::string &after) const;
  /// The text of an expression that can be written a second time.
  std::optional<std::string> copyOf(const clang::Expr &value) const;
  /// The same, if it can be evaluated a second time too.
  std::optional<std::string> rereadOf(const clang::Expr &place) const;
  bool isTooDeep(const clang::Expr &whole);

  // Arithmetic.cpp
  const char *checkerFor(clang::QualType type) const;
  bool canOverflow(clang::BinaryOperatorKind operation, clang::QualType type,
                   const ValueRange &left, const ValueRange &right) const;
  Site overflowSite(const clang::Expr &whole) const;
  std::optional<Site> result(const clang::BinaryOperator &binary) const;
  std::optional<Site> update(const clang::CompoundAssignOperator &assignment) const;
  std::optional<Site> step(const clang::UnaryOperator &unary) const;
  std::optional<Site> negation(const clang::UnaryOperator &unary) const;
  std::optional<Site> shiftCount(const clang::BinaryOperator &shift) const;
  std::optional<Site> divisor(const clang::BinaryOperator &division) const;
  std::optional<Site> conversion(const clang::CastExpr &cast) const;

  // Bounds.cpp
  std::optional<Site> index(const clang::ArraySubscriptExpr &subscript);
  std::optional<Bound> roomOf(const clang::Expr &pointer, Copied copied) const;
  std::optional<Site> copy(const clang::CallExpr &call) const;
  std::optional<Site> element(const clang::CXXOperatorCallExpr &subscript) const;
  std::optional<Site> content(const clang::CallExpr &call) const;

  const ParsedFile &file;
  const clang::ASTContext &context;
  const InputTracker &inputs;
  BodySites &found;
  bool isGeneric = false;
  /// Subscripts that only give an address, and so may be one past the end.
  llvm::DenseSet<const clang::Expr *> addressOnly;
  /// Rows of an array whose elements are used, by the code or by a function of the C library.
  llvm::DenseSet<const clang::Expr *> enteredRows;
  llvm::DenseSet<const clang::Expr *> boundedSteps;
  /// The checked expressions around the one being visited.
  std::vector<TextRange> enclosing;
};

/// Whether the operand has no conversion of the user's, which a check's parameter might not choose.
bool isPlainNumber(const clang::Expr &operand);

/// Whether the function's attributes exempt it from UBSan.
bool isExemptFromChecks(const clang::FunctionDecl &function);

} // namespace rbt::instrument

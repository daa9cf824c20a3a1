// The sites of conditions, switches and string comparisons, one expression at a time.
#pragma once

#include "Sites.h"

namespace rbt::instrument {

/// The names of the inputs that each local variable has been computed from so far.
using Origins = std::map<const clang::ValueDecl *, std::set<std::string>>;

std::set<std::string> inputsOf(const clang::Stmt &expression, const Origins &origins);

struct Constants {
  std::vector<std::int64_t> &integers;
  std::vector<double> &reals;
  std::vector<std::string> &strings;
};

/// Adds the literals and enumerators under `root`, and those of the constant tables that it reads.
void collectConstants(const clang::Stmt &root, const Constants &constants, bool followTables = true);

class AtomBuilder {
public:
  AtomBuilder(const ParsedFile &file, const Origins &origins) : file(file), origins(origins) {}

  /// Logs the operands where their types allow. `kind` is Branch or Comparison.
  Site condition(const clang::Expr &leaf, model::ProbeKind kind) const;
  /// Logs only the outcome, so it fits whatever type the expression has.
  Site opaqueCondition(const clang::Expr &leaf, model::ProbeKind kind) const;
  /// None when the selector is too wide or is a declaration.
  std::optional<Site> selector(const clang::SwitchStmt &statement) const;
  /// None unless the expression is a call of strcmp or its kin, or == on std::strings.
  std::optional<Site> stringComparison(const clang::Expr &expression) const;

private:
  model::Atom describe(const clang::Expr &expression) const;
  model::Probe outcome(const clang::Expr &expression, model::ProbeKind kind, std::string label) const;
  void describeOperands(model::Atom &atom, const clang::Expr &left, const clang::Expr &right) const;
  std::optional<Site> libraryCall(const clang::CallExpr &call) const;
  std::optional<Site> stringEquality(const clang::Expr &whole, const clang::Expr &left,
                                     const clang::Expr &right) const;
  SiteKey keyOf(const clang::Expr &expression, SiteKind kind) const {
    return {file.rangeOf(expression.getSourceRange()), kind};
  }

  const ParsedFile &file;
  const Origins &origins;
};

} // namespace rbt::instrument

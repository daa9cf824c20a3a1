// The sites of conditions, switches and string comparisons, one expression at a time.
#pragma once

#include "sites/Hints.h"
#include "sites/Sites.h"

#include <clang/AST/ExprCXX.h>

namespace rbt::instrument {

enum class Logging {
  /// Only outcomes are counted.
  None,
  Typed,
  /// The text also serves other types, so the edits name none.
  Generic,
};

/// The comparison or value that an atomic condition comes down to.
struct ConditionCore {
  const clang::Expr &expression;
  bool isNegated = false;
};

class AtomBuilder {
public:
  AtomBuilder(const ParsedFile &file, const InputTracker &inputs, Logging logging)
      : logging(logging), file(file), inputs(inputs) {}

  /// What lies under parentheses, and under `!` and __builtin_expect where operands are logged.
  ConditionCore coreOf(const clang::Expr &condition) const;

  /// Logs the operands where their types allow. `kind` is Branch or Comparison.
  Site condition(const SiteKey &key, const clang::Expr &leaf, model::ProbeKind kind) const;
  /// Logs only the outcome, so it fits whatever type the expression has.
  Site opaqueCondition(const SiteKey &key, const clang::Expr &leaf, model::ProbeKind kind) const;
  /// An atom with two outcomes and no edits yet.
  Site outcomes(TextRange range, const clang::Expr &value, model::ProbeKind kind) const;

  /// A probe at each label, and the default's last.
  Site selection(const clang::SwitchStmt &statement, bool logsSelector) const;

  /// None unless the expression is a call of strcmp or its kin, or compares std::strings.
  std::optional<Site> stringComparison(const clang::Expr &expression) const;

  Logging logging;

private:
  model::Atom describe(TextRange range, const clang::Expr &value) const;
  void describeOperands(model::Atom &atom, const clang::Expr &left, const clang::Expr &right) const;
  void logSelector(const clang::SwitchStmt &statement, Site &site) const;

  // StringAtoms.cpp
  Site bytesAtom(const clang::Expr &whole, const clang::Expr &left, const clang::Expr &right,
                 model::AtomOperator op) const;
  std::optional<Site> libraryCall(const clang::CallExpr &call) const;
  std::optional<Site> stringMethod(const clang::CXXMemberCallExpr &call) const;
  std::optional<Site> stringOperands(const clang::Expr &whole, const clang::Expr &first,
                                     const clang::Expr &second, model::AtomOperator op) const;

  const ParsedFile &file;
  const InputTracker &inputs;
};

/// In the order of the text.
std::vector<const clang::SwitchCase *> labelsOf(const clang::SwitchStmt &statement);

} // namespace rbt::instrument

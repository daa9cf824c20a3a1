// A quantified formula, and the other ways to write it in which its variables may have bounds.
#pragma once

#include "rbt/spec/Expr.h"

namespace rbt::spec::acsl {

/// Of one quantifier, in search of its bounds.
inline constexpr unsigned mostRewrites = 32;

/// For all values that meet the conditions the claim holds, or some value meets them.
struct Quantified {
  bool isUniversal = false;
  std::vector<const Variable *> variables;
  std::vector<ExprPtr> conditions;
  ExprPtr claim = makeBool(true);

  /// Adds a predicate to hold of the values, and splits off its conditions.
  void state(ExprPtr body);
  /// Puts a value in a variable's place. The bounds of its type become conditions.
  void replace(const Variable &variable, const ExprPtr &value);
  /// Replaces a variable that an equation among the conditions gives, if there is one.
  bool eliminateOne();
  /// Formulas that say the same, all together if it is universal and otherwise any of them. None if
  /// there is no other way to write it.
  std::vector<Quantified> rewritten() const;
};

/// The body of a call of a function that does not recurse, with the arguments in it; or null.
ExprPtr inlined(const Expr &call);
/// A value that the axioms do not give.
ExprPtr openValue(const Type *type);

} // namespace rbt::spec::acsl

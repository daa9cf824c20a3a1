// Expressions as values of an encoding. A partial operator outside its domain adds a fault to the
// encoding, and gives some value of its type.
#pragma once

#include "Encoding.h"

namespace rbt::solve::guard {

/// The values of the bound variables, and when the evaluation comes here at all.
struct Scope {
  struct Binding {
    const spec::Variable *variable;
    Value value;
    /// Equal only for equal values, where the value does not tell that itself.
    std::optional<Term> identity;
    std::shared_ptr<const Binding> outer;
  };

  Term path;
  std::shared_ptr<const Binding> bindings;
  /// The calls of recursive helpers that are under way.
  unsigned recursion = 0;

  Scope where(const Term &condition) const { return {both(path, condition), bindings, recursion}; }
  Scope with(const spec::Variable *variable, Value value, std::optional<Term> identity = {}) const;
};

/// One evaluation of a comparison or of a relation between sets.
struct Comparison {
  spec::ExprPtr relation;
  Term path;
  Value left;
  Value right;
};

class Evaluator {
public:
  using Lookup = std::function<Value(const spec::Variable &, bool initial)>;

  /// `lookUp` gives the variables that no binder binds.
  Evaluator(Encoding &encoding, Lookup lookUp) : encoding(encoding), lookUp(std::move(lookUp)) {}

  Value evaluate(const spec::ExprPtr &expr, const Scope &scope);
  /// Whether the predicate is true, and no fault lies on the way.
  Term holds(const spec::ExprPtr &predicate, const Scope &scope);
  Scope outermost() const { return {encoding.truth(true)}; }
  /// Whether the value is within the type's bounds and, if asked, has its invariants.
  Term conforms(const Value &value, const spec::Type &type, bool withInvariants,
                unsigned depth = 0);

  /// The strings that name given values: the one at index i is the value `firstName + i`.
  std::vector<std::string> givenNames;
  static constexpr spec::Integer firstName = spec::Integer{1} << 80;
  /// Of the literals so far, which hint at how large a collection may have to be.
  std::size_t longestText = 0;
  std::size_t largestCount = 0;
  /// If set, it gets each comparison that is evaluated.
  std::function<void(Comparison)> onComparison;

private:
  using Values = std::vector<Value>;
  using Body = std::function<Term(const Scope &)>;

  // Evaluator.cpp
  Value literal(const spec::Expr &expr);
  Value variable(const spec::Expr &expr, const Scope &scope);
  Term connective(const spec::Expr &expr, const Scope &scope);
  Value choice(const spec::Expr &expr, const Scope &scope);
  Value strictOperator(const spec::ExprPtr &expr, const Values &operands, const Scope &scope);
  Value conversion(const spec::ExprPtr &expr, const Value &value, const Scope &scope);
  Value convert(const Value &value, const spec::Type &from, const spec::Type &to);
  Term relation(const spec::ExprPtr &expr, const Value &left, const Value &right,
                const Scope &scope);
  Term precedes(const spec::ExprPtr &expr, const Value &left, const Value &right,
                const Scope &scope);
  void requireThat(const Term &condition, const spec::ExprPtr &site, const Scope &scope);
  /// The same for equal expressions over equal values, and otherwise unknown.
  Term opaqueTerm(const spec::ExprPtr &expr, const Scope &scope, const z3::sort &sort);
  Value opaque(const spec::ExprPtr &expr, const Scope &scope);
  /// A value where any will do, since it is never used.
  Value anyValue(const spec::Type &type);
  /// `exact` is right where `fits` holds. A bound keeps to that; without one the rest is open.
  Value approximate(const spec::ExprPtr &expr, const Scope &scope, const Term &fits,
                    const Value &exact);

  // Arithmetic.cpp
  Value integerOperator(const spec::ExprPtr &expr, const Values &operands, const Scope &scope);
  Value bitOperator(const spec::ExprPtr &expr, const Term &left, const Term &right,
                    const Scope &scope);
  Value exponential(const spec::ExprPtr &expr, const Term &base, const Term &exponent,
                    const Scope &scope);
  Value realOperator(const spec::ExprPtr &expr, const Values &operands, const Scope &scope);
  Value realLiteral(double real);
  Value roundedOperation(spec::Op op, const Value &left, const Value &right);
  Value integerAsReal(const Term &whole);

  // Containers.cpp
  Value display(const spec::ExprPtr &expr, const Values &operands, const Scope &scope);
  Value range(const Term &first, const Term &last, const Scope &scope);
  Value setOperator(const spec::ExprPtr &expr, const Values &operands, const Scope &scope);
  Value sequenceOperator(const spec::ExprPtr &expr, const Values &operands, const Scope &scope);
  Value mapOperator(const spec::ExprPtr &expr, const Values &operands, const Scope &scope);
  Value aggregate(const spec::ExprPtr &expr, const Value &numbers, const Scope &scope);
  Value elementAt(const spec::ExprPtr &expr, const Run &run, const Term &index, const Scope &scope);
  Value concatenate(const Value &left, const Value &right);
  Value projection(const Value &map, std::size_t side);
  Value filtered(const Value &set, const std::function<Term(const Value &)> &keeps);
  /// Of pairs whose keys may repeat, the later one counts.
  Value mapOf(std::vector<Slot> pairs);
  /// `result` of the first slot that passes the test; a fault if none does.
  Value pick(const spec::ExprPtr &expr, const Scope &scope, const Value &collection,
             const Encoding::Test &test, const std::function<Value(const Slot &)> &result);

  // Binders.cpp
  Value binding(const spec::ExprPtr &expr, const Scope &scope);
  Term search(const spec::ExprPtr &expr, const Scope &scope, const Body &body,
              std::size_t binder = 0);
  bool enumerate(const spec::Expr &expr, const Scope &scope, const Term &isPresent,
                 const std::function<void(const Scope &, const Term &)> &visit,
                 std::size_t binder = 0);
  Value existsUnique(const spec::ExprPtr &expr, const Scope &scope);
  Value letSuchThat(const spec::ExprPtr &expr, const Scope &scope);
  Value comprehension(const spec::ExprPtr &expr, const Scope &scope);
  Slot member(const spec::Expr &comprehension, const Scope &scope);
  std::optional<Term> identityOf(const spec::ExprPtr &expr, const Value &value, const Scope &scope);
  Value call(const spec::ExprPtr &expr, const Values &arguments, const Scope &scope);

  Encoding &encoding;
  Lookup lookUp;
  std::vector<spec::ExprPtr> opaqueExpressions;
};

} // namespace rbt::solve::guard

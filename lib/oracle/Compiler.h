// Turns expressions into C expressions. What needs statements (a quantifier, a comprehension, a
// `let`, a helper) becomes a function of its own.
#pragma once

#include "Routine.h"

#include <deque>

namespace rbt::oracle {

bool isIntegral(const spec::Type &type);
bool isBoxed(const spec::Type &type);
/// A value of the type that means nothing, given the code of a call that sets a fault.
std::string failing(const spec::Type &type, const std::string &fault);
Term integerTerm(spec::Integer value);

class Compiler {
public:
  explicit Compiler(model::ProbeTable *probes);

  /// Null for an export.
  model::ProbeTable *const probes;

  Routine &begin(std::string_view hint, Origin origin);
  /// Adds the routine to the definitions, under a comment.
  void finish(const Routine &routine, std::string_view result, std::string_view comment);
  std::string takeDefinitions();
  /// In the order of their first uses.
  std::vector<const spec::Query *> newQueries;

  Term term(Routine &in, const spec::ExprPtr &expr);
  /// The same for a predicate, which is an atom unless it is made of other predicates.
  Term condition(Routine &in, const spec::ExprPtr &expr);

  model::ProbeId addProbe(Routine &in, model::Probe probe) const;

  /// The same for a clause of ACSL's `ensures` or `assigns`. Each of its conjuncts and consequences
  /// has a Verdict probe.
  Term verdict(Routine &in, const spec::ExprPtr &clause);
  /// Whether it samples a quantifier, or claims something of memory after the call.
  bool mayBeUndecided(const spec::ExprPtr &expr);

  /// Writes the statements that fill in rbt_breach, with what `explain` adds where that is wanted.
  void writeBreach(Routine &in, model::FailureKind kind, const std::string &clause,
                   const model::Place &place, const std::function<void()> &explain);
  /// Writes the statements that add the values of the expression's variables to rbt_breach, and
  /// for a predicate that `isFalse`, why it is.
  void explain(Routine &in, const spec::ExprPtr &expr, bool isFalse = true);

  enum class Membership { Bounds, BoundsAndInvariants };
  /// The routine that tells whether a value lies in the type, and fills in rbt_breach if not.
  /// Null if every value does.
  const Routine *membership(const spec::Type &type, Membership depth);

private:
  // Expressions.cpp
  Term conversion(Routine &in, const spec::Expr &expr);
  Term connective(Routine &in, const spec::Expr &expr);
  Term choice(Routine &in, const spec::Expr &expr);
  Term display(Routine &in, const spec::Expr &expr);
  Term access(Routine &in, const spec::Expr &expr);
  Term memory(Routine &in, const spec::Expr &expr);
  Term query(Routine &in, const spec::Expr &expr);
  std::string boxed(Routine &in, const spec::ExprPtr &expr);
  /// `function(a, b)`; of more operands, `function(function(a, b), c)`.
  std::string applied(Routine &in, std::string_view function, const spec::Expr &expr);

  // Arithmetic.cpp
  Term integerArithmetic(Routine &in, const spec::Expr &expr);
  Term realArithmetic(Routine &in, const spec::Expr &expr);
  Term infix(Routine &in, std::string_view sign, const spec::Expr &expr);
  /// The integer modulo 2 to the 128.
  Term wrapping(Routine &in, const spec::ExprPtr &expr);
  /// How many bits the integer can need, its sign included.
  unsigned width(const spec::Expr &expr) const;

  // Relations.cpp
  Term comparison(Routine &in, const spec::ExprPtr &expr);
  Term inclusion(Routine &in, const spec::ExprPtr &expr);
  Term memberOf(Routine &in, const spec::ExprPtr &expr);
  /// The code of the atom's id and of its first probe's, "3, 12".
  std::string atomOf(Routine &in, const spec::ExprPtr &expr, model::AtomOperator op,
                     model::OperandKind operands, bool hasDistance = false);

  // Binders.cpp
  Term binding(Routine &in, const spec::Expr &expr);
  void writeQuantifier(Routine &in, const spec::Expr &expr);
  void writeChoice(Routine &in, const spec::Expr &expr);
  void writeComprehension(Routine &in, const spec::Expr &expr);
  void writeLet(Routine &in, const spec::Binder &binder);
  /// Writes `body` inside a loop for each binder from `first` on.
  void walk(Routine &in, const spec::Expr &expr, const std::function<void()> &body,
            std::size_t first = 0);
  void walkLandmarks(Routine &in, const spec::Variable &variable, bool isOrdered,
                     const std::function<void()> &body);
  std::string valuesInView(Routine &in, const spec::Expr &expr, const spec::Type &type);

  // Verdicts.cpp
  Term undecidedConnective(Routine &in, const spec::ExprPtr &expr);
  /// `due` is the probe of the innermost premise around the part, or noId.
  void writeVerdicts(Routine &in, const spec::ExprPtr &part, model::ProbeId due);
  std::string withVerdict(Routine &in, const spec::ExprPtr &part, model::ProbeId due);

  // Helpers.cpp
  Term helperCall(Routine &in, const spec::Expr &expr);
  const Routine &helper(const spec::Expr &call, Origin origin);
  void writeHelper(Routine &in, const spec::Function &function, bool isFromAxioms);
  void writeTypeCheck(Routine &in, const spec::Function &function, const spec::Type &type,
                      const std::string &value, const std::string &what);

  // Explanations.cpp
  void explainValue(Routine &in, const spec::ExprPtr &expr);
  void writeReason(Routine &in, const spec::ExprPtr &predicate, unsigned depth);

  // Membership.cpp
  void writeMembership(Routine &in, const spec::Type &type, const spec::Variable &value,
                       Membership depth);
  void writeParts(Routine &in, const spec::Type &type, const std::string &value, Membership depth);

  std::string definitions;
  std::set<std::string> includes;
  std::set<std::string> names;
  std::set<const spec::Query *> queries;
  std::deque<Routine> routines;
  std::deque<spec::Variable> ownVariables;
  std::map<spec::ExprPtr, model::AtomId> atoms;
  /// The variables whose comparisons give landmarks, in the quantifiers that are being written.
  using Traced = std::set<const spec::Variable *>;
  Traced traced;
  std::map<std::tuple<const spec::Function *, Origin, Traced>, const Routine *> helpers;
  std::map<std::tuple<const spec::Expr *, Origin, Traced>, const Routine *> bindings;
  std::map<spec::ExprPtr, bool> undecided;
  /// Keeps the keys of `bindings` alive.
  std::set<spec::ExprPtr> compiled;
  std::map<std::pair<const spec::Type *, Membership>, const Routine *> memberships;
  std::map<const spec::Variable *, unsigned> widths;
};

} // namespace rbt::oracle

// Compiles the expressions of a specification to C functions over runtime/include/rbt_value.h.
// They see abstract values only: building the program's state, reading it back and making the
// call are the binding's. The code is valid from GNU C89 to C++20.
#pragma once

#include "rbt/model/Failure.h"
#include "rbt/model/Probes.h"
#include "rbt/spec/Specification.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace rbt::oracle {

/// "int" for Bool, "rbt_int" for Char, Integer and Enumeration, "double" for Real, and otherwise
/// "rbt_value". A Given is any boxed scalar or string.
std::string representation(const spec::Type &type);

/// From code of the type's representation to code of an rbt_value, and back.
std::string box(const spec::Type &type, const std::string &code);
std::string unbox(const spec::Type &type, const std::string &code);

/// The string literal that rbt_new_record and rbt_record take for a record type.
std::string fieldNames(const spec::Type &record);

/// The function that answers a query. It takes and gives values in their representations.
std::string nameOf(const spec::Query &query);

/// A variable's value at one time. `initial` is as in spec::Expr. An observation is boxed, and may
/// be rbt_unasked().
struct Reading {
  const spec::Variable *variable = nullptr;
  bool initial = false;

  bool operator==(const Reading &) const = default;
};

/// A generated function, with one parameter for each value that it reads.
struct OracleFunction {
  /// Empty for a check that always holds.
  std::string name;
  std::vector<Reading> parameters;
  /// Those that a call can reach, for Unit::contractProbes and Unit::contractAtoms.
  std::vector<model::ProbeId> probes;
  std::vector<model::AtomId> atoms;

  /// The code of a call, given the code of each value. It is "1" for a check that always holds.
  std::string call(const std::function<std::string(const Reading &)> &argument) const;
};

/// A Verdict probe that every unit which has it must hit.
model::Probe verdictOn(const spec::Expr &clause);

/// What a call of Oracle::admission gives.
enum class Admission { OutsidePre = 0, Unspecified = 1, Judged = 2 };

/// Writes the functions of one translation unit, each once and only when it is asked for.
///
/// A check gives 1 if it holds. Otherwise it gives 0 and leaves the clause that broke in
/// rbt_breach, with the kind RBT_NOT_EVALUATED if the specification is at fault. It calls no
/// rbt_fail, so the same function serves to assume and to assert. It frees the values it made.
class Oracle {
public:
  /// For a target: atoms and probes are added to `probes`, actual values are given only under
  /// RBT_DESCRIBE, and a check that a limit leaves undecided ends its test as rejected. With a null
  /// `probes`, for an exported test. The code includes the headers that it needs.
  explicit Oracle(model::ProbeTable *probes);
  ~Oracle();

  /// Checks `pre`. One of ACSL's that has no verdict gives 0, and leaves why in rbt_fault.
  OracleFunction precondition(const spec::Process &process);

  /// For the call that a test makes itself: checks `pre`, fires the probes from PreHolds to
  /// Overlap, and gives an Admission.
  OracleFunction admission(const spec::Process &process);

  /// Checks that `post` holds or that no guard does. Under ACSL it passes over a clause that has no
  /// verdict, and each clause has a Verdict probe, which only a test's own call hits.
  OracleFunction postcondition(const spec::Process &process);

  /// The same for ACSL's `assigns`.
  OracleFunction frame(const spec::Process &process);

  /// Checks that ACSL's `ensures` is known to hold, as it must of a stub's results.
  OracleFunction allowance(const spec::Process &process);

  /// Checks that the variable's value lies in its type: bounds, finiteness and the type's
  /// invariants, at any depth. The one parameter is `{&variable, false}`.
  OracleFunction conformance(const spec::Variable &variable);

  /// Checks an invariant, an `expect` or a law's `pre`. Its atoms count as a postcondition's
  /// unless `kind` is Precondition. An `expect` has a Verdict probe.
  OracleFunction predicate(const spec::ExprPtr &predicate, model::FailureKind kind);

  /// Gives the expression's value, in its type's representation. Afterwards rbt_fault is null, or
  /// the value means nothing and rbt_breach says why.
  OracleFunction value(const spec::ExprPtr &expression);

  /// Checks the assertions or the loop invariants at one place of a body.
  OracleFunction claim(const spec::Claim &claim);

  /// The queries that the definitions have first used since the last call. They are for the caller
  /// to declare.
  std::vector<const spec::Query *> takeQueries();
  /// The definitions written since the last call. They go before the code that calls them.
  std::string takeDefinitions();

private:
  class Writer;
  std::unique_ptr<Writer> writer;
};

} // namespace rbt::oracle

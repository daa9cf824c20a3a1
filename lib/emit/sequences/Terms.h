// The values that a sequence's expressions speak of: parameters, named results, outputs and state.
#pragma once

#include "State.h"

namespace rbt::emit {

/// A value as code of its type's representation or, in an exported test, as it was chosen.
struct Term {
  std::string code;
  const model::Value *known = nullptr;
  model::ShapeId shape = 0;
};

class Values {
public:
  explicit Values(const State &state) : state(&state) {}

  std::map<const spec::Variable *, Term> terms;

  /// Gives the parameter the datum's value.
  void choose(Code &code, const spec::Variable &parameter, model::ShapeId shape, Datum datum);
  /// Rejects the test unless the parameter's value lies in its type.
  void assumeInType(Code &code, const spec::Variable &parameter) const;

  /// Reads now what the expression has of the initial state, or of the other.
  void capture(Code &code, const spec::ExprPtr &expression, bool initial);
  /// Reads the variable as both, after rbt_begin_reading, and gives the code of its value.
  std::string captureStart(Code &code, const spec::Variable &variable);

  /// An argument's value, in the present state. A fault of the expression fails the test.
  Term evaluate(Code &code, const spec::ExprPtr &expression) const;
  /// The code of a check, on the state that has been captured.
  std::string check(Code &code, const std::function<OracleFunction(Oracle &)> &compile) const;
  std::string codeOf(Code &code, const Term &term, const spec::Type &type) const;

private:
  const State *state;

  /// By the variable's name and whether it is the initial value.
  std::map<std::pair<std::string, bool>, std::string> captured;
};

/// Fails and ends the test unless the check holds.
void require(Code &code, const std::string &check);

} // namespace rbt::emit

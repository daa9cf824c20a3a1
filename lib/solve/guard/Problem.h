// One question about a contract, in one encoding, with the solver that answers it.
#pragma once

#include "Evaluator.h"
#include "rbt/spec/Specification.h"

namespace rbt::solve::guard {

/// What the questions about one process share.
struct Setting {
  z3::context &context;
  const spec::Specification &specification;
  /// Null for a question about no process.
  const spec::Process *process = nullptr;
  /// A unit's input, whose fields limit the variables of their names. Null without a program.
  const model::ShapeTable *shapes = nullptr;
  const model::Shape *input = nullptr;

  /// The field that holds the variable's initial value, or null.
  const model::Field *fieldOf(const spec::Variable &variable) const;
  /// The sequence whose length it is given, or null.
  const model::Field *fieldCountedBy(const spec::Variable &variable) const;
  /// The inputs and the state that concern the process.
  std::vector<const spec::Variable *> inputs() const;
  /// Its outputs and the state that it writes.
  std::vector<const spec::Variable *> results() const;
};

struct Assigned {
  const spec::Variable *variable = nullptr;
  /// An output, or state after the call.
  bool isResult = false;
  spec::ExprPtr value;
};

using Assignment = std::vector<Assigned>;

/// Writes the initial values into a unit's input.
void store(const Assignment &values, const Setting &setting, model::Value &input);

class Problem {
public:
  Problem(const Setting &setting, const Budget &budget, std::optional<std::size_t> bound,
          std::size_t textBound);

  /// The variable, which from now on is part of the answer, and must lie in its type.
  Value declare(const spec::Variable &variable, bool isResult = false);
  /// Declares the inputs whose types have invariants, which no other input can be trusted to keep.
  void declareRestrictedInputs();
  std::vector<const spec::Variable *> declaredInputs() const;
  /// Gives it the value of an expression, before anything has mentioned it.
  void fix(const spec::Variable &variable, const spec::ExprPtr &value, bool isInType = true);
  /// The same for a result, which is not thereby held to its type.
  void defineResult(const spec::Variable &variable, Value value);
  void forgetDefinedResults();

  Term holds(const spec::ExprPtr &predicate);
  void require(const spec::ExprPtr &predicate);
  void require(const Term &condition, model::Proof::Premise premise);
  /// The invariants, of the state before the call.
  void requireInvariants();
  /// Those and `pre`.
  void requireValidInput();

  /// Whether the term is made from a result.
  bool dependsOnResult(const Term &term) const;

  /// `assumptions` hold for this check alone.
  z3::check_result check(const std::vector<Term> &assumptions = {});
  /// After a model was found, looks for one with small values.
  void simplify();
  /// These need a model.
  Term valueOf(const Term &term) const { return model.eval(term, true); }
  Assignment assignment() const;
  /// After a check without a bound found none: the premises that contradict each other.
  model::Proof proof() const;

  const Setting &setting;
  Encoding encoding;
  Evaluator evaluator;

private:
  struct Declared {
    const spec::Variable *variable;
    bool isResult;
    Value value;
    Layout layout;
    bool isShown = true;
    bool isInType = true;
  };

  Layout layoutOf(const spec::Variable &variable, bool isResult) const;
  void constrain(const Declared &declared);
  void settle();
  void addPreferences(const Value &value, const spec::Type &type, std::vector<Term> &preferences);

  const Budget &budget;
  z3::solver solver;
  z3::model model;
  std::deque<Declared> variables;
  std::size_t constrained = 0;
  std::vector<std::pair<Term, model::Proof::Premise>> premises;
};

} // namespace rbt::solve::guard

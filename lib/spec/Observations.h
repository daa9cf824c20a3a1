// `post` is judged after the call, so what it observes of the time before must be asked then.
#pragma once

#include "rbt/spec/Specification.h"

#include <set>

namespace rbt::spec {

class InitialObservations {
public:
  using Refusal = std::function<void(const model::Place &, const std::string &message)>;

  /// `constants` are the handles whose objects the call cannot change, so that whatever is asked of
  /// them alone may as well be asked before it.
  InitialObservations(Specification &specification, Process &process,
                      std::set<const Variable *> constants, Refusal refuse)
      : specification(specification), process(process), constants(std::move(constants)),
        refuse(std::move(refuse)) {}

  /// The predicate with one of Process::observations in place of each.
  ExprPtr hoist(const ExprPtr &expr);
  /// As asked before the call, if the call cannot change it.
  ExprPtr askedEarly(const ExprPtr &expr) const;

private:
  /// What leads to a part of the predicate: a condition that holds there, or a bound variable.
  struct Step {
    ExprPtr condition;
    Binder binder;
  };

  bool isTimeless(const ExprPtr &observation) const;
  void hoistOperands(Expr &expr);
  void assume(const ExprPtr &condition);
  ExprPtr keep(const ExprPtr &observation);
  const Variable &variableFor(const ExprPtr &observation, const ExprPtr &condition);

  Specification &specification;
  Process &process;
  std::set<const Variable *> constants;
  Refusal refuse;
  std::vector<Step> path;
  std::vector<Variable *> variables;
};

} // namespace rbt::spec

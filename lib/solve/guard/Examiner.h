// Asks questions about a specification, and words the answers as findings.
#pragma once

#include "Question.h"
#include "rbt/solve/Confidence.h"

namespace rbt::solve::guard {

using Pose = std::function<void(Problem &)>;

/// What a question is about, for the wording of its answer.
struct Topic {
  model::Severity severity;
  model::Place place;
  std::string code;
  /// The fault, as a statement: "pre has no value".
  std::string fault;
};

class Examiner {
public:
  Examiner(const Setting &setting, const Budget &budget, std::vector<Finding> &findings)
      : setting(setting), budget(budget), findings(findings) {}

  /// A model has a value for every input.
  Verdict ask(const Pose &pose, const Pose &onModel = nullptr) const;
  /// Without the care for small values.
  Verdict askBriefly(const Pose &pose, bool wantsProof = true) const;

  /// The fault is that there is no model.
  void expectModel(const Verdict &verdict, const Topic &topic);
  /// The fault is that there is one.
  void expectNone(const Verdict &verdict, const Topic &topic);

  /// Reports each partial operator that `evaluate` can take outside its domain. True if one of
  /// them is an error.
  bool findPartialOperators(const Pose &evaluate, const Topic &topic);

  /// Reports an input of the scenario for which `post` allows no result.
  void findInputWithoutResult(std::size_t scenario);

  const Setting setting;

private:
  const Budget &budget;
  std::vector<Finding> &findings;
};

/// "x = 1, ~s = {}"
std::string valuesText(const Assignment &values, const Setting &setting);
/// Why there is no model: "`x > 1` contradicts `x < 0`", or the bound that was searched to.
std::string reasonText(const Verdict &verdict);

} // namespace rbt::solve::guard

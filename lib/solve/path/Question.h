// A goal as a term of an encoding, and its refutation in the user's words.
#pragma once

#include "Encoding.h"
#include "Precondition.h"
#include "Query.h"

namespace rbt::solve::path {

/// Probes that are to fire in turn within one evaluation of a decision. Most goals have one.
using Outcomes = std::vector<model::ProbeId>;

class Question {
public:
  Question(Encoding &encoding, const model::ProbeTable &probes, const Outcomes &outcomes,
           const std::vector<Given> &givens);

  /// The goal happens in the code that is encoded.
  const Term &happens() const { return goal; }
  /// All that the givens say.
  const Term &given() const { return allGiven; }
  /// No occurrence of the goal comes later.
  std::size_t order() const { return lastOrder; }

  /// `query` has refuted the goal.
  model::Proof explain(Query &query, const Budget &budget) const;

private:
  Term inSameEvaluation(model::ProbeId earlier, const Occurrence &last) const;
  bool occurs(model::ProbeId probe) const { return encoding.occurrences.contains(probe); }
  std::optional<model::Proof::Premise> premiseOf(const Query::Step &step) const;
  std::vector<model::Proof::Premise> definitionsIn(const Decision &decision) const;
  model::Proof::Premise whyAbsent(model::ProbeId probe) const;
  const Hazard *hazardOf(Hazard::Kind kind, const Query &query, const Budget &budget) const;

  Encoding &encoding;
  const model::ProbeTable &probes;
  const Outcomes &outcomes;
  Term goal;
  Term allGiven;
  std::size_t lastOrder = 0;
  std::map<const Decision *, model::Proof::Premise> givenPremises;
};

} // namespace rbt::solve::path

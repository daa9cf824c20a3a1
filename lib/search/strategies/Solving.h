// Questions to the solvers about the goals that the search has stalled on: cheap ones about every
// goal first, then dearer ones.
#pragma once

#include "Strategies.h"
#include "rbt/solve/GuardSolver.h"
#include "rbt/solve/PathSolver.h"

namespace rbt::search {

class Solving : public CampaignStrategy {
public:
  explicit Solving(Campaign &campaign);

  bool isDue() override;
  void step() override;
  bool hasWorkLeft() override { return nextLevel().has_value(); }
  void finish() override;
  void remember() override;

  /// The level of effort of the next question, if there is one.
  std::optional<unsigned> nextLevel();

  /// These three are for the strategies that ask the contract for inputs.
  solve::GuardSolver &guardSolver();
  /// As in Budget::allowance.
  solve::Effort effortWithin(double share, double leastSeconds, unsigned level) const;
  void run(std::vector<solve::Suggestion> suggestions);

private:
  void addQuestions(std::uint32_t goal, solve::Scope scope);
  bool isAboutContract(const Question &question) const;
  bool isAboutHazard(const Question &question) const;
  bool mustHoldForAnyCaller(const Question &question) const;
  bool isReached(AtomId atom) const;
  bool isPending(const Question &question) const;
  Question *next();
  model::Value nearestInput(const Question &question) const;
  solve::Answer ask(const Question &question, const solve::Effort &effort);
  ProbeId lastProbeOf(const Question &question) const;
  std::vector<ProbeId> outcomesOf(const Question &question) const;
  void acceptConsequences();
  solve::Answer followNearest(const Question &question, const solve::Effort &effort);
  void acceptProof(Question &question, model::Proof proof);
  void recordProof(Question &question, model::Proof proof);
  void concludeMcdc(std::uint32_t goal);

  std::vector<Question> questions;
  /// Since consequences were last sought.
  std::size_t unexploitedProofs = 0;
  double hazardEffort = 0;
  /// Loading the code is dear, so a visit that may ask at all may go on asking.
  bool hasLeave = false;
  std::map<Feature, model::Proof> impossiblePaths;
  /// The campaign refers to these by view.
  std::set<std::string> origins;
  std::unique_ptr<solve::GuardSolver> guards;
  std::unique_ptr<solve::PathSolver> paths;
};

} // namespace rbt::search

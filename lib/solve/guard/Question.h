// The search for an answer: a model within a bound on sizes, or a proof that there is none of any.
#pragma once

#include "Problem.h"

namespace rbt::solve::guard {

struct Verdict {
  enum class Kind { Found, Impossible, NoneWithinBound, Unknown };

  Kind kind = Kind::Unknown;
  Assignment values;
  /// The values may be wrong, since the contract has a part that is not encoded.
  bool isGuess = false;
  model::Proof proof;
  /// What NoneWithinBound rests on: 0 where no size was cut.
  std::size_t bound = 0;
  bool isUnrounded = false;
};

struct Question {
  /// States the question. It is called once for each attempt.
  std::function<void(Problem &)> pose;
  bool wantsProof = true;
  bool wantsSimpleValues = false;
  /// If set, it gets the problem in which a model was found.
  std::function<void(Problem &)> onModel;
};

/// False if the work was given up, because the contract is beyond the encoding or its budget.
bool withProblem(const Setting &setting, const Budget &budget, std::optional<std::size_t> bound,
                 std::size_t textBound, const std::function<void(Problem &)> &work);

/// Whether no guard holds, and whether two do.
Term isUnspecified(Problem &problem);
Term isOverlapping(Problem &problem);

Verdict decide(const Setting &setting, const Budget &budget, const Question &question);

} // namespace rbt::solve::guard

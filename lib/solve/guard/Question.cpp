#include "Question.h"

#include <set>

namespace rbt::solve::guard {
namespace {

constexpr std::size_t firstBound = 2;
/// Each level of effort doubles it.
constexpr std::size_t secondBound = 5;

class Attempts {
public:
  Attempts(const Setting &setting, const Budget &budget, const Question &question)
      : setting(setting), budget(budget), question(question) {}

  Verdict run() {
    if (attempt(firstBound) || (question.wantsProof && attempt(std::nullopt)) || !isCut)
      return verdict;
    // A size that the contract names is likelier to be needed than the next doubling, and cheaper.
    std::set<std::size_t> bounds{secondBound};
    for (unsigned level = 1; level <= budget.level; ++level)
      bounds.insert({secondBound << level, std::max(largestCount + 1, secondBound)});
    for (const std::size_t bound : bounds)
      if (attempt(bound) || verdict.bound != bound)
        break;
    return verdict;
  }

private:
  /// Whether it settles the question.
  bool attempt(std::optional<std::size_t> bound) {
    // A proof that goes nowhere leaves time for the larger witnesses.
    Budget share = budget;
    if (!bound && budget.deadline)
      share.deadline = *budget.deadline - *budget.timeLeft() / 2;
    withProblem(setting, share, bound, longestText, [&](Problem &problem) {
      question.pose(problem);
      const z3::check_result result = problem.check();
      longestText = problem.evaluator.longestText + 1;
      largestCount = problem.evaluator.largestCount;
      if (bound)
        noteBoundedResult(problem, result);
      else if (result == z3::unsat)
        verdict = {.kind = Verdict::Kind::Impossible, .proof = problem.proof()};
    });
    return verdict.kind == Verdict::Kind::Found || verdict.kind == Verdict::Kind::Impossible;
  }

  void noteBoundedResult(Problem &problem, z3::check_result result) {
    const Encoding &encoding = problem.encoding;
    isCut = encoding.isCut;
    if (result == z3::unsat)
      verdict = {.kind = Verdict::Kind::NoneWithinBound,
                 .bound = isCut ? *encoding.bound : 0,
                 .isUnrounded = encoding.isUnrounded};
    if (result != z3::sat)
      return;
    if (question.wantsSimpleValues)
      problem.simplify();
    verdict = {Verdict::Kind::Found, problem.assignment(), encoding.isGuess};
    if (question.onModel)
      question.onModel(problem);
  }

  const Setting &setting;
  const Budget &budget;
  const Question &question;
  Verdict verdict;
  bool isCut = true;
  std::size_t longestText = 0;
  std::size_t largestCount = 0;
};

} // namespace

bool withProblem(const Setting &setting, const Budget &budget, std::optional<std::size_t> bound,
                 std::size_t textBound, const std::function<void(Problem &)> &work) {
  try {
    Problem problem(setting, budget, bound, textBound);
    work(problem);
    return true;
  } catch (const TooLarge &) {
    return false;
  } catch (const std::bad_optional_access &) {
    // A number beyond 128 bits, or a value whose type is left to the program.
    return false;
  } catch (const z3::exception &) {
    return false;
  }
}

Term isUnspecified(Problem &problem) {
  const spec::Process &process = *problem.setting.process;
  if (process.notation == spec::Notation::Acsl)
    return problem.holds(process.memory.unspecified);
  Term hasNone = problem.encoding.truth(true);
  for (const spec::Scenario &scenario : process.scenarios)
    hasNone = both(hasNone, negate(problem.holds(scenario.guard)));
  return hasNone;
}

Term isOverlapping(Problem &problem) {
  const spec::Process &process = *problem.setting.process;
  if (process.notation == spec::Notation::Acsl)
    return problem.holds(process.memory.overlap);
  Term hasOne = problem.encoding.truth(false);
  Term hasTwo = hasOne;
  for (const spec::Scenario &scenario : process.scenarios) {
    const Term holds = problem.holds(scenario.guard);
    hasTwo = either(hasTwo, both(hasOne, holds));
    hasOne = either(hasOne, holds);
  }
  return hasTwo;
}

Verdict decide(const Setting &setting, const Budget &budget, const Question &question) {
  return Attempts(setting, budget, question).run();
}

} // namespace rbt::solve::guard

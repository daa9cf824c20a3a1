// The life cycle of every kind of unit: its strategies start, take turns until its objective is
// reached or its budget spent, and finish. Then the suite is chosen and described.
#pragma once

#include "../library/Samples.h"
#include "../library/Schedule.h"
#include "Strategy.h"
#include "UnitMemory.h"

namespace rbt::search {

struct UnitTask {
  /// The tests of an earlier run.
  std::vector<model::Test> stored;
  const model::Justifications &justifications;
  std::function<void(const Progress &)> progressed;
  /// Takes what has been found so far, now and then, so that a kill loses little.
  std::function<void(const UnitResult &)> checkpoint;
  Shelves samples;
  /// Null unless the unit may have further visits. The search starts from it, and updates it.
  UnitMemory *memory = nullptr;
  VisitKind kind = VisitKind::Search;
};

/// What a kind of unit is searched for.
class Objective {
public:
  virtual ~Objective() = default;

  virtual bool isReached() = 0;
  /// After the strategies have finished.
  virtual void finish() {}
  /// Fills in what is the kind's own, with a reason if something other than an open goal keeps the
  /// unit from being met. Gives the tests to keep. It may be asked between any two turns.
  virtual std::vector<KeptTest> describe(model::UnitReport &report,
                                         Clock::time_point simplifyUntil) = 0;
};

/// A strategy's parts of the effort: until the goals are met, and in the hunt after that.
struct EffortShares {
  double untilMet = 0;
  double inHunt = 0;
};

class UnitSearch {
public:
  UnitSearch(UnitContext &context, const UnitTask &task);

  /// Strategies start, and are offered each turn, in the order in which they are added. They finish
  /// in the reverse order. One must be due for as long as the objective is not reached.
  void add(StrategyPtr strategy) { strategies.push_back(std::move(strategy)); }
  /// Throws execute::StartFailure.
  UnitResult run(Objective &objective);

  /// Whether the objective is reached, and no strategy but `ignored` has work left.
  bool isDone(const Strategy *ignored = nullptr);
  /// Once the goals are met a short hunt goes on, for faults that have no branch of their own.
  bool hasTimeToHunt() const;
  /// Whether a strategy that has had `cost` is behind its shares.
  bool isOwed(double cost, EffortShares shares) const;
  /// A turn that is long should call this now and then.
  void tellProgress();

  UnitContext &context;
  const UnitTask &task;
  Goals goals;
  Checker checker{context, &goals};
  Failures failures{context, checker};
  /// Those from which the suite is chosen.
  std::vector<const Corpus *> corpora;
  /// Inputs that a strategy leaves for another: to run outside `pre`, and under the sanitizers.
  std::vector<Words> outsideCandidates;
  std::vector<Words> sanitizerCandidates;
  /// For the report: what the user asked for and could not have.
  std::vector<std::string> notes;

  struct Moment {
    std::uint64_t executions = 0;
    double effort = 0;
  };
  std::optional<Moment> huntStart;

private:
  /// The goals covered and the failures found.
  using Yield = std::pair<std::uint32_t, std::size_t>;

  Yield yield() const { return {goals.covered(), failures.found.size()}; }
  void recordTurn();
  UnitResult conclude();
  std::vector<Words> discoveries() const;
  std::vector<Words> spareInputs() const;
  UnitResult describe(Clock::time_point simplifyUntil);

  Budget &budget = context.budget;
  Objective *objective = nullptr;
  std::vector<StrategyPtr> strategies;
  std::vector<model::CoveragePoint> curve;
  double toldAt = 0;
  double checkpointAt = 0;
  Yield checkpointed;
};

/// A report with the unit's name and notes, and nothing found yet.
model::UnitReport blankReport(const model::Unit &unit);

/// The result of a unit that has run no test, with the goals that other units' tests may cover.
UnitResult unsearchedResult(const UnitContext &context, const Goals &goals);

} // namespace rbt::search

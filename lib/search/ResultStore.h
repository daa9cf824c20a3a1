// Keeps suite.json and report.json up to date while units finish, and loses nothing of earlier
// runs.
#pragma once

#include "Budget.h"
#include "LeftOut.h"
#include "gate/Rerun.h"
#include "library/Ledger.h"

namespace rbt::search {

/// For one thread at a time, but any may ask for `storedTests`.
class ResultStore {
public:
  /// Reads what an earlier run stored, if there was one.
  ResultStore(const Options &options, const Target &target);

  Rerun &rerun() { return sinceEarlier; }
  /// Null if there is none.
  const model::UnitSuite *storedSuite(const std::string &unit) const;
  /// What the unit's search starts from.
  std::vector<model::Test> storedTests(const model::Unit &unit) const;

  /// Takes a unit's result. Only that of a whole search replaces the stored failing tests. The
  /// files follow soon.
  void update(std::uint32_t unitIndex, UnitResult result, bool isWhole);
  /// Of a unit that it has taken.
  UnitResult &resultOf(std::uint32_t unitIndex) { return units.at(unitIndex); }
  bool hasResultOf(std::uint32_t unitIndex) const { return units.contains(unitIndex); }
  void addEffort(std::uint32_t unitIndex, std::uint64_t executions, double seconds);
  /// About how long it would take to settle and save what it has, or a report of that many goals.
  double secondsToSave(std::size_t leastGoals) const;
  /// What the left-out units cover, and what they count on the units of this run for.
  void enterLeftOut(Ledger &ledger) const;
  /// Settled. The units that this run has taken come first, then those that --unit leaves out.
  model::Report report(bool interrupted) const;
  std::size_t unitsTaken() const { return units.size(); }
  /// The tests of units that did not run stay in the suite.
  void save(model::Report report) const;

  /// For a rerun that does not search all units again.
  bool storesProofs = false;

private:
  std::size_t goalCount() const;
  void setAsideMisfits(const model::Unit &unit, model::UnitReport &report);
  std::vector<model::Test> testsToKeep(const model::UnitReport &settled) const;

  const Options &options;
  const Target &target;
  model::Suite earlier;
  Rerun sinceEarlier{options, target, earlier};
  LeftOut leftOut;
  std::map<std::uint32_t, UnitResult> units;
  std::set<std::uint32_t> wholeUnits;
  /// The stored tests that no longer fit and are about to be replaced, by unit.
  std::map<std::string, std::vector<model::Test>> misfits;
  double secondsPerGoal;
  Clock::time_point nextSave = after(1);
};

} // namespace rbt::search

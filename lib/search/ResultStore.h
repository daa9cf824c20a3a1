// Keeps suite.json and report.json up to date while units finish.
#pragma once

#include "Budget.h"
#include "Target.h"

namespace rbt::search {

/// For one thread at a time.
class ResultStore {
public:
  /// Reads the suite of an earlier run, if there is one.
  ResultStore(const Options &options, const Target &target);

  std::vector<model::Test> storedTests(const std::string &unit) const;

  /// Takes a unit's result, final or not. The files follow soon.
  void update(std::uint32_t unitIndex, const model::UnitReport &unit);
  model::Report report(bool interrupted) const;
  /// The tests of units that did not run stay in the suite.
  void save(const model::Report &report) const;

private:
  const Options &options;
  const Target &target;
  model::Suite earlier;
  std::map<std::uint32_t, model::UnitReport> units;
  Clock::time_point nextSave = after(1);
};

} // namespace rbt::search

// suite.json: the tests that a run kept.
#pragma once

#include "rbt/model/Failure.h"
#include "rbt/model/Value.h"

#include <optional>
#include <string>
#include <vector>

namespace rbt::model {

enum class Verdict {
  /// A contract judged it.
  Passed,
  Failed,
  /// It ended cleanly and no contract speaks of it: it records today's output.
  Recorded,
  /// It lies outside `pre`, ended cleanly, and has no verdict.
  OutsidePre,
};

struct Test {
  /// An identifier, unique in the suite: "step_scenario_2".
  std::string name;
  Verdict verdict = Verdict::Recorded;
  /// What it is kept for, a line each: "scenario 2: x <= 10", "step.c:3: x <= 0 is true".
  std::vector<std::string> purposes;
  /// `fromShown` with the unit's input and output shapes gives the values.
  std::vector<ShownValue> inputs;
  /// Only the fields that came out the same in every run.
  std::vector<ShownValue> outputs;
  std::optional<FailureKind> failure;
};

struct UnitSuite {
  std::string unit;
  std::vector<Test> tests;
};

struct Suite {
  std::vector<UnitSuite> units;
};

Suite loadSuite(const std::string &path);
void saveSuite(const std::string &path, const Suite &suite);

} // namespace rbt::model

// suite.json: the tests that a run kept.
#pragma once

#include "rbt/model/Failure.h"
#include "rbt/model/Value.h"

#include <map>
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
  /// What it is kept for, a line each: "scenario 2: x <= 10", "step: x <= 0 is true".
  std::vector<std::string> purposes;
  /// `fromShown` with the unit's input and output shapes gives the values.
  std::vector<ShownValue> inputs;
  /// Only the fields that came out the same in every run.
  std::vector<ShownValue> outputs;
  std::optional<FailureKind> failure;
  /// As in Failure.
  std::string known;
};

struct UnitSuite {
  std::string unit;
  std::vector<Test> tests;
  /// The keys of the goals that were proved infeasible, each with what its proof assumes.
  std::map<std::string, std::vector<std::string>> proved;
};

struct Suite {
  std::vector<UnitSuite> units;
  /// A digest of the options and contracts of the last whole search. Empty in a suite of release
  /// 640ac93, whose tests are only inputs to start from.
  std::string settings;
  /// A digest of each function as that search saw it, by its file's name and its own.
  std::map<std::string, std::string> code;
};

/// What a test's name says of its outputs, such as "returns_null". Empty if they are too
/// particular.
std::string outcomeWords(const ShapeTable &shapes, ShapeId output,
                         const std::vector<ShownValue> &outputs);

Suite loadSuite(const std::string &path);
void saveSuite(const std::string &path, const Suite &suite);

} // namespace rbt::model

// From each requirement id to its scenarios, their tests, and the code that those run.
#pragma once

#include "rbt/report/Results.h"

#include <set>

namespace rbt::report {

struct Trace {
  struct Scenario {
    const model::UnitReport *unit = nullptr;
    const model::Goal *goal = nullptr;
  };
  std::string id;
  model::Place place;
  std::vector<Scenario> scenarios;
  /// By name, each with whether it fails.
  std::map<std::string, bool> tests;
  /// By file.
  std::map<std::string, std::set<std::uint32_t>> lines;

  /// "failed", "no test", "open" where some scenario has none, or "covered".
  std::string status() const;
};

/// In the order of their ids.
std::vector<Trace> tracesOf(const model::Report &report);

/// "3-5, 9"
std::string rangesOf(const std::set<std::uint32_t> &lines);

} // namespace rbt::report

// What has changed since the stored suite was made, and so what is left to search.
#pragma once

#include "../Target.h"
#include "rbt/search/Search.h"

#include <span>

namespace rbt::search {

class Rerun {
public:
  Rerun(const Options &options, const Target &target, const model::Suite &earlier);

  /// As in model::Suite, of this run.
  std::string settings;
  std::map<std::string, std::string> code;
  /// Those of --since, by the paths that the program has.
  std::map<std::string, std::set<std::uint32_t>> namedLines;
  /// Whether the stored tests stay, with their outcomes checked.
  const bool keepsTests;
  /// With other settings, or with no suite to keep, all code counts as changed.
  const bool isAllChanged;

  bool isChanged(model::BodyId body) const { return body == model::noId || changed[body]; }
  bool reachesChange(std::span<const model::BodyId> bodies) const;
  /// Whether one of them has lines that --since names.
  bool reachesNamedLines(std::span<const model::BodyId> bodies) const;

  /// From here on only changed code gets new tests, and none does until `noteCovered`.
  void narrow();
  bool isNarrow() const { return isNarrowed; }
  /// With all that the stored tests cover. No other thread may be at work.
  void noteCovered(std::span<const model::ProbeId> probes);
  bool isCovered(model::ProbeId probe) const { return covered[probe]; }

private:
  std::vector<bool> changed;
  std::vector<bool> named;
  std::vector<bool> covered;
  bool isNarrowed = false;
};

/// For the report: how many of the goals on the lines are covered, and where the others are.
std::string coverageOfLines(const model::Report &report,
                            const std::map<std::string, std::set<std::uint32_t>> &lines);

} // namespace rbt::search

// The data that the pages of html/ show, as JSON.
#pragma once

#include "../Causes.h"
#include "../Coverage.h"
#include "../Obstacles.h"
#include "../Traces.h"

namespace rbt::report {

template <class Range, class View> model::Json listOf(const Range &range, const View &view) {
  model::Json list = model::Json::array();
  for (const auto &item : range)
    list.push_back(view(item));
  return list;
}

model::Json factsView(const std::vector<Fact> &facts);

/// Files and units go by their numbers. A file gets one when it is first mentioned.
class Views {
public:
  explicit Views(const Results &results);

  // Overview.cpp
  /// All but the rows of the files.
  model::Json overview();

  // Units.cpp
  model::Json unitView(const model::UnitReport &unit);

  // Files.cpp
  std::size_t fileCount() const { return paths.size(); }
  model::Json fileView(std::size_t number);
  model::Json fileRow(std::size_t number);

private:
  /// What a line shows beside its goals.
  struct Mark {
    std::uint32_t line = 0;
    std::string status;
    std::string title;
    /// The address of the page that says more.
    std::string link;
  };

  // Views.cpp
  std::size_t fileNumber(const std::string &path);
  std::size_t unitNumber(const model::UnitReport &unit) const {
    return &unit - results.report.units.data();
  }
  model::Json placeView(const model::Place &place);
  model::Json goalView(const model::Goal &goal);

  // Overview.cpp
  model::Json causeView(const Cause &cause);
  model::Json assumptionsView();
  model::Json traceView(const Trace &trace);

  // Units.cpp
  model::Json functionsView(const model::UnitReport &unit, const std::vector<model::Goal> &goals);
  model::Json testView(const model::UnitReport &unit, const model::Test &test) const;

  // Files.cpp
  void indexFiles();
  void markLines();
  bool isCounted(const model::Goal &goal) const {
    return results.measured || countedProbes.contains(goal.probe);
  }
  /// A specification is shown as it was read, and a source file as it is now.
  model::Json textView(const std::string &path) const;
  std::string lineAt(const model::Place &place);

  const Results &results;
  Coverage coverage;
  const std::vector<Cause> causes;
  const Obstacles obstacles;
  const std::vector<Trace> traces;
  std::vector<std::string> paths;
  std::map<std::string, std::size_t> numbers;
  std::set<model::ProbeId> countedProbes;
  /// Each as its unit's number and its own.
  std::map<model::ProbeId, std::vector<std::pair<std::size_t, std::uint32_t>>> testsByProbe;
  std::map<std::string, std::vector<Mark>> marks;
  std::map<std::string, std::vector<std::string>> linesByPath;
};

} // namespace rbt::report

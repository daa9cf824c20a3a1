#include "Views.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::report {

using namespace model;

Json factsView(const std::vector<Fact> &facts) {
  Json view = Json::array();
  for (const Fact &fact : facts)
    view.push_back(Json::array({fact.name, fact.text}));
  return view;
}

Views::Views(const Results &results)
    : results(results), coverage(coverageByFile(results)), causes(causesOf(results.report)),
      obstacles(results), traces(tracesOf(results.report)) {
  indexFiles();
  markLines();
}

std::size_t Views::fileNumber(const std::string &path) {
  const auto [entry, isNew] = numbers.emplace(path, paths.size());
  if (isNew)
    paths.push_back(path);
  return entry->second;
}

Json Views::placeView(const Place &place) {
  if (place.file.empty())
    return nullptr;
  return {{"file", fileNumber(place.file)}, {"line", place.line}, {"column", place.column}};
}

Json Views::goalView(const Goal &goal) {
  std::vector<Fact> facts = explain(goal);
  llvm::append_range(facts, obstacles.explain(goal));
  if (!goal.wonBy.empty())
    facts.push_back({"found by", goal.wonBy + ", after " + counted(goal.wonAfter, "execution")});
  if (goal.status == GoalStatus::Open && !goal.key.empty())
    facts.push_back({"key", goal.key});
  return {{"kind", nameOf(goal.kind)},
          {"status", nameOf(goal.status)},
          {"title", describe(goal)},
          {"place", placeView(goal.place)},
          {"text", goal.text},
          {"label", goal.label},
          {"tests", goal.tests},
          {"vectors", goal.vectors},
          {"outsidePre", goal.outsidePre},
          {"facts", factsView(facts)}};
}

} // namespace rbt::report

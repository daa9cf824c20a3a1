#include "Views.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::report {

using namespace model;

/// The functions that hold the goals, the unit's own first.
Json Views::functionsView(const UnitReport &unit, const std::vector<Goal> &goals) {
  std::set<BodyId> seen = {noId};
  std::vector<const Body *> bodies;
  for (const Goal &goal : goals)
    if (goal.probe != noId)
      if (const BodyId id = results.probes.probes[goal.probe].body; seen.insert(id).second)
        bodies.push_back(&results.probes.bodies[id]);
  std::ranges::sort(bodies, {},
                    [&](auto *body) { return std::pair(body->name != unit.name, body); });
  return listOf(bodies, [&](const Body *body) {
    return Json{
        {"name", body->name}, {"place", placeView(body->place)}, {"endLine", body->endLine}};
  });
}

Json Views::testView(const UnitReport &unit, const Test &test) const {
  return {{"name", test.name},
          {"verdict", nameOf(test.verdict)},
          {"purposes", test.purposes},
          {"inputs", describe(test.inputs)},
          {"outputs", describe(test.outputs)},
          {"replay", replayCommand(results, unit, test.name)}};
}

Json Views::unitView(const UnitReport &unit) {
  std::vector<Goal> goals = unit.goals;
  if (unit.sequences && goals.empty())
    goals = reachedBySequences(results.probes, *unit.sequences);
  Json view = {{"place", placeView(unit.place)},
               {"reason", unit.reason},
               {"comment", unit.comment},
               {"seconds", unit.seconds},
               {"executions", unit.executions},
               {"hasGoals", !unit.goals.empty()},
               {"stubs", unit.stubs},
               {"notes", unit.notes},
               {"internalErrors", unit.internalErrors},
               {"functions", functionsView(unit, goals)}};
  view["goals"] = listOf(goals, [&](const Goal &goal) { return goalView(goal); });
  view["tests"] = listOf(unit.tests, [&](const Test &test) { return testView(unit, test); });
  view["failures"] = listOf(unit.failures, [&](const Failure &failure) {
    return Json{{"title", describe(failure)},
                {"place", placeView(failure.place)},
                {"facts", factsView(explain(results, unit, failure))}};
  });
  view["gaps"] = listOf(unit.gaps, [&](const Gap &gap) {
    return Json{{"title", describe(gap)}, {"place", placeView(gap.place)}};
  });
  view["assumptions"] = listOf(unit.assumptions, [&](const Assumption &assumption) {
    return Json{{"title", describe(assumption)}, {"place", placeView(assumption.place)}};
  });
  view["operationCounts"] = describe(countOperations(unit.operations));
  view["operations"] = listOf(unit.operations, [&](const Operation &operation) {
    return Json{{"hazard", nameOf(operation.hazard)},
                {"text", operation.text},
                {"status", describe(operation.status)},
                {"place", placeView(operation.place)}};
  });
  view["tactics"] = listOf(unit.tactics, [](const TacticNode &node) {
    return Json{
        {"depth", node.depth}, {"text", node.text}, {"pruned", node.pruned}, {"goal", node.goal}};
  });
  view["progress"] = listOf(unit.progress, [](const CoveragePoint &point) {
    return Json{
        {"seconds", point.seconds}, {"executions", point.executions}, {"covered", point.covered}};
  });
  view["calls"] = listOf(unit.sequences.value_or(SequenceCounts{}).operations,
                         [](const auto &each) { return Json::array({each.name, each.calls}); });
  return view;
}

} // namespace rbt::report

#include "../Provenance.h"
#include "Views.h"

#include "rbt/model/Files.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace rbt::report {

using namespace model;

static Json summaryOf(const UnitReport &unit) {
  Json summary = {{"name", unit.name},
                  {"kind", nameOf(unit.kind)},
                  {"result", resultOf(unit)},
                  {"tests", unit.tests.size()},
                  {"failures", unit.failures.size()},
                  {"gaps", unit.gaps.size()},
                  {"sequences", unit.sequences ? describeSequences(unit) : ""}};
  for (const CountedKind &each : countedKinds)
    summary[nameOf(each.kind)] = toJson(unit.count(each.kind));
  return summary;
}

Json Views::causeView(const Cause &cause) {
  const Failure &failure = *cause.failure;
  Failure withoutStack = failure;
  withoutStack.stack.clear();
  llvm::append_range(withoutStack.alsoIn, cause.alsoReportedBy);
  std::vector<Fact> facts = explain(results, *cause.unit, withoutStack);
  if (cause.isKnown())
    facts.insert(facts.begin(), {"known", failure.known});
  const std::string reproducer =
      results.folderOfUnit.at(cause.unit->name) + "/" + failure.reproducer;
  return {{"title", describe(failure)},
          {"status", cause.isKnown() ? "known" : "failed"},
          {"unit", unitNumber(*cause.unit)},
          {"place", placeView(failure.place)},
          {"source", lineAt(failure.place)},
          {"facts", factsView(facts)},
          {"program", llvm::sys::fs::is_regular_file(reproducer) ? readText(reproducer) : ""},
          {"stack", listOf(failure.stack, [&](const Frame &frame) {
             return Json{{"function", frame.function},
                         {"place", placeView(frame.place)},
                         {"source", lineAt(frame.place)}};
           })}};
}

/// One that several units obey is listed once.
Json Views::assumptionsView() {
  Json views = Json::array();
  std::map<std::string, std::size_t> positions;
  for (const UnitReport &unit : results.report.units)
    for (const Assumption &assumption : unit.assumptions) {
      const auto [known, isNew] =
          positions.try_emplace(toString(assumption.place) + describe(assumption), views.size());
      if (isNew)
        views.push_back({{"text", assumption.text},
                         {"evidence", assumption.evidence},
                         {"place", placeView(assumption.place)},
                         {"source", lineAt(assumption.place)}});
      views[known->second]["units"].push_back(unitNumber(unit));
    }
  return views;
}

Json Views::traceView(const Trace &trace) {
  return {{"id", trace.id},
          {"place", placeView(trace.place)},
          {"status", trace.status()},
          {"scenarios", listOf(trace.scenarios,
                               [&](const Trace::Scenario &each) {
                                 return Json{{"unit", unitNumber(*each.unit)},
                                             {"goal", each.goal - each.unit->goals.data()},
                                             {"title", describe(*each.goal)},
                                             {"status", nameOf(each.goal->status)}};
                               })},
          {"tests", listOf(trace.tests, [](const auto &test) { return test.first; })},
          {"code", listOf(trace.lines, [&](const auto &file) {
             return Json{{"place", placeView({file.first, *file.second.begin()})},
                         {"lines", rangesOf(file.second)}};
           })}};
}

Json Views::overview() {
  Json view = {{"outcome", outcomeOf(results, causes)},
               {"verdict", verdictOf(results)},
               {"notes", results.report.notes},
               {"tested", factsView(provenanceOf(results))},
               {"units", listOf(results.report.units, summaryOf)},
               {"assumptions", assumptionsView()}};
  Totals totals = totalsOf(results);
  for (const CountedKind &each : countedKinds)
    view["totals"][nameOf(each.kind)] = toJson(totals.byKind[each.kind]);
  view["causes"] = listOf(causes, [&](const Cause &cause) { return causeView(cause); });
  view["traces"] = listOf(traces, [&](const Trace &trace) { return traceView(trace); });
  view["obstacles"] = listOf(obstacles.ranked(), [&](const Obstacle &obstacle) {
    return Json{{"title", describe(obstacle.goal)},
                {"place", placeView(obstacle.goal.place)},
                {"unit", unitNumber(*obstacle.unit)},
                {"behind", obstacle.behind},
                {"why", obstacle.why},
                {"remedy", obstacle.remedy}};
  });
  view["progress"] = listOf(results.report.progress, [](const CoveragePoint &point) {
    return Json::array({point.seconds, point.covered});
  });
  view["unprobed"] = listOf(results.probes.unprobed, [&](const Unprobed &piece) {
    return Json{{"place", placeView(piece.place)}, {"text", piece.reason}};
  });
  return view;
}

} // namespace rbt::report

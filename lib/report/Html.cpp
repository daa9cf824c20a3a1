// The HTML report is the fixed pages of html/ and data for them: data/index.js with the summary,
// and a script for each unit and source file, which is loaded when it is first shown. Browsers let
// a local page load scripts but not JSON. The pages put data only into text nodes.
#include "Coverage.h"
#include "Totals.h"
#include "Wording.h"
#include "Writers.h"
#include "rbt/model/Files.h"
#include "rbt/model/Json.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

namespace rbt::report {
namespace {

using namespace model;

constexpr std::pair<const char *, const char *> htmlAssets[] = {
#include "HtmlAssets.inc"
};

void makePrintable(Json &json) {
  if (json.is_string())
    json = printable(json.get_ref<const std::string &>());
  else if (json.is_structured())
    for (Json &item : json)
      makePrintable(item);
}

Json factsView(const std::vector<Fact> &facts) {
  Json view = Json::array();
  for (const Fact &fact : facts)
    view.push_back(Json::array({fact.name, fact.text}));
  return view;
}

template <class Range, class View> Json listOf(const Range &range, const View &view) {
  Json list = Json::array();
  for (const auto &item : range)
    list.push_back(view(item));
  return list;
}

class HtmlWriter {
public:
  HtmlWriter(const Results &results, std::string folder)
      : results(results), folder(std::move(folder)), coverage(coverageByFile(results)) {}

  void write() {
    Json index = {
        {"verdict", verdictOf(results)}, {"notes", results.report.notes}, {"units", Json::array()}};
    for (const UnitReport &unit : results.report.units) {
      writeData(fmt::format("unit{}", index["units"].size()), unitView(unit));
      index["units"].push_back(summaryOf(unit));
    }
    Totals totals = totalsOf(results);
    for (const CountedKind &each : countedKinds)
      index["totals"][nameOf(each.kind)] = toJson(totals.byKind[each.kind]);
    index["unprobed"] = listOf(results.probes.unprobed, [&](const Unprobed &piece) {
      return Json{{"place", placeView(piece.place)}, {"text", piece.reason}};
    });
    for (const auto &[path, file] : coverage)
      fileNumber(path);
    index["files"] = Json::array();
    // A file's goals can mention further files, which makes the list longer.
    for (std::size_t number = 0; number < paths.size(); ++number)
      index["files"].push_back(writeFile(number));
    writeData("index", std::move(index));
    for (const auto &[name, content] : htmlAssets)
      writeAtomically(folder + "/" + name, content);
  }

private:
  void writeData(const std::string &name, Json data) const {
    makePrintable(data);
    writeAtomically(fmt::format("{}/data/{}.js", folder, name),
                    fmt::format("receive(\"{}\", {});\n", name, data.dump(-1, ' ', true)));
  }

  std::size_t fileNumber(const std::string &path) {
    const auto [entry, isNew] = numbers.emplace(path, paths.size());
    if (isNew)
      paths.push_back(path);
    return entry->second;
  }

  Json placeView(const Place &place) {
    if (place.file.empty())
      return nullptr;
    return {{"file", fileNumber(place.file)}, {"line", place.line}, {"column", place.column}};
  }

  Json goalView(const Goal &goal) {
    std::vector<Fact> facts = explain(goal);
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

  /// The functions that hold the goals, the unit's own first.
  Json functionsView(const UnitReport &unit, const std::vector<Goal> &goals) {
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

  Json testView(const UnitReport &unit, const Test &test) const {
    return {{"name", test.name},
            {"verdict", nameOf(test.verdict)},
            {"purposes", test.purposes},
            {"inputs", describe(test.inputs)},
            {"outputs", describe(test.outputs)},
            {"replay", replayCommand(results, unit, test.name)}};
  }

  Json unitView(const UnitReport &unit) {
    std::vector<Goal> goals = unit.goals;
    if (unit.sequences && goals.empty())
      goals = reachedBySequences(results.probes, *unit.sequences);
    Json view = {{"place", placeView(unit.place)},
                 {"reason", unit.reason},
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

  /// A specification is shown as it was read, and a source file as it is now.
  Json textView(const std::string &path) const {
    for (const SpecificationFile &specification : results.specifications)
      if (specification.path == path)
        return {{"text", specification.text}};
    try {
      return {{"text", readText(path)}};
    } catch (const InputError &error) {
      return {{"text", ""}, {"problem", error.what()}};
    }
  }

  /// Returns the file's row of the summary.
  Json writeFile(std::size_t number) {
    const std::string path = paths[number];
    const FileCoverage &file = coverage[path];
    Json view = textView(path);
    view["goals"] = listOf(file.goals, [&](const Goal &goal) {
      Json shown = goalView(goal);
      shown["hits"] = results.hits[goal.probe];
      return shown;
    });
    writeData(fmt::format("file{}", number), std::move(view));
    return {{"name", shortPath(path)},
            {"function", toJson(file.functions)},
            {"statement", toJson(file.statements)},
            {"branch", toJson(file.branches)}};
  }

  const Results &results;
  std::string folder;
  Coverage coverage;
  std::vector<std::string> paths;
  std::map<std::string, std::size_t> numbers;
};

} // namespace

void writeHtml(const Results &results, const std::string &folder) {
  HtmlWriter(results, folder).write();
}

} // namespace rbt::report

#include "rbt/report/Formats.h"

#include "Bytes.h"
#include "Coverage.h"
#include "Obstacles.h"
#include "Provenance.h"
#include "Totals.h"
#include "Traces.h"
#include "Wording.h"
#include "Writers.h"
#include "rbt/model/Files.h"
#include "rbt/model/Json.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace rbt::report {
namespace {

using namespace model;

/// A measured program has no units of its own, so each of its files stands as one.
Report filesAsUnits(const Results &results) {
  Report report;
  for (auto &[path, file] : coverageByFile(results)) {
    UnitReport unit{.name = shortPath(path), .place = {path}, .goals = std::move(file.goals)};
    unit.stop = countedGoals(unit).open() ? Stop::Budget : Stop::Met;
    report.units.push_back(std::move(unit));
  }
  return report;
}

std::string toJsonWithTotals(const Results &results) {
  Json json = Json::parse(toJsonText(results.measured ? filesAsUnits(results) : results.report));
  Totals totals = totalsOf(results);
  for (const CountedKind &each : countedKinds)
    json["totals"][each.key] = toJson(totals.byKind[each.kind]);
  for (const Fact &fact : provenanceOf(results))
    json["tested"][fact.name] = fact.text;
  const Obstacles obstacles(results);
  json["obstacles"] = json["traces"] = Json::array();
  for (const Obstacle &obstacle : obstacles.ranked())
    json["obstacles"].push_back({{"goal", describe(obstacle.goal)},
                                 {"place", obstacle.goal.place},
                                 {"unit", obstacle.unit->name},
                                 {"behind", obstacle.behind},
                                 {"why", obstacle.why},
                                 {"remedy", obstacle.remedy}});
  for (const Trace &trace : tracesOf(results.report)) {
    const auto tests = llvm::make_first_range(trace.tests);
    json["traces"].push_back({{"id", trace.id},
                              {"place", trace.place},
                              {"status", trace.status()},
                              {"tests", std::vector<std::string>(tests.begin(), tests.end())},
                              {"lines", trace.lines}});
  }
  return dump(json, 1) + "\n";
}

std::string render(const Results &results, const Options &options) {
  if (!options.baseline.empty())
    return toComparison(loadResults(options.baseline), results);
  switch (options.format) {
  case Format::Json: return toJsonWithTotals(results);
  case Format::Lcov: return toLcov(results);
  case Format::Cobertura: return toCobertura(results);
  case Format::Junit: return toJunit(results);
  case Format::Sarif: return toSarif(withBytesAsText(results));
  case Format::Markdown: return toMarkdown(withBytesAsText(results));
  default: return toText(withBytesAsText(results), options.brief);
  }
}

} // namespace

std::string publish(const Results &results, const Options &options) {
  if (!options.baseline.empty() && options.format != Format::Text)
    throw InputError("a comparison is written as text only: leave out --format");
  if (results.measured && (options.format == Format::Junit || options.format == Format::Sarif))
    throw InputError("a --keep-main target has no tests or failures to list: "
                     "use text, markdown, json, html, lcov or cobertura");
  if (options.format == Format::Html) {
    if (options.path.empty())
      throw InputError("the HTML report is a folder: name it with -o");
    writeHtml(withBytesAsText(results), options.path);
    return "";
  }
  std::string text = render(results, options);
  if (options.path.empty())
    return text;
  writeAtomically(options.path, text);
  return "";
}

std::optional<std::string> shortfall(const Results &results, double percent) {
  Counts goals = totalsOf(results).all;
  // A schema, a law or anything else without goals must still weigh.
  for (const UnitReport &unit : results.report.units) {
    const auto skipped = results.unsearchedBodies.find(unit.name);
    if (!unit.isInternal && !countedGoals(unit).total &&
        (skipped == results.unsearchedBodies.end() || skipped->second.empty()))
      add(goals, {1, unit.stop == Stop::Met});
  }
  const std::uint32_t settled = goals.total - goals.open();
  const double reached = goals.total ? 100.0 * settled / goals.total : 0;
  if (reached >= percent)
    return std::nullopt;
  return fmt::format("{} of {} are covered, infeasible or justified: {:.1f}% is under {}%", settled,
                     counted(goals.total, "goal"), std::floor(reached * 10) / 10, percent);
}

} // namespace rbt::report

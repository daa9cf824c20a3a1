#include "Views.h"

#include "rbt/model/Files.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::report {

using namespace model;

void Views::indexFiles() {
  constexpr std::size_t mostTestsOfGoal = 12;
  for (const auto &[path, file] : coverage)
    fileNumber(path);
  for (const CountedGoal &each : goalsOnce(results))
    countedProbes.insert(each.goal.probe);
  for (const UnitReport &unit : results.report.units)
    for (const Goal &goal : unit.goals)
      if (goal.kind == GoalKind::Statement || goal.kind == GoalKind::Branch)
        for (const std::uint32_t test : goal.tests)
          if (auto &tests = testsByProbe[goal.probe]; tests.size() < mostTestsOfGoal)
            tests.emplace_back(unitNumber(unit), test);
}

void Views::markLines() {
  for (const auto &[number, cause] : llvm::enumerate(causes)) {
    const Failure &failure = *cause.failure;
    const std::string link = fmt::format("#failure/{}", number);
    marks[failure.place.file].push_back(
        {failure.place.line, cause.isKnown() ? "known" : "failed", describe(failure), link});
    for (const Frame &frame : failure.stack)
      if (frame.place.file != failure.place.file || frame.place.line != failure.place.line)
        marks[frame.place.file].push_back(
            {frame.place.line, "stack", "on the way to " + describe(failure), link});
  }
  for (const Mutant &mutant : mutantsOf(results.report))
    if (mutant.status == Mutant::Status::Survived)
      marks[mutant.place.file].push_back(
          {mutant.place.line, "survived",
           mutant.after.empty()
               ? "no test notices that this is dropped"
               : fmt::format("no test notices {} for {}", mutant.after, mutant.before)});
  for (const Trace &trace : traces) {
    marks[trace.place.file].push_back({trace.place.line, "requirement", trace.id, "#requirements"});
    for (const auto &[file, lines] : trace.lines)
      for (const std::uint32_t line : lines)
        marks[file].push_back({line, "requirement", trace.id, "#requirements"});
  }
}

Json Views::textView(const std::string &path) const {
  for (const SpecificationFile &specification : results.specifications)
    if (specification.path == path)
      return {{"text", specification.text}};
  try {
    return {{"text", readText(path)}};
  } catch (const InputError &error) {
    return {{"text", ""}, {"problem", error.what()}};
  }
}

std::string Views::lineAt(const Place &place) {
  const auto [known, isNew] = linesByPath.try_emplace(place.file);
  const std::string text =
      isNew && !place.file.empty() ? textView(place.file)["text"].get<std::string>() : "";
  for (const llvm::StringRef line : llvm::split(text, '\n'))
    if (isNew)
      known->second.push_back(line.str());
  return place.line > 0 && place.line <= known->second.size() ? known->second[place.line - 1] : "";
}

Json Views::fileView(std::size_t number) {
  const std::string path = paths[number];
  Json view = textView(path);
  view["goals"] = listOf(coverage[path].goals, [&](const Goal &goal) {
    Json shown = goalView(goal);
    shown["hits"] = results.hits[goal.probe];
    if (!isCounted(goal))
      shown["status"] = "uncounted";
    shown["tests"] = listOf(testsByProbe[goal.probe], [&](const auto &test) {
      return Json::array(
          {test.first, test.second, results.report.units[test.first].tests[test.second].name});
    });
    return shown;
  });
  view["marks"] = listOf(marks[path], [](const Mark &mark) {
    return Json{
        {"line", mark.line}, {"status", mark.status}, {"title", mark.title}, {"link", mark.link}};
  });
  return view;
}

/// It counts the goals that the totals count, so the rows add up to those.
Json Views::fileRow(std::size_t number) {
  const FileCoverage &file = coverage[paths[number]];
  Counts statements, branches;
  std::map<BodyId, Counts> byBody;
  for (const Goal &goal : file.goals)
    if (isCounted(goal)) {
      tally(goal.kind == GoalKind::Branch ? branches : statements, goal.status);
      tally(byBody[results.probes.probes[goal.probe].body], goal.status);
    }
  return {{"name", shortPath(paths[number])},
          {"statement", toJson(statements)},
          {"branch", toJson(branches)},
          {"uncounted", file.goals.size() - statements.total - branches.total},
          {"functions", listOf(file.bodies, [&](BodyId id) {
             const Body &body = results.probes.bodies[id];
             return Json::array({body.name, body.place.line, byBody[id].covered, byBody[id].total});
           })}};
}

} // namespace rbt::report

#include "Traces.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::report {
namespace {

using namespace model;

void addScenario(Trace &trace, const UnitReport &unit, const Goal &scenario) {
  if (std::ranges::count(trace.scenarios, &scenario, &Trace::Scenario::goal))
    return;
  trace.scenarios.push_back({&unit, &scenario});
  for (const std::uint32_t test : scenario.tests)
    trace.tests[unit.tests[test].name] = unit.tests[test].failure.has_value();
  for (const Goal &goal : unit.goals)
    if ((goal.kind == GoalKind::Statement || goal.kind == GoalKind::Branch) &&
        std::ranges::find_first_of(goal.tests, scenario.tests) != goal.tests.end())
      trace.lines[goal.place.file].insert(goal.place.line);
}

} // namespace

std::string Trace::status() const {
  if (llvm::is_contained(llvm::make_second_range(tests), true))
    return "failed";
  if (tests.empty())
    return "no test";
  return llvm::any_of(scenarios,
                      [](const Scenario &each) { return each.goal->status == GoalStatus::Open; })
             ? "open"
             : "covered";
}

std::vector<Trace> tracesOf(const Report &report) {
  std::map<std::string, Trace> byId;
  for (const UnitReport &unit : report.units)
    for (const Requirement &requirement : unit.requirements) {
      Trace &trace =
          byId.try_emplace(requirement.id, Trace{requirement.id, requirement.place}).first->second;
      for (const std::uint32_t goal : requirement.goals)
        addScenario(trace, unit, unit.goals[goal]);
    }
  const auto traces = llvm::make_second_range(byId);
  return {traces.begin(), traces.end()};
}

std::string rangesOf(const std::set<std::uint32_t> &lines) {
  std::vector<std::string> ranges;
  std::uint32_t first = 0;
  for (const std::uint32_t line : lines) {
    first = lines.contains(line - 1) ? first : line;
    if (!lines.contains(line + 1))
      ranges.push_back(first == line ? std::to_string(line) : fmt::format("{}-{}", first, line));
  }
  return llvm::join(ranges, ", ");
}

} // namespace rbt::report

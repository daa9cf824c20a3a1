// JUnit XML: a suite for each unit and a case for each kept test. A public unit that is not met
// gets one more case, skipped, which says what is open.
#include "Coverage.h"
#include "Provenance.h"
#include "Wording.h"
#include "Writers.h"
#include "Xml.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::report {
namespace {

using namespace model;

struct JunitCases {
  std::string xml;
  std::size_t tests = 0;
  std::size_t failures = 0;
  std::size_t skipped = 0;

  void addCase(const UnitReport &unit, const std::string &name, const std::string &content) {
    ++tests;
    xml +=
        xmlElement("testcase", {{"classname", unit.name}, {"name", name}, {"time", "0"}}, content);
  }

  XmlAttributes attributes(const std::string &name, double seconds) const {
    return {{"name", name},
            {"tests", std::to_string(tests)},
            {"failures", std::to_string(failures)},
            {"errors", "0"},
            {"time", fmt::format("{:.3f}", seconds)}};
  }
};

std::string openGoalsOf(const UnitReport &unit) {
  std::string text;
  for (const Goal &goal : unit.goals)
    if (goal.status == GoalStatus::Open && isCounted(goal.kind))
      text += shortPlace(goal.place) + ": " + describe(goal) + "\n";
  return text;
}

JunitCases casesOf(const Results &results, const UnitReport &unit) {
  JunitCases cases;
  for (const Failure &failure : unit.failures) {
    ++cases.failures;
    const std::string text =
        shortPlace(failure.place) + "\n" + toLines(explain(results, unit, failure));
    cases.addCase(unit, failure.test.empty() ? describe(failure) : failure.test,
                  xmlElement("failure",
                             {{"type", nameOf(failure.kind)}, {"message", describe(failure)}},
                             xmlText(text)));
  }
  for (const Test &test : unit.tests)
    if (llvm::none_of(unit.failures, [&](const Failure &shown) { return shown.test == test.name; }))
      cases.addCase(unit, test.name,
                    xmlElement("system-out", {},
                               xmlText(nameOf(test.verdict) + ": " + describe(test.inputs))));
  if (unit.isInternal)
    return cases;
  if (unit.stop != Stop::Met) {
    ++cases.skipped;
    const std::uint32_t open = countedGoals(unit).open();
    const std::string message = open ? counted(open, "open goal") : describeResult(unit);
    cases.addCase(unit, "all goals",
                  xmlElement("skipped", {{"message", message}}, xmlText(openGoalsOf(unit))));
  } else if (!cases.tests) {
    cases.addCase(unit, "all goals", "");
  }
  return cases;
}

} // namespace

std::string toJunit(const Results &results) {
  JunitCases all;
  double seconds = 0;
  const std::string tested =
      xmlElement("properties", {},
                 xmlElement("property", {{"name", "tested"}, {"value", provenanceLine(results)}}));
  for (const UnitReport &unit : results.report.units) {
    const JunitCases cases = casesOf(results, unit);
    if (!cases.tests)
      continue;
    XmlAttributes attributes = cases.attributes(unit.name, unit.seconds);
    attributes.emplace_back("skipped", std::to_string(cases.skipped));
    all.xml += xmlElement("testsuite", attributes, tested + cases.xml);
    all.tests += cases.tests;
    all.failures += cases.failures;
    seconds += unit.seconds;
  }
  return xmlDeclaration + xmlElement("testsuites", all.attributes("rbt", seconds), all.xml);
}

} // namespace rbt::report

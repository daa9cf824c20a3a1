// The report for a terminal: a section for each unit, and the summary last, where the eye is.
#include "Coverage.h"
#include "Obstacles.h"
#include "Provenance.h"
#include "Totals.h"
#include "Traces.h"
#include "Wording.h"
#include "Writers.h"
#include "rbt/model/Causes.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <set>

namespace rbt::report {
namespace {

using namespace model;
using Row = std::vector<std::string>;

constexpr std::size_t briefListLength = 5;
constexpr std::size_t widestColumn = 48;
constexpr std::size_t widestFact = 1000;
constexpr std::size_t mostBriefSections = 10;
/// With more public units than this, or more with no contract, the brief report is a digest.
constexpr std::size_t mostBriefUnits = 40;
constexpr std::size_t mostBriefUnitsOfLibrary = 20;
constexpr std::size_t mostRankedObstacles = 20;

/// Columns that are empty below the first row are left out, unless that row is the only one.
std::string tabulate(const std::vector<Row> &rows, std::string_view indent, bool hasHeading) {
  std::vector<std::size_t> widths(rows.empty() ? 0 : rows.front().size());
  for (const Row &row : llvm::reverse(rows))
    for (const auto &[width, cell] : llvm::zip(widths, row))
      if (width || !hasHeading || &row != rows.data())
        width = std::max(width, std::min(cell.size(), widestColumn));
  std::string text;
  for (const Row &row : rows) {
    std::string line(indent);
    for (const auto &[width, cell] : llvm::zip(widths, row))
      if (width)
        line += fmt::format("{:{}}  ", printable(cell), width);
    text += llvm::StringRef(line).rtrim().str() + "\n";
  }
  return text;
}

std::string titled(const char *title, const std::vector<Row> &rows) {
  return rows.empty() ? "" : fmt::format("  {}\n{}", title, tabulate(rows, "    ", false));
}

/// "7/8", or "7+1/8" with one infeasible or justified.
std::string fraction(const Counts &counts) {
  if (!counts.total)
    return "";
  const std::uint32_t excused = counts.infeasible + counts.justified;
  return fmt::format("{}{}/{}", counts.covered, excused ? fmt::format("+{}", excused) : "",
                     counts.total);
}

/// For the rows of a table, where a whole path would crowd out the rest.
std::string fileAndLine(const Place &place) {
  return toString({llvm::sys::path::filename(place.file).str(), place.line});
}

std::string unlessZero(std::size_t count) { return count ? std::to_string(count) : ""; }

/// "#1 #3", "by parse", or the status of a goal that no test covers.
std::string testsOf(const Goal &goal) {
  if (!goal.coveredBy.empty())
    return "by " + goal.coveredBy;
  if (goal.tests.empty())
    return nameOf(goal.status);
  std::vector<std::string> names;
  for (const std::uint32_t test : llvm::ArrayRef(goal.tests).take_front(briefListLength))
    names.push_back(fmt::format("#{}", test + 1));
  if (goal.tests.size() > names.size())
    names.push_back(fmt::format("(+{})", goal.tests.size() - names.size()));
  return llvm::join(names, " ");
}

std::string testList(const UnitReport &unit) {
  std::vector<Row> rows;
  for (const Test &test : unit.tests) {
    const std::string outputs = test.outputs.empty() ? "" : " -> " + describe(test.outputs);
    rows.push_back({fmt::format("#{}", rows.size() + 1), test.name, nameOf(test.verdict),
                    abridged(describe(test.inputs)) + abridged(outputs)});
  }
  return titled("tests", rows);
}

std::string coverageLists(const UnitReport &unit) {
  std::vector<Row> scenarios, branches, pairs, tactics;
  const Goal *previous = nullptr;
  for (const Goal &goal : unit.goals) {
    if (goal.kind == GoalKind::Scenario)
      scenarios.push_back({testsOf(goal), describe(goal)});
    if (goal.kind == GoalKind::Mcdc)
      pairs.push_back({fileAndLine(goal.place), goal.text, testsOf(goal),
                       llvm::join(goal.vectors, " against ")});
    if (goal.kind != GoalKind::Branch)
      continue;
    if (!previous || previous->place != goal.place || previous->text != goal.text)
      branches.push_back({fileAndLine(goal.place), goal.text, ""});
    std::string &outcomes = branches.back().back();
    outcomes += (outcomes.empty() ? "" : ", ") + goal.label + ": " + testsOf(goal);
    previous = &goal;
  }
  for (const TacticNode &node : unit.tactics)
    tactics.push_back(
        {std::string(2 * node.depth, ' ') + node.text, node.pruned ? "pruned"
                                                       : node.goal ? testsOf(unit.goals[*node.goal])
                                                                   : ""});
  return titled("scenarios", scenarios) + titled("branches", branches) + titled("MC/DC", pairs) +
         titled("tactics", tactics);
}

/// Those that are proved safe are only counted.
std::string operationList(const UnitReport &unit) {
  if (unit.operations.empty())
    return "";
  std::vector<Row> rows;
  for (const Operation &operation : unit.operations)
    if (operation.status != Operation::Status::Safe)
      rows.push_back({fileAndLine(operation.place), nameOf(operation.hazard),
                      abridged(operation.text), describe(operation.status)});
  return "  " + describe(countOperations(unit.operations)) + "\n" + tabulate(rows, "    ", false);
}

std::string sequenceLines(const ProbeTable &table, const UnitReport &unit, bool brief) {
  const SequenceCounts &sequences = *unit.sequences;
  std::vector<std::string> calls;
  for (const SequenceCounts::Operation &operation : sequences.operations)
    calls.push_back(fmt::format("{} {}", operation.name, operation.calls));
  const UnitReport reached{.goals = reachedBySequences(table, sequences)};
  const Counts statements = reached.count(GoalKind::Statement);
  const Counts branches = reached.count(GoalKind::Branch);
  std::string text = "  " + describeSequences(unit) + "\n";
  if (!calls.empty())
    text += "  calls: " + llvm::join(calls, ", ") + "\n";
  if (statements.total)
    text += fmt::format("  reached: {}, and in the functions entered {}/{} statements, {}/{} "
                        "branches\n",
                        counted(reached.count(GoalKind::Scenario).covered, "scenario"),
                        statements.covered, statements.total, branches.covered, branches.total);
  for (const Goal &goal : reached.goals)
    if (goal.kind == GoalKind::Scenario && !brief)
      text += fmt::format("    {}  {}\n", fileAndLine(goal.place), describe(goal));
  return text;
}

std::string headline(std::string_view word, const Place &place, const std::string &text) {
  return fmt::format("  {} {}{}\n", word, place.file.empty() ? "" : shortPlace(place) + ": ", text);
}

/// Branches come before statements, because an open statement mostly follows from an open branch.
std::string goalsWith(GoalStatus status, const UnitReport &unit, bool brief,
                      const Obstacles *obstacles = nullptr) {
  std::vector<const Goal *> goals;
  for (const Goal &goal : unit.goals)
    if (goal.status == status && isCounted(goal.kind))
      goals.push_back(&goal);
  std::ranges::sort(goals, {},
                    [](auto *goal) { return std::pair(goal->kind == GoalKind::Statement, goal); });
  const std::size_t shown = brief ? std::min(goals.size(), briefListLength) : goals.size();
  std::string text;
  std::set<std::string> misses;
  for (const Goal *goal : llvm::ArrayRef(goals).take_front(shown)) {
    std::vector<Fact> facts = explain(*goal);
    if (const auto &miss = goal->nearestMiss;
        miss && status == GoalStatus::Open &&
        !misses.insert(toString(miss->place) + miss->text).second)
      facts = {{"nearest miss", "as above, at " + fileAndLine(miss->place)}};
    if (obstacles && (!brief || facts.empty()))
      llvm::append_range(facts, obstacles->explain(*goal));
    if (brief)
      for (Fact &fact : facts)
        fact.text = abridged(fact.text);
    else if (status == GoalStatus::Open && !goal->key.empty())
      facts.push_back({"key", goal->key});
    text += headline(nameOf(status), goal->place, describe(*goal)) + toLines(facts, "    ");
  }
  if (shown < goals.size())
    text += fmt::format("  and {} more {}\n", goals.size() - shown, nameOf(status));
  return text;
}

/// A cause that an earlier unit has shown in full is only named again.
std::string failureLines(const Results &results, const UnitReport &unit,
                         std::map<std::string, std::string> *shownBy) {
  std::string text;
  for (const Failure &failure : unit.failures) {
    std::vector<Fact> facts = explain(results, unit, failure);
    for (Fact &fact : facts)
      if (fact.name != "replay")
        fact.text = abridged(fact.text, widestFact);
    if (shownBy && failure.place.line && failure.steps.empty())
      if (const auto [first, isNew] =
              shownBy->try_emplace(shortPlace(failure.place) + describe(failure), unit.name);
          !isNew)
        facts = {{"as in", first->second}};
    text += headline("FAILURE", failure.place, describe(failure)) + toLines(facts, "    ");
  }
  return text;
}

std::string survivorList(const UnitReport &unit) {
  std::string text;
  for (const model::Mutant &mutant : unit.mutants)
    if (mutant.status == model::Mutant::Status::Survived)
      text += headline("survived", mutant.place, "a mutant") + "    - " + abridged(mutant.before) +
              "\n" + (mutant.after.empty() ? "" : "    + " + abridged(mutant.after) + "\n");
  return text;
}

/// The mutation score, and the failures that are no news.
std::string suiteLines(const Report &report) {
  using Status = model::Mutant::Status;
  const std::vector<model::Mutant> mutants = mutantsOf(report);
  const auto count = [&](Status status) -> std::size_t {
    return std::ranges::count(mutants, status, &model::Mutant::status);
  };
  std::string text;
  if (!mutants.empty())
    text = fmt::format("{}: {} killed ({}%), {} survived, {} not run.\n",
                       counted(mutants.size(), "mutant"), count(Status::Killed),
                       100 * count(Status::Killed) / mutants.size(), count(Status::Survived),
                       count(Status::NotRun));
  std::size_t known = 0, changed = 0;
  for (const UnitReport &unit : report.units) {
    known += unit.knownFailures.size();
    changed += std::ranges::count(unit.failures, model::FailureKind::Changed, &Failure::kind);
    for (const std::string &note : unit.notes)
      if (note.starts_with(model::knownFailureNote))
        text += unit.name + ": " + note + ".\n";
  }
  if (known)
    text += counted(known, "known failure") + ".\n";
  if (changed)
    text += counted(changed, "stored test") +
            " changed; if that is meant, 'rbt accept' takes the new outcomes.\n";
  return text;
}

std::string noteLines(const UnitReport &unit) {
  std::string text;
  for (const std::string &note : unit.notes)
    text += "  note: " + note + "\n";
  for (const std::string &error : unit.internalErrors)
    text += "  fault in rbt itself: " + error + "\n";
  return text;
}

std::string unitHeading(const UnitReport &unit) {
  const std::string where = unit.place.file.empty() ? "" : " (" + shortPlace(unit.place) + ")";
  return unit.name + where + " " + describeResult(unit) + "\n";
}

std::string unitSection(const Results &results, const Obstacles &obstacles, const UnitReport &unit,
                        bool brief, const std::string &failures) {
  std::string body;
  if (unit.sequences)
    body += sequenceLines(results.probes, unit, brief);
  if (!brief && !unit.comment.empty())
    body += toLines({{"comment", unit.comment}}, "  ");
  if (!brief)
    body += testList(unit) + (unit.isInternal ? "" : coverageLists(unit));
  body += failures;
  for (const Failure &known : unit.knownFailures)
    body += headline("known", known.place, describe(known) + " (" + known.known + ")");
  if (!brief)
    body += survivorList(unit);
  for (const Gap &gap : unit.gaps)
    body += headline("gap", gap.place, describe(gap));
  for (const Assumption &assumption : unit.assumptions)
    body += headline("assumed", assumption.place, describe(assumption));
  if (!brief && !unit.isInternal)
    body += operationList(unit);
  for (const GoalStatus status : {GoalStatus::Open, GoalStatus::Infeasible, GoalStatus::Justified})
    body += unit.isInternal ? "" : goalsWith(status, unit, brief, &obstacles);
  if (!unit.stubs.empty())
    body += "  stubs: " + llvm::join(unit.stubs, ", ") + "\n";
  body += noteLines(unit);
  if (body.empty() && unit.reason.empty())
    return "";
  return unitHeading(unit) + body + "\n";
}

std::vector<const UnitReport *> publicUnits(const Report &report) {
  std::vector<const UnitReport *> units;
  for (const UnitReport &unit : report.units)
    if (!unit.isInternal)
      units.push_back(&unit);
  return units;
}

std::string internalUnitsLine(const Report &report) {
  std::size_t units = 0, tests = 0;
  std::vector<std::string> wentWrong;
  for (const UnitReport &unit : report.units)
    if (unit.isInternal) {
      ++units;
      tests += unit.tests.size();
      if (llvm::any_of(unit.notes, [](llvm::StringRef note) {
            return note.starts_with(model::directCallNote);
          }))
        wentWrong.push_back(unit.name);
    }
  if (!units)
    return "";
  std::string text = fmt::format("{}, called only for goals that the others leave open, with {}.\n",
                                 counted(units, "internal unit"), counted(tests, "test"));
  if (!wentWrong.empty())
    text += fmt::format(
        "Direct calls went wrong in {}: {}{}. If users may call one, name it with --api.\n",
        wentWrong.size(), llvm::join(llvm::ArrayRef(wentWrong).take_front(briefListLength), ", "),
        wentWrong.size() > briefListLength ? ", …" : "");
  return text;
}

Row unitRow(const UnitReport &unit) {
  Row row = {unit.name, resultOf(unit), unlessZero(unit.tests.size())};
  for (const CountedKind &each : countedKinds)
    row.push_back(fraction(unit.count(each.kind)));
  llvm::append_values(row, unit.sequences ? totalOf(*unit.sequences) : "",
                      unlessZero(unit.gaps.size()), unlessZero(unit.failures.size()));
  return row;
}

std::string unitSummary(const Results &results) {
  if (results.report.units.empty())
    return "";
  Totals totals = totalsOf(results);
  std::vector<Row> rows = {{"unit", "result", "tests"}};
  Row whole = {"all, each goal once", "", ""};
  for (const CountedKind &each : countedKinds) {
    rows[0].emplace_back(each.title);
    whole.push_back(fraction(totals.byKind[each.kind]));
  }
  llvm::append_values(rows[0], "sequences", "gaps", "failures");
  whole.resize(rows[0].size());
  Counts shown = totals.all;
  for (const UnitReport *unit : publicUnits(results.report)) {
    rows.push_back(unitRow(*unit));
    add(shown, countedGoals(*unit));
  }
  if (results.report.units.size() > 1 && totals.all.total)
    rows.push_back(std::move(whole));
  return tabulate(rows, "", true) +
         (shown.infeasible || shown.justified ? "(+N: infeasible or justified)\n" : "") +
         internalUnitsLine(results.report) + "\n";
}

std::string requirementSection(const Report &report, bool brief) {
  const std::vector<Trace> traces = tracesOf(report);
  std::string text;
  std::vector<std::string> untested;
  for (const Trace &trace : traces) {
    if (trace.tests.empty())
      untested.push_back(trace.id);
    std::vector<Fact> facts;
    for (const auto &[unit, goal] : trace.scenarios)
      facts.push_back({unit->name, fmt::format("{}, {}", describe(*goal), nameOf(goal->status))});
    if (!trace.tests.empty())
      facts.push_back({"tests", llvm::join(llvm::make_first_range(trace.tests), ", ")});
    for (const auto &[file, lines] : trace.lines)
      facts.push_back({"code", shortPath(file) + ":" + rangesOf(lines)});
    if (!brief)
      text += fmt::format("{} ({}) {}\n{}\n", trace.id, shortPlace(trace.place), trace.status(),
                          toLines(facts, "  "));
  }
  if (!traces.empty())
    text += counted(traces.size(), "requirement") +
            (untested.empty() ? ", each with a test.\n"
                              : "; no test for " + llvm::join(untested, ", ") + ".\n");
  return text;
}

std::string fileSections(const Coverage &coverage, bool brief) {
  std::string text;
  std::vector<Row> rows = {{"file", "functions", "statements", "branches"}};
  for (const auto &[path, file] : coverage) {
    if (const std::string open = goalsWith(GoalStatus::Open, {.goals = file.goals}, brief);
        !open.empty())
      text += shortPath(path) + "\n" + open + "\n";
    rows.push_back({shortPath(path), fraction(file.functions), fraction(file.statements),
                    fraction(file.branches)});
  }
  return text + tabulate(rows, "", true) + "\n";
}

std::string unprobedSection(const std::vector<Unprobed> &unprobed, bool brief) {
  if (unprobed.empty())
    return "";
  if (brief)
    return counted(unprobed.size(), "piece") + " of code not probed; rbt-report lists why\n\n";
  std::map<std::string, std::vector<std::string>> placesByReason;
  for (const Unprobed &piece : unprobed)
    placesByReason[piece.reason].push_back(shortPlace(piece.place));
  std::string text = "Code without probes\n";
  for (const auto &[reason, places] : placesByReason) {
    text += "  " + reason + "\n    " +
            llvm::join(llvm::ArrayRef(places).take_front(briefListLength), "\n    ") + "\n";
    if (places.size() > briefListLength)
      text += fmt::format("    and {} more, which the HTML report lists\n",
                          places.size() - briefListLength);
  }
  return text + "\n";
}

/// Units that have not failed come first, and only while they are few.
std::string briefSections(const Results &results, const Obstacles &obstacles) {
  std::vector<std::string> sections;
  for (const UnitReport &unit : results.report.units)
    if (const std::string section = unitSection(results, obstacles, unit, true, "");
        unit.failures.empty() && !section.empty() &&
        (!unit.isInternal || !unit.internalErrors.empty()))
      sections.push_back(section);
  if (sections.size() <= mostBriefSections)
    return llvm::join(sections, "");
  return fmt::format("There is more on {} units than the table has: see rbt-report {}, also with "
                     "--format html.\n\n",
                     sections.size(), shortPath(results.folderOfUnit.begin()->second));
}

std::string obstacleSection(const Obstacles &obstacles) {
  std::string text;
  for (const Obstacle &obstacle :
       llvm::ArrayRef(obstacles.ranked()).take_front(mostRankedObstacles))
    text += headline("at", obstacle.goal.place, describe(obstacle.goal)) +
            toLines(obstacle.facts(), "    ");
  return obstacles.ranked().size() < 2 ? "" : "What keeps most open\n" + text + "\n";
}

bool isTooLargeForBrief(const Report &report) {
  const std::vector<const UnitReport *> units = publicUnits(report);
  return units.size() > mostBriefUnits ||
         std::cmp_greater(llvm::count_if(units, [](auto *unit) { return !unit->hasContract; }),
                          mostBriefUnitsOfLibrary);
}

std::string longerText(const Results &results, bool brief) {
  const Obstacles obstacles(results);
  std::string text = brief ? provenanceLine(results) + "\n\n" + briefSections(results, obstacles)
                           : "What was tested\n" + toLines(provenanceOf(results), "  ") + "\n";
  std::string failed;
  std::map<std::string, std::string> shownBy;
  for (const UnitReport &unit : results.report.units)
    if (!brief)
      text += unitSection(results, obstacles, unit, brief, failureLines(results, unit, nullptr));
    else if (!unit.failures.empty())
      failed += unitSection(results, obstacles, unit, brief, failureLines(results, unit, &shownBy));
  text +=
      unprobedSection(results.probes.unprobed, brief) + (brief ? "" : obstacleSection(obstacles));
  text += results.measured ? fileSections(coverageByFile(results), brief) : unitSummary(results);
  text += failed;
  for (const std::string &note : results.report.notes)
    text += "note: " + note + "\n";
  return text;
}

} // namespace

std::string toText(const Results &results, bool brief) {
  std::string text =
      brief && isTooLargeForBrief(results.report) ? toDigest(results) : longerText(results, brief);
  text += requirementSection(results.report, brief) + suiteLines(results.report);
  if (const OperationCounts counts = countOperations(operationsOf(results.report)); counts.total)
    text += describe(counts) + ".\n";
  return printable(text + verdictOf(results) + "\n");
}

} // namespace rbt::report

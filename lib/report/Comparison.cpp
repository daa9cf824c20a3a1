// What a run gained and lost against an earlier one. Lines move when code is edited, so goals are
// matched by their keys, and failures by their kinds and clauses.
#include "Coverage.h"
#include "Wording.h"
#include "Writers.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace rbt::report {
namespace {

using namespace model;

struct Changes {
  std::string text;
  std::size_t gained = 0;
  std::size_t lost = 0;
  std::size_t newOpen = 0;
  std::size_t newFailures = 0;
  std::size_t mended = 0;
};

/// The units by name; for a measured program its functions, with keys made for their goals.
std::map<std::string, UnitReport> comparableUnits(const Results &results) {
  std::map<std::string, UnitReport> units;
  for (const UnitReport &unit : results.report.units)
    units.emplace(unit.name, unit);
  if (!results.measured)
    return units;
  std::map<std::string, std::size_t> seen;
  for (auto &[path, file] : coverageByFile(results))
    for (Goal &goal : file.goals) {
      const Body &body = results.probes.bodies[results.probes.probes[goal.probe].body];
      const std::string name = body.name + " in " + llvm::sys::path::filename(path).str();
      goal.key = describe(goal) + std::to_string(seen[name + describe(goal)]++);
      units[name].goals.push_back(goal);
    }
  return units;
}

std::string changeLine(const char *word, const Place &place, const std::string &text) {
  return fmt::format("  {:<11} {}: {}\n", word, shortPlace(place), text);
}

std::string compareGoals(const UnitReport &before, const UnitReport &after, Changes &changes) {
  std::map<std::pair<GoalKind, std::string>, bool> wasOpen;
  for (const Goal &goal : before.goals)
    wasOpen[{goal.kind, goal.key}] = goal.status == GoalStatus::Open;
  std::string text;
  for (const Goal &goal : after.goals) {
    const auto earlier = wasOpen.find({goal.kind, goal.key});
    const bool isOpen = goal.status == GoalStatus::Open;
    const bool isNew = earlier == wasOpen.end();
    if (!isCounted(goal.kind) || isOpen == (!isNew && earlier->second))
      continue;
    ++(isNew ? changes.newOpen : isOpen ? changes.lost : changes.gained);
    const std::string how = isOpen ? "" : " (" + nameOf(goal.status) + ")";
    text += changeLine(isNew    ? "new, open"
                       : isOpen ? "lost"
                                : "gained",
                       goal.place, describe(goal) + how);
  }
  return text;
}

std::string failuresOnlyIn(const UnitReport &unit, const UnitReport &other, const char *word,
                           std::size_t &count) {
  std::string text;
  for (const Failure &failure : unit.failures)
    if (llvm::none_of(other.failures,
                      [&](const Failure &known) { return describe(known) == describe(failure); })) {
      ++count;
      text += changeLine(word, failure.place, describe(failure));
    }
  return text;
}

void compareUnit(const std::string &name, const UnitReport *before, const UnitReport *after,
                 Changes &changes) {
  if (!after || (after->stop == Stop::Skipped && before && before->stop != Stop::Skipped)) {
    const Counts counts = countedGoals(*before);
    changes.lost += counts.total - counts.open();
    changes.text += fmt::format("{}\n  no longer run, which loses {}\n", name,
                                counted(counts.total - counts.open(), "goal"));
    return;
  }
  const UnitReport none;
  const UnitReport &earlier = before ? *before : none;
  std::string text = before ? "" : "  new unit\n";
  text += failuresOnlyIn(*after, earlier, "new failure", changes.newFailures);
  text += failuresOnlyIn(earlier, *after, "not found", changes.mended);
  text += compareGoals(earlier, *after, changes);
  if (!text.empty())
    changes.text += name + "\n" + text;
}

} // namespace

std::string toComparison(const Results &before, const Results &after) {
  if (before.measured != after.measured)
    throw InputError("the counts of a --keep-main target compare only with other such counts");
  const std::map<std::string, UnitReport> earlier = comparableUnits(before);
  const std::map<std::string, UnitReport> later = comparableUnits(after);
  Changes changes;
  for (const auto &[name, unit] : later)
    compareUnit(name, earlier.contains(name) ? &earlier.at(name) : nullptr, &unit, changes);
  for (const auto &[name, unit] : earlier)
    if (!later.contains(name))
      compareUnit(name, &unit, nullptr, changes);
  return printable(fmt::format("{}Goals: {} gained, {} lost, {} new and open. "
                               "Failures: {} new, {} no longer found.\n",
                               changes.text, changes.gained, changes.lost, changes.newOpen,
                               changes.newFailures, changes.mended));
}

} // namespace rbt::report

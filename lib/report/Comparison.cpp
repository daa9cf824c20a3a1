// What a run gained and lost against an earlier one. Lines move when code is edited, so goals are
// matched by their keys, and failures by their kinds, clauses and functions. Either may have moved
// to another unit.
#include "Coverage.h"
#include "Totals.h"
#include "Wording.h"
#include "Writers.h"
#include "rbt/model/Causes.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include <set>

namespace rbt::report {
namespace {

using namespace model;

/// What is compared of one run. Each goal and each cause is in it once, under some unit's name.
struct Outcome {
  template <class T> struct Listed {
    std::string unit;
    std::string key;
    T what;
  };
  std::vector<Listed<Goal>> goals;
  std::vector<Listed<Failure>> failures;
  /// The public ones, and whether they were searched. For a measured program, its functions.
  std::map<std::string, bool> units;
};

std::string functionOf(const Body &body) {
  return body.name + " in " + llvm::sys::path::filename(body.place.file).str();
}

Outcome outcomeOfCounts(const Results &results) {
  Outcome outcome;
  std::map<std::string, std::size_t> seen;
  for (auto &[path, file] : coverageByFile(results))
    for (const Goal &goal : file.goals) {
      const std::string name =
          functionOf(results.probes.bodies[results.probes.probes[goal.probe].body]);
      const std::string key = name + describe(goal);
      outcome.goals.push_back({name, key + std::to_string(seen[key]++), goal});
      outcome.units[name] = true;
    }
  return outcome;
}

std::string causeOf(const Results &results, const UnitReport &unit, const Failure &failure) {
  const auto body = llvm::find_if(results.probes.bodies,
                                  [&](const Body &each) { return holds(each, failure.place); });
  return describe(failure) + (body == results.probes.bodies.end() ? unit.name : functionOf(*body));
}

Outcome outcomeOfSearch(const Results &results) {
  Outcome outcome;
  for (const auto &[goal, unit, wasSearched] : goalsOnce(results))
    if (wasSearched)
      outcome.goals.push_back({unit->name, goal.key, goal});
  std::set<std::string> causes;
  for (const UnitReport &unit : results.report.units) {
    if (!unit.isInternal)
      outcome.units[unit.name] = unit.stop != Stop::Skipped;
    for (const Failure &failure : unit.failures)
      if (const std::string cause = causeOf(results, unit, failure);
          causes.insert(cause + toString(failure.place)).second)
        outcome.failures.push_back({unit.name, cause, failure});
  }
  return outcome;
}

class Comparer {
public:
  Comparer(const Outcome &before, const Outcome &after) : before(before), after(after) {}

  std::string text() {
    for (const auto &[name, wasSearched] : after.units)
      if (!before.units.contains(name))
        changes[name] = "  new unit\n";
    const std::size_t newFailures = listFailures(after, before, "new failure");
    const std::size_t mended = listFailures(before, after, "not found");
    compareGoals();
    listDroppedUnits();
    std::string text;
    for (const auto &[name, lines] : changes)
      text += name + "\n" + lines;
    return fmt::format("{}Goals: {} gained, {} lost, {} new and open. "
                       "Failures: {} new, {} no longer found.\n",
                       text, gained, lost, newOpen, newFailures, mended);
  }

private:
  void list(const std::string &unit, const char *word, const Place &place,
            const std::string &text) {
    changes[unit] += fmt::format("  {:<11} {}: {}\n", word, shortPlace(place), text);
  }

  bool isDropped(const std::string &unit) const {
    const auto then = before.units.find(unit);
    const auto now = after.units.find(unit);
    return then != before.units.end() &&
           (now == after.units.end() || (then->second && !now->second));
  }

  /// Those of `one` that `other` lacks.
  std::size_t listFailures(const Outcome &one, const Outcome &other, const char *word) {
    std::size_t count = 0;
    for (const auto &[unit, key, failure] : one.failures)
      if (!isDropped(unit) &&
          !std::ranges::count(other.failures, key, &Outcome::Listed<Failure>::key)) {
        ++count;
        list(unit, word, failure.place, describe(failure));
      }
    return count;
  }

  void compareGoals() {
    std::map<std::string, bool> wasOpen;
    for (const auto &[unit, key, goal] : before.goals)
      wasOpen[key] = goal.status == GoalStatus::Open;
    for (const auto &[unit, key, goal] : after.goals) {
      const auto earlier = wasOpen.find(key);
      const bool isOpen = goal.status == GoalStatus::Open;
      const bool isNew = earlier == wasOpen.end();
      if (isOpen == (!isNew && earlier->second))
        continue;
      ++(isNew ? newOpen : isOpen ? lost : gained);
      const char *word = isNew ? "new, open" : isOpen ? "lost" : "gained";
      list(unit, word, goal.place,
           describe(goal) + (isOpen ? "" : " (" + nameOf(goal.status) + ")"));
    }
  }

  void listDroppedUnits() {
    std::set<std::string> remaining;
    for (const auto &each : after.goals)
      remaining.insert(each.key);
    std::map<std::string, std::size_t> losses;
    for (const auto &[unit, key, goal] : before.goals)
      losses[unit] += goal.status != GoalStatus::Open && !remaining.contains(key);
    for (const auto &[name, wasSearched] : before.units)
      if (isDropped(name)) {
        lost += losses[name];
        changes[name] += "  no longer run, which loses " + counted(losses[name], "goal") + "\n";
      }
  }

  const Outcome &before;
  const Outcome &after;
  /// By unit.
  std::map<std::string, std::string> changes;
  std::size_t gained = 0;
  std::size_t lost = 0;
  std::size_t newOpen = 0;
};

} // namespace

std::string toComparison(const Results &before, const Results &after) {
  if (before.measured != after.measured)
    throw InputError("the counts of a --keep-main target compare only with other such counts");
  const auto outcome = before.measured ? outcomeOfCounts : outcomeOfSearch;
  return printable(Comparer(outcome(before), outcome(after)).text());
}

} // namespace rbt::report

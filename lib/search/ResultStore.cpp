#include "ResultStore.h"

#include "library/Causes.h"
#include "library/Settlement.h"
#include "rbt/model/Installation.h"
#include "rbt/model/StoredValue.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

namespace rbt::search {
namespace {

/// With thousands of units the files are large, so writing gets a fixed share of the time.
constexpr double pausePerSecondOfWriting = 50;
constexpr double shortestPause = 0.5;
/// Until it has been measured.
constexpr double usualSecondsPerGoal = 2e-5;
constexpr std::size_t fewestGoalsToMeasure = 1000;
constexpr double marginForSaving = 1.5;

constexpr const char *misfitsFile = "set-aside.json";

model::Suite suiteIfAny(const std::string &path) {
  return llvm::sys::fs::exists(path) ? model::loadSuite(path) : model::Suite();
}

/// A unit's name has its parameters' types only while it has overloads, so its tests follow it to
/// the one unit of that function which has none and fits most of them.
model::Suite underPresentNames(model::Suite suite, const Target &target) {
  for (model::UnitSuite &stored : suite.units) {
    if (target.unitNamed(stored.unit))
      continue;
    std::multimap<std::ptrdiff_t, const model::Unit *, std::greater<>> heirs;
    for (const model::Unit &unit : target.units.units)
      if (unit.function != model::noId &&
          llvm::StringRef(stored.unit).split('(').first ==
              target.program.functions[unit.function].name &&
          (unit.name.find('(') == std::string::npos ||
           stored.unit.find('(') == std::string::npos) &&
          !std::ranges::count(suite.units, unit.name, &model::UnitSuite::unit))
        heirs.emplace(llvm::count_if(stored.tests,
                                     [&](const model::Test &test) {
                                       const model::StoredValue input = model::readStored(
                                           target.units.shapes, unit.input, test.inputs);
                                       return input.misfit.empty() && input.absent.empty();
                                     }),
                      &unit);
    if (!heirs.empty() && heirs.begin()->first > 0 && heirs.count(heirs.begin()->first) == 1)
      stored.unit = heirs.begin()->second->name;
  }
  return suite;
}

/// Adds those of `more` whose inputs are new, under names of their own.
void addTests(std::vector<model::Test> &tests, const std::vector<model::Test> &more) {
  UniqueNames names;
  std::set<std::string> inputs;
  const auto isNew = [&](const model::Test &test) {
    std::string text;
    for (const model::ShownValue &input : test.inputs)
      text += input.name + '\0' + input.json + '\0';
    return inputs.insert(std::move(text)).second;
  };
  for (const model::Test &test : tests) {
    names.take(test.name);
    isNew(test);
  }
  for (const model::Test &test : more)
    if (isNew(test))
      tests.emplace_back(test).name = names.take(test.name);
}

std::string budgetOf(const Options &options) {
  std::string words;
  if (options.totalSeconds)
    words += fmt::format(" --budget {}", *options.totalSeconds);
  if (options.seconds)
    words += fmt::format(" --time {}", *options.seconds);
  if (options.runs)
    words += fmt::format(" --runs {}", *options.runs);
  return words.empty() ? "the default budget" : words.substr(1);
}

using Proofs = decltype(model::UnitSuite::proved);

Proofs proofsOf(const model::UnitReport &unit) {
  Proofs proofs;
  for (const model::Goal &goal : unit.goals)
    if (goal.status == model::GoalStatus::Infeasible && goal.proof && !goal.key.empty())
      proofs[goal.key] = goal.proof->assumptions;
  return proofs;
}

void addToFile(const std::string &path,
               const std::map<std::string, std::vector<model::Test>> &testsByUnit) {
  model::Suite suite = suiteIfAny(path);
  for (const auto &[unit, tests] : testsByUnit) {
    if (const auto known = std::ranges::find(suite.units, unit, &model::UnitSuite::unit);
        known != suite.units.end())
      addTests(known->tests, tests);
    else
      suite.units.push_back({unit, tests});
  }
  model::saveSuite(path, suite);
}

} // namespace

ResultStore::ResultStore(const Options &options, const Target &target)
    : options(options), target(target),
      earlier(underPresentNames(suiteIfAny(options.out.suite()), target)),
      leftOut(leftOutUnits(options, target, earlier)), secondsPerGoal(usualSecondsPerGoal) {}

const model::UnitSuite *ResultStore::storedSuite(const std::string &unit) const {
  const auto found = std::ranges::find(earlier.units, unit, &model::UnitSuite::unit);
  return found == earlier.units.end() ? nullptr : &*found;
}

std::vector<model::Test> ResultStore::storedTests(const model::Unit &unit) const {
  const model::UnitSuite *stored = storedSuite(unit.name);
  if (!stored || options.fresh)
    return {};
  std::vector<model::Test> tests = stored->tests;
  for (const model::Test &test : stored->tests)
    if (auto inputs = model::namedByPosition(target.units.shapes, unit.input, test.inputs))
      tests.emplace_back(test).inputs = std::move(*inputs);
  return tests;
}

void ResultStore::setAsideMisfits(const model::Unit &unit, model::UnitReport &report) {
  std::vector<model::Test> found;
  for (const model::Test &test : storedTests(unit))
    if (const std::string misfit =
            model::readStored(target.units.shapes, unit.input, test.inputs).misfit;
        !misfit.empty()) {
      found.push_back(test);
      std::string note = fmt::format("the stored test {} no longer fits, since {}; it is now in {}",
                                     test.name, misfit, misfitsFile);
      if (!llvm::is_contained(report.notes, note))
        report.notes.push_back(std::move(note));
    }
  if (!found.empty())
    addTests(misfits[unit.name], found);
}

void ResultStore::update(std::uint32_t unitIndex, UnitResult result, bool isWhole) {
  if (isWhole)
    wholeUnits.insert(unitIndex);
  if (!result.report.tests.empty())
    setAsideMisfits(target.units.units[unitIndex], result.report);
  for (model::Failure &failure : result.report.failures)
    for (const model::Failure &before : leftOut.sharedFailures)
      if (haveSameCauseAcrossUnits(target.probes, before, failure))
        llvm::append_range(failure.alsoIn, before.alsoIn);
  units[unitIndex] = std::move(result);
  const Clock::time_point start = Clock::now();
  if (start < nextSave)
    return;
  save(report(true));
  const double seconds = Seconds(Clock::now() - start).count();
  nextSave = after(shortestPause + seconds * pausePerSecondOfWriting);
  if (goalCount() >= fewestGoalsToMeasure)
    secondsPerGoal = seconds / static_cast<double>(goalCount());
}

void ResultStore::addEffort(std::uint32_t unitIndex, std::uint64_t executions, double seconds) {
  model::UnitReport &report = units.at(unitIndex).report;
  report.executions += executions;
  report.seconds += seconds;
}

std::size_t ResultStore::goalCount() const {
  std::size_t count = 0;
  for (const auto &[index, result] : units)
    count += result.report.goals.size();
  for (const UnitResult &result : leftOut.units)
    count += result.report.goals.size();
  return count;
}

double ResultStore::secondsToSave(std::size_t leastGoals) const {
  return marginForSaving * secondsPerGoal * static_cast<double>(std::max(goalCount(), leastGoals));
}

void ResultStore::enterLeftOut(Ledger &ledger) const {
  const auto indexOf = [&](const std::string &name) -> std::uint32_t {
    const model::Unit *unit = target.unitNamed(name);
    return unit ? unit - target.units.units.data() : model::noId;
  };
  std::set<std::string> names;
  for (const UnitResult &result : leftOut.units)
    if (names.insert(result.report.name); indexOf(result.report.name) != model::noId)
      ledger.enter(indexOf(result.report.name), {.shown = result.shown});
  for (const UnitResult &result : leftOut.units)
    for (const model::Goal &goal : result.report.goals)
      if (indexOf(goal.coveredBy) != model::noId && !names.contains(goal.coveredBy) &&
          goal.probe < target.probes.probes.size())
        ledger.oblige(indexOf(goal.coveredBy), goal.probe);
}

model::Report ResultStore::report(bool interrupted) const {
  model::Report report{.seed = options.seed,
                       .shard = options.shard,
                       .shards = options.shards,
                       .interrupted = interrupted,
                       .version = model::version(),
                       .budget = budgetOf(options)};
  std::vector<UnitResult> results;
  llvm::append_range(results, llvm::make_second_range(units));
  llvm::append_range(results, leftOut.units);
  report.units = settle(target, std::move(results));
  for (const model::UnitSuite &stored : earlier.units)
    if (!target.unitNamed(stored.unit) && target.program.settings.unitGlobs.empty() &&
        !stored.tests.empty())
      report.notes.push_back(fmt::format("the stored tests of {} did not run, as it is no longer a "
                                         "unit; name it to 'rbt accept' to remove them",
                                         stored.unit));
  return report;
}

std::vector<model::Test> ResultStore::testsToKeep(const model::UnitReport &settled) const {
  const model::UnitSuite *stored = storedSuite(settled.name);
  const model::Unit *unit = target.unitNamed(settled.name);
  if (!stored || !unit)
    return stored ? stored->tests : settled.tests;
  const auto index = static_cast<std::uint32_t>(unit - target.units.units.data());
  const auto ran = units.find(index);
  if (ran == units.end()) {
    const auto before = std::ranges::find(leftOut.units, settled.name,
                                          [](const UnitResult &each) { return each.report.name; });
    std::vector<model::Test> tests = stored->tests;
    // Another unit may have taken over a failure of its.
    for (const model::Failure &failure : before->report.failures)
      if (!std::ranges::count(settled.failures, failure.test, &model::Failure::test))
        std::erase_if(tests, [&](const model::Test &test) { return test.name == failure.test; });
    return tests;
  }
  const bool isWhole = wholeUnits.contains(index);
  if (ran->second.report.tests.empty() && !(unit->isInternal && isWhole))
    return stored->tests;
  std::vector<model::Test> tests = settled.tests;
  // One that fails now is to pass again when the code is mended, or to go by `rbt accept`.
  for (const model::Test &test : stored->tests)
    if (sinceEarlier.keepsTests && !settled.hasContract &&
        unit->kind == model::UnitKind::Function &&
        !std::ranges::count(tests, test.name, &model::Test::name) &&
        test.verdict == model::Verdict::Recorded)
      tests.push_back(test);
  // A search that was cut short may not have tried what failed before.
  if (!isWhole && !options.fresh && !unit->isInternal) {
    std::vector<model::Test> failing = stored->tests;
    std::erase_if(failing, [](const model::Test &test) { return !test.failure; });
    addTests(tests, failing);
  }
  return tests;
}

void ResultStore::save(model::Report report) const {
  std::map<std::string, std::vector<model::Test>> tests;
  std::map<std::string, Proofs> proofs;
  for (const model::UnitSuite &stored : earlier.units)
    tests[stored.unit] = stored.tests;
  for (const model::UnitReport &unit : report.units)
    tests[unit.name] = testsToKeep(unit);
  // What a part of a search has left out is still due for the next one.
  const bool isWhole =
      !report.interrupted && options.unitGlobs.empty() && target.program.settings.unitGlobs.empty();
  model::Suite suite{.settings = isWhole                    ? sinceEarlier.settings
                                 : earlier.settings.empty() ? "unfinished"
                                                            : earlier.settings,
                     .code = isWhole ? sinceEarlier.code : earlier.code};
  for (const model::UnitSuite &stored :
       isWhole ? std::span<const model::UnitSuite>() : earlier.units)
    proofs[stored.unit] = stored.proved;
  for (const model::UnitReport &unit : report.units)
    if (isWhole && storesProofs)
      proofs[unit.name] = proofsOf(unit);
  std::map<std::string, std::size_t> positions;
  for (const auto &[index, unit] : llvm::enumerate(target.units.units)) {
    positions[unit.name] = index + 1;
    std::ranges::sort(tests[unit.name], {}, &model::Test::name);
    if (!tests[unit.name].empty() || !proofs[unit.name].empty())
      suite.units.push_back({unit.name, std::move(tests[unit.name]), std::move(proofs[unit.name])});
  }
  // A unit that this target lacks may be in the next one.
  for (const model::UnitSuite &stored : earlier.units)
    if (!positions.contains(stored.unit))
      suite.units.push_back(stored);
  std::ranges::sort(suite.units, {}, &model::UnitSuite::unit);
  std::ranges::sort(report.units, {}, [&](const model::UnitReport &unit) {
    return std::tie(positions[unit.name], unit.name);
  });
  if (!misfits.empty())
    addToFile(options.out.root + "/" + misfitsFile, misfits);
  model::saveSuite(options.out.suite(), suite);
  model::saveReport(options.out.report(), report);
}

} // namespace rbt::search

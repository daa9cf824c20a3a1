#include "rbt/search/Search.h"

#include "ResultStore.h"
#include "Samples.h"
#include "Schedule.h"
#include "UnitKinds.h"
#include "sequences/Sequences.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Threading.h>

#include <future>
#include <mutex>

namespace rbt::search {
namespace {

/// For confirming and shrinking, beyond a visit's own seconds.
constexpr double shareOfOvertime = 0.2;
constexpr double usualOvertime = 0.1;

UnitResult skipped(UnitResult result, std::string reason) {
  result.report.stop = model::Stop::Skipped;
  result.report.reason = std::move(reason);
  return result;
}

/// None where each unit has a budget of its own, and the default total leaves room for those.
std::optional<Schedule::Limits> sharedLimits(const Options &options, std::size_t units,
                                             std::size_t jobs) {
  const bool hasOwn = options.seconds || options.runs;
  if (options.totalSeconds)
    return {{*options.totalSeconds, jobs, options.seconds, !hasOwn}};
  if (hasOwn || static_cast<double>(units) * defaultUnitSeconds <=
                    defaultTotalSeconds * static_cast<double>(jobs))
    return std::nullopt;
  return {{defaultTotalSeconds, jobs, defaultUnitSeconds}};
}

/// A later visit starts from the tests of the one before, but may lack the time for its proofs.
UnitResult afterRevisit(UnitResult first, UnitResult second) {
  model::UnitReport &earlier = first.report;
  model::UnitReport &later = second.report;
  for (model::CoveragePoint point : later.progress)
    if (earlier.progress.empty() || point.covered > earlier.progress.back().covered)
      earlier.progress.push_back(
          {point.seconds + earlier.seconds, point.executions + earlier.executions, point.covered});
  for (const auto &[before, now] : llvm::zip(earlier.goals, later.goals))
    if (before.status == model::GoalStatus::Covered && now.status == before.status)
      std::tie(now.wonBy, now.wonAfter) = std::tie(before.wonBy, before.wonAfter);
    else if (now.status == model::GoalStatus::Covered)
      now.wonAfter += earlier.executions;
  earlier.seconds = later.seconds += earlier.seconds;
  earlier.executions = later.executions += earlier.executions;
  later.progress = earlier.progress;
  const auto meritOf = [](const model::UnitReport &report) {
    return std::tuple(report.stop != model::Stop::Skipped, report.failures.size(),
                      -llvm::count_if(report.goals, keepsUnitOpen));
  };
  return meritOf(later) >= meritOf(earlier) ? std::move(second) : std::move(first);
}

class Run {
public:
  Run(const Options &options, const Observer &observer, const std::atomic<bool> &interrupted)
      : options(options), observer(observer), interrupted(interrupted), target(options.out),
        store(options, target) {
    if (!options.justificationsPath.empty())
      justifications = model::loadJustifications(options.justificationsPath);
    std::size_t position = 0;
    for (const std::uint32_t index : target.unitsMatching(options.unitGlobs))
      if (position++ % options.shards == options.shard - 1)
        chosen.push_back(index);
    for (const std::string &folder : options.corpora)
      samples.addFolder(folder);
    givenSamples = samples.all().size();
  }

  model::Report finish() {
    const std::size_t jobs = llvm::hardware_concurrency(options.jobs).compute_thread_count();
    const std::optional<Schedule::Limits> limits = sharedLimits(options, chosen.size(), jobs);
    if (limits) {
      schedule.emplace(chosen.size(), *limits);
      // If time runs out it is the small that miss their turn, and the large have the most to
      // share.
      std::ranges::sort(chosen, std::greater(), [&](std::uint32_t index) {
        return std::pair(target.units.units[index].goalBodies.size(), ~index);
      });
    }
    std::ranges::sort(chosen, {}, [&, order = chosen](std::uint32_t index) {
      return std::pair(target.units.units[index].isInternal, std::ranges::find(order, index));
    });
    ledger.emplace(target, chosen, false);
    store.enterLeftOut(*ledger);
    if (observer.started)
      observer.started(chosen.size(), limits ? std::optional(limits->seconds) : std::nullopt);
    std::vector<std::future<void>> workers(std::min(jobs, chosen.size()));
    for (std::future<void> &worker : workers)
      worker = std::async(std::launch::async, [&] {
        // When one worker ends in an error, the others take no further unit.
        auto stopOthers = llvm::make_scope_exit([&] { hasFailed = true; });
        while (const std::optional<Schedule::Visit> visit = nextVisit())
          pay(*visit);
        stopOthers.release();
      });
    for (std::future<void> &worker : workers)
      worker.get();
    model::Report report = store.report(interrupted);
    const auto firstLeftOut = report.units.begin() + store.unitsTaken();
    std::vector<model::UnitReport> leftOut(std::move_iterator(firstLeftOut),
                                           std::move_iterator(report.units.end()));
    report.units.erase(firstLeftOut, report.units.end());
    model::justify(justifications, target.keys, report);
    linkHistories(target, report);
    for (const model::UnitReport &unit : report.units)
      if (!told.contains(unit.name))
        tellFinished(unit);
    model::Report whole = report;
    llvm::append_range(whole.units, leftOut);
    store.save(std::move(whole));
    // It stays if another run is using it.
    std::ignore = llvm::sys::fs::remove(options.out.scratch());
    return report;
  }

private:
  std::optional<Schedule::Visit> nextVisit() {
    std::unique_lock lock(mutex);
    // An internal unit waits for what the public ones cover.
    while (!schedule && !hasFailed && visited < chosen.size() && publicRunning > 0 &&
           target.units.units[chosen[visited]].isInternal)
      changed.wait_for(lock, Seconds(0.1));
    if (visited < chosen.size() && !schedule)
      publicRunning += !target.units.units[chosen[visited]].isInternal;
    if (hasFailed || ((interrupted || !schedule) && visited == chosen.size()))
      return std::nullopt;
    const std::size_t position = visited;
    visited = std::min(visited + 1, chosen.size());
    return schedule ? schedule->next(Seconds(Clock::now() - start).count())
                    : Schedule::Visit{position};
  }

  void pay(const Schedule::Visit &visit) {
    auto [result, wasCut] = outcomeOf(visit);
    const model::UnitReport &report = result.report;
    const std::lock_guard lock(mutex);
    if (const auto earlier = unfinished.extract(visit.unit))
      result = afterRevisit(std::move(earlier.mapped()), std::move(result));
    store.update(chosen[visit.unit], result, /*isWhole=*/!interrupted);
    // Otherwise one internal unit's result would depend on when another ended.
    if (schedule || !report.isInternal)
      ledger->enter(chosen[visit.unit], result);
    publicRunning -= !schedule && !report.isInternal;
    changed.notify_all();
    if (schedule && report.kind == model::UnitKind::Function)
      samples.addTests(target.units.shapes, target.units.units[chosen[visit.unit]], report.tests);
    if (schedule && schedule->finish(visit, report, wasCut))
      unfinished.emplace(visit.unit, std::move(result));
    else if (!report.isInternal)
      tellFinished(report);
  }

  void tellFinished(const model::UnitReport &report) {
    told.insert(report.name);
    if (observer.finished && !(interrupted && report.stop == model::Stop::Skipped))
      observer.finished(report);
  }

  /// The user's samples, and then the latest that units have found.
  UnitTask taskFor(const Schedule::Visit &visit) {
    const std::uint32_t index = chosen[visit.unit];
    const std::lock_guard lock(mutex);
    UnitTask task{.stored = visit.number ? unfinished.at(visit.unit).report.tests
                                         : store.storedTests(target.units.units[index]),
                  .justifications = justifications,
                  .samples = samples.all()};
    std::ranges::reverse(llvm::drop_begin(task.samples, givenSamples));
    task.progressed = [this](const Progress &progress) {
      const std::lock_guard lock(mutex);
      if (observer.progressed)
        observer.progressed(progress);
    };
    if (visit.number == 0)
      task.checkpoint = [this, index](const UnitResult &result) {
        const std::lock_guard lock(mutex);
        store.update(index, result, /*isWhole=*/false);
      };
    return task;
  }

  struct Outcome {
    UnitResult result;
    bool wasCut = false;
  };

  Outcome outcomeOf(const Schedule::Visit &visit) {
    const model::Unit &unit = target.units.units[chosen[visit.unit]];
    if (!unit.skipped.empty() && !unit.isInternal)
      return {skipped({blankReport(unit)}, unit.skipped)};
    if (interrupted)
      return {skipped({blankReport(unit)}, "the run was interrupted before its turn")};
    const UnitTask task = taskFor(visit);
    Options own = options;
    own.seed += visit.number;
    if (schedule)
      own.seconds = visit.seconds;
    UnitContext context(own, target, chosen[visit.unit], interrupted);
    context.share = [&] {
      const std::lock_guard lock(mutex);
      return GoalShare(*ledger, chosen[visit.unit]);
    }();
    if (context.budget.isTimed())
      context.knownCauses = &causes;
    UnitResult unsearched{blankReport(unit)};
    if (unit.isInternal) {
      const Goals goals(context, justifications);
      unsearched = unsearchedResult(context, goals);
      if (goals.areMet() && visit.number == 0)
        return {std::move(unsearched)};
    }
    if (!unit.skipped.empty())
      return {skipped(std::move(unsearched), unit.skipped)};
    if (schedule && visit.seconds == 0)
      return {skipped(std::move(unsearched),
                      "the budget ended before its turn; give a larger --budget")};
    try {
      if (schedule)
        context.budget.limitOvertime(
            std::max(visit.seconds * shareOfOvertime, std::min(2 * visit.seconds, usualOvertime)));
      UnitResult result = searchUnit(context, task);
      return {std::move(result), context.budget.isSpent()};
    } catch (const execute::StartFailure &failure) {
      return {skipped(std::move(unsearched), failure.reason)};
    }
  }

  const Options &options;
  const Observer &observer;
  const std::atomic<bool> &interrupted;
  const Target target;
  ResultStore store;
  model::Justifications justifications;
  std::vector<std::uint32_t> chosen;
  const Clock::time_point start = Clock::now();
  std::size_t visited = 0;
  std::optional<Schedule> schedule;
  /// The best reports of the units that may have another visit, by their positions.
  std::map<std::size_t, UnitResult> unfinished;
  std::optional<Ledger> ledger;
  KnownCauses causes{target.probes};
  std::set<std::string> told;
  std::size_t publicRunning = 0;
  std::condition_variable changed;
  Samples samples;
  std::size_t givenSamples = 0;
  std::atomic<bool> hasFailed = false;
  std::mutex mutex;
};

} // namespace

model::Report generateTests(const Options &options, const Observer &observer,
                            const std::atomic<bool> &interrupted) {
  return Run(options, observer, interrupted).finish();
}

} // namespace rbt::search

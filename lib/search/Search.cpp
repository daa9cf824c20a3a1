#include "rbt/search/Search.h"

#include "Jobs.h"
#include "ResultStore.h"
#include "library/ByteCorpus.h"
#include "library/Visit.h"
#include "mutants/Sharpening.h"
#include "results/Requirements.h"
#include "sequences/Sequences.h"

#include <fmt/core.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Threading.h>

#include <condition_variable>
#include <future>

namespace rbt::search {
namespace {

/// For confirming what was found, beyond a visit's own seconds.
constexpr double shareOfOvertime = 0.2;
constexpr double usualOvertime = 0.05;
/// What the units remember between visits, in words of input: about 130 MB in all.
constexpr std::size_t wordsRememberedByAll = 1 << 24;
constexpr std::size_t wordsRememberedByEach = 1 << 18;

/// A rerun has the changed code's part of the budget, and at least this.
constexpr double leastShareOfRerun = 0.02;
/// In the first visits, a unit with lines that --since names counts as this many times larger.
constexpr std::size_t worthOfNamedLines = 64;

/// None where each unit has a budget of its own, and the default total leaves room for those.
std::optional<Schedule::Limits> sharedLimits(const Options &options, std::size_t units,
                                             std::size_t jobs) {
  const bool hasOwn = options.seconds || options.runs;
  if (options.totalSeconds)
    return {{*options.totalSeconds, jobs, options.seconds, !hasOwn}};
  if (hasOwn || static_cast<double>(units) * defaultUnitSeconds <= defaultTotalSeconds)
    return std::nullopt;
  return {{defaultTotalSeconds, jobs, defaultUnitSeconds}};
}

/// This shard's units, in the order of their first visits. If time runs out it is the small that
/// miss their turn, and the large have the most to share.
std::vector<std::uint32_t> unitsOfShard(const Options &options, const Target &target) {
  std::vector<std::uint32_t> chosen;
  std::size_t position = 0;
  for (const std::uint32_t index : target.unitsMatching(options.unitGlobs))
    if (position++ % options.shards == options.shard - 1)
      chosen.push_back(index);
  const bool isShared = sharedLimits(options, chosen.size(), 1).has_value();
  std::ranges::sort(chosen, {}, [&](std::uint32_t index) {
    const model::Unit &unit = target.units.units[index];
    return std::tuple(unit.isInternal, isShared ? ~unit.goalBodies.size() : 0, index);
  });
  return chosen;
}

class Run {
public:
  Run(const Options &options, const Observer &observer, const std::atomic<bool> &interrupted)
      : options(options), observer(observer), interrupted(interrupted) {
    if (!options.justificationsPath.empty())
      justifications = model::loadJustifications(options.justificationsPath);
    for (const std::string &folder : options.corpora)
      samples.addFolder(folder);
    if (!options.corpusToWrite.empty())
      byteCorpus.emplace(options.corpusToWrite);
    store.enterLeftOut(ledger);
    store.storesProofs = isOneSearch;
  }

  model::Report finish() {
    if (observer.started)
      observer.started(chosen.size(), limits ? std::optional(limits->seconds) : std::nullopt);
    if (isOneSearch && rerun.keepsTests && llvm::all_of(chosen, [&](std::uint32_t index) {
          return target.units.units[index].kind == model::UnitKind::Function;
        }))
      narrowToChanges();
    states.resize(searched.size());
    if (limits)
      planVisits();
    std::vector<std::future<void>> workers(revisits() ? jobs : std::min(jobs, searched.size()));
    for (std::future<void> &worker : workers)
      worker = std::async(std::launch::async, [&] {
        // When one worker ends in an error, the others take no further unit.
        auto stopOthers = llvm::make_scope_exit([&] { hasFailed = true; });
        while (const std::optional<Schedule::Visit> visit = awaitVisit())
          pay(*visit);
        stopOthers.release();
      });
    for (std::future<void> &worker : workers)
      worker.get();
    if (isOneSearch)
      noteProgress();
    sharpen();
    model::Report report = conclude();
    // It stays if another run is using it.
    std::ignore = llvm::sys::fs::remove(options.out.scratch());
    return report;
  }

private:
  struct UnitState {
    UnitMemory memory;
    /// What helping visits have found since the last of the unit's own began.
    UnitMemory findings;
  };

  bool revisits() const { return limits && limits->revisits; }
  const model::Unit &unitOf(const Schedule::Visit &visit) const {
    return target.units.units[searched[visit.unit]];
  }
  double elapsed() const { return Seconds(Clock::now() - start).count(); }

  /// Replays every unit, and leaves for the search only those that a change can reach.
  void narrowToChanges() {
    rerun.narrow();
    std::vector<UnitResult> results(chosen.size());
    forEachInJobs(chosen.size(), jobs, [&](std::size_t position) {
      UnitContext context(options, target, chosen[position], interrupted);
      context.share = GoalShare(ledger, chosen[position]);
      giveStored(context);
      const UnitTask task{.stored = store.storedTests(context.unit),
                          .justifications = justifications,
                          .kind = VisitKind::Replay};
      results[position] = payVisit(context, task, /*hasTime=*/true).result;
    });
    std::vector<ProbeId> covered;
    for (auto &&[index, result] : llvm::zip(chosen, results)) {
      ledger.enter(index, result);
      llvm::append_range(covered, result.shown);
      result.discoveries = result.spare = {};
      store.update(index, std::move(result), /*isWhole=*/!interrupted);
    }
    rerun.noteCovered(covered);
    std::size_t changedGoals = 0;
    std::vector<bool> hasOpenChange(target.probes.bodies.size());
    for (const auto &[id, probe] : llvm::enumerate(target.probes.probes))
      if (isGoalOfCode(probe) && rerun.isChanged(probe.body)) {
        ++changedGoals;
        hasOpenChange[probe.body] = hasOpenChange[probe.body] || ledger.isOpen(id);
      }
    std::erase_if(searched, [&](std::uint32_t index) {
      const model::Unit &unit = target.units.units[index];
      const bool losesProofs = store.storedSuite(unit.name) &&
                               !store.storedSuite(unit.name)->proved.empty() &&
                               rerun.reachesChange(unit.calledBodies);
      return !rerun.reachesChange(unit.goalBodies) && !losesProofs &&
             llvm::none_of(unit.calledBodies,
                           [&](model::BodyId body) { return hasOpenChange[body]; });
    });
    const double share =
        static_cast<double>(changedGoals) / static_cast<double>(goalsOfLibrary + 1);
    limits->seconds =
        std::min(limits->seconds, elapsed() + std::max(share, leastShareOfRerun) * limits->seconds);
  }

  void planVisits() {
    purses.emplace(start, limits->seconds, jobs);
    const auto isNamed = [&](std::uint32_t index) {
      return rerun.reachesNamedLines(target.units.units[index].goalBodies);
    };
    const std::vector<std::uint32_t> order = searched;
    std::ranges::sort(searched, {}, [&](std::uint32_t index) {
      return std::tuple(target.units.units[index].isInternal, !isNamed(index),
                        llvm::find(order, index));
    });
    std::vector<std::size_t> sizes;
    for (const std::uint32_t index : searched)
      sizes.push_back(ledger.goalsOf(index) * (isNamed(index) ? worthOfNamedLines : 1));
    Schedule::Limits forSearch = *limits;
    forSearch.seconds -=
        shareOfSharpening(options, target.program) * std::max(limits->seconds - elapsed(), 0.0);
    schedule.emplace(
        sizes,
        llvm::count_if(searched, [&](auto index) { return target.units.units[index].isInternal; }),
        forSearch, [this](ProbeId probe) { return ledger.isOpen(probe); });
    for (UnitState &state : states)
      state.memory.capacity = std::min(wordsRememberedByEach, wordsRememberedByAll / states.size());
  }

  void giveStored(UnitContext &context) const {
    context.rerun = &rerun;
    if (const model::UnitSuite *stored = store.storedSuite(context.unit.name);
        stored && rerun.keepsTests && context.unit.kind == model::UnitKind::Function) {
      context.committed = stored->tests;
      context.proved = &stored->proved;
    }
  }

  void sharpen() {
    std::vector<Sharpening::Unit> units;
    for (const std::uint32_t index : chosen) {
      if (!store.hasResultOf(index))
        continue;
      Sharpening::Unit &unit = units.emplace_back(Sharpening::Unit{index, &store.resultOf(index)});
      if (const auto position = llvm::find(searched, index); position != searched.end())
        for (RememberedInput &input : states[position - searched.begin()].memory.inputs)
          unit.spare.push_back(std::move(input.words));
    }
    std::optional<Clock::time_point> deadline;
    if (limits)
      deadline = after(limits->seconds - elapsed() - store.secondsToSave(goalsOfLibrary));
    Sharpening{options,     target, rerun,    std::bind_front(&Run::giveStored, this),
               interrupted, jobs,   deadline, isOneSearch}
        .run(std::move(units));
  }

  void addNotes(model::Report &report) const {
    if (std::string note = obstacleToMutants(options, target.program); !note.empty())
      report.notes.push_back(std::move(note));
    if (searched.size() < chosen.size())
      report.notes.push_back(
          fmt::format("{} of {} units were only replayed, as no change since the stored suite "
                      "concerns them; another --seed searches them again",
                      chosen.size() - searched.size(), chosen.size()));
    if (options.changedLines)
      report.notes.push_back(coverageOfLines(report, rerun.namedLines));
  }

  model::Report conclude() {
    model::Report report = store.report(interrupted);
    const auto firstLeftOut = report.units.begin() + store.unitsTaken();
    const std::vector<model::UnitReport> leftOut(std::move_iterator(firstLeftOut),
                                                 std::move_iterator(report.units.end()));
    report.units.erase(firstLeftOut, report.units.end());
    model::justify(justifications, target.keys, report);
    linkHistories(target, report);
    traceRequirements(target, report);
    addNotes(report);
    report.progress = timeline;
    for (const model::UnitReport &unit : report.units)
      if (!told.contains(unit.name))
        tellFinished(unit);
    model::Report whole = report;
    llvm::append_range(whole.units, leftOut);
    store.save(std::move(whole));
    if (byteCorpus)
      writeCorpus(report);
    return report;
  }

  void writeCorpus(const model::Report &report) {
    const model::ShapeTable &shapes = target.units.shapes;
    for (const model::UnitReport &unit : report.units) {
      const model::ShapeId shape = target.unitNamed(unit.name)->input;
      for (const model::Test &test : unit.tests)
        if (!test.failure)
          byteCorpus->add(
              shapes, shape,
              model::encode(shapes, shape, model::fromShown(shapes, shape, test.inputs)));
    }
    byteCorpus->write();
  }

  std::optional<Schedule::Visit> nextVisit() {
    if (schedule) {
      schedule->reserve(store.secondsToSave(goalsOfLibrary));
      // What has not had its turn is still to be reported as such.
      return schedule->next(interrupted ? limits->seconds : elapsed());
    }
    // An internal unit waits for what the public ones cover.
    if (begun == searched.size() || (unitOf({begun}).isInternal && publicRunning > 0))
      return std::nullopt;
    return Schedule::Visit{begun++};
  }

  std::optional<Schedule::Visit> awaitVisit() {
    std::unique_lock lock(mutex);
    while (!hasFailed) {
      if (const std::optional<Schedule::Visit> visit = nextVisit()) {
        ++running;
        publicRunning += !unitOf(*visit).isInternal;
        return visit;
      }
      if (running == 0)
        break;
      visitEnded.wait_for(lock, Seconds(0.1));
    }
    return std::nullopt;
  }

  void pay(const Schedule::Visit &visit) {
    Options own = options;
    own.seed += std::uint64_t{visit.number} << 32;
    if (schedule)
      own.seconds = visit.seconds;
    UnitContext context(own, target, searched[visit.unit], interrupted);
    UnitMemory memory;
    const UnitTask task = prepare(visit, context, memory);
    const std::size_t failuresKnown = memory.failures.size();
    VisitOutcome outcome = payVisit(context, task, !schedule || visit.seconds > 0);

    const std::lock_guard lock(mutex);
    share(visit, outcome.result);
    Schedule::Yield yield{.seconds = context.budget.elapsed(), .wasCut = outcome.wasCut};
    if (visit.kind == VisitKind::Help) {
      yield.gained = memory.openGoalsReached + memory.failures.size() - failuresKnown;
      store.addEffort(searched[visit.unit], context.budget.executions(), yield.seconds);
      takeFindings(states[visit.unit].findings, std::move(memory));
    } else {
      take(visit, std::move(outcome.result), std::move(memory), yield);
    }
    if (schedule)
      schedule->finish(visit, std::move(yield));
    --running;
    publicRunning -= !unitOf(visit).isInternal;
    visitEnded.notify_all();
  }

  UnitTask prepare(const Schedule::Visit &visit, UnitContext &context, UnitMemory &memory) {
    const std::uint32_t index = searched[visit.unit];
    const std::lock_guard lock(mutex);
    context.share = GoalShare(ledger, index);
    context.visit = visit.number;
    giveStored(context);
    if (context.budget.isTimed())
      context.knownCauses = &causes;
    if (schedule)
      context.budget.shareWithOthers(*purses, std::max(visit.seconds * shareOfOvertime,
                                                       std::min(visit.seconds, usualOvertime)));
    UnitTask task{.justifications = justifications,
                  .progressed = std::bind_front(&Run::tellProgress, this),
                  .samples = samples.shelves(),
                  .kind = visit.kind};
    if (visit.number == 0) {
      task.stored = store.storedTests(context.unit);
      task.checkpoint = [this, index](const UnitResult &result) {
        const std::lock_guard lock(mutex);
        store.update(index, result, /*isWhole=*/false);
      };
    } else if (!context.share.isShared()) {
      task.stored = store.resultOf(index).report.tests;
    }
    if (revisits() && context.reportsGoals()) {
      UnitState &state = states[visit.unit];
      if (visit.kind != VisitKind::Help)
        takeFindings(state.memory, std::exchange(state.findings, {}));
      task.memory = &(memory = state.memory);
      if (visit.number > 0)
        std::erase_if(task.stored,
                      [](const model::Test &test) { return test.failure.has_value(); });
      // The unit's own visit is at work on the same.
      for (RememberedInput &input : memory.inputs)
        if (visit.kind == VisitKind::Help)
          input.isExplored = input.isSanitized = true;
    }
    return task;
  }

  void share(const Schedule::Visit &visit, UnitResult &result) {
    const model::Unit &unit = unitOf(visit);
    const bool isShared = schedule && unit.kind == model::UnitKind::Function;
    for (const Words &input : std::exchange(result.discoveries, {})) {
      if (isShared)
        samples.addPartsOf(unit.input, input);
      if (byteCorpus)
        byteCorpus->add(target.units.shapes, unit.input, input);
    }
    if (isShared)
      samples.addOutputsOf(unit, result.report.tests);
  }

  void take(const Schedule::Visit &visit, UnitResult result, UnitMemory memory,
            Schedule::Yield &yield) {
    const std::uint32_t index = searched[visit.unit];
    const auto openIn = [](const UnitResult &each) {
      return llvm::count_if(each.report.goals, keepsUnitOpen);
    };
    for (Words &input : std::exchange(result.spare, {}))
      memory.inputs.push_back({std::move(input)});
    // What the replay has shown stands if the unit has had no turn since.
    if (visit.number == 0 && rerun.isNarrow() && result.report.stop == model::Stop::Skipped)
      return;
    if (visit.number > 0) {
      const auto openBefore = openIn(store.resultOf(index));
      result = afterRevisit(store.resultOf(index), std::move(result));
      yield.gained = !result.sharesGoals && openIn(result) < openBefore;
    }
    // Otherwise one internal unit's result would depend on when another ended.
    if (schedule || !result.report.isInternal)
      yield.gained += ledger.enter(index, result);
    if (purses && yield.gained > 0)
      purses->noteGain();
    if (isOneSearch && yield.gained > 0)
      noteProgress();
    yield.takesHelp = result.sharesGoals;
    yield.frontier = std::move(memory.frontier);
    yield.distantGoals = result.sharesGoals ? memory.distantGoals : openIn(result);
    yield.roughTests =
        llvm::count_if(memory.tests, [](const KeptTest &test) { return test.isRough; });
    states[visit.unit].memory = std::move(memory);
    // What other units cover or report may yet change its result.
    if (!result.sharesGoals && !(revisits() && yield.wasCut))
      tellFinished(result.report);
    store.update(index, std::move(result), /*isWhole=*/!interrupted || visit.number > 0);
  }

  /// Gains that come close together share a point, which keeps the report small.
  void noteProgress() {
    constexpr double mostPoints = 200;
    if (timeline.size() > 1 &&
        elapsed() - timeline.end()[-2].seconds < limits->seconds / mostPoints)
      timeline.pop_back();
    timeline.push_back({.seconds = elapsed(), .covered = ledger.counts().covered});
  }

  void tellProgress(Progress progress) {
    const std::lock_guard lock(mutex);
    if (isOneSearch)
      progress.library = {elapsed(), ledger.counts()};
    if (observer.progressed)
      observer.progressed(progress);
  }

  void tellFinished(const model::UnitReport &report) {
    told.insert(report.name);
    if (observer.finished && !(interrupted && report.stop == model::Stop::Skipped))
      observer.finished(report);
  }

  const Options &options;
  const Observer &observer;
  const std::atomic<bool> &interrupted;
  const Clock::time_point start = Clock::now();
  const Target target{options.out};
  ResultStore store{options, target};
  Rerun &rerun = store.rerun();
  model::Justifications justifications;
  const std::vector<std::uint32_t> chosen = unitsOfShard(options, target);
  /// Those that are visited, in the order of their first visits.
  std::vector<std::uint32_t> searched = chosen;
  const std::size_t jobs = llvm::hardware_concurrency(options.jobs).compute_thread_count();
  std::optional<Schedule::Limits> limits = sharedLimits(options, chosen.size(), jobs);
  /// An independence pair or a boundary is no goal that one unit can cover for another.
  const bool isOneSearch = revisits() && options.criterion == Criterion::Sb && !options.boundaries;

  Ledger ledger{target, chosen, isOneSearch};
  const std::size_t goalsOfLibrary = ledger.counts().total;
  KnownCauses causes{target.probes};
  Samples samples{target.units.shapes};
  std::optional<ByteCorpus> byteCorpus;
  std::optional<Purses> purses;
  std::optional<Schedule> schedule;
  /// By position.
  std::vector<UnitState> states;
  std::set<std::string> told;
  std::vector<model::CoveragePoint> timeline;

  std::mutex mutex;
  std::condition_variable visitEnded;
  std::size_t begun = 0;
  std::size_t running = 0;
  std::size_t publicRunning = 0;
  std::atomic<bool> hasFailed = false;
};

} // namespace

model::Report generateTests(const Options &options, const Observer &observer,
                            const std::atomic<bool> &interrupted) {
  return Run(options, observer, interrupted).finish();
}

} // namespace rbt::search

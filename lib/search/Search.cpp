#include "rbt/search/Search.h"

#include "ResultStore.h"
#include "UnitKinds.h"
#include "sequences/Sequences.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Threading.h>

#include <future>
#include <mutex>

namespace rbt::search {
namespace {

model::UnitReport skipped(const model::Unit &unit, std::string reason) {
  model::UnitReport report = blankReport(unit);
  report.stop = model::Stop::Skipped;
  report.reason = std::move(reason);
  return report;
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
  }

  model::Report finish() {
    if (observer.started)
      observer.started(chosen.size());
    const std::size_t jobs = llvm::hardware_concurrency(options.jobs).compute_thread_count();
    std::vector<std::future<void>> workers(std::min(jobs, chosen.size()));
    for (std::future<void> &worker : workers)
      worker = std::async(std::launch::async, [&] {
        // When one worker ends in an error, the others take no further unit.
        const auto stopOthers = llvm::make_scope_exit([&] { next = chosen.size(); });
        work();
      });
    for (std::future<void> &worker : workers)
      worker.get();
    model::Report report = store.report(interrupted);
    model::justify(justifications, target.keys, report);
    linkHistories(target, report);
    store.save(report);
    // It stays if another run is using it.
    std::ignore = llvm::sys::fs::remove(options.out.scratch());
    return report;
  }

private:
  void work() {
    for (std::size_t position = next++; position < chosen.size(); position = next++) {
      const model::UnitReport report = reportOn(chosen[position]);
      const std::lock_guard lock(mutex);
      store.update(chosen[position], report, /*isWhole=*/!interrupted);
      if (observer.finished && !(interrupted && report.stop == model::Stop::Skipped))
        observer.finished(report);
    }
  }

  model::UnitReport reportOn(std::uint32_t index) {
    const model::Unit &unit = target.units.units[index];
    if (!unit.skipped.empty())
      return skipped(unit, unit.skipped);
    if (interrupted)
      return skipped(unit, "the run was interrupted before its turn");
    const UnitTask task{
        .stored = store.storedTests(unit),
        .justifications = justifications,
        .progressed =
            [&](const Progress &progress) {
              const std::lock_guard lock(mutex);
              if (observer.progressed)
                observer.progressed(progress);
            },
        .checkpoint =
            [&](const model::UnitReport &report) {
              const std::lock_guard lock(mutex);
              store.update(index, report, /*isWhole=*/false);
            },
    };
    try {
      UnitContext context(options, target, index, interrupted);
      return searchUnit(context, task);
    } catch (const execute::StartFailure &failure) {
      return skipped(unit, failure.reason);
    }
  }

  const Options &options;
  const Observer &observer;
  const std::atomic<bool> &interrupted;
  const Target target;
  ResultStore store;
  model::Justifications justifications;
  std::vector<std::uint32_t> chosen;
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
};

} // namespace

model::Report generateTests(const Options &options, const Observer &observer,
                            const std::atomic<bool> &interrupted) {
  return Run(options, observer, interrupted).finish();
}

} // namespace rbt::search

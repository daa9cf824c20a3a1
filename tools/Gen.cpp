#include "Changes.h"
#include "Commands.h"
#include "Terminal.h"

#include "rbt/emit/Reproducers.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Threading.h>

#include <chrono>
#include <csignal>

namespace rbt::tools {
namespace {

std::atomic<bool> interrupted;

/// A second signal ends the program at once.
void stopAtSignals() {
  struct sigaction action = {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    sigaction(signal, &action, nullptr);
}

void setShard(const std::string &text, search::Options &options) {
  const auto [shard, shards] = llvm::StringRef(text).split('/');
  if (!llvm::to_integer(shard, options.shard, 10) ||
      !llvm::to_integer(shards, options.shards, 10) || options.shard < 1 ||
      options.shard > options.shards)
    throw BadValue{"K/N with K from 1 to N"};
}

std::string planText(std::size_t units, std::optional<double> totalSeconds,
                     const search::Options &options) {
  const std::string budget =
      totalSeconds ? fmt::format("for up to {} s in all", *totalSeconds)
      : options.runs && !options.seconds
          ? "each for up to " + counted(*options.runs, "run")
          : fmt::format("each for up to {} s",
                        options.seconds.value_or(search::defaultUnitSeconds));
  const std::size_t jobs = llvm::hardware_concurrency(options.jobs).compute_thread_count();
  return fmt::format("searching {} units, {} at a time, {}; Ctrl-C keeps what is found", units,
                     std::min(jobs, units), budget);
}

std::string progressText(const search::Progress &progress) {
  std::string text;
  for (const auto &[name, counts] : {std::pair{"scenarios", progress.scenarios},
                                     {"statements", progress.statements},
                                     {"branches", progress.branches}})
    if (counts.total)
      text += fmt::format("{} {}/{}, ", name, counts.covered, counts.total);
  if (progress.failures)
    text += counted(progress.failures, "failure") + ", ";
  return text +
         fmt::format("{} in {:.1f} s", counted(progress.executions, "run"), progress.seconds);
}

std::string outcomeText(const model::UnitReport &unit) {
  using model::GoalKind;
  if (unit.stop == model::Stop::Skipped)
    return "skipped: " + unit.reason;
  const char *verdict = !unit.failures.empty()          ? "FAILED"
                        : unit.stop == model::Stop::Met ? "met"
                                                        : "open";
  return fmt::format("{} ({})", verdict,
                     progressText({unit.name, unit.seconds, unit.executions,
                                   unit.count(GoalKind::Scenario), unit.count(GoalKind::Statement),
                                   unit.count(GoalKind::Branch), unit.failures.size()}));
}

} // namespace

void addExecutionOptions(CommandLine &line, search::Options &options) {
  line.heading("How a test runs");
  line.add({"timeout", "SECONDS", "a call that takes longer hangs (default 1)",
            [&](const std::string &text) { options.timeoutSeconds = positiveNumber(text); }});
  line.number("memory-limit", "MB", "the memory that a test may use (default 2048)",
              options.memoryMegabytes, 1);
  line.choice("invariants", "check invariants around calls (default), or after each statement too",
              options.invariantsAtStatements, {{"calls", false}, {"statements", true}});
  line.flag("leaks", "memory that a call leaks is a failure (default)", options.checkLeaks);
  line.add({"no-leaks", "", "do not look for leaks",
            [&](const std::string &) { options.checkLeaks = false; }});
  line.list("allow-exception", "GLOB",
            "a function with no contract may throw these types, and its tests record that",
            options.allowedExceptions);
}

void addSearchOptions(CommandLine &line, search::Options &options) {
  using search::Criterion;
  using search::StrategySet;
  line.heading("The search");
  line.list("unit", "GLOB", "search only these units", options.unitGlobs);
  line.add({"budget", "SECONDS",
            "the budget of all the units together, which goes where goals are open (default 120, "
            "unless --time or --runs is given)",
            [&](const std::string &text) { options.totalSeconds = positiveNumber(text); }});
  line.add({"time", "SECONDS", "each unit's budget (default 10, unless --budget is given)",
            [&](const std::string &text) { options.seconds = positiveNumber(text); }});
  line.add({"runs", "N",
            "each unit's budget in executions; without --time, a run can be repeated exactly",
            [&](const std::string &text) { options.runs = wholeNumber(text, 1, INT64_MAX); }});
  line.list("corpus", "DIR", "sample files, to try wherever a unit takes a string or bytes",
            options.corpora);
  line.text("write-corpus", "DIR",
            "add the strings and buffers of the inputs to this folder, as a libFuzzer corpus",
            options.corpusToWrite);
  line.number("seed", "N", "the seed of the random choices (default 1)", options.seed);
  line.number("jobs", "N", "search N units at once (default: one for each core)", options.jobs, 1);
  line.add({"shard", "K/N", "search the Kth of N shares of the units",
            [&](const std::string &text) { setShard(text, options); }});
  line.choice("criterion", "cover statements and branches (default), or MC/DC too",
              options.criterion, {{"sb", Criterion::Sb}, {"mcdc", Criterion::Mcdc}});
  line.choice("strategy", "guided is the default; the others are baselines to compare it with",
              options.strategy,
              {{"guided", StrategySet::Guided},
               {"relations", StrategySet::Relations},
               {"random", StrategySet::Random}});
  line.flag("keep-going", "spend the whole budget looking for failures", options.keepGoing);
  line.flag("boundaries", "keep a test on each side of each ordering comparison",
            options.boundaries);
  line.add({"no-mutants", "", "do not try the tests on mutants, nor add any to kill them",
            [&](const std::string &) { options.mutants = false; }});
  line.add({"since", "REF",
            "put the lines that differ from this git commit first, and report their coverage",
            [&](const std::string &text) { options.changedLines = linesChangedSince(text); }});
  line.flag("fresh", "ignore the suite that the last run stored", options.fresh);
  line.text("justifications", "FILE", "written reasons for goals that stay uncovered",
            options.justificationsPath);
  addExecutionOptions(line, options);
}

model::Report searchUnits(const search::Options &options) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::seconds betweenPlainLines(10);
  const StatusLine status;
  std::size_t total = 0;
  std::size_t done = 0;
  Clock::time_point lastPlainLine = Clock::now();
  search::Observer observer;
  observer.started = [&](std::size_t units, std::optional<double> totalSeconds) {
    total = units;
    if (units > 1)
      status.print(planText(units, totalSeconds, options));
  };
  observer.progressed = [&](const search::Progress &progress) {
    const std::string text =
        progress.library
            ? fmt::format("{:.0f} s: {} of {} goals covered; searching {}",
                          progress.library->seconds, progress.library->goals.covered,
                          progress.library->goals.total, progress.unit)
            : fmt::format("[{}/{}] {}: {}", done, total, progress.unit, progressText(progress));
    status.show(text);
    if (!status.isLive() && Clock::now() > lastPlainLine + betweenPlainLines) {
      lastPlainLine = Clock::now();
      status.print(text);
    }
  };
  observer.finished = [&](const model::UnitReport &unit) {
    lastPlainLine = Clock::now();
    status.print(fmt::format("[{}/{}] {}: {}", ++done, total, unit.name, outcomeText(unit)));
  };
  stopAtSignals();
  model::Report report = search::generateTests(options, observer, interrupted);
  if (report.interrupted)
    status.print("interrupted; what was found is kept in " + options.out.root);
  emit::writeReproducers(options.out, report, {options.timeoutSeconds, options.memoryMegabytes});
  return report;
}

int genCommand(CommandLine &line) {
  search::Options options;
  addSearchOptions(line, options);
  options.out = existingOutFolder(line.parse(1, 1).front());
  claimOutFolder(options.out);
  return model::exitStatus(searchUnits(options));
}

} // namespace rbt::tools

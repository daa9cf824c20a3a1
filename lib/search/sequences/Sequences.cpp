#include "Sequences.h"

#include "../unit/Explorer.h"
#include "Arguments.h"
#include "Sampling.h"
#include "Walk.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace rbt::search::sequences {
namespace {

using model::ProbeKind;

/// What a law, or a schema with something to choose, must have had to be met.
constexpr std::uint64_t leastTrials = 2000;
/// No number of trials exhausts a schema with `_`, so it ends after this many.
constexpr std::uint64_t mostSchemaTrials = 20'000;
/// A law goes on until this many trials were conclusive, or a few were among very many.
constexpr std::uint64_t wantedLawVerdicts = 20'000;
constexpr std::uint64_t mostLawTrials = 500'000;
constexpr std::size_t shownPurposes = 3;
constexpr double secondsBetweenNews = 0.1;

/// Whether a call has the pattern's operation and its given arguments.
bool matches(const UnitContext &context, const model::CallPattern &pattern, model::Value call) {
  const model::Value wanted = *model::decode(context.shapes, callShapeOf(context), pattern.words);
  if (call.word == wanted.word)
    for (const std::uint32_t field : pattern.freeFields)
      call.items[0].items[field] = wanted.items[0].items[field];
  return call == wanted;
}

bool startsASequence(const UnitContext &context, const spec::Schema &schema,
                     const model::Value &input) {
  std::set<std::uint32_t> nodes = {0};
  for (const model::Value &call : input.items.back().items) {
    std::set<std::uint32_t> next;
    for (const std::uint32_t node : nodes)
      for (const spec::Schema::Edge &edge : schema.nodes[node].edges)
        if (matches(context, context.unit.calls[edge.call], call))
          next.insert(edge.next);
    nodes = std::move(next);
  }
  return !nodes.empty();
}

std::vector<std::string> purposesOf(const model::ProbeTable &table,
                                    const std::vector<ProbeId> &probes) {
  std::vector<std::string> purposes;
  for (const ProbeKind kind : {ProbeKind::Scenario, ProbeKind::Branch, ProbeKind::Entry})
    for (const ProbeId id : probes) {
      const model::Probe &probe = table.probes[id];
      if (probe.kind != kind || purposes.size() == shownPurposes)
        continue;
      const std::string what =
          kind == ProbeKind::Scenario ? "scenario " + probe.text
          : kind == ProbeKind::Branch
              ? probe.text + (probe.label == "true" || probe.label == "false" ? " is " : ": ") +
                    probe.label
              : table.bodies[probe.body].name + " runs";
      purposes.push_back(fmt::format("{}:{}: {}", llvm::sys::path::filename(probe.place.file).str(),
                                     probe.place.line, what));
    }
  return purposes;
}

class SequenceSearch {
public:
  SequenceSearch(UnitContext &context, const UnitTask &task)
      : context(context), budget(context.budget), task(task), goals(context),
        checker(context, &goals), failures(context, checker), runner(context, failures),
        report(blankReport(context.unit)) {
    runner.progressed = [this] { tellProgress(); };
    report.sequences.emplace();
  }

  model::UnitReport run() {
    const auto &schemas = context.target.specification.schemas;
    if (context.unit.kind == model::UnitKind::Law)
      tryLaw();
    else
      unfold(*std::ranges::find(schemas, context.unit.name, &spec::Schema::name));
    runUnderSanitizers();
    return describe();
  }

private:
  void unfold(const spec::Schema &schema) {
    // An action's `expect` may hold only where the schema puts it.
    if (llvm::any_of(schema.calls, [](const spec::Call &call) { return call.action; }))
      failures.admits = [&](auto &input) { return startsASequence(context, schema, input); };
    const bool hasFreeArguments =
        llvm::any_of(context.unit.calls, [](auto &call) { return !call.freeFields.empty(); });
    const bool chooses = hasFreeArguments || context.shapes[context.unit.input].fields.size() > 1;
    const bool isCountable = schema.count() < ~std::uint64_t{0};
    const std::uint64_t trials = hasFreeArguments
                                     ? std::clamp(schema.count(), leastTrials, mostSchemaTrials)
                                 : chooses ? std::max(schema.count(), leastTrials)
                                           : schema.count();

    std::optional<Tally> walked = !chooses && isCountable ? walk(runner, schema) : std::nullopt;
    const Sample done =
        walked ? Sample{*walked, walked->total()}
               : sample(runner, schema,
                        chooses && context.options.keepGoing ? ~std::uint64_t{0} : trials);
    tally = done.tally;
    setCounts(schema.count(), tally.of(passed), tally.of(inconclusive), tally.total());
    countCalls(*runner.executor);
    if (tally.total() < schema.count() && !hasFreeArguments)
      report.reason =
          fmt::format("{} of its {} sequences got a verdict within the budget{}", tally.total(),
                      spec::exactCount(schema), walked ? "" : ", sampled evenly");
    else
      judgeTrials(done.trials, hasFreeArguments ? leastTrials : trials);
    if (chooses)
      report.notes.push_back(fmt::format("its free values were chosen in {} trials", done.trials));
  }

  void tryLaw() {
    Campaign campaign(context, goals, checker, failures, Region::InsidePre);
    Explorer explorer(campaign);
    const execute::Executor &executor = *campaign.executor;
    const auto verdicts = [&] {
      return executor.testsWith(Status::Clean) + executor.testsWith(Status::Failed);
    };
    const auto isDone = [&] {
      return !context.options.keepGoing && (verdicts() >= wantedLawVerdicts ||
                                            (verdicts() && budget.executions() >= mostLawTrials));
    };
    const Words simplest = context.encode(model::simplestValue(context.shapes, campaign.shape));
    campaign.run({&simplest, 1}, "simplest input");
    explorer.runCatalogue();
    while (!budget.isSpent() && !isDone()) {
      explorer.step();
      tellProgress();
    }
    campaign.settleSlowInput(false);

    const std::uint64_t others =
        executor.testsWith(Status::Rejected) + executor.testsWith(Status::Cut);
    setCounts(verdicts() + others, executor.testsWith(Status::Clean), others, verdicts() + others);
    countCalls(executor);
    judgeTrials(verdicts() + others, leastTrials);
    std::vector<Words> inputs;
    for (const EntryPtr &entry : campaign.corpus.entries)
      if (entry->standing != Standing::None && !entry->isSlow)
        inputs.push_back(entry->input.words);
    std::ranges::sort(inputs, {},
                      [](const Words &input) { return std::pair(input.size(), input); });
    runner.absorb(inputs);
  }

  void setCounts(std::uint64_t total, std::uint64_t passes, std::uint64_t inconclusives,
                 std::uint64_t judged) {
    *report.sequences = {total, passes, judged - passes - inconclusives, inconclusives};
  }

  void countCalls(const execute::Executor &executor) {
    for (const auto &[index, name] : llvm::enumerate(context.unit.operations))
      report.sequences->operations.push_back({name, executor.callsOf(index)});
  }

  void judgeTrials(std::uint64_t made, std::uint64_t needed) {
    if (!report.sequences->passed && failures.found.empty())
      report.reason = context.unit.kind == model::UnitKind::Law
                          ? "no state was found in which all its calls are allowed"
                          : "every sequence makes a call that `pre` or an invariant does not allow";
    else if (made < needed && failures.found.empty())
      report.reason = fmt::format("the budget ended after {} of {} trials", made, needed);
  }

  /// What failed in an earlier run is tried too.
  void runUnderSanitizers() {
    for (const model::Test &test : task.stored)
      if (const Words input = context.fromShown(test.inputs);
          test.failure && !context.interrupted &&
          (!failures.admits || failures.admits(context.decode(input))))
        failures.examine(input,
                         test.failure == model::FailureKind::Hang ? Build::Fast : Build::Sanitized);
    if (context.interrupted || !context.hasSanitizers())
      return;
    std::vector<Words> inputs;
    for (const Witness &witness : runner.witnesses)
      inputs.push_back(witness.input);
    llvm::append_range(inputs, runner.specimens);
    const std::vector<Observation> observations =
        checker.runAll(inputs, {.build = Build::Sanitized}, budget.allowance(0.01, 0.1));
    for (const auto &[input, observation] : llvm::zip(inputs, observations))
      if (observation.status == Status::Failed) {
        std::erase_if(runner.witnesses, [&](const Witness &each) { return each.input == input; });
        if (!failures.hasCauseOf(*observation.failure))
          failures.examine(input, Build::Sanitized);
      }
  }

  void tellProgress() {
    if (budget.elapsed() < toldAt + secondsBetweenNews)
      return;
    toldAt = budget.elapsed();
    task.progressed({.unit = context.unit.name,
                     .seconds = toldAt,
                     .executions = budget.executions(),
                     .failures = failures.found.size()});
  }

  /// A sequence that another starts with needs no test of its own.
  void mergeWitnesses() {
    const auto startsWith = [&](const Words &whole, const Words &start) {
      model::Value longer = context.decode(whole);
      const model::Value shorter = context.decode(start);
      std::vector<model::Value> &calls = longer.items.back().items;
      calls.resize(std::min(calls.size(), shorter.items.back().items.size()));
      return longer == shorter;
    };
    std::vector<Witness> &all = runner.witnesses;
    for (auto witness = all.begin(); witness != all.end(); ++witness) {
      const auto longer = std::find_if(witness + 1, all.end(), [&](const Witness &other) {
        return startsWith(other.input, witness->input);
      });
      if (longer != all.end())
        llvm::append_range(longer->probes, std::exchange(witness->probes, {}));
    }
  }

  model::Test &addTest(const std::string &name, model::Verdict verdict, const Words &input) {
    return report.tests.emplace_back(
        model::Test{.name = context.target.testPrefixes[context.unitIndex] + "_" + names.take(name),
                    .verdict = verdict,
                    .inputs = context.show(input)});
  }

  void describeTests() {
    if (context.unit.kind == model::UnitKind::Schema)
      mergeWitnesses();
    for (const Witness &witness : runner.witnesses)
      if (auto purposes = purposesOf(context.probes, witness.probes); !purposes.empty())
        addTest("sequence", model::Verdict::Passed, witness.input).purposes = std::move(purposes);
    for (const auto &[index, found] : llvm::enumerate(failures.found)) {
      const std::string kind = model::nameOf(found.failure.kind);
      model::Test &test = addTest(kind + "_failure", model::Verdict::Failed, found.input);
      test.failure = found.failure.kind;
      test.purposes = {kind + " failure: " + found.failure.clause};
      report.failures.push_back(found.failure);
      report.failures.back().test = test.name;
      report.failures.back().sequences = tally.of(firstCause + index);
    }
  }

  model::UnitReport describe() {
    describeTests();
    for (ProbeId probe = 0; probe < runner.reached.size(); ++probe)
      if (runner.reached[probe])
        report.sequences->reached.push_back(probe);
    if (failures.unconfirmed)
      report.notes.emplace_back("some sequences failed, but not again in a fresh process; they "
                                "are not reported as failures");
    if (runner.sawTooLong)
      report.reason = fmt::format("some sequences hold more than the {} values that one test can",
                                  +RBT_MAX_TEST_WORDS);
    // An `expect` that only forbidden calls lead to needs no verdict.
    const bool metALimit = llvm::any_of(
        std::array{RBT_OPEN_CLAUSE, RBT_COSTLY_CHECK, RBT_LARGE_MEMORY},
        [&](rbt_omission omission) { return runner.executor->testsWith(omission) > 0; });
    for (const ProbeId id : context.unit.contractProbes)
      if (const model::Probe &probe = context.probes.probes[id];
          metALimit && probe.kind == ProbeKind::Verdict && !runner.reached[id] &&
          report.reason.empty() && failures.found.empty())
        report.reason = fmt::format("no sequence gave a verdict on `{}`, on line {}", probe.text,
                                    probe.place.line);
    report.stop = report.reason.empty() ? model::Stop::Met : model::Stop::Budget;
    report.executions = budget.executions();
    report.seconds = budget.elapsed();
    return std::move(report);
  }

  UnitContext &context;
  Budget &budget;
  const UnitTask &task;
  Goals goals;
  Checker checker;
  Failures failures;
  Runner runner;
  Tally tally;
  UniqueNames names;
  model::UnitReport report;
  double toldAt = 0;
};

} // namespace
} // namespace rbt::search::sequences

namespace rbt::search {

model::UnitReport searchSequences(UnitContext &context, const UnitTask &task) {
  return sequences::SequenceSearch(context, task).run();
}

} // namespace rbt::search

#include "Sequences.h"

#include "../results/Describe.h"
#include "../results/Names.h"
#include "Arguments.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::search {
namespace {

using model::ProbeKind;

/// No number of trials exhausts a schema with `_`, so it ends after this many.
constexpr std::uint64_t mostSchemaTrials = 20'000;
/// A law goes on until this many trials were conclusive, or a few were among very many.
constexpr std::uint64_t wantedLawVerdicts = 20'000;
constexpr std::uint64_t mostLawTrials = 500'000;
constexpr std::size_t shownPurposes = 3;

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
      purposes.push_back(kind == ProbeKind::Branch ? homeOf(table, id) + ": " + what : what);
    }
  return purposes;
}

/// A sequence that a later one starts with needs no test, and gives its probes to the first such.
void mergeWitnesses(const UnitContext &context, std::vector<Witness> &witnesses) {
  // Without the number of its calls, an input starts with the words of each of its prefixes.
  std::vector<std::pair<Words, std::size_t>> sorted;
  for (const auto &[index, witness] : llvm::enumerate(witnesses)) {
    Words &words = sorted.emplace_back(witness.input, index).first;
    const Word *calls = words.data();
    for (const model::Field &field : llvm::drop_end(context.shapes[context.unit.input].fields))
      calls = generate::skipValue(context.shapes, field.shape, calls);
    words.erase(words.begin() + (calls - words.data()));
  }
  std::ranges::sort(sorted);
  std::vector<std::size_t> heirs(witnesses.size(), witnesses.size());
  for (auto start = sorted.begin(); start != sorted.end(); ++start)
    for (auto longer = start + 1;
         longer != sorted.end() &&
         std::ranges::mismatch(start->first, longer->first).in1 == start->first.end();
         ++longer)
      if (longer->second > start->second)
        heirs[start->second] = std::min(heirs[start->second], longer->second);
  for (const auto &[witness, heir] : llvm::zip(witnesses, heirs))
    if (heir < witnesses.size())
      llvm::append_range(witnesses[heir].probes, std::exchange(witness.probes, {}));
}

/// What schemas and laws share: the sequences that reached each probe first are their suite.
class SequenceObjective : public Objective {
public:
  explicit SequenceObjective(SequenceRunner &runner) : runner(runner) {}

  void finish() override {
    if (context.interrupted || !context.hasSanitizers())
      return;
    std::vector<Words> inputs;
    inputs.reserve(runner.witnesses.size() + runner.specimens.size());
    for (const Witness &witness : runner.witnesses)
      inputs.push_back(witness.input);
    llvm::append_range(inputs, runner.specimens);
    std::set<Words> failing;
    for (const auto &[input, seen] :
         llvm::zip(inputs, runner.search.checker.runAll(inputs, {.build = Build::Sanitized},
                                                        context.budget.allowance(0.01, 0.1))))
      if (seen.status == Status::Failed) {
        failing.insert(input);
        if (!failures.hasCauseOf(*seen.failure))
          failures.examine(input, Build::Sanitized);
      }
    std::erase_if(runner.witnesses,
                  [&](const Witness &each) { return failing.contains(each.input); });
  }

  std::vector<KeptTest> describe(model::UnitReport &report, Clock::time_point) override {
    describeTrials(report);
    for (ProbeId probe = 0; probe < runner.reached.size(); ++probe)
      if (runner.reached[probe])
        report.sequences->reached.push_back(probe);
    if (runner.sawTooLong)
      report.reason = fmt::format("some sequences hold more than the {} values that one test can",
                                  +RBT_MAX_TEST_WORDS);
    else if (report.reason.empty() && failures.found.empty())
      report.reason = missingVerdict();

    std::vector<KeptTest> tests;
    for (const Witness &witness : runner.witnesses)
      if (auto purposes = purposesOf(context.probes, witness.probes); !purposes.empty())
        tests.push_back({.input = witness.input,
                         .rank = TestRank::Passing,
                         .judged = true,
                         .name = "sequence",
                         .purposes = std::move(purposes)});
    for (std::size_t index = 0; index < failures.found.size(); ++index)
      tests.push_back(testOfFailure(failures, index));
    return tests;
  }

protected:
  /// Sets the report's counts of sequences, and its reason if they are too few.
  virtual void describeTrials(model::UnitReport &report) = 0;

  void judgeTrials(model::UnitReport &report, std::uint64_t made, std::uint64_t needed,
                   const char *ifNonePassed) const {
    if (!report.sequences->passed && failures.found.empty())
      report.reason = ifNonePassed;
    else if (made < needed && failures.found.empty())
      report.reason = fmt::format("the budget ended after {} of {} trials", made, needed);
  }

  SequenceRunner &runner;
  UnitContext &context = runner.context;
  Failures &failures = runner.search.failures;

private:
  /// An `expect` that only forbidden calls lead to needs no verdict.
  std::string missingVerdict() const {
    const bool metALimit = llvm::any_of(
        std::array{RBT_OPEN_CLAUSE, RBT_COSTLY_CHECK, RBT_LARGE_MEMORY},
        [&](rbt_omission omission) { return runner.executor->testsWith(omission) > 0; });
    for (const ProbeId id : context.unit.contractProbes)
      if (const model::Probe &probe = context.probes.probes[id];
          metALimit && probe.kind == ProbeKind::Verdict && !runner.reached[id])
        return fmt::format("no sequence gave a verdict on `{}`, on line {}", probe.text,
                           probe.place.line);
    return {};
  }
};

class SchemaObjective : public SequenceObjective {
public:
  explicit SchemaObjective(SchemaTrials &trials)
      : SequenceObjective(trials.runner), trials(trials) {}

  bool isReached() override { return trials.isOver; }

  void finish() override {
    SequenceObjective::finish();
    mergeWitnesses(context, runner.witnesses);
  }

private:
  void describeTrials(model::UnitReport &report) override {
    const Tally &tally = trials.tally;
    report.sequences = {trials.schema.count(), tally.of(passed),
                        tally.total() - tally.of(passed) - tally.of(inconclusive),
                        tally.of(inconclusive),
                        countSequences(context.unit, *runner.executor).operations};
    for (const auto &[index, found] : llvm::enumerate(failures.found))
      found.failure.sequences = tally.of(firstCause + index);
    if (tally.total() < trials.schema.count() && !trials.hasFreeArguments)
      report.reason =
          fmt::format("{} of its {} sequences got a verdict within the budget{}", tally.total(),
                      spec::exactCount(trials.schema), trials.wasSampled ? ", sampled evenly" : "");
    else
      judgeTrials(report, trials.made, trials.hasFreeArguments ? leastTrials : trials.wanted,
                  "every sequence makes a call that `pre` or an invariant does not allow");
    if (trials.hasChoices)
      report.notes.push_back(fmt::format("its free values were chosen in {} trials", trials.made));
  }

  SchemaTrials &trials;
};

class LawObjective : public SequenceObjective {
public:
  LawObjective(SequenceRunner &runner, Campaign &campaign)
      : SequenceObjective(runner), campaign(campaign) {}

  bool isReached() override {
    const std::uint64_t verdicts =
        campaign.executor->testsWith(Status::Clean) + campaign.executor->testsWith(Status::Failed);
    return !context.options.keepGoing &&
           (verdicts >= wantedLawVerdicts ||
            (verdicts && context.budget.executions() >= mostLawTrials));
  }

  void finish() override {
    campaign.settleSlowInput(false);
    std::vector<Words> inputs;
    for (const EntryPtr &entry : campaign.corpus.entries)
      if (entry->rank != TestRank::None && !entry->isSlow)
        inputs.push_back(entry->input.words);
    std::ranges::sort(inputs, {},
                      [](const Words &input) { return std::pair(input.size(), input); });
    runner.absorb(inputs);
    SequenceObjective::finish();
  }

private:
  void describeTrials(model::UnitReport &report) override {
    report.sequences = countSequences(context.unit, *campaign.executor);
    judgeTrials(report, report.sequences->total, leastTrials,
                "no state was found in which all its calls are allowed");
  }

  Campaign &campaign;
};

} // namespace

SchemaTrials::SchemaTrials(UnitSearch &search)
    : runner(search), schema(*std::ranges::find(search.context.target.specification.schemas,
                                                search.context.unit.name, &spec::Schema::name)),
      hasFreeArguments(llvm::any_of(search.context.unit.calls,
                                    [](auto &call) { return !call.freeFields.empty(); })),
      hasChoices(hasFreeArguments ||
                 search.context.shapes[search.context.unit.input].fields.size() > 1),
      wanted(hasFreeArguments ? std::clamp(schema.count(), leastTrials, mostSchemaTrials)
             : hasChoices     ? std::max(schema.count(), leastTrials)
                              : schema.count()) {
  // An action's `expect` may hold only where the schema puts it.
  if (llvm::any_of(schema.calls, [](const spec::Call &call) { return call.action; }))
    search.failures.admits = [this](const Words &input) {
      return startsASequence(runner.context, schema, runner.context.decode(input));
    };
}

std::unique_ptr<Objective> schemaObjective(SchemaTrials &trials) {
  return std::make_unique<SchemaObjective>(trials);
}

std::unique_ptr<Objective> lawObjective(SequenceRunner &runner, Campaign &campaign) {
  return std::make_unique<LawObjective>(runner, campaign);
}

} // namespace rbt::search

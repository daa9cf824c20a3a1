#include "Sequences.h"

#include "Arguments.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <numbers>
#include <numeric>

namespace rbt::search {
namespace {

constexpr std::size_t trialsAbreast = 256;
constexpr unsigned candidatesPerRound = 2;
/// The rounds of candidates that one call gets before its trial is inconclusive.
constexpr unsigned roundsPerCall = 8;
/// A larger schema is not tried a second time, so its outcomes need no table.
constexpr std::uint64_t maxRepeatedSequences = 1 << 20;

/// Visits each number below `count` once a cycle, in strides of the golden section, which spreads
/// any run of them evenly.
class EvenOrder {
public:
  EvenOrder(std::uint64_t count, generate::Random &random)
      : count(count), position(random.below(count)),
        stride(static_cast<std::uint64_t>(count / std::numbers::phi_v<long double>)) {
    while (std::gcd(stride, count) != 1)
      ++stride;
  }

  std::uint64_t next() {
    return position = (static_cast<unsigned __int128>(position) + stride) % count;
  }

private:
  std::uint64_t count;
  std::uint64_t position;
  std::uint64_t stride;
};

/// For a schema with too many sequences to number.
std::vector<std::uint32_t> drawByWeight(const spec::Schema &schema, generate::Random &random) {
  std::vector<std::uint32_t> calls;
  for (const spec::Schema::Node *node = schema.nodes.data();;) {
    long double rest = node->weight * std::ldexp(static_cast<long double>(random.next()), -64);
    if (node->edges.empty() || (node->ends && (rest -= 1) < 0))
      return calls;
    const spec::Schema::Edge *edge = node->edges.data();
    while (edge != &node->edges.back() && (rest -= schema.nodes[edge->next].weight) >= 0)
      ++edge;
    calls.push_back(edge->call);
    node = &schema.nodes[edge->next];
  }
}

struct Trial {
  std::uint64_t index = 0;
  std::vector<std::uint32_t> calls;
  /// The input with the calls that have passed, and where it holds their number.
  Words input;
  std::size_t lengthAt = 0;
  RecentValues recent;
  unsigned rounds = 0;

  /// Of the best candidate of this round.
  SequenceOutcome outcome = inconclusive;
  std::size_t best = 0;

  std::size_t callsPassed() const { return input[lengthAt]; }
};

class SchemaSampling : public Strategy {
public:
  explicit SchemaSampling(SchemaTrials &all)
      : Strategy(all.runner.context, all.runner.search.goals), all(all) {}

  bool isDue() override { return true; }

  void step() override {
    if (!std::exchange(all.wasSampled, true))
      prepare();
    // Under a small number of runs, more trials at once would leave them all unfinished.
    const std::uint64_t affordable =
        context.budget.runsLeft() / (chooses ? 4 * candidatesPerRound * (schema.longest + 1) : 1);
    while (trials.size() < std::clamp<std::uint64_t>(affordable, 1, trialsAbreast) &&
           started < wanted)
      trials.push_back(newTrial());
    advance();
    all.isOver = trials.empty() && started == wanted;
  }

private:
  void prepare() {
    order.emplace(schema.count(), context.random);
    wanted = all.hasChoices && context.options.keepGoing ? ~std::uint64_t{0} : all.wanted;
    if (schema.count() > maxRepeatedSequences)
      wanted = std::min(wanted, schema.count());
    else
      outcomes.resize(schema.count());
    if (chooses && context.isGuided())
      for (const AtomId atom : context.atoms)
        runner.executor->watch(atom, RBT_WATCH_TRACE,
                               !isOfOperation(context.probes, context.probes.atoms[atom]));
  }

  Trial newTrial() {
    ++started;
    Trial trial{.index = order->next(), .input = chooser.drawSetting()};
    trial.calls = schema.count() == ~std::uint64_t{0} ? drawByWeight(schema, context.random)
                                                      : spec::sequenceAt(schema, trial.index);
    trial.lengthAt = trial.input.size();
    trial.input.push_back(0);
    return trial;
  }

  const model::CallPattern &patternAt(const Trial &trial, std::size_t position) const {
    return context.unit.calls[trial.calls[position]];
  }

  bool choosesNext(const Trial &trial) const {
    return trial.callsPassed() < trial.calls.size() &&
           !patternAt(trial, trial.callsPassed()).freeFields.empty();
  }

  /// The next call, and those after it that leave nothing to choose.
  Words candidateFor(Trial &trial) {
    Words input = trial.input;
    std::size_t next = trial.callsPassed();
    for (; next < trial.calls.size(); ++next) {
      const model::CallPattern &pattern = patternAt(trial, next);
      if (next > trial.callsPassed() && !pattern.freeFields.empty())
        break;
      if (!chooses) {
        llvm::append_range(input, pattern.words);
        continue;
      }
      const model::Value call = chooser.complete(pattern, trial.recent);
      llvm::append_range(input, model::encode(context.shapes, chooser.callShape, call));
    }
    input[trial.lengthAt] = next;
    return input;
  }

  /// One round of candidates for every trial.
  void advance() {
    std::vector<Words> inputs;
    std::vector<Trial *> owners;
    for (Trial &trial : trials) {
      trial.outcome = inconclusive;
      for (unsigned i = 0; i < (choosesNext(trial) ? candidatesPerRound : 1); ++i) {
        inputs.push_back(candidateFor(trial));
        owners.push_back(&trial);
      }
    }
    std::size_t answered = 0;
    const auto take = [&](std::size_t index, SequenceOutcome outcome, const Result *ran) {
      Trial &trial = *owners[index];
      if (ran && chooses)
        trial.recent.addResult(*runner.executor, *ran,
                               std::span(inputs[index]).subspan(trial.input.size()));
      if (outcome > trial.outcome || (ran && outcome == trial.outcome && ran->newCounts)) {
        trial.outcome = outcome;
        trial.best = index;
      }
      answered = &trial - trials.data() + 1;
    };
    runner.run(inputs, chooses ? RBT_OFFER_STATE : 0, take);
    trials.resize(answered);
    std::vector<Trial> goingOn;
    for (Trial &trial : trials)
      if (goesOn(trial, inputs))
        goingOn.push_back(std::move(trial));
      else
        record(trial);
    trials = std::move(goingOn);
  }

  bool goesOn(Trial &trial, std::vector<Words> &inputs) const {
    if (trial.outcome != passed)
      return trial.outcome == inconclusive && choosesNext(trial) && ++trial.rounds < roundsPerCall;
    const std::size_t passedBefore = trial.callsPassed();
    trial.input = std::move(inputs[trial.best]);
    if (chooses) {
      const model::Value input = context.decode(trial.input);
      for (const model::Value &call : llvm::drop_begin(input.items.back().items, passedBefore))
        trial.recent.addArguments(context.shapes, chooser.callShape, call);
    }
    trial.rounds = 0;
    return trial.callsPassed() < trial.calls.size();
  }

  void record(const Trial &trial) {
    ++all.made;
    if (outcomes.empty())
      return all.tally.add(trial.outcome, 1);
    std::optional<SequenceOutcome> &greatest = outcomes[trial.index];
    if (greatest)
      all.tally.removeOne(*greatest);
    greatest = std::max(greatest.value_or(inconclusive), trial.outcome);
    all.tally.add(*greatest, 1);
  }

  SchemaTrials &all;
  SequenceRunner &runner = all.runner;
  const spec::Schema &schema = all.schema;
  const bool chooses = all.hasFreeArguments;
  ArgumentChooser chooser{context};
  std::optional<EvenOrder> order;
  std::uint64_t wanted = 0;
  std::uint64_t started = 0;
  std::vector<Trial> trials;
  std::vector<std::optional<SequenceOutcome>> outcomes;
};

} // namespace

StrategyPtr schemaSampling(SchemaTrials &trials) {
  return std::make_unique<SchemaSampling>(trials);
}

} // namespace rbt::search

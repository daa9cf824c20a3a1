#include "rbt/search/Experiment.h"

#include "../Jobs.h"
#include "Trials.h"
#include "rbt/generate/Shrink.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Threading.h>

namespace rbt::search {
namespace {

constexpr std::size_t runsAtOnce = 128;
constexpr std::size_t mostParents = 1024;
constexpr std::size_t mostWordsOfVariation = 512;
constexpr std::size_t mostEnumerated = 4096;
constexpr std::size_t shrinkingAttempts = 200;
/// After so many runs in a row that take no new path, more time would show little.
constexpr std::size_t longestQuiet = 20000;

/// Every input, if the shape is a record of a few small scalars. Otherwise none.
std::vector<Words> allInputsOf(const model::ShapeTable &shapes, model::ShapeId id) {
  std::vector<Words> inputs(1);
  for (const model::Field &field : shapes[id].fields) {
    const model::Shape &shape = shapes[field.shape];
    if (shape.kind > model::ShapeKind::Enumeration)
      return {};
    std::vector<Word> values;
    for (const model::NamedInteger &enumerator : shape.enumerators)
      values.push_back(enumerator.value);
    for (Word step = 0; shape.enumerators.empty() &&
                        step <= std::min<Word>(shape.greatest - shape.least, mostEnumerated);
         ++step)
      values.push_back(shape.least + step);
    if (inputs.size() * values.size() > mostEnumerated)
      return {};
    for (const Words &start : std::exchange(inputs, {}))
      for (const Word value : values)
        inputs.emplace_back(start).push_back(value);
  }
  return inputs;
}

class UnitExperiment : public Experiment {
public:
  UnitExperiment(UnitContext &context, const model::Suite &suite, Scope scope, double seconds)
      : context(context), seconds(seconds),
        bodies(scope == Scope::OwnCode ? context.unit.goalBodies : context.unit.calledBodies),
        waiting(context.unit.mayVary ? std::vector<Words>()
                                     : allInputsOf(context.shapes, context.unit.input)),
        enumerates(!waiting.empty()) {
    context.fillDictionary();
    for (const model::UnitSuite &stored : suite.units)
      for (const model::Test &test : stored.unit == context.unit.name
                                         ? std::span(stored.tests)
                                         : std::span<const model::Test>())
        if (Words input = context.fromShown(test.inputs); !enumerates && !isPumped(input))
          waiting.push_back(std::move(input));
  }

  const model::Program &program() const override { return context.target.program; }
  const model::ShapeTable &shapes() const override { return context.shapes; }
  const model::Unit &unit() const override { return context.unit; }
  const spec::Process &process() const override {
    return *context.target.specification.findProcess(context.unit.process);
  }

  std::optional<std::vector<Run>> nextRuns() override {
    if (context.interrupted || (hasBegun && (enumerates || progress() >= 1)))
      return std::nullopt;
    hasBegun = true;
    std::vector<Words> inputs = std::exchange(waiting, {});
    while (!enumerates && inputs.size() < runsAtOnce)
      if (Words input = parents.empty() || context.random.next() % 4 == 0
                            ? generator.draw()
                            : generator.mutate(parent(), parent());
          input.size() <= mostWordsOfVariation || parents.empty())
        inputs.push_back(std::move(input));
    quiet += inputs.size();
    std::vector<Run> runs;
    for (Baseline &baseline : trials.baselinesOf(inputs, observers(), /*fresh=*/false)) {
      notePath(baseline);
      if (std::optional<Run> made = runOf(std::move(baseline)))
        runs.push_back(std::move(*made));
    }
    ranAll = enumerates && runs.size() == inputs.size();
    return runs;
  }

  double progress() const override {
    return std::max(Seconds(Clock::now() - start).count() / seconds,
                    static_cast<double>(quiet) / longestQuiet);
  }
  bool isExhaustive() const override { return ranAll; }

  std::optional<Run> run(const Words &input, bool fresh) override {
    std::vector<Baseline> found = trials.baselinesOf({&input, 1}, observers(), fresh);
    return found.empty() ? std::nullopt : runOf(std::move(found.front()));
  }

  std::vector<Reaction> react(std::span<const Trial> wanted, bool fresh) override {
    std::deque<Baseline> baselines;
    std::vector<MutantTrials::Pair> pairs;
    for (const auto &[run, mutant] : wanted)
      pairs.push_back({&baselines.emplace_back(Baseline{run->input, run->observers}), mutant});
    std::vector<Reaction> reactions(pairs.size());
    trials.runOn(pairs, fresh, after(seconds), [&](const Result &result) {
      board.raise(pairs[result.test].mutant, MutantBoard::Fate::Survived);
      Reaction &reaction = reactions[result.test];
      reaction.fails = (result.status == Status::Failed || result.status == Status::Cut) &&
                       !observerBitOf(result);
      if (result.status == Status::Clean)
        reaction.outputs = model::decode(context.shapes, context.unit.output, result.outputs);
    });
    return reactions;
  }

  void settle(std::uint32_t mutant) override { board.raise(mutant, MutantBoard::Fate::Killed); }
  std::vector<model::Mutant> takeMutants() override { return board.takeThoseOf(bodies); }

  Words shrink(const Words &input, const std::function<bool(const Words &)> &holds) override {
    return context.encode(
        generate::shrink(context.shapes, context.inputShape(), context.decode(input),
                         context.dictionary, shrinkingAttempts,
                         [&](const model::Value &value) { return holds(context.encode(value)); }));
  }

private:
  std::uint32_t observers() const {
    return program().settings.showsTerms ? ~0U : trials.allObservers();
  }
  const generate::Input &parent() { return parents[context.random.next() % parents.size()]; }

  void notePath(const Baseline &baseline) {
    llvm::hash_code path(0);
    bool isNew = false;
    for (const execute::Hit &hit : baseline.hits) {
      isNew |= probes.insert(hit.probe).second;
      if (const model::BodyId body = context.probes.probes[hit.probe].body;
          body == noId || body == context.target.ownBodyOf(context.unit))
        path = llvm::hash_combine(path, +hit.probe, std::min(+hit.count, 3));
    }
    if (!(paths.insert(path).second || isNew))
      return;
    quiet = 0;
    if (parents.size() < mostParents || isNew)
      parents.emplace_back(context.shapes, context.inputShape(), baseline.input);
  }

  std::optional<Run> runOf(Baseline baseline) const {
    if (!baseline.seen.outputs)
      return std::nullopt;
    return Run{std::move(baseline.input), std::move(*baseline.seen.outputs),
               board.liveAmong(baseline.hits), baseline.observers};
  }

  UnitContext &context;
  const double seconds;
  const Clock::time_point start = Clock::now();
  const std::vector<model::BodyId> &bodies;
  MutantBoard board{context.probes, bodies};
  MutantTrials trials{context, board};
  generate::Generator generator = context.generatorOf(context.inputShape());
  std::vector<Words> waiting;
  const bool enumerates;
  bool hasBegun = false;
  bool ranAll = false;
  std::size_t quiet = 0;
  std::deque<generate::Input> parents;
  llvm::DenseSet<ProbeId> probes;
  std::set<std::size_t> paths;
};

} // namespace

void forEachExperiment(const Options &options, const model::Suite &suite, Experiment::Scope scope,
                       const std::function<void(Experiment &)> &work) {
  const std::atomic<bool> interrupted = false;
  const Target target(options.out);
  std::vector<std::uint32_t> chosen = target.unitsMatching(options.unitGlobs);
  std::erase_if(chosen, [&](std::uint32_t index) {
    const model::Unit &unit = target.units.units[index];
    return unit.kind != model::UnitKind::Function || unit.process.empty() || !unit.skipped.empty();
  });
  // The small ones leave their time to the others.
  std::ranges::sort(chosen, {}, [&](std::uint32_t index) {
    return std::pair(target.units.units[index].calledBodies.size(), index);
  });
  const std::size_t jobs = llvm::hardware_concurrency(options.jobs).compute_thread_count();
  const double total = options.totalSeconds.value_or(defaultTotalSeconds);
  const Clock::time_point end = after(total);
  forEachInJobs(chosen.size(), jobs, [&](std::size_t position) {
    const double left = std::max(Seconds(end - Clock::now()).count(),
                                 total / 2 * static_cast<double>(chosen.size() - position) /
                                     static_cast<double>(chosen.size()));
    UnitContext context(options, target, chosen[position], interrupted);
    try {
      UnitExperiment experiment(
          context, suite, scope,
          left * std::min(1.0, static_cast<double>(jobs) /
                                   static_cast<double>(chosen.size() - position)));
      work(experiment);
    } catch (const execute::StartFailure &failure) {
      throw model::InputError(failure.reason);
    }
  });
}

} // namespace rbt::search

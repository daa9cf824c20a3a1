#include "Sharpener.h"

#include "../gate/StoredTests.h"
#include "../results/Names.h"
#include "rbt/generate/Shrink.h"
#include "rbt/model/StoredValue.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::search {
namespace {

using Fate = MutantBoard::Fate;

constexpr std::size_t inputsAtOnce = 64;
/// After so many attempts on a mutant, only every other input that reaches it is tried, and so on.
constexpr unsigned eagerAttempts = 6;
constexpr std::size_t attemptsToSimplify = 300;
constexpr std::size_t mostVictimsOfShrinking = 2;
/// A test that is begun is made simple, even past the deadline.
constexpr double overtimeToSimplify = 0.03;
/// Of variations in a row that kill nothing.
constexpr std::size_t longestDrought = 8192;
/// A longer input would make no test that anyone reads.
constexpr std::size_t longestInput = 256;

/// Whether only the calls before the unit's own come to the mutant.
bool isOfSetUp(const Baseline &baseline, MutantId id) {
  // A boundary's probe is the true outcome, and the false one follows it.
  return llvm::none_of(baseline.hits, [&](const execute::Hit &hit) {
    return !hit.is_unchecked && (hit.probe == id / 2 || hit.probe == id / 2 + id % 2);
  });
}

std::string nameFor(const model::ProbeTable &table, MutantId id) {
  const model::Probe &probe = table.probes[id / 2];
  if (id % 2)
    return fmt::format("when_{}_is_{}", wordsOf(table.atoms[probe.atom].leftText),
                       wordsOf(table.atoms[probe.atom].rightText));
  if (probe.kind == model::ProbeKind::Sign)
    return "with_" + wordsOf(probe.text);
  if (probe.kind != model::ProbeKind::Statement)
    return conditionWords(table, id / 2);
  const llvm::StringRef text = probe.text;
  const bool isCall =
      text.ends_with(")") && !text.split('(').first.contains('=') && !text.starts_with("(");
  return (isCall ? "calls_" : "sets_") + wordsOf(isCall ? text : text.split('=').first);
}

} // namespace

Clock::time_point Sharpener::withOvertime() const {
  return std::max(deadline, after(overtimeToSimplify));
}

std::vector<Kill> Sharpener::killsBy(const Baseline &baseline, Clock::time_point end) {
  // Most mutants fall to the first test that reaches them, and few to any later one.
  std::vector<MutantTrials::Pair> likely, unlikely;
  for (const MutantId id : board.liveAmong(baseline.hits))
    (board.fateOf(id) == Fate::NotRun ? likely : unlikely).push_back({&baseline, id});
  for (const std::optional<Kill> &kill : trials.run(unlikely, /*fresh=*/false, end))
    if (kill)
      likely.push_back({&baseline, kill->mutant});
  std::vector<Kill> kills;
  for (const auto &[pair, kill] : llvm::zip(likely, trials.run(likely, /*fresh=*/true, end)))
    if (kill)
      kills.push_back(*kill);
    else
      board.raise(pair.mutant, Fate::Survived);
  return kills;
}

std::vector<model::ShownValue> Sharpener::expectationsOf(const Baseline &baseline,
                                                         std::vector<Kill> kills) const {
  const std::vector<model::Field> &fields = context.shapes[context.unit.output].fields;
  const std::vector<std::uint32_t> bits = observerBitsOf(context);
  std::uint32_t available = 0, chosen = 0;
  for (const auto &[i, bit] : llvm::enumerate(bits)) {
    const bool isOfStubs = fields[i].name == model::stubCallsName;
    if (!baseline.isExpectable[i] ||
        (isOfStubs && baseline.seen.outputs->items[i].items[0].items.empty()))
      continue;
    available |= bit;
    chosen |= isOfStubs ? bit : 0;
  }
  while (true) {
    std::erase_if(kills,
                  [&](const Kill &kill) { return !kill.observers || (kill.observers & chosen); });
    if (kills.empty())
      break;
    chosen |= *std::ranges::max_element(bits, {}, [&](std::uint32_t bit) {
      return llvm::count_if(kills, [&](const Kill &kill) { return (kill.observers & bit) != 0; });
    });
  }
  // Other tests may have killed all that this one would, but it must still check its effect.
  if (!chosen)
    chosen = available & -available;
  std::vector<model::ShownValue> outputs = outcomeOf(context, baseline.seen);
  std::erase_if(outputs, [&](const model::ShownValue &output) {
    const std::size_t i =
        std::ranges::find(fields, output.name, &model::Field::name) - fields.begin();
    return baseline.seen.outputs && i < fields.size() &&
           (bits[i] ? !(bits[i] & chosen) : !baseline.isExpectable[i]);
  });
  return outputs;
}

void Sharpener::measure(model::Test &test) {
  const bool isFixed = std::ranges::count(context.committed, test.name, &model::Test::name) > 0 ||
                       test.verdict != model::Verdict::Recorded || context.unit.mayVary;
  const Words input = context.fromShown(test.inputs);
  std::vector<Baseline> found = trials.baselinesOf(
      {&input, 1}, isFixed ? observersOf(context, test) : trials.allObservers(), /*fresh=*/true);
  if (found.empty())
    return;
  Baseline &baseline = found.front();
  const bool choosesObservers = !isFixed && baseline.observers && baseline.seen.outputs;
  if (choosesObservers)
    trials.confirm(baseline, /*isNew=*/false);
  for (const auto &[i, field] : llvm::enumerate(context.shapes[context.unit.output].fields))
    if (field.role != model::Role::Observer || !choosesObservers)
      baseline.isExpectable[i] =
          baseline.seen.outputs && !context.hasContract() && !context.unit.mayVary &&
          std::ranges::count(test.outputs, field.name, &model::ShownValue::name);
  const std::vector<Kill> kills = isLate() ? std::vector<Kill>() : killsBy(baseline, deadline);
  if (choosesObservers)
    test.outputs = expectationsOf(baseline, kills);
  for (const Kill &kill : kills)
    board.raise(kill.mutant, Fate::Killed);
}

void Sharpener::measure() {
  for (model::Test &test : tests)
    if (!test.failure && test.verdict != model::Verdict::OutsidePre && !context.interrupted)
      measure(test);
}

Words Sharpener::simplified(const Baseline &baseline, std::vector<MutantId> victims) {
  victims.resize(std::min(victims.size(), mostVictimsOfShrinking));
  const Clock::time_point end = withOvertime();
  Words simplest = baseline.input;
  const auto stillKills = [&](const model::Value &value) {
    const Words input = context.encode(value);
    if (context.interrupted || Clock::now() > end)
      return false;
    const std::vector<Baseline> found =
        trials.baselinesOf({&input, 1}, baseline.observers, /*fresh=*/false);
    const std::vector<MutantId> reached =
        found.empty() ? std::vector<MutantId>() : board.liveAmong(found.front().hits);
    const auto isKilled = [&](MutantId id) {
      const MutantTrials::Pair pair{found.data(), id};
      const auto kills = trials.run({&pair, 1}, /*fresh=*/false, end);
      return !kills.empty() && kills.front();
    };
    if (!llvm::all_of(victims, [&](MutantId id) { return llvm::is_contained(reached, id); }) ||
        !llvm::all_of(victims, isKilled))
      return false;
    simplest = input;
    return true;
  };
  generate::shrink(context.shapes, context.inputShape(), context.decode(baseline.input),
                   context.dictionary, attemptsToSimplify, stillKills);
  return simplest;
}

model::Test Sharpener::testOf(const Baseline &baseline, const std::vector<Kill> &kills) const {
  const model::BodyId own = context.target.ownBodyOf(context.unit);
  const MutantId chief =
      std::ranges::min(kills, {}, [&](const Kill &kill) {
        const model::Probe &probe = context.probes.probes[kill.mutant / 2];
        return std::tuple(isOfSetUp(baseline, kill.mutant), probe.body != own, probe.atom == noId);
      }).mutant;
  const model::Mutant mutant = board.describe(chief);
  model::Test test{
      .verdict = baseline.seen.judged ? model::Verdict::Passed : model::Verdict::Recorded,
      .purposes = {fmt::format("{}: fails {}", homeOf(context.probes, chief / 2),
                               mutant.after.empty()
                                   ? "without " + mutant.before
                                   : fmt::format("with {} for {}", mutant.after, mutant.before))},
      .inputs = context.show(baseline.input),
      .outputs = expectationsOf(baseline, kills)};
  const std::string outcome =
      model::outcomeWords(context.shapes, context.unit.output, test.outputs);
  std::string what = nameFor(context.probes, chief);
  if (isOfSetUp(baseline, chief))
    what = fmt::format("after_{}_{}", wordsOf(homeOf(context.probes, chief / 2)), what);
  UniqueNames names;
  for (const model::Test &other : llvm::concat<const model::Test>(context.committed, tests))
    names.take(other.name);
  test.name = names.take(fmt::format("{}_{}{}{}", context.target.testPrefixes[context.unitIndex],
                                     outcome, outcome.empty() ? "" : "_", what));
  return test;
}

bool Sharpener::adopt(const Words &input) {
  std::vector<Baseline> found =
      trials.baselinesOf({&input, 1}, trials.allObservers(), /*fresh=*/true);
  if (found.empty() || found.front().seen.judged != context.hasContract() ||
      !trials.confirm(found.front(), /*isNew=*/true))
    return false;
  const std::vector<Kill> kills = killsBy(found.front(), withOvertime());
  if (kills.empty())
    return false;
  tests.push_back(testOf(found.front(), kills));
  for (const Kill &kill : kills)
    board.raise(kill.mutant, Fate::Killed);
  return true;
}

void Sharpener::tryOnSurvivors(std::span<const Words> inputs) {
  const std::vector<Baseline> baselines =
      trials.baselinesOf(inputs, trials.allObservers(), /*fresh=*/false);
  std::vector<MutantTrials::Pair> pairs;
  for (const Baseline &baseline : baselines) {
    bool isRare = false;
    for (const MutantId id : board.liveAmong(baseline.hits)) {
      unsigned &count = attempts[id];
      if (!context.rerun->isChanged(context.probes.probes[id / 2].body) ||
          context.random.next() % (eagerAttempts + count) >= eagerAttempts)
        continue;
      isRare |= count++ < 2;
      pairs.push_back({&baseline, id});
    }
    if (isRare)
      parents.emplace_back(context.shapes, context.inputShape(), baseline.input);
  }
  std::vector<std::vector<MutantId>> victims(baselines.size());
  for (const auto &[pair, kill] : llvm::zip(pairs, trials.run(pairs, /*fresh=*/false, deadline)))
    // What an observer sees of an earlier call is for that call's own unit to test.
    if (kill && !(kill->observers && isOfSetUp(*pair.baseline, pair.mutant)))
      victims[pair.baseline - baselines.data()].push_back(pair.mutant);
  while (!isLate() && !victims.empty()) {
    for (std::vector<MutantId> &own : victims)
      std::erase_if(own, [&](MutantId id) { return board.fateOf(id) == Fate::Killed; });
    const auto best = std::ranges::max_element(victims, {}, &std::vector<MutantId>::size);
    if (best->empty())
      break;
    const Baseline &baseline = baselines[best - victims.begin()];
    const std::vector<MutantId> own = std::exchange(*best, {});
    if (const Words simpler = simplified(baseline, own);
        adopt(simpler) || (simpler != baseline.input && adopt(baseline.input)))
      continue;
    // What it seemed to kill comes of chance, which would mislead again.
    for (const MutantId id : own)
      attempts[id] += eagerAttempts * eagerAttempts;
  }
}

void Sharpener::hunt(std::vector<Words> inputs, std::size_t variations) {
  // A change that needs no new test for its goals should touch no more of the suite than it must.
  if (!context.rerun->isAllChanged && llvm::all_of(tests, [&](const model::Test &test) {
        return test.failure || std::ranges::count(context.committed, test.name, &model::Test::name);
      }))
    return;
  const auto hasPrey = [&] {
    return !isLate() && board.countLiveIn(context.unit.reachedBodies) > 0;
  };
  for (const model::Test &test : tests)
    if (!test.failure && test.verdict != model::Verdict::OutsidePre)
      inputs.push_back(context.fromShown(test.inputs));
  std::erase_if(inputs, [](const Words &input) { return input.size() > longestInput; });
  std::ranges::sort(inputs, [](const Words &a, const Words &b) {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  });
  inputs.erase(std::unique(inputs.begin(), inputs.end()), inputs.end());
  for (std::span<const Words> left = inputs; !left.empty() && hasPrey();) {
    const std::size_t count = std::min(inputsAtOnce, left.size());
    tryOnSurvivors(left.first(count));
    left = left.subspan(count);
  }
  if (parents.empty() || !hasPrey())
    return;
  context.fillDictionary();
  generate::Generator generator = context.generatorOf(context.inputShape());
  const auto parent = [&]() -> const generate::Input & {
    return parents[context.random.next() % parents.size()];
  };
  for (std::size_t made = 0, barren = 0; made < variations && barren < longestDrought && hasPrey();
       made += inputsAtOnce) {
    std::vector<Words> batch;
    for (std::size_t i = 0; i < inputsAtOnce; ++i) {
      const generate::Input &donor = parent();
      if (Words input = generator.mutate(parent(), donor); input.size() <= longestInput)
        batch.push_back(std::move(input));
    }
    const std::size_t before = tests.size();
    tryOnSurvivors(batch);
    barren = tests.size() > before ? 0 : barren + inputsAtOnce;
  }
}

} // namespace rbt::search

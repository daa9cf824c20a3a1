#include "Trials.h"

#include "../gate/StoredTests.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <cfloat>
#include <cmath>

namespace rbt::search {
namespace {

/// A mutant that takes longer does not end. An input that takes a quarter of that is not tried.
constexpr double trialSeconds = 0.01;
constexpr double repeatableTrialSeconds = 0.1;
/// For an input on which nothing of the original runs as often as its counter can count.
constexpr std::uint32_t mostUsesOfMutant = 20000;
constexpr unsigned mostMishaps = 8;
/// A longer text is not worth reading in a test.
constexpr std::size_t longestObservation = 160;

bool endAlike(const Observation &seen, const Result &result) {
  return seen.thrown == result.thrown && seen.exitStatus == result.exitStatus &&
         seen.jumpValue == result.jumpValue;
}

/// As an exported test has it, which allows a real number a few last places.
bool seemAlike(const model::ShapeTable &shapes, model::ShapeId id, const model::Value &actual,
               const model::Value &expected) {
  constexpr double toleratedPlaces = 4;
  const model::Shape &shape = shapes[id];
  if (shape.kind == model::ShapeKind::Real) {
    const auto a = std::bit_cast<double>(actual.word), b = std::bit_cast<double>(expected.word);
    return a == b || (std::isnan(a) && std::isnan(b)) ||
           (std::isfinite(b) &&
            std::abs(a - b) <=
                toleratedPlaces * std::abs(b) * (shape.bits == 32 ? FLT_EPSILON : DBL_EPSILON));
  }
  if (actual.word != expected.word || actual.items.size() != expected.items.size())
    return false;
  return llvm::all_of(llvm::enumerate(expected.items), [&](const auto &item) {
    return seemAlike(shapes, model::shapeOfItem(shape, expected, item.index()),
                     actual.items[item.index()], item.value());
  });
}

bool isReadable(const model::Value &observed) {
  return observed.word && observed.items[0].items.size() <= longestObservation &&
         llvm::all_of(observed.items[0].items, std::mem_fn(&model::Value::word));
}

} // namespace

MutantTrials::MutantTrials(UnitContext &context, const MutantBoard &board)
    : context(context), board(board), bits(observerBitsOf(context)) {}

std::uint32_t MutantTrials::allObservers() const {
  std::uint32_t all = 0;
  for (const std::uint32_t bit : bits)
    if (const auto count = mishaps.find(bit); count == mishaps.end() || count->second < mostMishaps)
      all |= bit;
  return context.unit.mayVary ? 0 : all;
}

void MutantTrials::runEach(std::span<const Words> trials, unsigned flags,
                           Clock::time_point deadline, const ResultHandler &handler) {
  if (trials.empty())
    return;
  const bool isOriginal = flags & RBT_REPORT_HITS;
  const execute::RunOptions options{.mode = context.mode() | RBT_DESCRIBE | RBT_TRIAL,
                                    .flags = flags | RBT_REPORT_ALL,
                                    .testLimit = Seconds(context.budget.isTimed()
                                                             ? trialSeconds / (isOriginal ? 4 : 1)
                                                             : repeatableTrialSeconds),
                                    .deadline = deadline};
  checker.executorFor(Build::Fast).runAll(trials, options, [&](const execute::Batch &batch) {
    std::ranges::for_each(batch.results, std::cref(handler));
    return !context.interrupted;
  });
}

Baseline MutantTrials::baselineFrom(const Words &input, std::uint32_t observers,
                                    const Result &result) const {
  Baseline baseline{input,
                    observers,
                    {.status = result.status,
                     .judged = result.judged,
                     .thrown = std::string(result.thrown),
                     .exitStatus = result.exitStatus,
                     .jumpValue = result.jumpValue},
                    {result.outputs.begin(), result.outputs.end()},
                    {result.hits.begin(), result.hits.end()},
                    std::vector<bool>(bits.size())};
  if (!endAlike({}, result))
    return baseline;
  baseline.seen.outputs = model::decode(context.shapes, context.unit.output, result.outputs);
  if (baseline.seen.outputs && !context.hasContract() && !context.unit.mayVary)
    for (const auto &[i, value] : llvm::enumerate(baseline.seen.outputs->items))
      baseline.isExpectable[i] = !bits[i] || isReadable(value);
  return baseline;
}

std::vector<Baseline> MutantTrials::baselinesOf(std::span<const Words> inputs,
                                                std::uint32_t observers, bool fresh) {
  std::vector<Baseline> baselines;
  std::vector<std::pair<const Words *, std::uint32_t>> due;
  for (const Words &input : inputs)
    due.emplace_back(&input, observers);
  while (!due.empty()) {
    const auto running = std::exchange(due, {});
    std::vector<Words> trials;
    trials.reserve(running.size());
    for (const auto &[input, chosen] : running)
      trials.push_back(asTrial({.observers = chosen}, *input));
    runEach(trials, RBT_REPORT_HITS | (fresh ? RBT_FRESH : 0), Clock::time_point::max(),
            [&](const Result &result) {
              const auto &[input, chosen] = running[result.test];
              if (const std::uint32_t culprit = observerBitOf(result) & chosen) {
                ++mishaps[culprit];
                due.emplace_back(input, chosen & ~culprit);
              } else if (result.status == Status::Clean) {
                baselines.push_back(baselineFrom(*input, chosen, result));
              }
            });
  }
  return baselines;
}

bool MutantTrials::confirm(Baseline &baseline, bool isNew) {
  Check check{.build = Build::Sanitized,
              .described = true,
              .seconds = trialSeconds,
              .observers = baseline.observers};
  const auto again = [&] {
    return isNew ? checker.run(baseline.input, check)
                 : checker.runAll({&baseline.input, 1}, check).at(0);
  };
  Observation second = again();
  for (; second.endedIn & check.observers; second = again()) {
    ++mishaps[second.endedIn];
    check.observers &= ~second.endedIn;
  }
  baseline.observers = second.status == Status::Clean ? check.observers : 0;
  const std::vector<model::ShownValue> shown = outcomeOf(context, second);
  for (const auto &[i, field] : llvm::enumerate(context.shapes[context.unit.output].fields))
    if (baseline.isExpectable[i])
      baseline.isExpectable[i] = second.outputs &&
                                 second.outputs->items[i] == baseline.seen.outputs->items[i] &&
                                 std::ranges::count(shown, field.name, &model::ShownValue::name);
  return second.status == Status::Clean;
}

std::optional<Kill> MutantTrials::judge(const Pair &pair, const Result &result) const {
  const Baseline &baseline = *pair.baseline;
  // An exported test does not ask why a test was dropped, so nothing is known of what it would do.
  if (result.status == Status::Rejected || context.interrupted)
    return std::nullopt;
  if (result.status != Status::Clean || !endAlike(baseline.seen, result)) {
    const std::uint32_t culprit = observerBitOf(result);
    if (culprit && !baseline.isExpectable[llvm::find(bits, culprit) - bits.begin()])
      return std::nullopt;
    return Kill{pair.mutant, culprit};
  }
  if (!baseline.seen.outputs || std::ranges::equal(result.outputs, baseline.outputWords))
    return std::nullopt;
  const auto outputs = model::decode(context.shapes, context.unit.output, result.outputs);
  std::uint32_t observers = 0;
  for (std::size_t i = 0; outputs && i < bits.size(); ++i) {
    if (!baseline.isExpectable[i] ||
        seemAlike(context.shapes, context.shapes[context.unit.output].fields[i].shape,
                  outputs->items[i], baseline.seen.outputs->items[i]))
      continue;
    if (!bits[i])
      return Kill{pair.mutant};
    observers |= bits[i];
  }
  return observers ? std::optional(Kill{pair.mutant, observers}) : std::nullopt;
}

void MutantTrials::runOn(std::span<const Pair> pairs, bool fresh, Clock::time_point deadline,
                         const ResultHandler &handler) {
  std::vector<Words> trials;
  for (const auto &[baseline, mutant] : pairs) {
    rbt_trial trial = board.trialOf(mutant);
    trial.observers = baseline->observers;
    if (llvm::none_of(baseline->hits,
                      [](const execute::Hit &hit) { return hit.count == UINT8_MAX; }))
      trial.most_uses = mostUsesOfMutant;
    trials.push_back(asTrial(trial, baseline->input));
  }
  runEach(trials, fresh ? RBT_FRESH : 0, deadline, handler);
}

std::vector<std::optional<Kill>> MutantTrials::run(std::span<const Pair> pairs, bool fresh,
                                                   Clock::time_point deadline) {
  std::vector<std::optional<Kill>> kills;
  runOn(pairs, fresh, deadline, [&](const Result &result) {
    kills.resize(std::max<std::size_t>(kills.size(), result.test + 1));
    if (observerBitOf(result) == 0 || llvm::is_contained(bits, observerBitOf(result)))
      kills[result.test] = judge(pairs[result.test], result);
  });
  return kills;
}

} // namespace rbt::search

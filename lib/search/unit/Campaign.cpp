#include "Campaign.h"

#include <bit>
#include <ranges>
#include <utility>

namespace rbt::search {
namespace {

constexpr double firstTimeLimit = 0.001;
/// Under --runs alone a cut must not depend on the machine's load, so the limit is generous.
constexpr double repeatableTimeLimit = 0.1;
/// A batch with slow tests is given up after this many time limits.
constexpr double limitsPerBatch = 8;
/// Numbers 4 times as large make even a cubic loop no more than 64 times as slow.
constexpr double noticeableSeconds = 0.002;
constexpr double secondsForLargerNumbers = 0.2;
constexpr std::size_t maxSlowTests = 32;
constexpr std::size_t maxNewEntries = 4096;

} // namespace

Campaign::Campaign(UnitSearch &search, Region region, Focus focus)
    : search(search), context(search.context), region(region),
      shape(context.inputShape(region == Region::OutsidePre)),
      executor(context.startExecutor(region == Region::InsidePre ? Build::Fast : Build::Sanitized)),
      corpus(context.random), generator(context.generatorOf(shape)), focus(focus),
      timeLimit(std::min(context.budget.isTimed() ? firstTimeLimit : repeatableTimeLimit,
                         context.options.timeoutSeconds)),
      reached(context.probes.probes.size()) {
  for (const AtomId id : context.atoms)
    if (focus == Focus::Operations || !isOfOperation(context.probes, context.probes.atoms[id]))
      atoms.push_back(id);
  for (const IndependentCondition &condition : goals.decisions.conditions)
    executor->watch(condition.atom, RBT_WATCH_DECISION, true);
  search.corpora.push_back(&corpus);
}

void Campaign::run(std::span<const Words> inputs, std::string_view wonBy) {
  runAll(inputs, [&](std::uint32_t) { return wonBy; }, Reply::Nothing, nullptr, true);
}

void Campaign::trace(std::span<const Words> inputs, std::string_view wonBy,
                     const ResultHandler &handler) {
  runAll(inputs, [&](std::uint32_t) { return wonBy; }, Reply::Trace, handler, true);
}

void Campaign::measure(std::span<const Words> inputs, std::string_view wonBy,
                       const ResultHandler &handler) {
  runAll(inputs, [&](std::uint32_t) { return wonBy; }, Reply::Hits, handler, true);
}

void Campaign::runRegardless(std::span<const Words> inputs, std::string_view wonBy) {
  runAll(inputs, [&](std::uint32_t) { return wonBy; }, Reply::Nothing, nullptr, false);
}

void Campaign::recall(std::span<const RememberedInput> inputs) {
  std::vector<Words> words;
  for (const RememberedInput &input : inputs)
    words.push_back(input.words);
  recalled = inputs;
  runRegardless(words, "stored suite");
  recalled = {};
}

void Campaign::runEach(std::span<const Words> inputs, std::span<const std::string_view> wonBy) {
  runAll(inputs, [&](std::uint32_t index) { return wonBy[index]; }, Reply::Nothing, nullptr, true);
}

std::span<const Result> Campaign::runQueued(std::string_view wonBy) {
  const std::span<const Result> results = executor->run(prepareBatch(Reply::Nothing, true));
  absorbBatch(results, [&](std::uint32_t) { return wonBy; });
  return results;
}

void Campaign::runAll(std::span<const Words> inputs, const Namer &wonBy, Reply reply,
                      const ResultHandler &handler, bool withinBudget) {
  const auto mayRun = [&] {
    return withinBudget ? !context.budget.isSpent() : !context.interrupted;
  };
  if (inputs.empty() || !mayRun())
    return;
  execute::RunOptions options = prepareBatch(reply, withinBudget);
  executor->runAll(inputs, options, [&](const execute::Batch &batch) {
    absorbBatch(batch.results, wonBy);
    if (handler)
      std::ranges::for_each(batch.results, std::cref(handler));
    options = prepareBatch(reply, withinBudget);
    return mayRun() && !(withinBudget && batch.endedEarly && sawSlowTest);
  });
}

execute::RunOptions Campaign::prepareBatch(Reply reply, bool withinBudget) {
  refreshFrontier();
  if (const bool on = reply == Reply::Trace; std::exchange(tracing, on) != on)
    for (const AtomId atom : atoms)
      executor->watch(atom, RBT_WATCH_TRACE, on);
  execute::RunOptions options{.mode = context.mode(),
                              .flags = (reply == Reply::Nothing ? 0U : RBT_REPORT_ALL) |
                                       (reply == Reply::Hits ? RBT_REPORT_HITS : 0U),
                              .testLimit = Seconds(timeLimit)};
  if (region == Region::OutsidePre) {
    options.mode |= RBT_OUTSIDE_PRE;
    options.flags |= RBT_THROW_AWAY;
  }
  const Budget &budget = context.budget;
  if (withinBudget) {
    options.mostTests = budget.runsLeft();
    options.deadline = budget.deadline();
  }
  if (withinBudget && budget.isTimed())
    options.batchLimit = Seconds(sawSlowTest ? limitsPerBatch * timeLimit : budget.total() / 50);
  return options;
}

void Campaign::absorbBatch(std::span<const Result> results, const Namer &wonBy) {
  context.budget.chargeBatch(executor->executed(), tracing);
  for (const Result &result : results)
    if (result.status == Status::Cut)
      noteSlow(result, wonBy(result.test));
    else if (result.isNew())
      absorb(result, wonBy(result.test));
  // Code that is slow on every input must still be searched.
  const auto cuts = std::ranges::count(results, Status::Cut, &Result::status);
  if (cuts > 1 && cuts == executor->executed() && !sawValidInput)
    timeLimit = std::min(timeLimit * 4, context.options.timeoutSeconds);
  // A process that ends costs as much as thousands of quick tests.
  context.budget.chargeEstimate(static_cast<double>(cuts) * timeLimit);
}

void Campaign::noteSlow(const Result &result, std::string_view wonBy) {
  sawSlowTest = true;
  slowInput.emplace(result.input.begin(), result.input.end());
  if (region == Region::OutsidePre || !result.newCounts || result.cutInSetUp)
    return;
  if (slowTests.size() >= maxSlowTests)
    slowTests.pop_front();
  slowTests.push_back(
      {{result.input.begin(), result.input.end()}, goals.featuresOf(result), wonBy});
}

std::deque<Campaign::SlowTest>::const_iterator Campaign::slowTestToSettle(bool onlyForGoals) const {
  const auto forGoal = std::ranges::find_if(slowTests, [&](const SlowTest &slow) {
    return goals.wouldRaise(slow.features, TestRank::Failing);
  });
  if (forGoal != slowTests.end() || onlyForGoals ||
      failures.hasCauseOf({.kind = model::FailureKind::Hang}))
    return forGoal;
  return slowTests.begin();
}

/// A loop that a number makes long gets slow by degrees, and one that never ends does so at once.
bool Campaign::slowsDownWithNumbers(const Words &input) {
  const auto isCut = [&](const Words &trial, double seconds) {
    return search.checker.run(trial, {.seconds = seconds}).status == Status::Cut;
  };
  for (unsigned bits = NumberLimiter::smallBits; bits < 64; bits += 2) {
    const Words smaller = limiter.withSmallNumbers(input, bits);
    if (smaller == input)
      break;
    if (isCut(smaller, noticeableSeconds))
      return !isCut(smaller, secondsForLargerNumbers);
  }
  return false;
}

void Campaign::settleSlowInput(bool onlyForGoals) {
  const auto chosen = slowTestToSettle(onlyForGoals);
  if (chosen == slowTests.end() || !hasSlowInputToSettle(onlyForGoals))
    return;
  SlowTest slow = std::move(slowTests[chosen - slowTests.cbegin()]);
  slowTests.erase(chosen);
  hasSettled = true;
  const auto charge = context.budget.pursue(Pursuit::Hangs);
  if (context.unit.isOfLibrary && slowsDownWithNumbers(slow.input))
    return failures.obey({"", "it may be slow for numbers beyond 16384", context.unit.place});
  const Observation observation = failures.examine(slow.input, Build::Fast);
  context.budget.chargeEstimate(context.options.timeoutSeconds);
  const auto entry = std::make_shared<Entry>(Entry{{context.shapes, shape, slow.input},
                                                   observation.rank(),
                                                   observation.features,
                                                   ~std::uint32_t{0} / 2});
  entry->isSlow = true;
  sawValidInput |= entry->rank != TestRank::None;
  if (goals.show(entry->features, entry->rank, slow.wonBy)) {
    corpus.keep(entry, {}, true);
    lastGain = context.budget.effort();
  }
}

/// Sets what the entry can claim, as far as the search's own process can tell.
void Campaign::judge(Entry &entry, const Result &result) {
  if (region == Region::OutsidePre) {
    if (result.status == Status::Outside)
      entry.rank = TestRank::OutsidePre;
  } else if (result.status == Status::Clean) {
    entry.rank = TestRank::Passing;
  } else if (result.status == Status::Failed) {
    entry.rank = TestRank::Failing;
    if (result.newCause && !failures.hasCauseOf(executor->failureOf(result)) &&
        !failures.examine(entry.input.words, Build::Fast).failure)
      failures.unconfirmed += !context.interrupted;
  }
  if (entry.rank != TestRank::None)
    entry.features = goals.featuresOf(result);
}

/// Only a passing test's probes are taken on trust, and the suite checks even those at the end.
bool Campaign::claim(Entry &entry, std::string_view wonBy) {
  const bool raises = goals.wouldRaise(entry.features, entry.rank);
  const bool isTrusted = entry.rank == TestRank::Passing;
  if (entry.rank != TestRank::None && (isTrusted ? goals.needsTraces() : raises)) {
    const bool outside = region == Region::OutsidePre;
    const Observation observation =
        search.checker.run(entry.input.words, {.build = outside ? Build::Sanitized : Build::Fast,
                                               .outsidePre = outside,
                                               .fresh = !isTrusted});
    entry.rank = observation.rank();
    entry.features = observation.features;
  } else if (!isTrusted) {
    entry.features.clear();
  }
  return goals.show(entry.features, entry.rank, wonBy);
}

EntryPtr Campaign::entryFor(const Result &result) {
  auto entry = std::make_shared<Entry>(
      Entry{.input = {context.shapes, shape, {result.input.begin(), result.input.end()}},
            .cost = costOf(result)});
  judge(*entry, result);
  return entry;
}

generate::Generator &Campaign::mutator() {
  generate::Generator *const small = limiter.smallGenerator();
  generate::Generator &chosen = small ? *small : generator;
  // Each doubling of length is half as likely, so that each gets about the same time.
  chosen.usualLength = std::size_t{16} << std::countr_zero(context.random.next() | 1 << 7);
  chosen.slack = context.isInOneSearch() ? chosen.usualLength : 0;
  return chosen;
}

void Campaign::adopt(const Result &result) {
  const EntryPtr entry = entryFor(result);
  entry->isExplored = true;
  corpus.keep(entry, result.hits, claim(*entry, "shrinking"));
}

void Campaign::absorb(const Result &result, std::string_view wonBy) {
  const EntryPtr entry = entryFor(result);
  if (!recalled.empty()) {
    const RememberedInput &before = recalled[result.test];
    entry->mutationCost = before.mutationCost;
    entry->isExplored = before.isExplored;
    entry->isSanitized = before.isSanitized;
    entry->isRecalled = true;
  }
  const bool raisedGoal = claim(*entry, wonBy);
  sawValidInput |= entry->rank >= TestRank::Failing;

  for (const execute::Hit &hit : result.hits) {
    // A contract's atoms are evaluated on the way to a rejection too.
    const bool counts =
        entry->rank != TestRank::None || context.probes.probes[hit.probe].body == noId;
    if (counts && !reached[hit.probe]) {
      reached[hit.probe] = true;
      entry->discoveries.push_back(hit.probe);
    }
  }
  const bool reachedNew = !entry->discoveries.empty();
  if (raisedGoal)
    lastGain = context.budget.effort();

  const bool isKept = result.newCounts || result.newPath || raisedGoal;
  if (isKept)
    corpus.keep(entry, result.hits, raisedGoal);
  if (reachedNew) {
    lastDiscovery = context.budget.effort();
    frontierRevision.reset();
  }
  for (const Log &log : result.logs) {
    if (!log.novel)
      continue;
    corpus.noteOperands(entry, log, *executor);
    if (log.kind == RBT_STRING && context.probes.atoms[log.atom].rightIsConstant)
      context.dictionary.addString(executor->operand(log.right));
  }
  if (!context.isGuided() || entry->isExplored)
    return;
  if (raisedGoal || reachedNew) {
    addUrgentEntry(entry);
  } else if (isKept && newEntries.size() < maxNewEntries) {
    newEntries.insert(std::ranges::lower_bound(newEntries.begin() + urgentEntries, newEntries.end(),
                                               entry->cost, {}, &Entry::cost),
                      entry);
  }
}

model::Value Campaign::latestValidInput() const {
  for (const EntryPtr &entry : corpus.entries | std::views::reverse)
    if (entry->rank == TestRank::Passing)
      return context.decode(entry->input.words);
  return model::simplestValue(context.shapes, shape);
}

void Campaign::addUrgentEntry(EntryPtr entry) {
  newEntries.push_front(std::move(entry));
  ++urgentEntries;
}

EntryPtr Campaign::takeNewEntry() {
  if (newEntries.empty())
    return nullptr;
  urgentEntries -= urgentEntries > 0;
  EntryPtr entry = std::move(newEntries.front());
  newEntries.pop_front();
  entry->isExplored = true;
  return entry;
}

bool Campaign::isSoughtGoal(ProbeId outcome) const {
  return (goals.goalOf(outcome) || goals.isOfOtherUnit(outcome)) && goals.seeks(outcome);
}

bool Campaign::isOpen(ProbeId outcome) const {
  const model::Goal *goal = goals.goalOf(outcome);
  if ((context.probes.probes[outcome].kind == model::ProbeKind::Fault) !=
      (focus == Focus::Operations))
    return false;
  if (!isSoughtGoal(outcome))
    return !reached[outcome];
  if (!goal)
    return goals.rankOf(outcome) < TestRank::Passing;
  if (goal->kind == model::GoalKind::Hazard)
    return region == Region::InsidePre && goal->status == model::GoalStatus::Open;
  if (goal->status == model::GoalStatus::Infeasible || goal->status == model::GoalStatus::Justified)
    return false;
  if (region == Region::OutsidePre)
    return goal->status == model::GoalStatus::Open;
  return !goal->proof && goals.rankOf(outcome) < TestRank::Passing;
}

const std::vector<OpenOutcome> &Campaign::frontier() {
  refreshFrontier();
  return openOutcomes;
}

void Campaign::refreshFrontier() {
  if (!context.isGuided() || std::exchange(frontierRevision, goals.revision()) == goals.revision())
    return;
  openOutcomes.clear();
  for (const AtomId id : atoms) {
    const model::Atom &atom = context.probes.atoms[id];
    if (focus == Focus::Operations && !isOfOperation(context.probes, atom))
      continue;
    const std::vector<ProbeId> outcomes = outcomesOf(atom);
    const bool isReached = std::ranges::any_of(outcomes, [&](ProbeId p) { return reached[p]; });
    // A library comparison has no outcomes, and each longer match is a step.
    bool watched = outcomes.empty();
    for (const ProbeId outcome : outcomes) {
      const bool lacksBoundary = context.options.boundaries && goals.goalOf(outcome) &&
                                 goals.rankOf(goals.boundaryFeature(outcome)) < TestRank::Passing;
      watched |= lacksBoundary || isOpen(outcome);
      if (isReached && isOpen(outcome))
        openOutcomes.push_back({id, outcome, isSoughtGoal(outcome)});
    }
    executor->watch(id, RBT_WATCH_DISTANCE, watched);
  }
}

} // namespace rbt::search

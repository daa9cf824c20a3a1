#include "Cover.h"

#include "../gate/StoredTests.h"
#include "../unit/UnitSearch.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <numeric>
#include <queue>
#include <set>

namespace rbt::search {
namespace {

constexpr std::size_t simplifyAttempts = 400;
/// Outside `pre` each attempt takes a process of its own.
constexpr std::size_t outsideSimplifyAttempts = 24;
constexpr double simplifyAttemptSeconds = 0.01;
constexpr double leastSanitizedSeconds = 0.02;
/// A sanitized process costs a millisecond, so later tests get one only when there is a doubt.
constexpr std::size_t testsSanitizedAlone = 64;

class Cover {
public:
  Cover(UnitSearch &search, Clock::time_point simplifyUntil)
      : search(search), simplifyUntil(simplifyUntil) {
    for (const auto &[index, field] : llvm::enumerate(context.shapes[context.unit.input].fields))
      if (field.role == model::Role::Mishap)
        mishapField = index;
  }

  std::vector<KeptTest> run() {
    coverWithPassingInputs();
    for (const TestRank rank : {TestRank::Failing, TestRank::OutsidePre}) {
      while (failuresAdded < failures.found.size() && !context.unit.isInternal)
        tests.push_back(testOfFailure(failures, failuresAdded++));
      if (rank != TestRank::Failing || context.coversGoalsByFailing())
        coverWith(entriesOf(rank), rank);
    }
    dropRedundant();
    if (context.share.isShared() && !context.unit.isInternal &&
        search.task.kind != VisitKind::Replay)
      keepOneAtLeast();
    if (memory) {
      memory->tests = tests;
      std::erase_if(memory->tests,
                    [](const KeptTest &test) { return test.rank != TestRank::Passing; });
    }
    return std::move(tests);
  }

private:
  void coverWithPassingInputs() {
    const auto coverFromCorpus = [&] {
      // A call that runs out of memory shows less of its work, so it gets only what is left.
      if (mishapField)
        coverWith(withoutMishaps(entriesOf(TestRank::Passing)), TestRank::Passing);
      coverWith(entriesOf(TestRank::Passing), TestRank::Passing);
    };
    if (memory && memory->visits > 0)
      llvm::copy_if(memory->tests, std::back_inserter(tests), std::mem_fn(&KeptTest::stored));
    else
      tests = replayCommitted(search);
    const auto committed = static_cast<std::ptrdiff_t>(tests.size());
    // The tests of earlier visits are confirmed already, but a fresh choice is smaller.
    if (memory && search.task.kind == VisitKind::Polish) {
      chooseUntil = simplifyUntil;
      coverFromCorpus();
      chooseUntil = Clock::time_point::max();
    }
    if (memory)
      llvm::copy_if(memory->tests, std::inserter(tests, tests.begin() + committed),
                    [](const KeptTest &test) { return !test.stored; });
    coverFromCorpus();
  }

  void keepOneAtLeast() {
    if (llvm::any_of(tests, [](const KeptTest &test) { return test.rank == TestRank::Passing; }))
      return;
    if (memory && !memory->tests.empty())
      return tests.push_back(memory->tests.front());
    const std::vector<EntryPtr> entries = entriesOf(TestRank::Passing);
    const auto shortest = std::ranges::min_element(
        entries, {}, [](const EntryPtr &entry) { return entry->input.words.size(); });
    if (shortest != entries.end())
      if (KeptTest test = realise(**shortest, {}); test.rank == TestRank::Passing)
        tests.push_back(std::move(test));
  }

  /// The features that tests of this rank must add.
  Features neededFrom(std::span<const EntryPtr> candidates, TestRank rank) const {
    llvm::DenseSet<Feature> offered;
    for (const EntryPtr &entry : candidates)
      offered.insert(entry->features.begin(), entry->features.end());
    llvm::DenseSet<Feature> shown;
    for (const KeptTest &test : tests)
      shown.insert(test.features.begin(), test.features.end());
    std::set<Feature> needed;
    // What is shown or needed already is preferred, so that MC/DC pairs share their tests.
    const auto available = [&](Feature feature) {
      return shown.contains(feature) || needed.contains(feature) ? TestRank::Passing
             : offered.contains(feature)                         ? TestRank::Failing
                                                                 : TestRank::None;
    };
    for (std::size_t goal = 0; goal < goals.all().size(); ++goal) {
      // A test with no verdict, or one that fails anyway, is worth keeping only for a real goal.
      const model::GoalKind kind = goals.all()[goal].kind;
      if (rank != TestRank::Passing && !model::isCounted(kind) &&
          kind != model::GoalKind::OutsidePre)
        continue;
      for (const Feature feature : goals.witnessesOf(goal, available))
        if (!shown.contains(feature) && goals.needs(feature))
          needed.insert(feature);
    }
    for (const ProbeId probe : goals.ofOtherUnits())
      if (rank == TestRank::Passing && offered.contains(probe) && !shown.contains(probe) &&
          goals.needs(probe))
        needed.insert(probe);
    return {needed.begin(), needed.end()};
  }

  std::vector<EntryPtr> entriesOf(TestRank rank) const {
    std::vector<EntryPtr> candidates;
    for (const Corpus *corpus : search.corpora)
      llvm::copy_if(corpus->entries, std::back_inserter(candidates),
                    [&](const EntryPtr &entry) { return entry->rank == rank; });
    return candidates;
  }

  bool hasMishap(const Words &input) const {
    return mishapField && context.decode(input).items[*mishapField].word != 0;
  }

  /// The entries that have none, and the others with theirs taken out, if they then pass.
  std::vector<EntryPtr> withoutMishaps(std::span<const EntryPtr> entries) {
    const model::Field &field = context.shapes[context.unit.input].fields[*mishapField];
    std::vector<EntryPtr> found;
    std::set<Words> mended;
    const Features needed = neededFrom(entries, TestRank::Passing);
    const auto isNeeded = [&](Feature feature) {
      return std::ranges::binary_search(needed, feature);
    };
    for (const EntryPtr &entry : entries) {
      if (memory && llvm::none_of(entry->features, isNeeded))
        continue;
      model::Value input = context.decode(entry->input.words);
      if (std::exchange(input.items[*mishapField],
                        model::simplestValue(context.shapes, field.shape))
              .word)
        mended.insert(context.encode(input));
      else if (!entry->isSlow)
        found.push_back(entry);
    }
    const std::vector<Words> inputs(mended.begin(), mended.end());
    if (inputs.empty() || Clock::now() >= simplifyUntil)
      return found;
    const std::vector<Observation> observations =
        checker.runAll(inputs, {.seconds = simplifyAttemptSeconds}, simplifyUntil);
    for (const auto &[input, seen] : llvm::zip(inputs, observations))
      if (seen.rank() == TestRank::Passing)
        found.push_back(std::make_shared<Entry>(
            Entry{{context.shapes, context.unit.input, input}, TestRank::Passing, seen.features}));
    return found;
  }

  void coverWith(std::span<const EntryPtr> candidates, TestRank rank) {
    const auto isLent = [&](Feature feature) {
      return memory && context.share.closenessTo(feature) < Closeness::Helper;
    };
    const auto take = [&](Entry &entry, const Features &purpose) {
      if (Clock::now() >= chooseUntil)
        return Features();
      KeptTest test = realise(entry, purpose);
      test.isRough = Clock::now() >= simplifyUntil || llvm::any_of(purpose, isLent);
      if (test.rank == rank)
        return tests.emplace_back(std::move(test)).features;
      // One that turns out to fail is offered again among the failing.
      entry.rank = std::min(test.rank, rank);
      entry.failsOnlySanitized |= rank == TestRank::Passing;
      return Features();
    };
    coverGreedily(candidates, neededFrom(candidates, rank), take);
  }

  KeptTest realise(const Entry &entry, const Features &purpose) {
    if (entry.isSlow) {
      const bool hangs = entry.rank == TestRank::Failing;
      return {.input = entry.input.words,
              .rank = entry.rank,
              .judged = context.hasContract(),
              .features = entry.features,
              .failure = hangs ? std::optional(model::FailureKind::Hang) : std::nullopt,
              .missedSanitizers = !hangs && context.hasSanitizedBuild()};
    }
    if (const Words simpler = simplified(entry, purpose); simpler != entry.input.words)
      if (KeptTest test = verified(simpler, entry.rank);
          test.rank == entry.rank && std::ranges::includes(test.features, purpose))
        return test;
    return verified(entry.input.words, entry.rank);
  }

  Words simplified(const Entry &entry, const Features &purpose) {
    if (entry.rank == TestRank::Failing)
      return entry.input.words;
    const bool outside = entry.rank == TestRank::OutsidePre;
    const Check check{.build = outside ? Build::Sanitized : Build::Fast,
                      .outsidePre = outside,
                      .seconds = simplifyAttemptSeconds};
    const auto serves = [&](const Observation &seen) {
      return seen.rank() == entry.rank && std::ranges::includes(seen.features, purpose);
    };
    return checker.shrink(
        entry.input.words,
        {check, outside ? outsideSimplifyAttempts : simplifyAttempts, simplifyUntil, serves});
  }

  /// Unoptimised code runs loops that the fast build drops, and a cut there is no finding.
  std::optional<double> sanitizedLimit(Seconds fastRun) const {
    if (!context.budget.isTimed() || !context.hasSanitizedBuild())
      return std::nullopt;
    return std::min(context.options.timeoutSeconds, leastSanitizedSeconds + 4 * fastRun.count());
  }

  /// Whether a clean test does just the same under the sanitizers, in a process that is not its
  /// own.
  bool isConfirmedCheaply(const Words &input, const Observation &first,
                          std::optional<double> seconds) {
    if ((tests.size() < testsSanitizedAlone && !context.isInOneSearch()) ||
        first.status != Status::Clean || !first.outputs)
      return false;
    const Observation second =
        checker.run(input, {.build = Build::Sanitized, .described = true, .seconds = seconds});
    return second.status == Status::Clean && second.outputs == first.outputs;
  }

  /// Runs the input in a fresh process, and again, sanitized if that can be had.
  KeptTest verified(const Words &input, TestRank expected) {
    if (memory)
      if (const auto known = std::ranges::find(memory->tests, input, &KeptTest::input);
          known != memory->tests.end())
        return *known;
    const bool outside = expected == TestRank::OutsidePre;
    const auto runIn = [&](Build build, std::optional<double> seconds) {
      return outside ? checker.run(input, {.build = build, .outsidePre = true, .fresh = true})
                     : failures.examine(input, build, seconds);
    };
    const Clock::time_point start = Clock::now();
    const Observation first = runIn(Build::Fast, std::nullopt);
    const std::optional<double> limit = sanitizedLimit(Clock::now() - start);
    const Observation second = first.failure || isConfirmedCheaply(input, first, limit)
                                   ? first
                                   : runIn(Build::Sanitized, limit);
    KeptTest test{input, first.rank(), first.judged, first.features};
    test.missedSanitizers = !second.failure && second.status == Status::Cut;
    if (second.failure) {
      test.rank = TestRank::Failing;
      test.failure = second.failure->kind;
    } else if (test.missedSanitizers && context.unit.isOfLibrary) {
      // It may owe its end to a limit on memory, which an exported test does not have.
      test.rank = TestRank::None;
    } else if (outside ? second.status != Status::Outside : second.status == Status::Rejected) {
      // It is rejected when an earlier call has a fault that only the sanitizers see.
      test.rank = TestRank::None;
    } else if (!first.outputs || second.outputs) {
      const auto again = outcomeOf(context, second);
      test.outputs = outcomeOf(context, first);
      std::erase_if(test.outputs, [&](const model::ShownValue &output) {
        return first.outputs && std::ranges::find(again, output) == again.end();
      });
    }
    return test;
  }

  /// A greedy cover's early choices may be made needless by its later ones.
  void dropRedundant() {
    // A passing test with a mishap ranks just below those with none.
    const auto rankOf = [&](const KeptTest &test) {
      return static_cast<int>(test.rank) +
             (test.rank == TestRank::Passing && !hasMishap(test.input));
    };
    std::map<Feature, std::array<unsigned, 5>> showings;
    for (const KeptTest &test : tests) {
      const int rank = rankOf(test);
      for (const Feature feature : test.features)
        ++showings[feature][rank];
    }
    std::erase_if(tests, [&](const KeptTest &test) {
      const int rank = rankOf(test);
      const auto isShownByAnother = [&](Feature feature) {
        const auto &counts = showings[feature];
        return std::accumulate(counts.begin() + rank, counts.end(), 0U) > 1 ||
               !goals.needs(feature);
      };
      if (test.witnessOf || test.stored || !std::ranges::all_of(test.features, isShownByAnother))
        return false;
      for (const Feature feature : test.features)
        --showings[feature][rank];
      return true;
    });
  }

  UnitSearch &search;
  UnitContext &context = search.context;
  const Goals &goals = search.goals;
  Checker &checker = search.checker;
  Failures &failures = search.failures;
  const Clock::time_point simplifyUntil;
  /// Null unless its tests may be left rough for a later visit.
  UnitMemory *const memory = context.share.isShared() ? search.task.memory : nullptr;
  Clock::time_point chooseUntil = Clock::time_point::max();
  std::vector<KeptTest> tests;
  std::size_t failuresAdded = 0;
  std::optional<std::size_t> mishapField;
};

} // namespace

std::vector<KeptTest> chooseTests(UnitSearch &search, Clock::time_point simplifyUntil) {
  return Cover(search, simplifyUntil).run();
}

KeptTest testOfFailure(const Failures &failures, std::size_t index) {
  const FoundFailure &found = failures.found[index];
  return {.input = found.input,
          .rank = TestRank::Failing,
          .features = found.features,
          .failure = found.failure.kind,
          .witnessOf = index};
}

void coverGreedily(std::span<const EntryPtr> entries, const Features &needed,
                   const std::function<Features(Entry &, const Features &)> &take) {
  llvm::DenseSet<Feature> left(needed.begin(), needed.end());
  // What an entry offers only shrinks, so it is counted again only when it comes to the top.
  using Offer = std::tuple<bool, std::size_t, std::size_t, std::size_t>;
  const auto offerOf = [&](std::size_t index, std::size_t features) {
    return Offer(!entries[index]->isSlow, features, ~entries[index]->input.words.size(), ~index);
  };
  std::priority_queue<Offer> offers;
  for (std::size_t index = 0; index < entries.size(); ++index)
    offers.push(offerOf(index, entries[index]->features.size()));
  while (!offers.empty() && !left.empty()) {
    const Offer best = offers.top();
    offers.pop();
    const std::size_t index = ~std::get<3>(best);
    Features purpose = entries[index]->features;
    std::erase_if(purpose, [&](Feature feature) { return !left.contains(feature); });
    if (purpose.empty())
      continue;
    if (const Offer now = offerOf(index, purpose.size()); now != best)
      offers.push(now);
    else
      for (const Feature feature : take(*entries[index], purpose))
        left.erase(feature);
  }
}

} // namespace rbt::search

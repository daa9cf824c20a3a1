#include "Cover.h"

#include "rbt/generate/Shrink.h"
#include "rbt/model/Thrown.h"

#include <numeric>
#include <set>
#include <utility>

namespace rbt::search {
namespace {

constexpr std::size_t simplifyAttempts = 400;
/// Outside `pre` each attempt takes a process of its own.
constexpr std::size_t outsideSimplifyAttempts = 24;
constexpr double simplifyAttemptSeconds = 0.01;
constexpr double leastSanitizedSeconds = 0.02;

Features common(const Features &a, const Features &b) {
  Features both;
  std::ranges::set_intersection(a, b, std::back_inserter(both));
  return both;
}

class Cover {
public:
  Cover(UnitContext &context, const Goals &goals, Checker &checker, Failures &failures,
        Clock::time_point simplifyUntil)
      : context(context), goals(goals), checker(checker), failures(failures),
        simplifyUntil(simplifyUntil) {}

  std::vector<KeptTest> run(std::vector<EntryPtr> all) {
    candidates = std::move(all);
    for (const Standing standing : {Standing::Passing, Standing::Failing, Standing::OutsidePre}) {
      if (standing != Standing::Passing)
        addFailureTests();
      coverWith(standing);
    }
    dropRedundant();
    return std::move(tests);
  }

private:
  void addFailureTests() {
    for (; failuresAdded < failures.found.size(); ++failuresAdded) {
      const FoundFailure &found = failures.found[failuresAdded];
      tests.push_back({.input = found.input,
                       .standing = Standing::Failing,
                       .features = found.features,
                       .failure = found.failure.kind,
                       .witnessOf = failuresAdded});
    }
  }

  /// The features that tests of this standing must add.
  Features neededFrom(Standing standing) const {
    std::set<Feature> offered;
    for (const EntryPtr &entry : candidates)
      if (entry->standing == standing)
        offered.insert(entry->features.begin(), entry->features.end());
    std::set<Feature> shown;
    for (const KeptTest &test : tests)
      shown.insert(test.features.begin(), test.features.end());
    std::set<Feature> needed;
    // What is shown or needed already is preferred, so that MC/DC pairs share their tests.
    const auto available = [&](Feature feature) {
      return shown.contains(feature) || needed.contains(feature) ? Standing::Passing
             : offered.contains(feature)                         ? Standing::Failing
                                                                 : Standing::None;
    };
    for (std::size_t goal = 0; goal < goals.all.size(); ++goal) {
      // A test with no verdict, or one that fails anyway, is worth keeping only for a real goal.
      const model::GoalKind kind = goals.all[goal].kind;
      if (standing != Standing::Passing && !model::isCounted(kind) &&
          kind != model::GoalKind::OutsidePre)
        continue;
      for (const Feature feature : goals.witnessesOf(goal, available))
        if (!shown.contains(feature))
          needed.insert(feature);
    }
    return {needed.begin(), needed.end()};
  }

  void coverWith(Standing standing) {
    Features needed = neededFrom(standing);
    struct Offer {
      EntryPtr entry;
      Features features;
    };
    std::vector<Offer> offers;
    for (const EntryPtr &entry : candidates)
      if (entry->standing == standing)
        offers.push_back({entry, entry->features});
    for (;;) {
      for (Offer &offer : offers)
        offer.features = common(offer.features, needed);
      std::erase_if(offers, [](const Offer &offer) { return offer.features.empty(); });
      if (offers.empty())
        return;
      Offer &best = *std::ranges::max_element(offers, {}, [](const Offer &offer) {
        return std::tuple(!offer.entry->isSlow, offer.features.size(),
                          ~offer.entry->input.words.size());
      });
      KeptTest test = realise(*best.entry, std::exchange(best.features, {}));
      // One that turns out to fail is offered again among the failing.
      if (test.standing != standing) {
        best.entry->standing = std::min(test.standing, standing);
        continue;
      }
      std::erase_if(needed,
                    [&](Feature f) { return std::ranges::binary_search(test.features, f); });
      tests.push_back(std::move(test));
    }
  }

  KeptTest realise(const Entry &entry, const Features &purpose) {
    if (entry.isSlow) {
      const bool hangs = entry.standing == Standing::Failing;
      return {.input = entry.input.words,
              .standing = entry.standing,
              .judged = !context.unit.process.empty(),
              .features = entry.features,
              .failure = hangs ? std::optional(model::FailureKind::Hang) : std::nullopt,
              .missedSanitizers = !hangs && context.hasSanitizedBuild()};
    }
    if (const Words simpler = simplified(entry, purpose); simpler != entry.input.words)
      if (KeptTest test = verified(simpler, entry.standing);
          test.standing == entry.standing && std::ranges::includes(test.features, purpose))
        return test;
    return verified(entry.input.words, entry.standing);
  }

  Words simplified(const Entry &entry, const Features &purpose) {
    if (entry.standing == Standing::Failing || context.interrupted || Clock::now() >= simplifyUntil)
      return entry.input.words;
    const bool outside = entry.standing == Standing::OutsidePre;
    const Check check{.build = outside ? Build::Sanitized : Build::Fast,
                      .outsidePre = outside,
                      .seconds = simplifyAttemptSeconds};
    Words simplest = entry.input.words;
    const auto serves = [&](const model::Value &value) {
      if (Clock::now() >= simplifyUntil)
        return false;
      Words sealed = failures.reseal(entry.input.words, context.encode(value));
      const Observation seen = checker.run(sealed, check);
      if (seen.standing() != entry.standing || !std::ranges::includes(seen.features, purpose))
        return false;
      simplest = std::move(sealed);
      return true;
    };
    generate::shrink(context.shapes, context.inputShape(outside), context.decode(entry.input.words),
                     context.dictionary, outside ? outsideSimplifyAttempts : simplifyAttempts,
                     serves);
    return simplest;
  }

  /// Unoptimised code runs loops that the fast build drops, and a cut there is no finding.
  std::optional<double> sanitizedLimit(Seconds fastRun) const {
    if (!context.budget.isTimed() || !context.hasSanitizedBuild())
      return std::nullopt;
    return std::min(context.options.timeoutSeconds, leastSanitizedSeconds + 4 * fastRun.count());
  }

  /// Runs the input twice in fresh processes, the second time sanitized if that can be had.
  KeptTest verified(const Words &input, Standing expected) {
    const bool outside = expected == Standing::OutsidePre;
    const auto runIn = [&](Build build, std::optional<double> seconds) {
      return outside ? checker.run(input, {.build = build, .outsidePre = true, .fresh = true})
                     : failures.examine(input, build, seconds);
    };
    const Clock::time_point start = Clock::now();
    const Observation first = runIn(Build::Fast, std::nullopt);
    const Observation second =
        first.failure ? first : runIn(Build::Sanitized, sanitizedLimit(Clock::now() - start));
    KeptTest test{input, first.standing(), first.judged, first.features};
    test.missedSanitizers = !second.failure && second.status == Status::Cut;
    if (second.failure) {
      test.standing = Standing::Failing;
      test.failure = second.failure->kind;
    } else if (outside ? second.status != Status::Outside : second.status == Status::Rejected) {
      // It is rejected when an earlier call has a fault that only the sanitizers see.
      test.standing = Standing::None;
    } else if (!first.thrown.empty()) {
      test.outputs = {model::thrownOutput(first.thrown)};
    } else if (first.exitStatus) {
      test.outputs = {model::exitOutput(*first.exitStatus)};
    } else if (first.outputs && second.outputs) {
      const auto again = model::show(context.shapes, context.unit.output, *second.outputs);
      test.outputs = model::show(context.shapes, context.unit.output, *first.outputs);
      std::erase_if(test.outputs, [&](const model::ShownValue &output) {
        return std::ranges::find(again, output) == again.end();
      });
    }
    return test;
  }

  /// A greedy cover's early choices may be made needless by its later ones.
  void dropRedundant() {
    std::map<Feature, std::array<unsigned, 4>> showings;
    for (const KeptTest &test : tests)
      for (const Feature feature : test.features)
        ++showings[feature][static_cast<int>(test.standing)];
    std::erase_if(tests, [&](const KeptTest &test) {
      const int standing = static_cast<int>(test.standing);
      const auto isShownByAnother = [&](Feature feature) {
        const auto &counts = showings[feature];
        return std::accumulate(counts.begin() + standing, counts.end(), 0U) > 1;
      };
      if (test.witnessOf || !std::ranges::all_of(test.features, isShownByAnother))
        return false;
      for (const Feature feature : test.features)
        --showings[feature][standing];
      return true;
    });
  }

  UnitContext &context;
  const Goals &goals;
  Checker &checker;
  Failures &failures;
  const Clock::time_point simplifyUntil;
  std::vector<EntryPtr> candidates;
  std::vector<KeptTest> tests;
  std::size_t failuresAdded = 0;
};

} // namespace

std::vector<KeptTest> chooseTests(UnitContext &context, const Goals &goals, Checker &checker,
                                  Failures &failures, const std::vector<EntryPtr> &candidates,
                                  Clock::time_point simplifyUntil) {
  return Cover(context, goals, checker, failures, simplifyUntil).run(candidates);
}

Standing standingIn(const std::vector<KeptTest> &tests, Feature feature) {
  Standing best = Standing::None;
  for (const KeptTest &test : tests)
    if (test.standing > best && std::ranges::binary_search(test.features, feature))
      best = test.standing;
  return best;
}

} // namespace rbt::search

#include "Strategies.h"

#include "../directed/Repair.h"

namespace rbt::search {
namespace {

constexpr std::size_t mutantsPerParent = 64;
constexpr std::size_t costPerParent = 256;
/// A batch of mutants should take about this long: enough to hide the round trip.
constexpr double batchSeconds = 0.001;
/// The rest of the mutants keep their broken checksums, since code lies on that side too.
constexpr double mendedEffortPerPlain = 4;
constexpr std::size_t parentsPerMendedBatch = 16;

/// A costly parent gets fewer mutants.
std::size_t mutantCountFor(const Entry &parent) {
  return std::clamp<std::size_t>(costPerParent / parent.cost, 4, mutantsPerParent);
}

class Mutation : public CampaignStrategy {
public:
  Mutation(Campaign &campaign, ChecksumFinder &finder)
      : CampaignStrategy(campaign), finder(finder) {}

  bool isDue() override { return true; }

  void step() override {
    const double before = budget.effort();
    const auto spent = [&] { return std::max(budget.effort() - before, 1e-6); };
    if (finder.mender.knowsChecksums() && mendingDebt <= 0) {
      // A checksum that guards a small part of the code gets a small share.
      const auto guarded = static_cast<double>(std::max<std::size_t>(mutateAndMend(), 1));
      mendingDebt += spent() * parentsPerMendedBatch / guarded;
      return;
    }
    const EntryPtr parent = mutate();
    batchSize.adapt(spent() < batchSeconds);
    if (context.hasContract() && campaign.region == Region::InsidePre && parent &&
        parent->rank == TestRank::Passing && context.random.oneIn(4))
      repairMutantsOf(*parent);
    if (mendingDebt > 0)
      mendingDebt -= spent() * mendedEffortPerPlain;
  }

private:
  EntryPtr pickParent() {
    const std::vector<OpenOutcome> &frontier = campaign.frontier();
    EntryPtr parent;
    for (int i = 0; i < 2 && !frontier.empty() && context.random.oneIn(2); ++i) {
      const AtomId atom = context.random.pick(frontier).atom;
      if (EntryPtr near = campaign.corpus.pickNear(atom, context.probes.atoms[atom]))
        parent = !parent || isLessMutated(near, parent) ? std::move(near) : std::move(parent);
    }
    return parent ? parent : campaign.corpus.pick();
  }

  /// The search's inner loop, which writes mutants straight into the batch. Gives its first parent.
  EntryPtr mutate() {
    execute::Executor &executor = *campaign.executor;
    generate::Generator &generator = campaign.mutator();
    const std::uint64_t size = std::min<std::uint64_t>(batchSize.tests, budget.runsLeft());
    const auto hasRoom = [&] { return executor.queued() < size && !executor.isFull(); };
    std::vector<EntryPtr> parents;
    std::vector<std::uint32_t> firstMutants;
    while (hasRoom()) {
      Entry &parent = *parents.emplace_back(pickParent());
      const EntryPtr donor = context.random.pick(campaign.corpus.entries);
      const bool draws = context.random.oneIn(16);
      firstMutants.push_back(executor.queued());
      parent.mutationCost += parent.cost;
      for (std::size_t left = mutantCountFor(parent); left > 0 && hasRoom(); --left) {
        Word *const words = executor.nextInput();
        executor.commit(draws ? generator.draw(words)
                              : generator.mutate(parent.input, donor->input, words));
      }
    }
    for (const Result &result : campaign.runQueued("mutation"))
      if (result.status == Status::Cut)
        parents[std::ranges::upper_bound(firstMutants, result.test) - firstMutants.begin() - 1]
            ->mutationCost += costPerParent;
    return parents.empty() ? nullptr : parents.front();
  }

  /// Gives how many of its parents reach a checksum.
  std::size_t mutateAndMend() {
    generate::Generator &generator = campaign.mutator();
    std::vector<EntryPtr> parents;
    std::vector<Words> inputs;
    while (parents.size() < parentsPerMendedBatch)
      inputs.push_back(parents.emplace_back(pickParent())->input.words);
    const std::vector<ChecksumStates> states = finder.mender.statesOf(inputs);

    std::vector<Words> mutants;
    std::vector<Mending> mendings;
    std::size_t guarded = 0;
    for (const auto &[parent, state] : llvm::zip(parents, states)) {
      if (!state.holding && !state.broken)
        continue;
      ++guarded;
      parent->mutationCost += parent->cost;
      const EntryPtr donor = context.random.pick(campaign.corpus.entries);
      for (std::size_t i = mutantCountFor(*parent); i > 0; --i)
        mutants.push_back(generator.mutate(parent->input, donor->input));
      mendings.resize(mutants.size(),
                      {.spared = state.passedOver(), .lengths = !context.random.oneIn(4)});
    }
    finder.mender.mend(mutants, mendings);
    campaign.run(mutants, "mutation");
    return guarded;
  }

  /// Mutants of a valid input that break `pre`, a checksum in it for instance, are mended.
  void repairMutantsOf(const Entry &parent) {
    const Influence influence(campaign, finder, parent.input.words);
    const std::vector<Log> &logs = influence.trace.logs;
    const auto endOfPre = std::ranges::find_if(logs, [&](const Log &log) {
      return context.probes.atoms[log.atom].origin != model::AtomOrigin::Precondition;
    });
    std::vector<Words> mutants(2 * mutantsPerParent);
    for (Words &mutant : mutants)
      mutant = campaign.generator.mutate(parent.input, parent.input);
    runWithRepair(campaign, influence, std::move(mutants), endOfPre - logs.begin(), "mutation");
  }

  ChecksumFinder &finder;
  BatchSize batchSize{.tests = 256, .least = mutantsPerParent};
  /// The effort that mutants with mended checksums have had beyond their share.
  double mendingDebt = 0;
};

} // namespace

StrategyPtr mutation(Campaign &campaign, ChecksumFinder &finder) {
  return std::make_unique<Mutation>(campaign, finder);
}

} // namespace rbt::search

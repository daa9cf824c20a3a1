#include "Explorer.h"

namespace rbt::search {
namespace {

/// A directed arm's price rises by its first amount with each such time that it gains nothing.
constexpr double directedPatience = 0.01;
constexpr double discountForGain = 0.25;
constexpr std::size_t slowInputsAlwaysTried = 16;
constexpr std::size_t maxRevisitedEntries = 32;

} // namespace

void Explorer::step() {
  if (!context.isGuided() || campaign.corpus.entries.empty())
    return drawBatch();
  Arm &arm = chooseArm();
  const double before = budget.effort();
  lookIntoSlowInput();
  const bool gained = arm.strategy->perform().gained;
  charge(arm, {std::max(budget.effort() - before, 1e-6), gained});
  if (const std::optional<Words> example = finder.takeExample())
    Influence(campaign, finder, *example).runWithEachChecksumMended();
  if (finder.mender.checksumCount() > revisitedChecksums)
    revisitWithNewChecksums();
}

Explorer::Arm &Explorer::chooseArm() {
  // An arm with nothing to do must not save up its share.
  for (Arm &arm : arms)
    if (!arm.strategy->isDue())
      arm.charged = std::max(arm.charged, mutatingArm.charged + 1e-9);
  if (campaign.hasUrgentEntries() && flippingArm.charged < 4 * mutatingArm.charged + 0.005)
    return flippingArm;
  return *std::ranges::min_element(arms, {}, &Arm::charged);
}

void Explorer::charge(Arm &arm, Turn turn) {
  campaign.limiter.spend(turn.cost);
  for (Arm &other : arms)
    other.fruitless /= turn.gained ? 2 : 1;
  arm.fruitless = turn.gained ? 0 : arm.fruitless + turn.cost;
  const double surcharge = &arm == &mutatingArm ? 1 : 1 + arm.fruitless / directedPatience;
  arm.charged += turn.cost * arm.price * (turn.gained ? discountForGain : surcharge);
}

void Explorer::drawBatch() {
  execute::Executor &executor = *campaign.executor;
  campaign.generator.usualLength = std::size_t{8} << context.random.mostlySmall(4);
  while (executor.queued() < std::min<std::uint64_t>(RBT_MAX_BATCH / 2, budget.runsLeft()) &&
         !executor.isFull())
    executor.commit(campaign.generator.draw(executor.nextInput()));
  campaign.runQueued("random");
}

void Explorer::lookIntoSlowInput() {
  if (!campaign.slowInput || context.random.below(++slowSteps) >= slowInputsAlwaysTried)
    return;
  const NumberLimiter::Trials trials = campaign.limiter.trialsFor(*campaign.slowInput);
  bool isSlowAnyway = false;
  campaign.measure(trials.inputs, "perturbation", [&](const Result &result) {
    if (result.status == Status::Cut && !(isSlowAnyway |= trials.suspects[result.test] == noId))
      campaign.limiter.blame(trials.suspects[result.test]);
  });
  campaign.slowInput.reset();
}

/// What was tried on the inputs that reach a checksum failed for want of it.
void Explorer::revisitWithNewChecksums() {
  revisitedChecksums = finder.mender.checksumCount();
  const std::vector<EntryPtr> &entries = campaign.corpus.entries;
  for (const EntryPtr &entry :
       std::span(entries).last(std::min(entries.size(), maxRevisitedEntries)))
    if (!entry->isSlow)
      campaign.addUrgentEntry(entry);
  for (Arm &arm : arms) {
    arm.fruitless = 0;
    arm.charged = mutatingArm.charged;
  }
}

StrategyPtr mainExplorer(Campaign &campaign) {
  auto explorer = std::make_unique<Explorer>(campaign);
  campaign.search.checker.mendChecksums =
      std::bind_front(&ChecksumMender::mendedLike, &explorer->finder.mender);
  return explorer;
}

} // namespace rbt::search

// The strategies that work from what one input's trace shows.
#include "Strategies.h"

#include "../directed/Descent.h"
#include "../directed/Flips.h"
#include "../directed/Trimming.h"
#include "../directed/Variants.h"

namespace rbt::search {
namespace {

constexpr std::size_t maxVibratedEntries = 16;
constexpr unsigned descentsBeforeDetours = 2;

class DirectedWork : public CampaignStrategy {
public:
  DirectedWork(Campaign &campaign, ChecksumFinder &finder, Flips &flips)
      : CampaignStrategy(campaign), finder(finder), flips(flips) {}

protected:
  ChecksumFinder &finder;
  Flips &flips;
};

class Flipping : public DirectedWork {
public:
  using DirectedWork::DirectedWork;

  bool isDue() override { return campaign.hasNewEntries(); }

  void step() override {
    const bool isUrgent = campaign.hasUrgentEntries();
    const EntryPtr entry = campaign.takeNewEntry();
    if (!entry)
      return;
    Influence influence(campaign, finder, trim(campaign, finder.mender, *entry));
    influence.runWithEachChecksumMended();
    flips.flipConditionsOf(influence);
    if (isUrgent && context.isInOneSearch())
      influence.runMended(
          variantsOf(context.shapes, campaign.shape, influence.input, campaign.generator),
          "variant");
    if (isUrgent && entry->rank >= TestRank::Failing && context.hasContract() &&
        vibrated++ < maxVibratedEntries)
      vibrateGuards(campaign, influence);
  }

private:
  std::size_t vibrated = 0;
};

class Descending : public DirectedWork {
public:
  using DirectedWork::DirectedWork;

  bool isDue() override { return !campaign.frontier().empty(); }

  void step() override {
    if (!isDue())
      return;
    const OpenOutcome goal =
        *std::ranges::min_element(campaign.frontier(), {}, [&](const OpenOutcome &open) {
          return (descents[open.probe] + 1) * (open.isGoal ? 1 : 4);
        });
    const Approach *approach = campaign.corpus.approachTo(goal.atom);
    const EntryPtr start =
        descents[goal.probe]++ == 0 && approach
            ? approach->nearest
            : campaign.corpus.pickNear(goal.atom, context.probes.atoms[goal.atom]);
    if (!start)
      return;
    ChecksumMender &mender = finder.mender;
    if (descents[goal.probe] > descentsBeforeDetours && !context.random.oneIn(4))
      return flips.findAnotherWayTo(
          goal.atom, traceOf(campaign, start->input.words, "perturbation", mender.noise));
    Influence influence(campaign, finder,
                        mender.knowsChecksums() && context.random.oneIn(2)
                            ? trim(campaign, mender, *start)
                            : start->input.words);
    descend(campaign, influence, goal);
    if (context.random.oneIn(2))
      flips.flipConditionsOf(influence);
  }

private:
  llvm::DenseMap<ProbeId, unsigned> descents;
};

} // namespace

StrategyPtr flipping(Campaign &campaign, ChecksumFinder &finder, Flips &flips) {
  return std::make_unique<Flipping>(campaign, finder, flips);
}

StrategyPtr descending(Campaign &campaign, ChecksumFinder &finder, Flips &flips) {
  return std::make_unique<Descending>(campaign, finder, flips);
}

} // namespace rbt::search

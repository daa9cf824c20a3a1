// Shares a campaign's turns among flipping, descending and mutation. Effort goes to what has been
// paying.
#pragma once

#include "../directed/Flips.h"
#include "Strategies.h"

namespace rbt::search {

class Explorer : public CampaignStrategy {
public:
  using CampaignStrategy::CampaignStrategy;

  bool isDue() override { return true; }
  /// Under a baseline, and while nothing is kept, it draws inputs at random.
  void step() override;

  ChecksumFinder finder{campaign};

private:
  struct Arm {
    StrategyPtr strategy;
    /// What a second of it is charged, so the inverse of its share.
    double price = 1;
    /// Its cost so far, at prices that rise while it gains nothing.
    double charged = 0;
    /// Its cost since its last gain, halved by each gain of another arm.
    double fruitless = 0;
  };

  Arm &chooseArm();
  void charge(Arm &arm, Turn turn);
  void drawBatch();
  void lookIntoSlowInput();
  void revisitWithNewChecksums();

  Flips flips{campaign, finder};
  std::array<Arm, 3> arms = {{{flipping(campaign, finder, flips), 1},
                              {descending(campaign, finder, flips), 3},
                              {mutation(campaign, finder), 1}}};
  Arm &flippingArm = arms.front();
  Arm &mutatingArm = arms.back();
  /// How many checksums were known when the corpus was last revisited.
  std::size_t revisitedChecksums = 0;
  std::size_t slowSteps = 0;
};

/// An Explorer whose checksums are mended in all that the unit's search shrinks and sanitizes.
StrategyPtr mainExplorer(Campaign &campaign);

/// A campaign that one strategy keeps for itself.
struct SideCampaign {
  SideCampaign(UnitSearch &search, Region region, Focus focus) : campaign(search, region, focus) {}

  Campaign campaign;
  Explorer explorer{campaign};
};

} // namespace rbt::search

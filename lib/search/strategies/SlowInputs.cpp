#include "Strategies.h"

namespace rbt::search {
namespace {

constexpr double slowInputShare = 0.25;
constexpr double stallBeforeSlowInputs = 0.02;
constexpr int mostLateSlowInputs = 2;

class SlowInputs : public CampaignStrategy {
public:
  using CampaignStrategy::CampaignStrategy;

  bool isDue() override {
    if (campaign.stall() < stallBeforeSlowInputs || cost() > slowInputShare * budget.effort())
      return false;
    // The first may take most of what is left: a hang is worth more than a stalled search.
    const double timeout = context.options.timeoutSeconds;
    const double needed = (campaign.hasUnsettledSlowInput() ? 1 : 2) * timeout;
    onlyForGoals = budget.effort() + needed >= budget.total() || campaign.stall() <= timeout / 4;
    return campaign.hasSlowInputToSettle(onlyForGoals);
  }

  void step() override { campaign.settleSlowInput(onlyForGoals); }

  void finish() override {
    if (context.isGuided() && (!budget.isSpent() || budget.isShared()) &&
        campaign.hasUnsettledSlowInput())
      campaign.settleSlowInput(false);
    for (int i = 0; i < mostLateSlowInputs && !context.interrupted; ++i)
      campaign.settleSlowInput(true);
  }

private:
  bool onlyForGoals = true;
};

} // namespace

StrategyPtr slowInputs(Campaign &campaign) { return std::make_unique<SlowInputs>(campaign); }

} // namespace rbt::search

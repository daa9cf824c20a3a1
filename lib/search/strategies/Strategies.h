// The strategies that need no header of their own. UnitKinds.cpp says which units have which.
#pragma once

#include "../unit/Campaign.h"

namespace rbt::search {

class ChecksumFinder;
class Flips;
class Solving;

/// A strategy that works on one campaign's inputs.
class CampaignStrategy : public Strategy {
public:
  explicit CampaignStrategy(Campaign &campaign)
      : Strategy(campaign.context, campaign.search.goals), campaign(campaign) {}

protected:
  Campaign &campaign;
  UnitSearch &search = campaign.search;
  Budget &budget = context.budget;
};

/// The tests of an earlier run. Without a campaign, only those that failed.
StrategyPtr storedSuite(UnitSearch &search, Campaign *campaign);
/// The corpus, proofs and failures of the unit's earlier visits.
StrategyPtr recollection(Campaign &campaign);
StrategyPtr simplestInput(Campaign &campaign);
/// The seeds, relations and tactics that the user wrote.
StrategyPtr seeds(Campaign &campaign, Solving &solving);
/// The catalogue of relations. Their baseline runs it again and again, for half of its effort.
StrategyPtr relations(Campaign &campaign);
/// Inputs that keep each guard of the contract true, at many distances from its boundary.
StrategyPtr vibration(Campaign &campaign, Solving &solving);

/// Puts the run's samples into kept inputs.
StrategyPtr sampleRuns(Campaign &campaign);
/// Steers at the operations that can go wrong.
StrategyPtr hazards(Campaign &campaign);
/// Seeks the faults that no atom sees: an access outside a block, a leak, a use of unset memory.
StrategyPtr sanitizedRuns(Campaign &campaign);
/// Seeks outside `pre` what stays open inside it, and one test that violates it.
StrategyPtr outsidePre(Campaign &campaign, Solving &solving);
/// Gives the whole timeout to inputs that were cut early.
StrategyPtr slowInputs(Campaign &campaign);
/// Repeats parts of texts until a recursion overflows the stack.
StrategyPtr deepInputs(Campaign &campaign);

// An Explorer shares its turns among these three.

/// Trims each new input, and flips its conditions.
StrategyPtr flipping(Campaign &campaign, ChecksumFinder &finder, Flips &flips);
/// Descends on the distance to an open outcome, or reaches its condition by another way.
StrategyPtr descending(Campaign &campaign, ChecksumFinder &finder, Flips &flips);
/// Mutates kept inputs, preferring cheap ones and those near an open outcome.
StrategyPtr mutation(Campaign &campaign, ChecksumFinder &finder);

} // namespace rbt::search

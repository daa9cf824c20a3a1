// Operations have a campaign apart because one mostly stays open for good, and to log its operands
// all the time would slow the search for goals.
#include "Explorer.h"

namespace rbt::search {
namespace {

constexpr EffortShares hazardShares = {0.1, 0.3};
constexpr EffortShares hazardSharesInOneSearch = {0.04, 0.3};
constexpr double idleTurnCost = 0.01;

/// The inputs from `next` on that reached something for the first time.
std::vector<Words> takeDiscoveries(const Corpus &corpus, std::size_t &next) {
  std::vector<Words> inputs;
  for (; next < corpus.entries.size(); ++next)
    if (const Entry &entry = *corpus.entries[next]; !entry.discoveries.empty() && !entry.isSlow)
      inputs.push_back(entry.input.words);
  return inputs;
}

class Hazards : public CampaignStrategy {
public:
  using CampaignStrategy::CampaignStrategy;

  bool isDue() override {
    return search.isOwed(cost() + forgone,
                         context.isInOneSearch() ? hazardSharesInOneSearch : hazardShares);
  }

  /// Takes the main campaign's discoveries, works a little, and gives back its own.
  void step() override {
    if (!own && hasReachedAnOperation())
      own.emplace(search, Region::InsidePre, Focus::Operations);
    if (own && hasNews()) {
      own->campaign.run(takeDiscoveries(campaign.corpus, taken), "operation");
      given = own->campaign.corpus.entries.size();
    }
    if (!own || own->campaign.frontier().empty())
      forgone += idleTurnCost;
    else if (own->explorer.perform().gained)
      campaign.run(takeDiscoveries(own->campaign.corpus, given), "operation");
  }

  bool hasWorkLeft() override {
    return own && search.hasTimeToHunt() && own->campaign.hasUrgentEntries() &&
           (hasNews() || !own->campaign.frontier().empty());
  }

private:
  bool hasNews() const { return taken < campaign.corpus.entries.size(); }

  bool hasReachedAnOperation() const {
    return std::ranges::any_of(context.atoms, [&](AtomId id) {
      const model::Atom &atom = context.probes.atoms[id];
      return isOfOperation(context.probes, atom) && campaign.corpus.hasReached(atom.whenFalse);
    });
  }

  std::optional<SideCampaign> own;
  /// How many entries of each corpus the other campaign has been offered.
  std::size_t taken = 0;
  std::size_t given = 0;
  /// With nothing to do it must not save up its share.
  double forgone = 0;
};

} // namespace

StrategyPtr hazards(Campaign &campaign) { return std::make_unique<Hazards>(campaign); }

} // namespace rbt::search

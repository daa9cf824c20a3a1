#include "HazardSearch.h"

namespace rbt::search {
namespace {

/// The inputs from `next` on that reached something for the first time.
std::vector<Words> takeDiscoveries(const Corpus &corpus, std::size_t &next) {
  std::vector<Words> inputs;
  for (; next < corpus.entries.size(); ++next)
    if (const Entry &entry = *corpus.entries[next]; !entry.discoveries.empty() && !entry.isSlow)
      inputs.push_back(entry.input.words);
  return inputs;
}

} // namespace

bool HazardSearch::hasWork() {
  if (taken < main.corpus.entries.size()) {
    campaign.run(takeDiscoveries(main.corpus, taken), "operation");
    given = campaign.corpus.entries.size();
  }
  return !campaign.frontier().empty();
}

void HazardSearch::step() {
  const double gainBefore = campaign.lastGain;
  explorer.step();
  if (campaign.lastGain == gainBefore)
    return;
  main.run(takeDiscoveries(campaign.corpus, given), "operation");
  main.invalidateFrontier();
}

} // namespace rbt::search

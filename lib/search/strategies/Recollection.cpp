// Takes a unit's search up where its last visit left it, and leaves the same for the next.
#include "Strategies.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::search {
namespace {

/// Each is run again at the start of a visit.
constexpr std::size_t mostRememberedInputs = 3000;

class Recollection : public CampaignStrategy {
public:
  using CampaignStrategy::CampaignStrategy;

  void start() override {
    search.failures.found = memory.failures;
    search.failures.changes = memory.changes;
    search.failures.obeyed = memory.obeyed;
    search.failures.unconfirmed = memory.unconfirmedFailures;
    search.notes = memory.notes;
    goals.beyondAnyInput.insert(memory.beyondAnyInput.begin(), memory.beyondAnyInput.end());
    for (const auto &[index, goal] : memory.proved)
      goals.edit(index) = goal;
    for (const KeptTest &test : memory.tests)
      goals.show(test.features, test.rank, "stored suite");
    // What a long input shows is then credited to a short one, if that shows it too.
    std::ranges::sort(memory.inputs, [](const RememberedInput &a, const RememberedInput &b) {
      return a.words.size() != b.words.size() ? a.words.size() < b.words.size() : a.words < b.words;
    });
    campaign.recall(memory.inputs);
  }

  void remember() override {
    ++memory.visits;
    memory.failures = search.failures.found;
    memory.changes = search.failures.changes;
    memory.obeyed = search.failures.obeyed;
    memory.unconfirmedFailures = search.failures.unconfirmed;
    memory.notes = search.notes;
    for (std::size_t kind = 0; kind < RBT_OMISSIONS; ++kind)
      memory.omissions[kind] += campaign.executor->testsWith(static_cast<rbt_omission>(kind));
    memory.sawSlowInput |= campaign.hasUnsettledSlowInput();
    memory.settledSlowInput |= campaign.hasSettledSlowInput();
    rememberProofs();
    rememberInputs();
    rememberOpenGoals();
  }

private:
  void rememberProofs() {
    memory.beyondAnyInput = goals.beyondAnyInput;
    for (const auto &[index, goal] : llvm::enumerate(goals.all()))
      if (goal.proof) {
        model::Goal &kept = memory.proved[index] = goal;
        if (goal.status != model::GoalStatus::Covered)
          continue;
        reopen(kept);
        kept.proof = goal.proof;
      }
  }

  void rememberInputs() {
    memory.inputs.clear();
    llvm::DenseSet<const Entry *> taken;
    std::size_t words = 0;
    for (const Entry *entry : campaign.corpus.entriesByWorth()) {
      // One that only the sanitizers fail would hide the passing inputs that cover the same.
      const bool isWanted = entry->rank != TestRank::Failing ||
                            (!entry->discoveries.empty() && !entry->failsOnlySanitized);
      if (!isWanted || entry->isSlow || words + entry->input.words.size() > memory.capacity ||
          memory.inputs.size() == mostRememberedInputs || !taken.insert(entry).second)
        continue;
      words += entry->input.words.size();
      memory.inputs.push_back({entry->input.words, entry->mutationCost, entry->isExplored,
                               entry->isSanitized, entry->isRecalled});
    }
  }

  void rememberOpenGoals() {
    memory.frontier.clear();
    for (const OpenOutcome &open : campaign.frontier())
      if (open.isGoal)
        memory.frontier.push_back(open.probe);
    memory.distantGoals = memory.openGoalsReached = 0;
    for (const ProbeId probe : context.share.goalsInReach())
      if (context.share.isOpen(probe) && goals.rankOf(probe) == TestRank::Passing)
        ++memory.openGoalsReached;
      else if (context.share.isOpen(probe))
        memory.distantGoals += context.share.closenessTo(probe) >= Closeness::Helper;
  }

  UnitMemory &memory = *search.task.memory;
};

} // namespace

StrategyPtr recollection(Campaign &campaign) { return std::make_unique<Recollection>(campaign); }

} // namespace rbt::search

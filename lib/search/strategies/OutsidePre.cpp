// Outside `pre` anything may happen, so tests run in sanitized processes that are thrown away.
#include "Explorer.h"
#include "Solving.h"

namespace rbt::search {
namespace {

using model::GoalKind;
using model::GoalStatus;

constexpr double outsideShare = 0.3;
constexpr double longestStallInsidePre = 0.5;
constexpr double stallOutsidePre = 0.1;
constexpr double outsideTestSeconds = 0.02;
constexpr std::size_t rejectedInputsTried = 12;

bool isOfCode(const model::Goal &goal) {
  return goal.kind == GoalKind::Statement || goal.kind == GoalKind::Branch ||
         goal.kind == GoalKind::Mcdc;
}

class OutsidePre : public CampaignStrategy {
public:
  OutsidePre(Campaign &inside, Solving &solving) : CampaignStrategy(inside), solving(solving) {
    search.corpora.push_back(&lateEntries);
  }

  bool isDue() override {
    const bool stalled = hasStalledInside();
    return cost() <= outsideShare * budget.effort() &&
           std::ranges::any_of(goals.all(), [&](const model::Goal &goal) {
             return isOfCode(goal) && goal.status == GoalStatus::Open && (stalled || goal.proof);
           });
  }

  void step() override {
    if (costSinceGain() > stallOutsidePre && solving.nextLevel() != 0U)
      concludeDefensiveGoals();
    if (!own) {
      own.emplace(search, Region::OutsidePre, Focus::Conditions);
      for (const EntryPtr &entry : campaign.corpus.entries)
        search.outsideCandidates.push_back(entry->input.words);
    }
    own->campaign.run(std::exchange(search.outsideCandidates, {}), "outside pre");
    own->explorer.perform();
  }

  /// What only a test outside `pre` covers may yet be found inside it.
  bool hasWorkLeft() override {
    return context.isGuided() && !hasStalledInside() &&
           std::ranges::any_of(goals.all(), [](const model::Goal &goal) {
             return isOfCode(goal) && goal.outsidePre && !goal.proof;
           });
  }

  void finish() override {
    runCandidates();
    concludeDefensiveGoals();
  }

  void amend() override {
    if (!search.outsideCandidates.empty())
      runCandidates();
  }

private:
  bool hasStalledInside() const {
    return campaign.stall() > std::min(longestStallInsidePre, budget.total() / 8);
  }

  /// What no input inside `pre` reaches, and none outside it was found to reach cleanly.
  void concludeDefensiveGoals() {
    for (std::size_t i = 0; i < goals.all().size(); ++i)
      if (goals.all()[i].status == GoalStatus::Open && goals.all()[i].proof) {
        model::Goal &goal = goals.edit(i);
        goal.status = GoalStatus::Infeasible;
        goal.proof->premises.push_back({context.unit.place, "the precondition holds"});
      }
  }

  /// Runs the inputs that were meant for outside `pre`, and finds one test that violates it.
  void runCandidates() {
    std::vector<Words> inputs = std::exchange(search.outsideCandidates, {});
    const std::size_t meant = inputs.size();
    for (const EntryPtr &entry : campaign.corpus.entries)
      if (entry->rank == TestRank::None && inputs.size() < meant + rejectedInputsTried)
        inputs.push_back(entry->input.words);
    generate::Generator anyInput = context.generatorOf(context.inputShape(true));
    anyInput.usualLength = 4;
    while (inputs.size() < meant + 2 * rejectedInputsTried)
      inputs.push_back(context.encode(anyInput.drawValue(context.inputShape(true))));
    const auto wantsViolation = [](const model::Goal &goal) {
      return goal.kind == GoalKind::OutsidePre && goal.status == GoalStatus::Open;
    };
    for (std::size_t i = 0; i < inputs.size() && !context.interrupted; ++i) {
      if (i >= meant && std::ranges::none_of(goals.all(), wantsViolation))
        return;
      const Observation seen = search.checker.run(
          inputs[i],
          {.build = Build::Sanitized, .outsidePre = true, .seconds = outsideTestSeconds});
      if (goals.show(seen.features, seen.rank(), "outside pre"))
        lateEntries.entries.push_back(std::make_shared<Entry>(
            Entry{{context.shapes, context.unit.input, inputs[i]}, seen.rank(), seen.features}));
    }
  }

  Solving &solving;
  std::optional<SideCampaign> own;
  Corpus lateEntries{context.random};
};

} // namespace

StrategyPtr outsidePre(Campaign &campaign, Solving &solving) {
  return std::make_unique<OutsidePre>(campaign, solving);
}

} // namespace rbt::search

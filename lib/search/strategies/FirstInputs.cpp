// The strategies that give a search its first inputs.
#include "Solving.h"

#include "rbt/generate/Relations.h"
#include "rbt/model/Causes.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::search {
namespace {

constexpr std::size_t maxCatalogueWords = 1 << 18;

class StoredSuite : public Strategy {
public:
  StoredSuite(UnitSearch &search, Campaign *campaign)
      : Strategy(search.context, search.goals), search(search), campaign(campaign) {}

  void start() override {
    for (const model::Test &test : search.task.stored)
      if (!test.known.empty() && !examine(test) && !context.interrupted)
        search.notes.push_back(fmt::format("{} {} has gone", model::knownFailureNote, test.name));
    if (context.budget.isTimed())
      run();
  }

  /// So that --runs repeats in one folder too, there the stored suite only adds what is missing.
  void amend() override {
    if (!context.budget.isTimed())
      run();
  }

private:
  bool examine(const model::Test &test) {
    const Words input = context.fromShown(test.inputs);
    return !context.interrupted && search.failures.admits(input) &&
           search.failures.examineAgain(test, input);
  }

  void run() {
    std::vector<Words> inputs;
    for (const model::Test &test : search.task.stored) {
      const Words &input = inputs.emplace_back(context.fromShown(test.inputs));
      if (test.verdict == model::Verdict::OutsidePre)
        search.outsideCandidates.push_back(input);
      if (test.failure && test.known.empty())
        examine(test);
    }
    if (campaign)
      campaign->runRegardless(inputs, "stored suite");
  }

  UnitSearch &search;
  Campaign *campaign;
};

class SimplestInput : public CampaignStrategy {
public:
  using CampaignStrategy::CampaignStrategy;

  void start() override {
    const Words simplest = context.encode(model::simplestValue(context.shapes, campaign.shape));
    // A short visit may be over by the time that its target has started.
    if (budget.isShared())
      campaign.runRegardless({&simplest, 1}, "simplest input");
    else
      campaign.run({&simplest, 1}, "simplest input");
  }
};

class Seeds : public CampaignStrategy {
public:
  Seeds(Campaign &campaign, Solving &solving) : CampaignStrategy(campaign), solving(solving) {}

  void start() override {
    const spec::Specification &specification = context.target.specification;
    const spec::Process *process = specification.findProcess(context.unit.process);
    if (specification.seeds.empty() && specification.relations.empty() &&
        (!process || process->tactics.empty()))
      return;
    solve::Suggestions suggestions = solving.guardSolver().suggest(
        model::simplestValue(context.shapes, campaign.shape), solving.effortWithin(0.25, 1, 1));
    llvm::append_range(search.notes, suggestions.notes);
    solving.run(std::move(suggestions.inputs));
  }

private:
  Solving &solving;
};

class Vibration : public CampaignStrategy {
public:
  Vibration(Campaign &campaign, Solving &solving) : CampaignStrategy(campaign), solving(solving) {}

  void start() override {
    solving.run(solving.guardSolver().vibrate(campaign.latestValidInput(),
                                              solving.effortWithin(0.03, 0.05, 0)));
  }

private:
  Solving &solving;
};

class Relations : public CampaignStrategy {
public:
  using CampaignStrategy::CampaignStrategy;

  void start() override {
    std::vector<Words> inputs = runCatalogue();
    repeats = context.options.strategy == StrategySet::Relations && !inputs.empty();
    std::ranges::move(inputs, std::back_inserter(search.sanitizerCandidates));
  }
  bool isDue() override { return repeats && cost() < budget.effort() / 2; }
  void step() override { runCatalogue(); }

private:
  int relevance(const std::string &first, const std::string &second) {
    int score = 0;
    for (const OpenOutcome &open : campaign.frontier()) {
      const std::vector<std::string> &inputs = context.probes.atoms[open.atom].inputs;
      score +=
          (1 + llvm::is_contained(inputs, first)) * (1 + llvm::is_contained(inputs, second)) - 1;
    }
    return score;
  }

  std::vector<Words> runCatalogue() {
    // Inputs of one relation are much alike, so each relation has its first before any has a
    // second.
    std::multimap<std::size_t, std::pair<Words, std::string_view>> byRound;
    std::map<std::string_view, std::size_t> counts;
    std::size_t words = 0;
    const auto take = [&](const model::Value &input, std::string_view relation) {
      words += byRound.emplace(counts[relation]++, std::pair(context.encode(input), relation))
                   ->second.first.size();
      return words < maxCatalogueWords;
    };
    generate::runCatalogue(context.shapes, campaign.shape, campaign.generator, context.random,
                           {std::bind_front(&Relations::relevance, this), take});
    std::vector<Words> inputs;
    std::vector<std::string_view> names;
    for (auto &[input, relation] : llvm::make_second_range(byRound)) {
      inputs.push_back(std::move(input));
      names.push_back(relation);
      // With no guidance, nothing else would try the inputs that the catalogue cannot relate.
      if (!context.isGuided()) {
        inputs.push_back(campaign.generator.draw());
        names.emplace_back("random");
      }
    }
    campaign.runEach(inputs, names);
    return inputs;
  }

  bool repeats = false;
};

} // namespace

StrategyPtr storedSuite(UnitSearch &search, Campaign *campaign) {
  return std::make_unique<StoredSuite>(search, campaign);
}

StrategyPtr simplestInput(Campaign &campaign) { return std::make_unique<SimplestInput>(campaign); }

StrategyPtr seeds(Campaign &campaign, Solving &solving) {
  return std::make_unique<Seeds>(campaign, solving);
}

StrategyPtr vibration(Campaign &campaign, Solving &solving) {
  return std::make_unique<Vibration>(campaign, solving);
}

StrategyPtr relations(Campaign &campaign) { return std::make_unique<Relations>(campaign); }

} // namespace rbt::search

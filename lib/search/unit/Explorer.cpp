#include "Explorer.h"

#include "../directed/Descent.h"
#include "../directed/Flips.h"
#include "../directed/Repair.h"
#include "rbt/generate/Relations.h"

namespace rbt::search {
namespace {

constexpr std::size_t maxCatalogueWords = 1 << 18;
constexpr std::size_t mutantsPerParent = 64;
constexpr std::size_t maxVibratedEntries = 16;
/// A batch of mutants should take about this long: enough to hide the round trip.
constexpr double batchSeconds = 0.001;
/// What a second of each arm is charged, so the inverse of its share.
constexpr std::array armPrices = {1.0, 3.0, 0.6};

bool bearsOn(const model::Atom &atom, const std::string &input) {
  return std::ranges::find(atom.inputs, input) != atom.inputs.end();
}

} // namespace

std::vector<Words> Explorer::runCatalogue() {
  std::vector<Words> inputs;
  std::vector<std::string_view> relations;
  std::size_t words = 0;
  const auto relevance = [&](const std::string &first, const std::string &second) {
    int score = 0;
    for (const OpenOutcome &open : campaign.frontier()) {
      const model::Atom &atom = context.probes.atoms[open.atom];
      score += (1 + bearsOn(atom, first)) * (1 + bearsOn(atom, second)) - 1;
    }
    return score;
  };
  const auto take = [&](const model::Value &input, std::string_view relation) {
    words += inputs.emplace_back(context.encode(input)).size();
    relations.push_back(relation);
    return words < maxCatalogueWords;
  };
  generate::runCatalogue(context.shapes, campaign.shape, campaign.generator, context.random,
                         {relevance, take});
  campaign.runEach(inputs, relations);
  return inputs;
}

bool Explorer::hasUrgentWork() const { return campaign.urgentEntries > 0; }

void Explorer::step() {
  if (context.options.strategy == Strategy::Relations && !runCatalogue().empty())
    return;
  if (context.options.strategy != Strategy::Guided || campaign.corpus.entries.empty())
    return drawBatch();
  const Arm arm = chooseArm();
  const double before = context.budget.effort();
  const double gainBefore = campaign.lastGain;
  if (arm == Flipping)
    flipNewEntry();
  else if (arm == Descending)
    descendOnOpenOutcome();
  else
    mutate();
  const double cost = std::max(context.budget.effort() - before, 1e-6) * armPrices[arm];
  charged[arm] += campaign.lastGain == gainBefore ? cost : cost / 4;
}

Explorer::Arm Explorer::chooseArm() {
  // An arm with nothing to do must not save up its share.
  if (campaign.newEntries.empty())
    charged[Flipping] = std::max(charged[Flipping], charged[Mutating] + 1e-9);
  if (campaign.frontier().empty())
    charged[Descending] = std::max(charged[Descending], charged[Mutating] + 1e-9);
  if (hasUrgentWork() && charged[Flipping] < 4 * charged[Mutating] + 0.005)
    return Flipping;
  return static_cast<Arm>(std::ranges::min_element(charged) - charged.begin());
}

void Explorer::flipNewEntry() {
  const bool isUrgent = hasUrgentWork();
  const EntryPtr entry = campaign.takeNewEntry();
  if (!entry)
    return;
  Influence influence(campaign, entry->input.words);
  flipConditions(campaign, influence);
  if (isUrgent && entry->standing >= Standing::Failing && !context.unit.process.empty() &&
      vibrated++ < maxVibratedEntries)
    vibrateGuards(campaign, influence);
}

void Explorer::descendOnOpenOutcome() {
  const std::vector<OpenOutcome> &frontier = campaign.frontier();
  if (frontier.empty())
    return;
  const auto tries = [&](const OpenOutcome &open) {
    return (descents[open.probe] + 1) * (open.isGoal ? 1 : 4);
  };
  const OpenOutcome goal = *std::ranges::min_element(frontier, {}, tries);
  const Approach *approach = campaign.corpus.approachTo(goal.atom);
  const EntryPtr start = descents[goal.probe]++ == 0 && approach
                             ? approach->nearest
                             : campaign.corpus.pickNear(goal.atom, context.probes.atoms[goal.atom]);
  if (!start)
    return;
  Influence influence(campaign, start->input.words);
  descend(campaign, influence, goal);
  if (context.random.oneIn(2))
    flipConditions(campaign, influence);
}

/// Mutants of a valid input that break `pre`, a checksum in it for instance, are mended.
void Explorer::repairMutants(const EntryPtr &parent) {
  const Influence influence(campaign, parent->input.words);
  const std::vector<Log> &logs = influence.trace.logs;
  const auto endOfPre = std::ranges::find_if(logs, [&](const Log &log) {
    return context.probes.atoms[log.atom].origin != model::AtomOrigin::Precondition;
  });
  std::vector<Words> mutants;
  Word *const buffer = campaign.executor->nextInput();
  for (std::size_t i = 0; i < 2 * mutantsPerParent; ++i)
    mutants.emplace_back(buffer,
                         buffer + campaign.generator.mutate(parent->input, parent->input, buffer));
  runWithRepair(campaign, influence, std::move(mutants), endOfPre - logs.begin(), "mutation");
}

EntryPtr Explorer::pickParent() {
  const std::vector<OpenOutcome> &frontier = campaign.frontier();
  EntryPtr parent;
  for (int i = 0; i < 2 && !frontier.empty() && context.random.oneIn(2); ++i) {
    const AtomId atom = context.random.pick(frontier).atom;
    if (EntryPtr near = campaign.corpus.pickNear(atom, context.probes.atoms[atom]))
      parent = !parent || near->wear < parent->wear ? std::move(near) : std::move(parent);
  }
  return parent ? parent : campaign.corpus.pick();
}

std::size_t Explorer::batchSize() const {
  return std::min<std::uint64_t>(testsPerBatch, context.budget.runsLeft());
}

void Explorer::drawBatch() {
  execute::Executor &executor = *campaign.executor;
  campaign.generator.usualLength = std::size_t{8} << context.random.mostlySmall(4);
  while (executor.queued() <
             std::min<std::uint64_t>(RBT_MAX_BATCH / 2, context.budget.runsLeft()) &&
         !executor.isFull())
    executor.commit(campaign.generator.draw(executor.nextInput()));
  campaign.runQueued("random");
}

void Explorer::mutate() {
  execute::Executor &executor = *campaign.executor;
  generate::Generator &generator = campaign.generator;
  const double before = context.budget.effort();
  // Longer sequences are tried as the search runs dry.
  const auto doublings = static_cast<unsigned>(std::log2(1 + (before - campaign.lastGain) * 200));
  generator.usualLength = std::size_t{8} << context.random.mostlySmall(std::min(3 + doublings, 7U));

  std::vector<EntryPtr> parents;
  while (executor.queued() < batchSize() && !executor.isFull()) {
    const EntryPtr &parent = parents.emplace_back(pickParent());
    const EntryPtr donor = context.random.pick(campaign.corpus.entries);
    const bool draws = context.random.oneIn(16);
    parent->wear += 1 + parent->input.words.size() / 32;
    for (std::size_t i = 0;
         i < mutantsPerParent && executor.queued() < batchSize() && !executor.isFull(); ++i)
      executor.commit(draws ? generator.draw(executor.nextInput())
                            : generator.mutate(parent->input, donor->input, executor.nextInput()));
  }
  for (const Result &result : campaign.runQueued("mutation"))
    if (result.status == Status::Cut)
      parents[result.test / mutantsPerParent]->wear += 64;

  const bool wasQuick = context.budget.effort() - before < batchSeconds;
  testsPerBatch = std::clamp<std::size_t>(wasQuick ? testsPerBatch * 3 / 2 : testsPerBatch * 2 / 3,
                                          mutantsPerParent, RBT_MAX_BATCH);
  if (!context.unit.process.empty() && campaign.region == Region::InsidePre && !parents.empty() &&
      parents.front()->standing == Standing::Passing && context.random.oneIn(4))
    repairMutants(parents.front());
}

} // namespace rbt::search

#include "Explorer.h"

#include "../directed/Descent.h"
#include "../directed/Repair.h"
#include "../directed/Trimming.h"
#include "rbt/generate/Relations.h"

namespace rbt::search {
namespace {

constexpr std::size_t maxCatalogueWords = 1 << 18;
constexpr std::size_t mutantsPerParent = 64;
constexpr std::size_t costPerParent = 256;
constexpr std::size_t maxVibratedEntries = 16;
constexpr unsigned descentsBeforeDetours = 2;
constexpr std::size_t slowInputsAlwaysTried = 16;
/// A batch of mutants should take about this long: enough to hide the round trip.
constexpr double batchSeconds = 0.001;
/// What a second of each arm is charged, so the inverse of its share.
constexpr std::array armPrices = {1.0, 3.0, 1.0};
/// A directed arm's price rises by its first amount with each such time that it gains nothing.
constexpr double directedPatience = 0.01;
/// The rest of the mutants keep their broken seals, since code lies on that side too.
constexpr double sealedEffortPerPlain = 4;
constexpr std::size_t parentsPerSealedBatch = 16;
constexpr std::size_t maxRevisitedEntries = 32;
constexpr std::size_t maxAlternativeSeals = 4;

bool bearsOn(const model::Atom &atom, const std::string &input) {
  return std::ranges::find(atom.inputs, input) != atom.inputs.end();
}

/// A costly parent gets fewer mutants.
std::size_t mutantCountFor(const Entry &parent) {
  return std::clamp<std::size_t>(costPerParent / parent.cost, 4, mutantsPerParent);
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
  // The baseline is the random one with half of its effort given to relations.
  if (const double before = context.budget.effort();
      context.options.strategy == Strategy::Relations && catalogueEffort < before / 2 &&
      !runCatalogue().empty()) {
    catalogueEffort += context.budget.effort() - before;
    return;
  }
  if (context.options.strategy != Strategy::Guided || campaign.corpus.entries.empty())
    return drawBatch();
  const Arm arm = chooseArm();
  const double before = context.budget.effort();
  lookIntoSlowInput();
  const double gainBefore = campaign.lastGain;
  const bool mends = arm == Mutating && sealer.sealCount() > 0 && sealingDebt <= 0;
  if (arm == Flipping)
    flipNewEntry();
  else if (arm == Descending)
    descendOnOpenOutcome();
  else if (mends)
    mutateAndSeal();
  else
    mutate();
  const double spent = std::max(context.budget.effort() - before, 1e-6);
  if (arm == Mutating && !mends && sealingDebt > 0)
    sealingDebt -= spent * sealedEffortPerPlain;
  const bool gained = campaign.lastGain != gainBefore;
  campaign.pace.spend(spent);
  for (double &effort : fruitless)
    effort /= gained ? 2 : 1;
  fruitless[arm] = gained ? 0 : fruitless[arm] + spent;
  const double weariness = arm == Mutating ? 1 : 1 + fruitless[arm] / directedPatience;
  charged[arm] += spent * armPrices[arm] * (gained ? 0.25 : weariness);
  if (const std::optional<Words> lesson = seals.takeLesson())
    runWithSealsMended(Influence(campaign, seals, *lesson));
  if (sealer.sealCount() > revisitedSeals)
    revisitWithNewSeals();
}

/// What was tried on the inputs that reach a seal failed for want of it.
void Explorer::revisitWithNewSeals() {
  revisitedSeals = sealer.sealCount();
  const std::vector<EntryPtr> &entries = campaign.corpus.entries;
  for (const EntryPtr &entry :
       std::span(entries).last(std::min(entries.size(), maxRevisitedEntries)))
    if (!entry->isSlow) {
      campaign.newEntries.push_front(entry);
      ++campaign.urgentEntries;
    }
  fruitless = {};
  charged.fill(charged[Mutating]);
}

/// The code may try several checksums in turn, so each broken one is made the first that holds.
void Explorer::runWithSealsMended(const Influence &influence) {
  const std::uint64_t broken = sealer.statesIn(influence.trace.logs).broken;
  std::vector<Mending> mendings;
  for (std::uint64_t rest = broken; rest && mendings.size() < maxAlternativeSeals; rest &= rest - 1)
    mendings.push_back({.spared = broken ^ rest});
  std::vector<Words> inputs(mendings.size(), influence.input.words);
  sealer.mend(inputs, mendings);
  campaign.run(inputs, "checksum");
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

void Explorer::lookIntoSlowInput() {
  if (!campaign.slowInput || context.random.below(++slowSteps) >= slowInputsAlwaysTried)
    return;
  const Pace::Trials trials = campaign.pace.trialsFor(*campaign.slowInput);
  bool isSlowAnyway = false;
  campaign.measure(trials.inputs, "perturbation", [&](std::size_t index, const Result &result) {
    if (result.status == Status::Cut && !(isSlowAnyway |= trials.suspects[index] == noId))
      campaign.pace.blame(trials.suspects[index]);
  });
  campaign.slowInput.reset();
}

void Explorer::flipNewEntry() {
  const bool isUrgent = hasUrgentWork();
  const EntryPtr entry = campaign.takeNewEntry();
  if (!entry)
    return;
  Influence influence(campaign, seals, trim(campaign, sealer, *entry));
  runWithSealsMended(influence);
  flips.flipConditionsOf(influence);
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
  if (descents[goal.probe] > descentsBeforeDetours && !context.random.oneIn(4))
    return flips.findAnotherWayTo(
        goal.atom, traceOf(campaign, start->input.words, "perturbation", sealer.noise));
  Influence influence(campaign, seals,
                      sealer.sealCount() > 0 && context.random.oneIn(2)
                          ? trim(campaign, sealer, *start)
                          : start->input.words);
  descend(campaign, influence, goal);
  if (context.random.oneIn(2))
    flips.flipConditionsOf(influence);
}

/// Mutants of a valid input that break `pre`, a checksum in it for instance, are mended.
void Explorer::repairMutants(const EntryPtr &parent) {
  const Influence influence(campaign, seals, parent->input.words);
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
      parent = !parent || isFresher(near, parent) ? std::move(near) : std::move(parent);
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

void Explorer::mutateAndSeal() {
  generate::Generator &generator = campaign.mutator();
  const double before = context.budget.effort();
  std::vector<EntryPtr> parents;
  std::vector<Words> inputs;
  while (parents.size() < parentsPerSealedBatch)
    inputs.push_back(parents.emplace_back(pickParent())->input.words);
  const std::vector<SealStates> states = sealer.statesOf(inputs);

  std::vector<Words> mutants;
  std::vector<Mending> mendings;
  std::size_t sealedParents = 0;
  Word *const buffer = campaign.executor->nextInput();
  for (const auto &[parent, state] : llvm::zip(parents, states)) {
    if (!state.holding && !state.broken)
      continue;
    ++sealedParents;
    parent->wear += parent->cost;
    const EntryPtr donor = context.random.pick(campaign.corpus.entries);
    for (std::size_t i = mutantCountFor(*parent); i > 0; --i)
      mutants.emplace_back(buffer, buffer + generator.mutate(parent->input, donor->input, buffer));
    mendings.resize(mutants.size(),
                    {.spared = state.passedOver(), .lengths = !context.random.oneIn(4)});
  }
  sealer.mend(mutants, mendings);
  campaign.run(mutants, "mutation");
  // A seal that guards a small part of the code gets a small share.
  sealingDebt += std::max(context.budget.effort() - before, 1e-6) * parentsPerSealedBatch /
                 static_cast<double>(std::max<std::size_t>(sealedParents, 1));
}

void Explorer::mutate() {
  execute::Executor &executor = *campaign.executor;
  generate::Generator &generator = campaign.mutator();
  const double before = context.budget.effort();

  std::vector<EntryPtr> parents;
  std::vector<std::uint32_t> firstMutants;
  while (executor.queued() < batchSize() && !executor.isFull()) {
    const EntryPtr &parent = parents.emplace_back(pickParent());
    const EntryPtr donor = context.random.pick(campaign.corpus.entries);
    const bool draws = context.random.oneIn(16);
    const std::size_t mutants = mutantCountFor(*parent);
    firstMutants.push_back(executor.queued());
    parent->wear += parent->cost;
    for (std::size_t i = 0; i < mutants && executor.queued() < batchSize() && !executor.isFull();
         ++i) {
      Word *const words = executor.nextInput();

      executor.commit(draws ? generator.draw(words)
                            : generator.mutate(parent->input, donor->input, words));
    }
  }
  for (const Result &result : campaign.runQueued("mutation"))
    if (result.status == Status::Cut) {
      Entry &parent =
          *parents[std::ranges::upper_bound(firstMutants, result.test) - firstMutants.begin() - 1];
      parent.wear += costPerParent;
    }

  const bool wasQuick = context.budget.effort() - before < batchSeconds;
  testsPerBatch = std::clamp<std::size_t>(wasQuick ? testsPerBatch * 3 / 2 : testsPerBatch * 2 / 3,
                                          mutantsPerParent, RBT_MAX_BATCH);
  if (!context.unit.process.empty() && campaign.region == Region::InsidePre && !parents.empty() &&
      parents.front()->standing == Standing::Passing && context.random.oneIn(4))
    repairMutants(parents.front());
}

} // namespace rbt::search

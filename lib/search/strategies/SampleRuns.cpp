// Puts the run's samples into kept inputs: texts wherever those have a string of bytes, and other
// units' objects and histories wherever they have a part of the same shape.
#include "Strategies.h"

#include <llvm/ADT/Hashing.h>

namespace rbt::search {
namespace {

constexpr std::size_t hostsPerTurn = 16;
constexpr std::size_t samplesPerHost = 16;
/// While some kind of place has not had every sample, and after that.
constexpr double earlyShare = 0.3;
constexpr double lateShare = 0.04;
constexpr double emptyTurnCost = 0.002;

/// Where a sample can go.
struct Slot {
  const generate::Node *node = nullptr;
  const Shelves::Shelf *shelf = nullptr;
  /// The same for the same argument of the same call, in any input.
  std::size_t kind = 0;
};

class SampleRuns : public CampaignStrategy {
public:
  using CampaignStrategy::CampaignStrategy;

  bool isDue() override {
    return (!shelves.texts.empty() || !shelves.parts.empty()) &&
           cost() + forgone < (isBehind ? earlyShare : lateShare) * budget.effort();
  }

  bool hasWorkLeft() override { return forgone == 0 && textsTried < shelves.givenTexts; }

  void step() override {
    std::vector<Words> inputs;
    isBehind = false;
    const std::size_t textsBefore = textsTried;
    for (std::size_t attempt = 0; attempt < hostsPerTurn; ++attempt)
      if (campaign.corpus.entries.empty() || context.random.oneIn(4))
        addVariantsOf({context.shapes, campaign.shape, campaign.generator.draw()}, inputs);
      else
        addVariantsOf(campaign.corpus.pick()->input, inputs);
    if (inputs.empty() || (textsTried == textsBefore && textsTried < shelves.givenTexts))
      forgone += emptyTurnCost;
    campaign.run(inputs, "sample");
  }

private:
  std::vector<Slot> slotsOf(const generate::Input &input) const {
    struct Enclosing {
      std::size_t end = 0;
      std::size_t kind = 0;
      std::size_t children = 0;
      bool isSequence = false;
    };
    std::vector<Enclosing> path = {{.end = input.words.size()}};
    std::vector<Slot> slots;
    for (const generate::Node &node : input.containers) {
      while (node.at >= path.back().end)
        path.pop_back();
      const model::Shape &shape = context.shapes[node.shape];
      Enclosing &parent = path.back();
      const std::size_t kind =
          llvm::hash_combine(parent.kind, parent.isSequence ? 0 : parent.children++, node.shape);
      const auto parts = shelves.parts.find(node.shape);
      if (holdsBytes(context.shapes, shape) && !shelves.texts.empty())
        slots.push_back({&node, &shelves.texts, kind});
      else if (parts != shelves.parts.end() && !parts->second.empty())
        slots.push_back({&node, &parts->second, kind});
      const bool isCall = shape.kind == model::ShapeKind::Choice && !shape.isOptional;
      path.push_back(
          {node.at + node.size,
           isCall ? std::size_t{llvm::hash_combine(node.shape, input.words[node.at])} : kind, 0,
           shape.kind == model::ShapeKind::Sequence});
    }
    return slots;
  }

  void addVariantsOf(const generate::Input &host, std::vector<Words> &inputs) {
    const std::vector<Slot> slots = slotsOf(host);
    if (slots.empty())
      return;
    // The outer parts are not to drown among those that they hold.
    const Slot &slot = slots[context.random.oneIn(2) ? context.random.below(slots.size())
                                                     : context.random.mostlySmall(slots.size())];
    const bool isText = slot.shelf == &shelves.texts;
    std::size_t &next = tried[slot.kind];
    for (std::size_t i = 0; i < std::min(samplesPerHost, slot.shelf->size()); ++i) {
      isBehind |= next < slot.shelf->size();
      const Words &sample =
          next < slot.shelf->size() ? *(*slot.shelf)[next++] : *context.random.pick(*slot.shelf);
      Words words(host.words.begin(), host.words.begin() + slot.node->at);
      llvm::append_range(
          words,
          isText ? asValueOf(context.shapes, context.shapes[slot.node->shape], sample) : sample);
      words.insert(words.end(), host.words.begin() + slot.node->at + slot.node->size,
                   host.words.end());
      textsTried += isText;
      if (words.size() > RBT_MAX_TEST_WORDS)
        continue;
      if (normalizes)
        campaign.generator.normalize(words);
      inputs.push_back(std::move(words));
    }
  }

  const Shelves &shelves = search.task.samples;
  const bool normalizes = generate::needsNormalizing(context.shapes, campaign.shape);
  std::map<std::size_t, std::size_t> triedInThisVisit;
  std::map<std::size_t, std::size_t> &tried =
      search.task.memory ? search.task.memory->samplesTried : triedInThisVisit;
  std::size_t textsTried = 0;
  bool isBehind = true;
  /// Where inputs have no place for a sample it must not save up its share.
  double forgone = 0;
};

} // namespace

StrategyPtr sampleRuns(Campaign &campaign) { return std::make_unique<SampleRuns>(campaign); }

} // namespace rbt::search

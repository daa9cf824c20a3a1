// Puts the run's samples into kept inputs, wherever those have a string of bytes.
#include "../Samples.h"
#include "Strategies.h"

namespace rbt::search {
namespace {

constexpr std::size_t testsPerTurn = 32;
/// Until each sample has been tried in a few places, and after that.
constexpr std::size_t placesForEach = 4;
constexpr double earlyShare = 0.3;
constexpr double lateShare = 0.03;
constexpr double emptyTurnCost = 0.002;

class SampleRuns : public CampaignStrategy {
public:
  using CampaignStrategy::CampaignStrategy;

  bool isDue() override {
    const double share = tried < placesForEach * samples.size() ? earlyShare : lateShare;
    return !samples.empty() && cost() + forgone < share * budget.effort();
  }

  bool hasWorkLeft() override { return forgone == 0 && tried < samples.size(); }

  void step() override {
    std::vector<Words> inputs;
    for (std::size_t attempt = 0; attempt < testsPerTurn; ++attempt)
      if (std::optional<Words> input = withSample(samples[tried % samples.size()])) {
        inputs.push_back(std::move(*input));
        ++tried;
      }
    if (inputs.empty())
      forgone += emptyTurnCost;
    else
      campaign.run(inputs, "sample");
  }

private:
  std::optional<Words> withSample(const std::string &sample) {
    model::Value input = context.decode(campaign.corpus.entries.empty() || context.random.oneIn(4)
                                            ? campaign.generator.draw()
                                            : campaign.corpus.pick()->input.words);
    const std::vector<ByteSlot> slots = byteSlotsOf(context.shapes, campaign.shape, input);
    if (slots.empty())
      return std::nullopt;
    fill(context.shapes, context.random.pick(slots), sample);
    Words words = context.encode(input);
    if (words.size() > RBT_MAX_TEST_WORDS)
      return std::nullopt;
    campaign.generator.normalize(words);
    return words;
  }

  const std::vector<std::string> &samples = search.task.samples;
  std::size_t tried = 0;
  /// Where inputs have no bytes it must not save up its share.
  double forgone = 0;
};

} // namespace

StrategyPtr sampleRuns(Campaign &campaign) { return std::make_unique<SampleRuns>(campaign); }

} // namespace rbt::search

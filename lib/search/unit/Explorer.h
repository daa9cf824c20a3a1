// Chooses the next piece of a campaign's work: flipping the conditions of a new input, descending
// on an open outcome, or mutating. Effort goes to what has been paying.
#pragma once

#include "../directed/Flips.h"

namespace rbt::search {

class Explorer {
public:
  explicit Explorer(Campaign &campaign) : campaign(campaign), context(campaign.context) {}

  /// The relation catalogue. Gives the inputs that it made.
  std::vector<Words> runCatalogue();
  /// A few milliseconds of work by the strategy that the user chose.
  void step();
  /// Whether an input that reached new code has not had its conditions flipped.
  bool hasUrgentWork() const;
  /// `variant` with those checksums and lengths mended that hold in the input it was made from.
  /// May be called while the campaign is running a batch.
  Words resealed(const Words &original, Words variant) {
    return sealer.resealed(original, std::move(variant));
  }

private:
  enum Arm { Flipping, Descending, Mutating, armCount };

  Arm chooseArm();
  void lookIntoSlowInput();
  void revisitWithNewSeals();
  void runWithSealsMended(const Influence &influence);
  void flipNewEntry();
  void descendOnOpenOutcome();
  void repairMutants(const EntryPtr &parent);
  EntryPtr pickParent();
  void mutate();
  void mutateAndSeal();
  void drawBatch();
  std::size_t batchSize() const;

  Campaign &campaign;
  UnitContext &context;
  /// Effort spent on each arm, less a reward for each gain.
  std::array<double, armCount> charged{};
  /// Effort spent on each arm since its last gain, halved by each gain of another.
  std::array<double, armCount> fruitless{};
  SealFinder seals{campaign};
  Sealer &sealer = seals.sealer;
  Flips flips{campaign, seals};
  /// How many seals were known when the corpus was last revisited.
  std::size_t revisitedSeals = 0;
  /// The effort that mutants with mended seals have had beyond their share.
  double sealingDebt = 0;

  std::map<ProbeId, unsigned> descents;
  std::size_t testsPerBatch = 256;
  std::size_t vibrated = 0;
  std::size_t slowSteps = 0;
  double catalogueEffort = 0;
};

} // namespace rbt::search

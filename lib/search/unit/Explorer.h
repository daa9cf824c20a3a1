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

private:
  enum Arm { Flipping, Descending, Mutating, armCount };

  Arm chooseArm();
  void lookIntoSlowInput();
  void flipNewEntry();
  void descendOnOpenOutcome();
  void repairMutants(const EntryPtr &parent);
  EntryPtr pickParent();
  void mutate();
  void drawBatch();
  std::size_t batchSize() const;

  Campaign &campaign;
  UnitContext &context;
  /// Effort spent on each arm, less a reward for each gain.
  std::array<double, armCount> charged{};
  /// Effort spent on each arm since its last gain, halved by each gain of another.
  std::array<double, armCount> fruitless{};
  Flips flips{campaign};

  std::map<ProbeId, unsigned> descents;
  std::size_t testsPerBatch = 256;
  std::size_t vibrated = 0;
  std::size_t slowSteps = 0;
  double catalogueEffort = 0;
};

} // namespace rbt::search

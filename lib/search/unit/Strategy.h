// One way of finding inputs. UnitSearch takes every strategy through the same stages, and each
// overrides those that it has work in.
#pragma once

#include "Goals.h"

namespace rbt::search {

class Strategy {
public:
  using Stage = void (Strategy::*)();

  /// The effort that one stage took, and whether its tests showed more of the goals.
  struct Turn {
    double cost = 0;
    bool gained = false;
  };

  Strategy(UnitContext &context, Goals &goals) : context(context), goals(goals) {}
  Strategy(const Strategy &) = delete;
  virtual ~Strategy() = default;

  /// Before the first turn.
  virtual void start() {}
  /// Whether it wants the next turn.
  virtual bool isDue() { return false; }
  /// One turn: a few milliseconds of work.
  virtual void step() {}
  /// Whether the search should go on for its sake, though the unit's objective is reached.
  virtual bool hasWorkLeft() { return false; }
  /// After the last turn. The budget may be spent.
  virtual void finish() {}
  /// After the suite is chosen. If this shows a new goal or failure, the suite is chosen again.
  virtual void amend() {}
  /// Last of all, if the task has a memory: leaves there what the unit's next visit needs.
  virtual void remember() {}

  /// Runs a stage, and counts its cost and gain.
  Turn perform(Stage stage = &Strategy::step) {
    const double effortBefore = context.budget.effort();
    const std::size_t gainsBefore = goals.gains();
    (this->*stage)();
    const Turn turn{context.budget.effort() - effortBefore, goals.gains() != gainsBefore};
    spent += turn.cost;
    spentSinceGain = turn.gained ? 0 : spentSinceGain + turn.cost;
    return turn;
  }
  double cost() const { return spent; }
  double costSinceGain() const { return spentSinceGain; }

protected:
  UnitContext &context;
  Goals &goals;

private:
  double spent = 0;
  double spentSinceGain = 0;
};

using StrategyPtr = std::unique_ptr<Strategy>;

} // namespace rbt::search

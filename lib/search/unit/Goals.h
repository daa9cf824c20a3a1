// One unit's goals, and how well each has been shown.
#pragma once

#include "Decisions.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

namespace rbt::search {

/// Something that one test can show: a probe, an outcome at its boundary, or a decision's path.
using Feature = std::uint32_t;
/// Ascending, without repeats.
using Features = std::vector<Feature>;

/// Kinds of test, by how well they cover what they show. The search looks for better while it
/// lasts.
enum class TestRank : std::uint8_t { None, OutsidePre, Failing, Passing };

/// Whether it is the atom of an operation that can go wrong, and so no condition of the program's.
bool isOfOperation(const model::ProbeTable &probes, const model::Atom &atom);

/// Its outcomes' probes.
std::vector<ProbeId> outcomesOf(const model::Atom &atom);

inline bool keepsUnitOpen(const model::Goal &goal) {
  return model::isCounted(goal.kind) && goal.status == model::GoalStatus::Open;
}

/// Forgets all that a search has said of it.
inline void reopen(model::Goal &goal) {
  goal = {.kind = goal.kind,
          .key = std::move(goal.key),
          .probe = goal.probe,
          .place = std::move(goal.place),
          .text = std::move(goal.text),
          .label = std::move(goal.label)};
}

/// The open goal on a probe that is one.
model::Goal goalOn(const model::ProbeTable &probes, ProbeId probe);

class Goals {
public:
  explicit Goals(const UnitContext &context, const model::Justifications &justifications = {});

  const std::vector<model::Goal> &all() const { return list; }
  /// To record a proof. A goal must not be opened again.
  model::Goal &edit(std::size_t goal) {
    ++edits;
    return list[goal];
  }
  /// How many tests have raised the rank of a feature.
  std::size_t gains() const { return gainCount; }
  /// Changes whenever a test or a proof changes what is left to seek.
  std::size_t revision() const { return gainCount + edits; }
  /// How many of the goals that decide the unit's result are covered.
  std::uint32_t covered() const { return coveredCount; }

  /// Whether some features are seen only in a trace of `tracedAtoms`.
  bool needsTraces() const { return !tracedAtoms.empty(); }
  /// Those that a goal or a gap rests on.
  Features featuresOf(const Result &result) const;
  TestRank rankOf(Feature feature) const { return ranks[feature]; }
  bool wouldRaise(const Features &features, TestRank rank) const;
  /// Whether it raised any feature's rank.
  bool show(const Features &features, TestRank rank, std::string_view wonBy);

  /// The features that together cover the goal best among `available`; none if none do.
  Features witnessesOf(std::size_t goal, const std::function<TestRank(Feature)> &available) const;
  /// The indices of the goals that it can help to cover.
  llvm::ArrayRef<std::uint32_t> goalsOn(Feature feature) const;
  /// For an MC/DC goal.
  const IndependentCondition &conditionOf(std::size_t goal) const;
  Feature pathFeature(std::uint32_t path) const { return 2 * probeCount + path; }
  const DecisionPath &pathOf(Feature feature) const;
  Feature boundaryFeature(ProbeId outcome) const { return probeCount + outcome; }
  /// Null unless the probe is itself a goal.
  const model::Goal *goalOf(ProbeId probe) const;

  /// The goals in its reach that only other units list.
  const std::vector<ProbeId> &ofOtherUnits() const { return foreign; }
  bool isOfOtherUnit(ProbeId probe) const { return isForeign[probe]; }
  /// Whether the unit is to keep a test that shows it, and whether it is to search for one.
  bool needs(Feature feature) const {
    return feature >= probeCount ||
           (context.share.needs(feature) && context.mayAddTestFor(feature));
  }
  bool seeks(Feature feature) const {
    return feature >= probeCount ||
           (context.share.seeks(feature) &&
            (context.mayAddTestFor(feature) || provedBefore.contains(feature)));
  }
  /// The same as `seeks`, for one of `all`.
  bool seeks(const model::Goal &goal) const {
    return goal.kind == model::GoalKind::Mcdc || seeks(goal.probe);
  }

  /// The probe of a clause of the contract that was due and that no test has evaluated, or `noId`.
  ProbeId clauseWithoutVerdict() const;
  /// Whether no goal that decides the unit's result is open, nor one that it seeks for others.
  bool areMet() const;

  /// The goals whose proofs do not rest on `pre`.
  std::set<std::size_t> beyondAnyInput;
  Decisions decisions;
  std::vector<AtomId> tracedAtoms;
  /// The probes that show a gap between specification and program.
  std::vector<ProbeId> gapProbes;

private:
  void add(model::GoalKind kind, ProbeId probe);
  void addOn(Feature feature, model::GoalKind kind, ProbeId probe);
  void update(std::uint32_t goal, std::string_view wonBy);
  /// Gives the probes that are faults to hunt, which come last among the goals.
  std::vector<ProbeId> addProbeGoals();
  void addGoalsOfOtherUnits();
  bool lacksPassingTest(ProbeId probe) const;
  void takeStoredProofs();
  void addBoundaries();
  void addMcdcGoals();
  void addHazards(const std::vector<ProbeId> &faults);

  const UnitContext &context;
  std::uint32_t probeCount;
  std::vector<TestRank> ranks;
  std::vector<bool> wanted;
  std::vector<ProbeId> foreign;
  std::vector<bool> isForeign;
  /// Where goals are shared, those that it may still have to find a passing test for.
  mutable std::vector<ProbeId> sought;
  /// An earlier run proved them infeasible, of code that has since changed.
  std::set<ProbeId> provedBefore;
  std::vector<ProbeId> verdictProbes;
  bool sawFailure = false;
  std::vector<model::Goal> list;
  llvm::DenseMap<Feature, llvm::SmallVector<std::uint32_t, 1>> goalsByFeature;
  std::size_t firstMcdc = 0;
  /// No goal before it keeps the unit open.
  mutable std::size_t firstOpen = 0;
  std::size_t gainCount = 0;
  std::size_t edits = 0;
  std::uint32_t coveredCount = 0;
};

} // namespace rbt::search

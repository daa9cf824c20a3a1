// One unit's goals, and how well each has been shown.
#pragma once

#include "Decisions.h"

namespace rbt::search {

/// Something that one test can show: a probe, an outcome at its boundary, or a decision's path.
using Feature = std::uint32_t;
/// Ascending, without repeats.
using Features = std::vector<Feature>;

/// The best kind of test that shows something. The search looks for better while it lasts.
enum class Standing : std::uint8_t { None, OutsidePre, Failing, Passing };

/// Whether it is the atom of an operation that can go wrong, and so no condition of the program's.
bool isOfOperation(const model::ProbeTable &probes, const model::Atom &atom);

/// Its outcomes' probes.
std::vector<ProbeId> outcomesOf(const model::Atom &atom);

class Goals {
public:
  explicit Goals(const UnitContext &context);

  /// Whether some features are seen only in a trace of `tracedAtoms`.
  bool needsTraces() const { return !tracedAtoms.empty(); }
  /// Those that a goal or a gap rests on.
  Features featuresOf(const Result &result) const;
  Standing standingOf(Feature feature) const { return standings[feature]; }
  bool wouldRaise(const Features &features, Standing standing) const;
  /// Whether it raised any feature's standing.
  bool show(const Features &features, Standing standing, std::string_view wonBy);

  /// The features that together cover the goal best among `available`; none if none do.
  Features witnessesOf(std::size_t goal, const std::function<Standing(Feature)> &available) const;
  /// For an MC/DC goal.
  const IndependentCondition &conditionOf(std::size_t goal) const;
  Feature pathFeature(std::uint32_t path) const { return 2 * probeCount + path; }
  const DecisionPath &pathOf(Feature feature) const;
  Feature boundaryFeature(ProbeId outcome) const { return probeCount + outcome; }
  /// Null unless the probe is itself a goal.
  const model::Goal *goalOf(ProbeId probe) const;

  model::Counts count(model::GoalKind kind) const;
  /// The probe of a clause of the contract that was due and that no test has evaluated, or `noId`.
  ProbeId clauseWithoutVerdict() const;
  /// Whether no goal that decides the unit's result is open.
  bool areMet() const;

  std::vector<model::Goal> all;
  /// The goals whose proofs do not rest on `pre`.
  std::set<std::size_t> beyondAnyInput;
  Decisions decisions;
  std::vector<AtomId> tracedAtoms;
  /// The probes that show a gap between specification and program.
  std::vector<ProbeId> gapProbes;

private:
  void add(model::GoalKind kind, ProbeId probe);
  /// Gives the probes that are faults to hunt, which come last among the goals.
  std::vector<ProbeId> addProbeGoals();
  void addBoundaries();
  void addMcdcGoals();
  void addHazards(const std::vector<ProbeId> &faults);

  const UnitContext &context;
  std::uint32_t probeCount;
  std::vector<Standing> standings;
  std::vector<bool> wanted;
  std::vector<ProbeId> verdictProbes;
  bool sawFailure = false;
  std::map<ProbeId, std::size_t> goalIndices;
  std::size_t firstMcdc = 0;
};

} // namespace rbt::search

// What a unit's search keeps from one visit to the next, where units share a budget. It holds no
// process and no solver, so that hundreds of units can each have one.
#pragma once

#include "../results/Cover.h"
#include "rbt/solve/PathSolver.h"

namespace rbt::search {

/// One for the solvers.
struct Question {
  /// `noId` for a gap.
  std::uint32_t goal = noId;
  /// A probe, or one path of a decision.
  Feature feature = 0;
  solve::Scope scope = solve::Scope::AnyInput;
  unsigned level = 0;
  /// The last level at which the nearest test's path was followed.
  unsigned followedAt = 0;
  unsigned attempts = 0;
  bool isClosed = false;
};

struct UnitMemory {
  /// The most words that `inputs` may have.
  std::size_t capacity = 0;
  /// How many visits have left something here.
  unsigned visits = 0;
  std::vector<RememberedInput> inputs;
  /// Those that pass, as they were confirmed.
  std::vector<KeptTest> tests;
  std::vector<FoundFailure> failures;
  std::vector<model::Failure> changes;
  std::vector<model::Assumption> obeyed;
  std::size_t unconfirmedFailures = 0;

  /// The goals that have a proof, by their indices.
  std::map<std::size_t, model::Goal> proved;
  std::set<std::size_t> beyondAnyInput;
  std::optional<std::vector<Question>> questions;
  std::map<Feature, model::Proof> impossiblePaths;

  /// For each kind of place in an input, how many samples have been put there.
  std::map<std::size_t, std::size_t> samplesTried;
  /// The size of the corpus when its texts were last pumped.
  std::size_t entriesPumped = 0;

  /// For the report.
  std::array<std::uint64_t, RBT_OMISSIONS> omissions{};
  bool sawSlowInput = false;
  bool settledSlowInput = false;
  std::vector<std::string> notes;

  /// For the schedule.
  std::vector<ProbeId> frontier;
  std::size_t distantGoals = 0;
  /// The open goals that its inputs reached in the last visit.
  std::size_t openGoalsReached = 0;
};

} // namespace rbt::search

// The strategies and objectives of the units that are made of several calls.
#pragma once

#include "../unit/Campaign.h"
#include "Runner.h"
#include "rbt/spec/Sequences.h"

namespace rbt::search {

/// What a law, or a schema with something to choose, must have had to be met.
inline constexpr std::uint64_t leastTrials = 2000;

/// What the strategies of one schema work from, and what they have settled.
struct SchemaTrials {
  explicit SchemaTrials(UnitSearch &search);

  SequenceRunner runner;
  const spec::Schema &schema;
  const bool hasFreeArguments;
  /// Whether there is anything to choose: arguments, or what comes before the calls.
  const bool hasChoices;
  const std::uint64_t wanted;

  /// Each sequence that was tried counts once, with the greatest outcome of its trials.
  Tally tally;
  std::uint64_t made = 0;
  bool wasSampled = false;
  bool isOver = false;
};

/// Unfolds a schema that leaves nothing to choose, one call at a time. A prefix that fails or is
/// inconclusive gives its verdict to every sequence that starts with it, and one that leaves a
/// state already seen at the same point of the schema takes the verdicts found there. It gives up
/// if it becomes clear that the budget will end, while enough of it is left to sample instead.
StrategyPtr schemaWalk(SchemaTrials &trials);

/// Tries whole sequences, spread evenly over the schema in an order that the seed decides. None is
/// tried twice before all have been tried. Free arguments are chosen call by call, and again where
/// `pre` refuses them.
StrategyPtr schemaSampling(SchemaTrials &trials);

/// Every sequence has a verdict, or the wanted trials are made.
std::unique_ptr<Objective> schemaObjective(SchemaTrials &trials);
/// Enough of the campaign's tests were conclusive.
std::unique_ptr<Objective> lawObjective(SequenceRunner &runner, Campaign &campaign);

/// Says of each failure that was found from directly set state whether the histories that
/// --sequences explored lead to it too. It says nothing where none were explored.
void linkHistories(const Target &target, model::Report &report);

} // namespace rbt::search

// Turns the kept tests into a unit's report. What the report claims is what those tests showed.
#pragma once

#include "Cover.h"

namespace rbt::search {

/// Fills in the report's tests and failures.
void describeTests(const UnitContext &context, const Failures &failures,
                   std::vector<KeptTest> tests, model::UnitReport &report);

/// Fills in the report's goals, and gives each test the name and the purposes of those it serves.
void describeGoals(const UnitSearch &search, std::vector<KeptTest> &tests,
                   model::UnitReport &report);

/// How the executor's tests ended, and the calls that they made.
model::SequenceCounts countSequences(const model::Unit &unit, const execute::Executor &executor);

/// Moves the hazards from the report's goals to its operations.
void describeOperations(const UnitContext &context, const Goals &goals, const Corpus &corpus,
                        const Failures &failures, model::UnitReport &report);

/// Lists the refusals that the executor's tests met.
void describeAssumptions(const UnitContext &context, const execute::Executor &executor,
                         model::UnitReport &report);

/// Adds the gaps between specification and program. The report must have its goals.
void describeGaps(UnitSearch &search, const Corpus &corpus, const std::vector<KeptTest> &tests,
                  model::UnitReport &report);

/// Gives each open goal of the report the input that came nearest to it.
void describeNearestMisses(const UnitContext &context, const Corpus &corpus,
                           model::UnitReport &report);

} // namespace rbt::search

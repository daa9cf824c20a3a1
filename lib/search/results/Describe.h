// Turns the kept tests into a unit's report. What the report claims is what those tests showed.
#pragma once

#include "Cover.h"

namespace rbt::search {

/// Fills in the report's tests, goals and failures.
void describeTests(const UnitContext &context, const Goals &goals, const Failures &failures,
                   std::vector<KeptTest> tests, model::UnitReport &report);

/// Moves the hazards from the report's goals to its operations.
void describeOperations(const UnitContext &context, const Goals &goals, const Corpus &corpus,
                        model::UnitReport &report);

/// Lists the refusals that the executor's tests met.
void describeAssumptions(const UnitContext &context, const execute::Executor &executor,
                         model::UnitReport &report);

/// Adds the gaps between specification and program. The report must have its goals.
void describeGaps(UnitContext &context, const Goals &goals, Checker &checker, const Corpus &corpus,
                  model::UnitReport &report);

/// Gives each open goal of the report the input that came nearest to it.
void describeNearestMisses(const UnitContext &context, const Corpus &corpus,
                           model::UnitReport &report);

} // namespace rbt::search

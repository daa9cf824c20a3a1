// The passing tests of the last run stay as they are, and each must still have its outcome.
#pragma once

#include "../results/Cover.h"

namespace rbt::search {

/// Whether it passed, and its inputs all have their places in the unit as it is now. A new input
/// has its simplest value.
bool canStay(const model::ShapeTable &shapes, const model::Unit &unit, const model::Test &test);

/// The bit of each of the unit's outputs in a set of observers; 0 for one that is always seen.
std::vector<std::uint32_t> observerBitsOf(const UnitContext &context);
/// Those whose values the test has.
std::uint32_t observersOf(const UnitContext &context, const model::Test &test);

/// How a clean run ended, without what was not observed and what is of this checkout or build.
std::vector<model::ShownValue> outcomeOf(const UnitContext &context, const Observation &seen);

/// For a test that can stay, and a run of it with its observers that shows no fault.
std::optional<model::Failure> changeOf(const UnitContext &context, const model::Test &test,
                                       const Observation &seen);

/// Runs the committed tests that can stay. Gives those that pass, and adds to the search's failures
/// and changes.
std::vector<KeptTest> replayCommitted(UnitSearch &search);

} // namespace rbt::search

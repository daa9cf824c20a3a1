// rbt init and rbt check --mutants: contracts that rbt writes, and how strong a contract is.
#pragma once

#include "rbt/model/Report.h"
#include "rbt/prepare/Prepare.h"

namespace rbt::draft {

/// A process for each function that would be a unit and has no contract. The text is valid as it
/// stands, and demands nothing of the results. Throws InputError when there is no such function.
std::string skeletonOf(const model::Program &program);

struct Effort {
  /// For searching, beside the builds. None for an amount that suits the number of functions.
  std::optional<double> seconds;
  std::uint64_t seed = 1;
  /// An empty folder to build in.
  std::string scratch;
  prepare::ProgressListener progress;
};

/// Contracts that say what the code does today, for the public functions of the run in
/// `project.out` that have none. Throws InputError.
std::string learnContracts(const prepare::Options &project, const Effort &effort);

struct Strength {
  std::string unit;
  /// Those of the unit's own code. One that is killed fails the contract, crashes or hangs.
  std::vector<model::Mutant> mutants;
  /// Why none was tried, or else empty.
  std::string obstacle;
};

/// For each function that has a contract. Throws InputError.
std::vector<Strength> measureStrength(prepare::Options project, const Effort &effort);

} // namespace rbt::draft

// The failures of one unit: one for each cause, confirmed in a fresh process and shrunk.
#pragma once

#include "Checker.h"

namespace rbt::search {

struct FoundFailure {
  model::Failure failure;
  Words input;
  /// The build that shows it.
  Build build = Build::Fast;
  /// What the shrunk input covers.
  Features features;
};

class Failures {
public:
  Failures(UnitContext &context, Checker &checker) : context(context), checker(checker) {}

  /// Runs an input that seems to fail in a fresh process, and gives what it did there. A cause
  /// that is new is kept, and shrunk unless another unit shows it as well already. A sanitized run
  /// that is cut gives Status::Cut and no failure.
  Observation examine(const Words &input, Build build, std::optional<double> seconds = {});
  /// The same for a stored test that failed, which is small already. False if it no longer does.
  bool examineAgain(const model::Test &test, const Words &input);
  bool hasCauseOf(const model::Failure &failure) const;
  /// Whether a person has accepted its cause.
  bool isKnown(const model::Failure &failure) const;
  void obey(model::Assumption assumption);

  /// Whether an input is one that the unit's tests may have. Shrinking keeps to those.
  std::function<bool(const Words &)> admits = [](const Words &) { return true; };
  std::vector<FoundFailure> found;
  /// Of stored tests.
  std::vector<model::Failure> changes;
  /// What the search has learnt to be no failure. An assertion at such a place is none.
  std::vector<model::Assumption> obeyed;
  /// Inputs that failed in the search, and not in a fresh process.
  std::size_t unconfirmed = 0;

private:
  Words shrunk(const Words &input, const model::Failure &failure, Build build);
  bool isWorthShrinking(const Words &input, const model::Failure &failure) const;
  WitnessCost costOf(const Words &input, const model::Failure &failure) const;
  void keep(const Words &input, const Observation &first, Build build);

  UnitContext &context;
  Checker &checker;
  bool shrinks = true;
};

} // namespace rbt::search

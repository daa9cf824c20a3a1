#include "Failures.h"

#include "../results/Preconditions.h"

#include <llvm/Support/SaveAndRestore.h>

namespace rbt::search {
namespace {

using model::FailureKind;

constexpr std::size_t shrinkAttempts = 3000;
/// Each attempt that fails so costs a process, and one that hangs costs its time limit too.
constexpr std::size_t fatalShrinkAttempts = 600;
constexpr std::size_t hangShrinkAttempts = 60;
constexpr double attemptSeconds = 0.02;

bool endsTheProcess(FailureKind kind) {
  return kind >= FailureKind::Crash && kind <= FailureKind::Undefined;
}

bool isFatalSignal(const model::Failure &failure) { return failure.kind == FailureKind::Crash; }

} // namespace

bool Failures::hasCauseOf(const model::Failure &failure) const {
  return (failure.clause.starts_with("assert(") &&
          std::ranges::count(obeyed, failure.place, &model::Assumption::place) > 0) ||
         std::ranges::any_of(found, [&](const FoundFailure &known) {
           return haveSameCause(known.failure, failure);
         });
}

bool Failures::isKnown(const model::Failure &failure) const {
  return std::ranges::any_of(found, [&](const FoundFailure &each) {
    return !each.failure.known.empty() && haveSameCause(each.failure, failure);
  });
}

void Failures::obey(model::Assumption assumption) {
  if (std::ranges::none_of(obeyed, [&](const model::Assumption &known) {
        return known.place == assumption.place && known.evidence == assumption.evidence;
      }))
    obeyed.push_back(std::move(assumption));
}

Observation Failures::examine(const Words &input, Build build, std::optional<double> seconds) {
  Observation observation = checker.run(input, {.build = build, .fresh = true, .seconds = seconds});
  if (build == Build::Sanitized && observation.status == Status::Cut && context.hasSanitizedBuild())
    return {.status = Status::Cut};
  if (observation.failure && !hasCauseOf(*observation.failure)) {
    const double foundAfter = context.budget.effort();
    keep(input, observation, build);
    FoundFailure &kept = found.back();
    kept.failure.foundAfter = foundAfter;
    if (context.knownCauses && !context.unit.isInternal)
      context.knownCauses->add(kept.failure, costOf(kept.input, kept.failure));
  }
  return observation;
}

bool Failures::examineAgain(const model::Test &test, const Words &input) {
  const auto isCommitted = [&](const model::Test &other) { return other.inputs == test.inputs; };
  const llvm::SaveAndRestore kept(shrinks, std::ranges::none_of(context.committed, isCommitted));
  // Where both builds fail, the search's own has named the failure.
  std::optional<model::Failure> failure;
  if (test.failure != FailureKind::Memory && test.failure != FailureKind::Undefined)
    failure = examine(input, Build::Fast).failure;
  if (!failure && test.failure != FailureKind::Hang && !isPumped(input))
    failure = examine(input, Build::Sanitized).failure;
  for (FoundFailure &each : found)
    if (failure && failure->kind == test.failure && !test.known.empty() &&
        haveSameCause(each.failure, *failure))
      each.failure.known = test.known;
  return failure.has_value();
}

Words Failures::shrunk(const Words &input, const model::Failure &failure, Build build) {
  const bool hangs = failure.kind == FailureKind::Hang;
  const std::size_t attempts = hangs                          ? hangShrinkAttempts
                               : endsTheProcess(failure.kind) ? fatalShrinkAttempts
                                                              : shrinkAttempts;
  const auto failsAlike = [&](const Observation &seen) {
    return seen.failure && seen.failure->kind == failure.kind &&
           haveSameCause(*seen.failure, failure) && !isKnown(*seen.failure);
  };
  return checker.shrink(input, {{.build = build, .seconds = attemptSeconds},
                                attempts,
                                context.budget.allowance(Pursuit::Shrinking, 0.1, 1),
                                failsAlike,
                                admits});
}

WitnessCost Failures::costOf(const Words &input, const model::Failure &failure) const {
  return witnessCost(context.target, context.unit, failure, context.decode(input));
}

bool Failures::isWorthShrinking(const Words &input, const model::Failure &failure) const {
  if (isPumped(input) || context.unit.isInternal)
    return false;
  if (!context.knownCauses || context.coversGoalsByFailing())
    return true;
  const std::optional<WitnessCost> known = context.knownCauses->costOf(failure);
  const WitnessCost own = costOf(input, failure);
  return !known || own < *known || own.isInCallee < known->isInCallee;
}

void Failures::keep(const Words &input, const Observation &first, Build build) {
  FoundFailure kept{*first.failure, input, build, first.features};
  if (!isWorthShrinking(input, kept.failure)) {
    kept.failure.inputs = context.show(input);
    found.push_back(std::move(kept));
    return;
  }
  const auto charge = context.budget.pursue(Pursuit::Shrinking);
  if (Words simpler = shrinks ? shrunk(input, kept.failure, build) : input; simpler != input) {
    const Observation again = checker.run(simpler, {.build = build, .fresh = true});
    if (again.failure && haveSameCause(*again.failure, kept.failure))
      kept = {*again.failure, std::move(simpler), build, again.features};
  }
  // A wild index shrinks only to the edge of mapped memory, but the sanitizer knows the bound.
  // It also names the double free at which the C library only aborts.
  if (build == Build::Fast && isFatalSignal(kept.failure) && context.hasSanitizedBuild())
    if (const Observation closer = checker.run(
            kept.input, {.build = Build::Sanitized, .fresh = true, .seconds = attemptSeconds});
        closer.failure &&
        (closer.failure->clause == "out-of-bounds-index" ||
         closer.failure->clause == "double-free") &&
        haveSameCause(*closer.failure, kept.failure) && !hasCauseOf(*closer.failure))
      return keep(kept.input, closer, Build::Sanitized);
  kept.failure.inputs = context.show(kept.input);
  if (!context.hasContract() && context.unit.kind == model::UnitKind::Function)
    kept.failure.suggestedPrecondition =
        suggestPrecondition(context, kept.input, [&](std::span<const Words> inputs) {
          std::vector<Sample> samples;
          const Check check{.build = build, .seconds = attemptSeconds / 4};
          for (const Observation &seen : checker.runAll(
                   inputs, check, context.budget.allowance(Pursuit::Shrinking, 0.02, 0.1)))
            samples.push_back(seen.status == Status::Clean ? Sample::Passes
                              : seen.failure && haveSameCause(*seen.failure, kept.failure)
                                  ? Sample::Fails
                                  : Sample::Other);
          return samples;
        });
  found.push_back(std::move(kept));
}

} // namespace rbt::search

#include "Sharpening.h"

#include "../Jobs.h"
#include "Sharpener.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <numeric>

namespace rbt::search {
namespace {

constexpr double shareWithMutants = 0.25;
constexpr double shareForObservers = 0.05;
/// Of the shared time, for the tests that the search has kept.
constexpr double shareOfMeasuring = 0.6;
/// A unit may take this many times its even part, since most take less.
constexpr double overdraft = 4;
/// Beyond a unit's own budget.
constexpr double leastOwnSeconds = 0.2;
constexpr std::size_t ownVariations = 512;
/// To start a target and run a few inputs.
constexpr double shortestHunt = 0.02;

bool triesMutants(const Options &options, const model::Program &program) {
  return options.mutants && obstacleToMutants(options, program).empty();
}

double secondsUntil(Clock::time_point end) { return Seconds(end - Clock::now()).count(); }

class Sharpeners {
public:
  Sharpeners(const Sharpening &how, std::vector<Sharpening::Unit> given)
      : how(how), units(std::move(given)) {
    std::erase_if(units, [&](const Sharpening::Unit &unit) {
      return described(unit).kind != model::UnitKind::Function;
    });
    // A mutant is best killed by a test of the smallest unit that runs it.
    std::ranges::sort(units, {}, [&](const Sharpening::Unit &unit) {
      return std::tuple(described(unit).isInternal, described(unit).calledBodies.size(),
                        unit.index);
    });
  }

  void eachAlone() {
    std::atomic<std::size_t> left = units.size();
    forEachInJobs(units.size(), how.jobs, [&](std::size_t position) {
      Sharpening::Unit &unit = units[position];
      MutantBoard board(how.target.probes, bodiesToMutate(described(unit).goalBodies));
      const Options &options = how.options;
      const Clock::time_point end =
          how.deadline ? after(partOf(secondsUntil(*how.deadline), 1, static_cast<double>(left--)))
          : options.runs && !options.seconds
              ? Clock::time_point::max()
              : after(std::max(shareWithMutants * options.seconds.value_or(defaultUnitSeconds),
                               leastOwnSeconds));
      visit(unit, board, end, [&](Sharpener &sharpener) {
        sharpener.measure();
        if (how.rerun.reachesChange(described(unit).goalBodies))
          sharpener.hunt(std::move(unit.spare), ownVariations);
      });
      unit.result->report.mutants = board.takeThoseOf(described(unit).goalBodies);
    });
  }

  void together() {
    std::vector<model::BodyId> bodies;
    for (const Sharpening::Unit &unit : units)
      llvm::append_range(bodies, bodiesToMutate(described(unit).goalBodies));
    MutantBoard board(how.target.probes, bodies);
    measureAll(board);
    huntAll(board);
    for (Sharpening::Unit &unit : units)
      unit.result->report.mutants = board.takeThoseOf(described(unit).goalBodies);
  }

private:
  const model::Unit &described(const Sharpening::Unit &unit) const {
    return how.target.units.units[unit.index];
  }

  std::vector<model::BodyId> bodiesToMutate(std::vector<model::BodyId> bodies) const {
    std::erase_if(bodies, [&](model::BodyId body) {
      return !triesMutants(how.options, how.target.program) ||
             (how.rerun.isNarrow() && !how.rerun.isChanged(body));
    });
    return bodies;
  }

  double partOf(double seconds, double weight, double weightLeft) const {
    return seconds * std::min(1.0, static_cast<double>(how.jobs) * weight / weightLeft);
  }

  void visit(Sharpening::Unit &unit, MutantBoard &board, Clock::time_point end,
             const std::function<void(Sharpener &)> &work) const {
    if (unit.result->report.tests.empty() || how.interrupted ||
        (how.deadline && Clock::now() > *how.deadline))
      return;
    UnitContext context(how.options, how.target, unit.index, how.interrupted);
    how.prepare(context);
    try {
      Sharpener sharpener(context, board, unit.result->report.tests, end);
      work(sharpener);
    } catch (const execute::StartFailure &failure) {
      unit.result->report.notes.push_back("its tests were not tried on mutants: " + failure.reason);
    }
  }

  /// Gives each unit its part of the time until `end`, by its weight.
  void shareOut(const std::vector<double> &weights, Clock::time_point end, double excess,
                const std::function<void(Sharpening::Unit &, double seconds)> &work) {
    std::vector<double> weightsLeft(weights.size());
    std::partial_sum(weights.rbegin(), weights.rend(), weightsLeft.rbegin());
    forEachInJobs(units.size(), how.jobs, [&](std::size_t i) {
      if (weights[i] > 0)
        work(units[i], partOf(secondsUntil(end), excess * weights[i], weightsLeft[i]));
    });
  }

  void measureAll(MutantBoard &board) {
    std::vector<double> weights;
    for (const Sharpening::Unit &unit : units)
      weights.push_back(how.rerun.reachesChange(described(unit).calledBodies)
                            ? static_cast<double>(unit.result->report.tests.size())
                            : 0);
    shareOut(weights, after(shareOfMeasuring * secondsUntil(*how.deadline)), overdraft,
             [&](Sharpening::Unit &unit, double seconds) {
               visit(unit, board, after(seconds),
                     [](Sharpener &sharpener) { sharpener.measure(); });
             });
  }

  void huntAll(MutantBoard &board) {
    std::vector<double> weights;
    for (const Sharpening::Unit &unit : units)
      weights.push_back(
          described(unit).isInternal || unit.spare.empty()
              ? 0
              : std::sqrt(static_cast<double>(board.countLiveIn(described(unit).goalBodies) *
                                              unit.spare.size())));
    shareOut(weights, *how.deadline, 1, [&](Sharpening::Unit &unit, double seconds) {
      if (seconds > shortestHunt / 2 && board.countLiveIn(described(unit).goalBodies) > 0)
        visit(unit, board, after(seconds),
              [&](Sharpener &sharpener) { sharpener.hunt(std::move(unit.spare), SIZE_MAX); });
    });
  }

  const Sharpening &how;
  std::vector<Sharpening::Unit> units;
};

} // namespace

std::string obstacleToMutants(const Options &options, const model::Program &program) {
  if (!options.mutants)
    return "";
  if (program.settings.sanitize == model::Sanitize::Search)
    return "no mutant is tried, since a target of --sanitize search has none";
  for (const std::string &call : program.settings.allowedCalls)
    if (call != "malloc")
      return "no mutant is tried, since it could misuse what --allow " + call + " permits";
  return "";
}

double shareOfSharpening(const Options &options, const model::Program &program) {
  return triesMutants(options, program) ? shareWithMutants : shareForObservers;
}

void Sharpening::run(std::vector<Unit> units) const {
  Sharpeners sharpeners(*this, std::move(units));
  if (isOneSearch)
    sharpeners.together();
  else
    sharpeners.eachAlone();
}

} // namespace rbt::search

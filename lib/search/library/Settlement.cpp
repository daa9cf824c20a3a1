#include "Settlement.h"

#include "../unit/Goals.h"
#include "Causes.h"
#include "rbt/solve/PathSolver.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace rbt::search {
namespace {

std::string summaryOf(const model::Failure &failure) {
  std::string text = fmt::format("{}: {}", model::nameOf(failure.kind), failure.clause);
  if (failure.place.line)
    text += fmt::format(", at {}:{}", llvm::sys::path::filename(failure.place.file).str(),
                        failure.place.line);
  return text;
}

/// The goals that it alone covered are open again.
void dropWitness(model::UnitReport &unit, const model::Failure &failure) {
  const auto test = std::ranges::find(unit.tests, failure.test, &model::Test::name);
  if (test == unit.tests.end())
    return;
  const auto dropped = static_cast<std::uint32_t>(test - unit.tests.begin());
  unit.tests.erase(test);
  for (model::Goal &goal : unit.goals) {
    const bool served = std::erase(goal.tests, dropped) > 0;
    for (std::uint32_t &index : goal.tests)
      index -= index > dropped;
    if (served && (goal.tests.empty() || goal.kind == model::GoalKind::Mcdc)) {
      reopen(goal);
      goal.nearestMiss = {failure.inputs, model::onlyFailingInputs, goal.place};
    }
  }
}

class Settlement {
public:
  Settlement(const Target &target, std::vector<UnitResult> results)
      : target(target), results(std::move(results)) {}

  std::vector<model::UnitReport> run() {
    mergeFailures();
    creditGoals();
    passOnProofs();
    std::vector<model::UnitReport> reports;
    for (UnitResult &result : results) {
      conclude(result.report);
      reports.push_back(std::move(result.report));
    }
    return reports;
  }

private:
  struct Sighting {
    model::UnitReport *unit = nullptr;
    model::Failure *failure = nullptr;
    /// The least reports the cause.
    std::tuple<bool, bool, bool, WitnessCost, std::size_t, std::string> rank;
  };

  /// A contract, a schema or a law has its own verdict, whoever else fails there.
  static bool keepsItsFailures(const model::UnitReport &unit) {
    return unit.hasContract || unit.kind != model::UnitKind::Function;
  }

  std::vector<Sighting> sightings() {
    std::vector<Sighting> all;
    for (UnitResult &result : results)
      for (model::Failure &failure : result.report.failures) {
        model::UnitReport &report = result.report;
        WitnessCost cost{.calls = ~std::size_t{0}};
        if (const model::Unit *unit = target.unitNamed(report.name))
          cost = witnessCost(target, *unit, failure,
                             model::fromShown(target.units.shapes, unit->input, failure.inputs));
        std::size_t size = 0;
        for (const model::ShownValue &input : failure.inputs)
          size += input.json.size();
        all.push_back({&report,
                       &failure,
                       {report.isInternal, !keepsItsFailures(report), failure.known.empty(), cost,
                        size, report.name + failure.test}});
      }
    std::ranges::sort(all, [](const Sighting &a, const Sighting &b) {
      return std::tie(a.rank, a.failure) < std::tie(b.rank, b.failure);
    });
    return all;
  }

  void mergeFailures() {
    std::vector<const Sighting *> reported;
    std::set<const model::Failure *> merged;
    const std::vector<Sighting> all = sightings();
    for (const Sighting &seen : all) {
      const auto first = llvm::find_if(reported, [&](const Sighting *other) {
        return other->unit != seen.unit &&
               haveSameCauseAcrossUnits(target.probes, *other->failure, *seen.failure);
      });
      if (first != reported.end() && !keepsItsFailures(*seen.unit))
        giveUp(seen, **first);
      else if (seen.unit->isInternal && seen.failure->kind != model::FailureKind::Changed)
        seen.unit->notes.push_back(
            fmt::format("{} ({}); no public call shows it, so it is no failure",
                        model::directCallNote, summaryOf(*seen.failure)));
      else {
        reported.push_back(&seen);
        continue;
      }
      merged.insert(seen.failure);
    }
    for (UnitResult &result : results) {
      std::vector<model::Failure> kept;
      for (model::Failure &failure : result.report.failures)
        if (!merged.contains(&failure)) {
          std::vector<std::string> &names = failure.alsoIn;
          std::erase(names, result.report.name);
          std::ranges::sort(names);
          names.erase(std::unique(names.begin(), names.end()), names.end());
          (failure.known.empty() ? kept : result.report.knownFailures)
              .push_back(std::move(failure));
        }
      result.report.failures = std::move(kept);
    }
  }

  static void giveUp(const Sighting &seen, const Sighting &reporter) {
    model::UnitReport &unit = *seen.unit;
    reporter.failure->alsoIn.push_back(unit.name);
    llvm::append_range(reporter.failure->alsoIn, seen.failure->alsoIn);
    unit.notes.push_back(fmt::format("it fails too for a cause that {} reports ({})",
                                     reporter.unit->name, summaryOf(*reporter.failure)));
    if (unit.reason.empty() && !unit.isInternal)
      unit.reason = "it fails for a cause that another unit reports";
    dropWitness(unit, *seen.failure);
  }

  /// What only hands it on cannot cover it.
  bool isCallback(const model::UnitReport &report) const {
    const model::Unit *unit = report.isInternal ? target.unitNamed(report.name) : nullptr;
    return unit && target.program.functions[unit->function].isHandedOn;
  }

  void creditGoals() {
    std::vector<const model::UnitReport *> coverers(target.probes.probes.size());
    for (const bool internal : {false, true})
      for (const UnitResult &result : results)
        for (const ProbeId probe : result.shown)
          if (result.report.isInternal == internal && !coverers[probe])
            coverers[probe] = &result.report;
    for (UnitResult &result : results)
      for (model::Goal &goal : result.report.goals) {
        const bool wasCredited = !goal.coveredBy.empty();
        if (wasCredited)
          reopen(goal);
        if (goal.status == model::GoalStatus::Open && isCommonGoal(goal) &&
            goal.probe < coverers.size() && coverers[goal.probe] &&
            (result.sharesGoals || wasCredited || isCallback(*coverers[goal.probe]))) {
          reopen(goal);
          goal.status = model::GoalStatus::Covered;
          goal.coveredBy = coverers[goal.probe]->name;
        }
      }
  }

  /// What no public unit can reach is no goal for a direct call.
  void passOnProofs() {
    llvm::DenseMap<ProbeId, model::Proof> proofs;
    for (const UnitResult &result : results)
      for (const model::Goal &goal : result.report.goals)
        if (result.report.isInternal && goal.status == model::GoalStatus::Open &&
            isCommonGoal(goal))
          proofs.try_emplace(goal.probe);
    for (const UnitResult &result : results)
      for (const model::Goal &goal : result.report.goals) {
        const auto found = proofs.find(goal.probe);
        if (result.report.isInternal || !isCommonGoal(goal) || found == proofs.end())
          continue;
        if (goal.status != model::GoalStatus::Infeasible || !goal.proof) {
          proofs.erase(found);
          continue;
        }
        solve::addTo(found->second, *goal.proof);
        solve::addTo(found->second,
                     {{{result.report.place, "the call comes from " + result.report.name}}});
      }
    for (UnitResult &result : results)
      for (model::Goal &goal : result.report.goals)
        if (const auto found = proofs.find(goal.probe);
            result.report.isInternal && goal.status == model::GoalStatus::Open &&
            isCommonGoal(goal) && found != proofs.end() && !found->second.premises.empty()) {
          reopen(goal);
          goal.status = model::GoalStatus::Infeasible;
          goal.proof = found->second;
        }
  }

  void conclude(model::UnitReport &report) const {
    if (report.stop == model::Stop::Skipped && (!report.isInternal || report.goals.empty()))
      return;
    if (llvm::any_of(report.goals, keepsUnitOpen)) {
      report.stop = std::max(report.stop, model::Stop::Budget);
      return;
    }
    // It owes no test of its own.
    if (const model::Unit *unit = report.isInternal ? target.unitNamed(report.name) : nullptr)
      report.reason = unit->doubt;
    report.stop = report.reason.empty() ? model::Stop::Met : model::Stop::Budget;
  }

  const Target &target;
  std::vector<UnitResult> results;
};

} // namespace

std::vector<model::UnitReport> settle(const Target &target, std::vector<UnitResult> results) {
  return Settlement(target, std::move(results)).run();
}

} // namespace rbt::search

// Which mutants of a function its contract lets through.
#include "rbt/draft/Draft.h"
#include "rbt/search/Experiment.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::draft {
namespace {

using search::Experiment;

constexpr double secondsPerContract = 3;
constexpr double shareOfSearch = 0.4;
/// After so many calls that reach a mutant, only every other one is tried on it, and so on.
constexpr unsigned eagerAttempts = 32;

class Examiner {
public:
  explicit Examiner(Experiment &experiment) : experiment(experiment) {}

  std::vector<model::Mutant> run() {
    while (const auto runs = experiment.nextRuns())
      tryOn(*runs);
    std::vector<model::Mutant> mutants = experiment.takeMutants();
    for (model::Mutant &mutant : mutants)
      if (const auto witness = witnesses.find(mutant.id);
          witness != witnesses.end() && mutant.status != model::Mutant::Status::Killed)
        describe(mutant, witness->second);
    return mutants;
  }

private:
  void tryOn(const std::vector<Experiment::Run> &runs) {
    std::vector<Experiment::Trial> trials;
    for (const Experiment::Run &run : runs)
      for (const std::uint32_t mutant : run.mutants)
        if (const unsigned seen = sightings[mutant]++; seen % (1 + seen / eagerAttempts) == 0)
          trials.push_back({&run, mutant});
    // Most mutants fall to the first call that reaches them, and each crash costs a process.
    while (!trials.empty()) {
      std::set<std::uint32_t> taken;
      std::vector<Experiment::Trial> now;
      std::erase_if(trials, [&](const Experiment::Trial &trial) {
        if (!killed.contains(trial.mutant) && !tried.contains(trial.mutant) &&
            !taken.insert(trial.mutant).second)
          return false;
        if (!killed.contains(trial.mutant))
          now.push_back(trial);
        return true;
      });
      tried.merge(taken);
      for (const auto &[trial, reaction] : llvm::zip(now, experiment.react(now, /*fresh=*/false)))
        judge(trial, reaction);
    }
  }

  void judge(const Experiment::Trial &trial, const Experiment::Reaction &reaction) {
    if (killed.contains(trial.mutant))
      return;
    if (reaction.fails && experiment.react({&trial, 1}, /*fresh=*/true)[0].fails) {
      killed.insert(trial.mutant);
      experiment.settle(trial.mutant);
    } else if (reaction.outputs && *reaction.outputs != trial.run->outputs &&
               !witnesses.contains(trial.mutant) && doubts[trial.mutant]++ < eagerAttempts &&
               !differenceOn(trial.run->input, trial.mutant, /*fresh=*/true).empty()) {
      witnesses[trial.mutant] = trial.run->input;
    }
  }

  /// Empty unless both end well, with other outputs.
  std::string differenceOn(const model::Words &input, std::uint32_t mutant, bool fresh) const {
    const std::optional<Experiment::Run> original = experiment.run(input, fresh);
    if (!original)
      return "";
    const Experiment::Trial trial{&*original, mutant};
    const std::optional<model::Value> outputs = experiment.react({&trial, 1}, fresh)[0].outputs;
    if (!outputs)
      return "";
    const auto shown = [&](const model::Value &value) {
      return model::show(experiment.shapes(), experiment.unit().output, value);
    };
    for (const auto &[was, is] : llvm::zip(shown(original->outputs), shown(*outputs)))
      if (was != is)
        return fmt::format("{} is {}, not {}", was.name, is.json, was.json);
    return "";
  }

  void describe(model::Mutant &mutant, const model::Words &witness) const {
    model::Words input = experiment.shrink(witness, [&](const model::Words &simpler) {
      return !differenceOn(simpler, mutant.id, /*fresh=*/false).empty();
    });
    if (differenceOn(input, mutant.id, /*fresh=*/true).empty())
      input = witness;
    const model::ShapeId shape = experiment.unit().input;
    mutant.difference = differenceOn(input, mutant.id, /*fresh=*/true);
    mutant.inputs =
        model::show(experiment.shapes(), shape, *model::decode(experiment.shapes(), shape, input));
  }

  Experiment &experiment;
  std::map<std::uint32_t, unsigned> sightings, doubts;
  std::set<std::uint32_t> killed, tried;
  std::map<std::uint32_t, model::Words> witnesses;
};

} // namespace

std::vector<Strength> measureStrength(prepare::Options project, const Effort &effort) {
  project.out = {effort.scratch};
  project.settings.onlySpecified = project.settings.showsOutcomes = true;
  project.settings.sanitize = model::Sanitize::Off;
  const prepare::Summary built = prepare::prepareTarget(project, effort.progress);
  const double seconds = effort.seconds.value_or(
      std::min(search::defaultTotalSeconds, secondsPerContract * static_cast<double>(built.units)));
  search::Options options{.out = project.out,
                          .totalSeconds = shareOfSearch * seconds,
                          .seed = effort.seed,
                          .jobs = project.jobs,
                          .mutants = false};
  effort.progress("searching for inputs");
  const std::atomic<bool> interrupted = false;
  std::vector<Strength> strengths;
  for (const model::UnitReport &unit : search::generateTests(options, {}, interrupted).units)
    if (unit.kind == model::UnitKind::Function)
      strengths.push_back({.unit = unit.name,
                           .obstacle = unit.stop == model::Stop::Skipped ? unit.reason
                                       : llvm::any_of(unit.failures,
                                                      [](const model::Failure &failure) {
                                                        return isOfContract(failure.kind);
                                                      })
                                           ? "the code itself breaks a contract; rbt run shows how"
                                           : ""});
  effort.progress("trying mutants");
  options.totalSeconds = (1 - shareOfSearch) * seconds;
  search::forEachExperiment(options, model::loadSuite(project.out.suite()),
                            Experiment::Scope::OwnCode, [&](Experiment &experiment) {
                              Strength &strength = *std::ranges::find(
                                  strengths, experiment.unit().name, &Strength::unit);
                              if (strength.obstacle.empty())
                                strength.mutants = Examiner(experiment).run();
                            });
  return strengths;
}

} // namespace rbt::draft

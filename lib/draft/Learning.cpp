// Drafts contracts in turns: it samples the terms, learns from them, and attacks what it has
// learned.
#include "Text.h"
#include "rbt/draft/Draft.h"
#include "rbt/model/Files.h"
#include "rbt/plan/Planning.h"
#include "rbt/solve/Confidence.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include <filesystem>
#include <mutex>

namespace rbt::draft {
namespace {

constexpr double secondsPerFunction = 3;
constexpr double shareOfSampling = 0.5;
/// Of each attack. What it breaks is sampled and learned again, or after the last one dropped.
constexpr std::array sharesOfAttacks{0.2, 0.2};
constexpr double shareOfResampling = 0.1;

class Drafter {
public:
  Drafter(const prepare::Options &project, const Effort &effort)
      : project(project), effort(effort), program(model::loadProgram(project.out.program())),
        existing(spec::build(program)), types(program, existing), facts(program),
        suite(model::loadSuite(project.out.suite())) {
    chooseSubjects();
    seconds = effort.seconds.value_or(std::min(
        search::defaultTotalSeconds, secondsPerFunction * static_cast<double>(subjects.size())));
    // Its tests are only inputs to start from.
    suite.settings.clear();
  }

  std::string run() {
    effort.progress("building a target that shows what the functions do");
    build(probeText, probe);
    sample(shareOfSampling, {});
    for (const double &share : sharesOfAttacks) {
      const std::vector<std::string> broken = attack(share);
      if (broken.empty())
        break;
      if (&share != &sharesOfAttacks.back())
        sample(shareOfResampling, broken);
    }
    checkAlone();
    return draftText(subjects).text;
  }

private:
  void chooseSubjects() {
    const model::ProbeTable probes = model::loadProbes(project.out.probes());
    const model::Report report = model::loadReport(project.out.report());
    std::multimap<model::BodyId, const model::Atom *> atomsByBody;
    for (const model::Atom &atom : probes.atoms)
      atomsByBody.emplace(atom.body, &atom);
    for (const model::Unit &unit : model::loadUnits(project.out.units()).units) {
      if (unit.kind != model::UnitKind::Function || unit.isInternal || !unit.process.empty())
        continue;
      Subject &subject =
          subjects.emplace_back(Subject{{facts, types, unit.function, Handles::Named}, unit.name});
      std::vector<const model::Atom *> atoms;
      for (const model::BodyId body : unit.goalBodies)
        llvm::append_range(
            atoms, llvm::make_second_range(llvm::make_range(atomsByBody.equal_range(body))));
      std::vector<std::string> assumed;
      if (const auto result = std::ranges::find(report.units, unit.name, &model::UnitReport::name);
          result != report.units.end())
        for (const model::Assumption &assumption : result->assumptions) {
          if (llvm::StringRef text = assumption.text; text.consume_front("pre "))
            assumed.push_back(text.str());
          else
            subject.remarks.push_back(assumption.evidence);
        }
      subject.terms = termsOf(facts, subject.signature, atoms, assumed);
      for (const std::string &text : assumed)
        if (!std::ranges::count(subject.terms, text, &Term::text))
          subject.remarks.push_back(text);
      subject.obstacle = !subject.signature.isNameable()
                             ? "it is an operator, a destructor or a template"
                         : !unit.skipped.empty() ? unit.skipped
                         : llvm::none_of(subject.terms, std::mem_fn(&Term::isFinal))
                             ? "a contract can see nothing that it gives or changes"
                             : "";
    }
    if (subjects.empty())
      throw model::InputError("no public function of the run lacks a contract");
  }

  std::string path() const { return effort.scratch + "/draft.sofl"; }

  Subject *subjectOf(const model::Unit &unit) {
    const auto found = llvm::find_if(subjects, [&](const Subject &subject) {
      return subject.obstacle.empty() && subject.signature.name() == unit.process;
    });
    return found == subjects.end() ? nullptr : &*found;
  }

  /// Takes out of the draft what stands at the place. Null if that is nothing of it.
  static Subject *withdraw(const DraftText &draft, const model::Place &place,
                           const std::string &why) {
    if (!place.file.ends_with("draft.sofl") || place.line == 0 || place.line > draft.lines.size())
      return nullptr;
    const DraftText::Line &line = draft.lines[place.line - 1];
    if (line.subject && line.clause.empty())
      line.subject->obstacle = why;
    else if (line.subject)
      std::erase_if(line.subject->scenarios[line.scenario].clauses,
                    [&](const Predicate &each) { return each.text == line.clause; });
    return line.subject;
  }

  /// Whatever rbt refuses to build is withdrawn, until the rest builds.
  DraftText build(DraftText (*textOf)(std::deque<Subject> &), const model::OutFolder &out) {
    prepare::Options options = project;
    options.out = out;
    options.specifications.push_back(path());
    options.settings.showsTerms = textOf == probeText;
    options.settings.onlySpecified = true;
    options.settings.unitGlobs = {};
    options.settings.sequences = 0;
    options.settings.sanitize = model::Sanitize::Off;
    while (true) {
      DraftText draft = textOf(subjects);
      if (llvm::none_of(subjects, [](const Subject &subject) { return subject.obstacle.empty(); }))
        return {};
      model::writeAtomically(path(), draft.text);
      try {
        prepare::prepareTarget(options, [](const std::string &) {});
        return draft;
      } catch (const model::InputError &error) {
        if (llvm::count_if(error.diagnostics(), [&](const model::Diagnostic &each) {
              return each.severity == model::Severity::Error &&
                     withdraw(draft, each.place, each.message);
            }) == 0)
          throw;
      }
    }
  }

  search::Options optionsFor(const model::OutFolder &out, double share) {
    return {.out = out,
            .totalSeconds = share * seconds,
            .seed = effort.seed + turns++,
            .jobs = project.jobs,
            .mutants = false};
  }

  void sample(double share, std::vector<std::string> units) {
    effort.progress(units.empty() ? "calling them and their mutants"
                                  : "learning again what the attack has broken");
    if (!std::filesystem::exists(probe.program()))
      return;
    search::Options options = optionsFor(probe, share);
    options.unitGlobs = std::move(units);
    std::mutex mutex;
    search::forEachExperiment(
        options, suite, search::Experiment::Scope::AllThatItCalls,
        [&](search::Experiment &experiment) {
          std::unique_lock lock(mutex);
          Subject *subject = subjectOf(experiment.unit());
          if (!subject)
            return;
          takeTypes(*subject, experiment.process());
          lock.unlock();
          const auto learn = [&] {
            subject->scenarios = learnScenarios(subject->terms, subject->samples, subject->refuted);
          };
          gather(experiment, subject->terms, subject->samples, [&] {
            learn();
            return [&](const Row &row) { return contradicts(row, subject->scenarios); };
          });
          subject->samples.isExhaustive &= isSelfContained(subject->signature.id);
          learn();
        });
    for (Subject &subject : subjects)
      if (subject.obstacle.empty() && subject.samples.rows.empty())
        subject.obstacle = "no call of it ended well";
  }

  /// What a function of another library gives, such as an allocation, is no input.
  bool isSelfContained(model::FunctionId id) const {
    return llvm::all_of(facts.reachedFrom({id}), [&](model::FunctionId reached) {
      const model::Function &function = facts.function(reached);
      return function.globals.empty() &&
             llvm::all_of(function.callees, [&](model::FunctionId callee) {
               return facts.function(callee).definition == model::Definition::Instrumented;
             });
    });
  }

  /// The probe's specification ends with its experiments, so the types are copied.
  void takeTypes(Subject &subject, const spec::Process &process) {
    for (const auto &[term, meaning] : llvm::zip(subject.terms, process.terms)) {
      const bool isTimely = meaning && (term.role == Term::Role::Assumption ||
                                        spec::mentionsResult(meaning) == term.isFinal);
      const bool isCondition = term.role == Term::Role::Atom || term.role == Term::Role::Assumption;
      term.type = isTimely && (!isCondition || meaning->type->is(spec::TypeKind::Bool))
                      ? copyOf(*meaning->type)
                      : nullptr;
    }
  }

  const spec::Type *copyOf(const spec::Type &type) {
    return &existing.addType({.kind = type.kind,
                              .least = type.least,
                              .greatest = type.greatest,
                              .enumerators = type.enumerators,
                              .element = type.element ? copyOf(*type.element) : nullptr,
                              .handle = type.handle});
  }

  /// Searches for inputs that break the draft. Gives the units whose clauses they break.
  std::vector<std::string> attack(double share) {
    effort.progress("attacking the draft");
    checkAlone();
    const DraftText draft = build(draftText, attacked);
    if (draft.text.empty())
      return {};
    model::saveSuite(attacked.suite(), suite);
    search::Options options = optionsFor(attacked, share);
    options.keepGoing = true;
    const std::atomic<bool> interrupted = false;
    std::set<std::string> broken;
    for (const model::UnitReport &unit : search::generateTests(options, {}, interrupted).units) {
      auto stored = std::ranges::find(suite.units, unit.name, &model::UnitSuite::unit);
      if (stored != suite.units.end())
        llvm::append_range(stored->tests, unit.tests);
      for (const model::Failure &failure : unit.failures)
        if (Subject *subject = isOfContract(failure.kind)
                                   ? withdraw(draft, failure.place,
                                              fmt::format("a call breaks `{}`", failure.clause))
                                   : nullptr;
            subject && subject->obstacle.empty()) {
          broken.insert(subject->unit);
          // The input is not one of its own, so sampling would not show it.
          if (subject->unit != unit.name)
            subject->refuted.insert(draft.lines[failure.place.line - 1].clause);
        }
    }
    return {broken.begin(), broken.end()};
  }

  /// Withdraws whatever rbt check would refuse.
  void checkAlone() {
    std::optional<model::Program> withDraft;
    for (bool hasChanged = true; std::exchange(hasChanged, false);) {
      const DraftText draft = draftText(subjects);
      model::writeAtomically(path(), draft.text);
      prepare::Options options = project;
      options.specifications.push_back(path());
      if (!withDraft)
        withDraft = prepare::readProgram(options);
      withDraft->specifications = spec::readFiles(options.specifications);
      try {
        const spec::Specification specification = plan::specify(*withDraft);
        solve::ConfidenceChecker checker(specification, {});
        for (const spec::Process &process : specification.processes)
          if (process.place.file.ends_with("draft.sofl"))
            hasChanged |= mend(draft, process, checker);
      } catch (const model::InputError &error) {
        for (const model::Diagnostic &each : error.diagnostics())
          hasChanged |=
              each.severity == model::Severity::Error && withdraw(draft, each.place, each.message);
        if (!hasChanged)
          throw;
      }
    }
  }

  bool mend(const DraftText &draft, const spec::Process &process,
            solve::ConfidenceChecker &checker) {
    Subject &subject = *draft.lines[process.place.line - 1].subject;
    const std::string text = process.name + process.pre->text + process.post->text;
    if (sound.contains(text))
      return false;
    for (const solve::Finding &finding : checker.checkProcess(process)) {
      if (finding.severity != model::Severity::Error)
        continue;
      if (finding.code != "no-result" || std::exchange(subject.needsRanges, true)) {
        const std::size_t line =
            draft.lines[std::max(finding.place.line, 1U) - 1].subject == &subject
                ? finding.place.line
                : process.place.line;
        withdraw(draft, {process.place.file, static_cast<std::uint32_t>(line)}, finding.message);
      }
      return true;
    }
    sound.insert(text);
    return false;
  }

  const prepare::Options &project;
  const Effort &effort;
  const model::Program program;
  spec::Specification existing;
  spec::ProgramTypes types;
  const infer::Facts facts;
  model::Suite suite;
  const model::OutFolder probe{effort.scratch + "/probe"}, attacked{effort.scratch + "/attacked"};
  std::deque<Subject> subjects;
  /// The processes in which rbt check finds no error.
  std::set<std::string> sound;
  double seconds = 0;
  unsigned turns = 0;
};

} // namespace

std::string learnContracts(const prepare::Options &project, const Effort &effort) {
  return Drafter(project, effort).run();
}

} // namespace rbt::draft

#include "rbt/prepare/Prepare.h"

#include "Doubts.h"
#include "ExportedFlags.h"
#include "ForeignSources.h"
#include "Linker.h"
#include "Origin.h"
#include "Paths.h"
#include "Project.h"
#include "Svd.h"
#include "rbt/emit/Harness.h"
#include "rbt/instrument/Instrument.h"
#include "rbt/model/Files.h"
#include "rbt/model/UnitKey.h"
#include "rbt/plan/Planning.h"
#include "rbt/spec/Specification.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Threading.h>

namespace rbt::prepare {
namespace {

model::Program programOf(const Project &project, const Options &options) {
  model::Program program;
  program.sources = project.instrumented;
  program.specifications = spec::readFiles(options.specifications);
  program.includedByOthers = namesIncludedByOthers(project);
  program.linkFlags = project.linkFlags;
  program.settings = options.settings;
  program.leftOutFiles = project.leftOut;
  if (!options.svd.empty())
    program.registers = readSvd(options.svd);
  return program;
}

instrument::AnalysisOptions analysisOptions(const model::Program &program, const Project &project,
                                            unsigned jobs) {
  const std::set<std::string> names = spec::mentionedNames(program.specifications);
  return {{names.begin(), names.end()},
          "",
          llvm::hardware_concurrency(jobs).compute_thread_count(),
          [](const std::string &) {},
          project.builds};
}

/// For a source that does not compile.
model::InputError withAdvice(const model::InputError &error, const Options &options) {
  std::vector<model::Diagnostic> diagnostics = error.diagnostics();
  for (model::Diagnostic &diagnostic : diagnostics)
    diagnostic.place.file = shownPath(diagnostic.place.file);
  if (options.database.empty() && options.compileFlags.empty())
    diagnostics.back().message += "; give flags after '--', or a compile_commands.json with -p";
  else if (options.sources.empty())
    diagnostics.back().message += "; to do without it, name the sources or folders to instrument";
  return model::InputError(std::move(diagnostics));
}

/// What the runtime for --keep-main needs to know, in place of a harness.
emit::Harness countingHarness(const model::Program &program, std::size_t probes,
                              const model::OutFolder &out) {
  std::vector<std::string> mains;
  for (const model::SourceFile &source : program.sources)
    if (source.definesMain)
      mains.push_back(shownPath(source.path));
  if (mains.size() > 1)
    throw model::InputError(fmt::format(
        "--keep-main builds one program, and main is defined in {}; name the sources of one",
        llvm::join(mains, " and ")));
  std::string path;
  for (const unsigned char byte : out.counts())
    path += fmt::format("\\{:03o}", byte);
  emit::Harness harness;
  harness.appended.resize(program.sources.size());
  harness.table =
      fmt::format("unsigned long long rbt_counts[{0} + 1];\nconst unsigned rbt_probe_count = {0};\n"
                  "const char rbt_counts_path[] = \"{1}\";\n",
                  probes, path);
  return harness;
}

class Pipeline {
public:
  Pipeline(const Options &options, const ProgressListener &progress, const Project &project,
           Summary &summary)
      : options(options), progress(progress), project(project), summary(summary),
        out{absolutePath(options.out.root)}, program(programOf(project, options)),
        builder(out.work(), options.jobs, progress), flavours(flavoursFor(program, out)),
        linker(program, project.others, builder, flavours.front()) {}

  void run() {
    analyse();
    defineInlineFunctions();
    if (program.settings.keepMain) {
      compileWithMain();
    } else {
      linker.findDefinitions(program);
      compileWithHarness();
    }
    link();
    store();
    summarise();
  }

private:
  struct Failure {
    /// noId for the table.
    model::SourceId source;
    std::string messages;
  };

  void analyse() {
    instrument::AnalysisOptions how = analysisOptions(program, project, options.jobs);
    how.cacheFolder = builder.path("analysis");
    how.onParse = [&](const std::string &path) { progress("reading " + shownPath(path)); };
    try {
      analysis = instrument::analyse(program, how);
    } catch (const model::InputError &error) {
      throw withAdvice(error, options);
    }
    screenForeignSources(program, analysis, builder);
    llvm::append_range(summary.warnings, absentCompilers(program));
  }

  /// The user's build links where it inlines every call, which one with probes need not do.
  void defineInlineFunctions() {
    SymbolSet symbols;
    for (const instrument::InstrumentedFile &file : analysis.files)
      for (const instrument::InlineOnly &function : file.inlineOnly)
        symbols.insert(function.symbol);
    symbols = linker.definedNowhere(symbols);
    for (instrument::InstrumentedFile &file : analysis.files) {
      std::erase_if(file.inlineOnly,
                    [&](const auto &function) { return !symbols.contains(function.symbol); });
      for (const instrument::InlineOnly &function : file.inlineOnly)
        file.expanded += "\n" + function.redeclaration;
    }
  }

  void compileWithMain() {
    harness = countingHarness(program, analysis.probes.probes.size(), out);
    for (std::vector<Failure> failures; !(failures = compile()).empty();)
      if (!withdrawProbes(failures))
        throw compileError(failures.front());
    probes = std::move(analysis.probes);
  }

  /// False if no error lies in a function that has probes.
  bool withdrawProbes(const std::vector<Failure> &failures) {
    const std::size_t before = summary.warnings.size();
    for (const Failure &failure : failures)
      for (const model::Unprobed &body : instrument::withdrawProbes(analysis, failure.messages))
        summary.warnings.push_back(
            {model::Severity::Warning,
             {shownPath(body.place.file), body.place.line, body.place.column},
             body.reason});
    return summary.warnings.size() > before;
  }

  /// Writes the harness again without each unit that the compiler refuses, until the rest compile.
  void compileWithHarness() {
    specification = plan::specify(program);
    llvm::append_range(summary.warnings, specification.warnings);
    plan = plan::makePlan(program, specification, analysis.probes);
    for (emit::Refusals refused;;) {
      probes = analysis.probes;
      harness = emit::writeHarness(program, plan, probes, refused);
      const std::vector<Failure> failures = compile();
      if (failures.empty())
        return;
      refuseSpecificationCode(failures.front());
      const std::size_t before = refused.size();
      for (const Failure &failure : failures)
        refused.merge(emit::refusalsIn(failure.messages));
      if (refused.size() > before || withdrawProbes(failures))
        continue;
      refused.merge(unitsOfFile(failures.front()));
      if (refused.size() > before)
        continue;
      if (const auto &[source, messages] = failures.front();
          source != model::noId && program.sources[source].isForeign)
        throw UnusableSources{
            {{source,
              "it does not compile for this machine:" +
                  llvm::StringRef(messages).split("error:").second.split('\n').first.str()}}};
      throw compileError(failures.front());
    }
  }

  /// For an error in the user's own code in a refinement.
  void refuseSpecificationCode(const Failure &failure) const {
    for (const llvm::StringRef message : llvm::split(failure.messages, '\n'))
      for (const model::SpecificationFile &file : program.specifications) {
        auto [place, cause] = message.split(": error: ");
        std::uint32_t line = 0;
        if (!cause.empty() && place.consume_front(file.path + ":") &&
            !place.consumeInteger(10, line))
          throw model::InputError({file.path, line}, cause.str());
      }
  }

  /// For an error that lies in what the units of a file share.
  emit::Refusals unitsOfFile(const Failure &failure) const {
    const std::string error =
        llvm::StringRef(failure.messages).split("error: ").second.split('\n').first.str();
    emit::Refusals units;
    for (const model::Unit &unit : harness.units.units)
      if (unit.skipped.empty() && (unit.function == model::noId ||
                                   program.functions[unit.function].source == failure.source))
        units[model::keyOf(unit)] = error;
    return units;
  }

  model::InputError compileError(const Failure &failure) const {
    constexpr std::size_t mostShown = 2000;
    const std::string file =
        failure.source == model::noId ? "" : shownPath(program.sources[failure.source].path);
    return {{file},
            "the code that rbt wrote for this file does not compile, which is a fault of rbt's:\n" +
                llvm::StringRef(failure.messages).take_front(mostShown).rtrim().str()};
  }

  /// The text and its flags stay in the work folder, where the prover finds them.
  std::vector<std::string> render(model::SourceId id) const {
    const model::SourceFile &source = program.sources[id];
    std::vector<std::string> arguments = instrument::flagsForExpandedText(source);
    llvm::append_range(arguments, runtimeIncludeFlags());
    llvm::append_values(arguments, "-include", "rbt_probes.h");
    if (source.language == model::Language::Cxx && !program.settings.keepMain)
      arguments.emplace_back("-fno-access-control");
    std::string responseFile;
    llvm::raw_string_ostream stream(responseFile);
    for (const std::string &argument : arguments) {
      llvm::sys::printArg(stream, argument, false);
      stream << '\n';
    }
    model::writeAtomically(out.renderedFlags(id), responseFile);
    const std::string text = instrument::render(
        analysis.files[id], {harness.entryCode, harness.betweenStatements, harness.atAnnotations});
    model::writeAtomically(out.rendered(id), text + "\n" + harness.appended[id]);
    arguments.push_back(out.rendered(id));
    return arguments;
  }

  std::vector<Failure> compile() {
    // Until `store` has run, the folder must not pass for a whole one: the prover reads these
    // texts.
    std::filesystem::remove(out.program());
    const std::size_t files = program.sources.size();
    const std::string table = harness.tableLanguage == model::Language::C ? "table.c" : "table.cpp";
    std::vector<Job> jobs;
    for (model::SourceId id = 0, earlier = 0; id <= files; ++id) {
      const std::string &origin = id < files ? program.sources[id].path : table;
      const auto arguments =
          id < files ? render(id) : generatedFileArguments(builder.write(table, harness.table));
      // Each entry of a file has objects of its own.
      earlier = id > 0 && program.sources[id - 1].path == origin ? earlier + 1 : 0;
      for (const Flavour &flavour : flavours)
        jobs.push_back(compileJob(builder, flavour, origin + std::string(earlier, '='), arguments));
      if (id < files)
        jobs[id * flavours.size()].title =
            fmt::format("compiling {} ({} of {})", shownPath(origin), id + 1, files);
    }
    std::vector<Failure> failures;
    objects.assign(flavours.size(), {});
    for (const auto &[index, result] : llvm::enumerate(builder.run(jobs))) {
      const model::SourceId id = index / flavours.size();
      objects[index % flavours.size()].push_back(jobs[index].output);
      if (!result.succeeded)
        failures.push_back({id < files ? id : model::noId, result.messages});
      if (!result.reused && id < files)
        compiled.insert(id);
    }
    return failures;
  }

  void link() {
    if (flavours.size() == 1 || std::filesystem::is_symlink(out.sanitizedTarget()))
      std::filesystem::remove(out.sanitizedTarget());
    bool changed = false;
    for (auto [flavour, own] : llvm::zip(std::vector(flavours), objects)) {
      llvm::append_range(flavour.linkFlags, harness.linkFlags);
      changed |= linker.link(flavour, own);
    }
    if (program.settings.sanitize == model::Sanitize::Search && !program.settings.keepMain)
      std::filesystem::create_symlink("target", out.sanitizedTarget());
    // These speak of the old target's probes. The suite stays: the next search starts from it.
    if (changed)
      for (const std::string &stale : {out.counts(), out.report()})
        std::filesystem::remove(stale);
  }

  void warnOfClashes() {
    std::map<std::string, model::SourceId> definers;
    std::map<std::pair<model::SourceId, model::SourceId>, SymbolSet> clashes;
    for (model::SourceId id = 0; id < summary.files; ++id)
      for (const std::string &symbol : definedSymbols(objects.front()[id]).strong)
        if (const auto [first, isNew] = definers.try_emplace(symbol, id);
            !isNew && program.sources[first->second].path != program.sources[id].path &&
            !identifierOf(symbol).starts_with("rbt_") && !symbol.starts_with("__odr_asan"))
          clashes[{first->second, id}].insert(symbol);
    for (const auto &[files, symbols] : clashes)
      summary.warnings.push_back(
          {model::Severity::Warning,
           {shownPath(program.sources[files.second].path)},
           fmt::format("{} also defines {}, and its definition is the one used; name the sources "
                       "of one program",
                       shownPath(program.sources[files.first].path), listSymbols(symbols))});
  }

  void warnOfOtherCode() {
    std::set<std::string> places;
    for (const auto &[source, file, build] :
         llvm::zip(program.sources, analysis.files, project.builds)) {
      const std::optional<instrument::Complaint> &complaint = file.fidelity.complaint;
      if (!complaint || file.fidelity.macrosThatMatter.empty())
        continue;
      model::Place place = complaint->place;
      place.file = shownPath(place.file.empty() ? source.path : place.file);
      if (places.insert(model::toString(place)).second)
        summary.warnings.push_back(
            {model::Severity::Warning, place,
             fmt::format("Clang cannot compile this as {} has it ({}), so the conditionals of {} "
                         "go Clang's way",
                         build.compiler, complaint->message, shownPath(source.path))});
    }
  }

  void addFlagsForExport() {
    const bool hasInterrupts =
        llvm::any_of(std::get<std::deque<plan::Call>>(plan.nodes),
                     [](const plan::Call &call) { return !call.interrupts.empty(); });
    for (auto [source, file] : llvm::zip(program.sources, analysis.files)) {
      source.isDetached =
          needsDetaching(source, file.fidelity) || (hasInterrupts && file.fidelity.readsVolatiles);
      if (!file.fidelity.complaint)
        llvm::append_range(source.flags, flagsForMacros(file.fidelity.macrosThatMatter));
      for (const instrument::InlineOnly &function : file.inlineOnly)
        if (!llvm::is_contained(source.flags, flagToLink(function)))
          source.flags.push_back(flagToLink(function));
    }
  }

  void store() {
    doubtUnits(program, analysis, linker.doubts(), harness.units.units);
    addFlagsForExport();
    llvm::append_range(program.sources, linker.linkedSources());
    // Exported tests must link without the stand-ins.
    if (!linker.unresolved().empty())
      program.linkFlags.emplace_back("-Wl,--unresolved-symbols=ignore-in-object-files");
    model::saveProbes(out.probes(), probes);
    const std::string earlierUnits =
        std::filesystem::exists(out.units()) ? model::readBytes(out.units()) : "";
    plan::savePlan(out, plan, specification);
    model::saveUnits(out.units(), harness.units);
    // A flag that is not kept leaves the target as it was, but not the verdicts.
    if (model::readBytes(out.units()) != earlierUnits)
      std::filesystem::remove(out.report());
    saveOrigin(out, options);
    model::saveProgram(out.program(), program);
  }

  void summarise() {
    summary.files = analysis.files.size();
    summary.reusedFiles = summary.files - compiled.size();
    summary.linkedFiles = program.sources.size() - summary.files;
    summary.units = harness.units.units.size();
    std::set<std::string> stubs;
    for (const model::Unit &unit : harness.units.units) {
      summary.skippedUnits += !unit.skipped.empty();
      stubs.insert(unit.stubs.begin(), unit.stubs.end());
    }
    for (const model::Function &function : program.functions)
      for (const std::string &mnemonics : function.assembly)
        stubs.insert("asm " + mnemonics);
    summary.stubbedSymbols.assign(stubs.begin(), stubs.end());
    if (summary.units == 0 && !program.settings.keepMain)
      summary.warnings.push_back(
          {model::Severity::Warning,
           {},
           "there is no unit, as the sources define no external function but main; name static "
           "ones with --unit, or all with --unit '*'"});
    llvm::append_range(summary.warnings, linker.warnings());
    warnOfOtherCode();
    warnOfClashes();
  }

  const Options &options;
  const ProgressListener &progress;
  const Project &project;
  Summary &summary;
  const model::OutFolder out;
  model::Program program;
  Builder builder;
  const std::vector<Flavour> flavours;
  Linker linker;
  instrument::Analysis analysis;
  model::ProbeTable probes;
  spec::Specification specification;
  plan::Plan plan;
  emit::Harness harness;
  /// For each flavour, those of the instrumented files and then the table's.
  std::vector<std::vector<std::string>> objects;
  std::set<model::SourceId> compiled;
};

std::optional<UnusableSources> tryBuilding(const Options &options, const ProgressListener &progress,
                                           const Project &project, Summary &summary) {
  try {
    Pipeline(options, progress, project, summary).run();
    return std::nullopt;
  } catch (const UnusableSources &unusable) {
    return unusable;
  }
}

} // namespace

Summary prepareTarget(const Options &options, const ProgressListener &progress) {
  Summary summary;
  try {
    Project project = readProject(options, summary.warnings);
    while (const std::optional<UnusableSources> unusable =
               tryBuilding(options, progress, project, summary))
      project.leaveOut(unusable->causes, summary.warnings);
  } catch (const model::InputError &error) {
    // What was left out on the way often explains the error.
    llvm::append_range(summary.warnings, error.diagnostics());
    throw model::InputError(std::move(summary.warnings));
  }
  return summary;
}

model::Program readProgram(const Options &options) {
  std::vector<model::Diagnostic> warnings;
  const Project project = readProject(options, warnings);
  model::Program program = programOf(project, options);
  instrument::analyse(program, analysisOptions(program, project, options.jobs));
  return program;
}

} // namespace rbt::prepare

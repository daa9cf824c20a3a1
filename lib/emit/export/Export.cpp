#include "rbt/emit/Export.h"

#include "../stubs/Stubs.h"
#include "MacroGuard.h"
#include "Project.h"
#include "ProjectFolder.h"
#include "PublicTests.h"
#include "Tools.h"
#include "rbt/model/Files.h"
#include "rbt/model/Installation.h"
#include "rbt/model/Literals.h"
#include "rbt/model/Thrown.h"
#include "rbt/plan/Planning.h"
#include "rbt/spec/Specification.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace rbt::emit {
namespace {

namespace fs = std::filesystem;

constexpr const char *macroGuardName = "rbt/undefine.h";

std::vector<fs::path> filesIn(const fs::path &folder) {
  std::vector<fs::path> paths;
  std::error_code absent;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder, absent))
    if (entry.is_regular_file())
      paths.push_back(entry.path());
  llvm::sort(paths);
  return paths;
}

/// A contract's check has the place of its clause in it.
void shortenContractPaths(model::Program &program, const SourceTree &tree) {
  for (model::SpecificationFile &file : program.specifications)
    file.path = tree.relative(file.path);
  for (model::Annotation &annotation : program.annotations)
    annotation.place.file = tree.relative(annotation.place.file);
}

/// So that --unit, which changes the order of the stored units, does not change that of the tests.
void sortAsPlanned(model::Suite &suite, const Plan &plan) {
  std::map<std::string, std::size_t> positions;
  for (const model::Unit &unit : plan.table.units)
    positions.emplace(unit.name, positions.size());
  std::ranges::sort(suite.units, {}, [&](const model::UnitSuite &stored) {
    return std::tie(positions[stored.unit], stored.unit);
  });
}

void countTest(const model::Test &test, Showing showing, ExportSummary &summary,
               ExportedProject &project) {
  ++summary.tests;
  project.expectsJumps |= model::jumpedWith(test).has_value();
  if (test.verdict != model::Verdict::Failed || !test.known.empty())
    return;
  ++(showing == Showing::OnlyInReplay ? summary.replayOnlyTests : summary.failingTests);
  project.needsSanitizers |= showing != Showing::Always;
  project.looksForLeaks |= showing == Showing::UnderLeakSanitizer;
  project.overflowsStack |=
      !test.purposes.empty() && test.purposes.front().ends_with("failure: stack overflow");
}

bool hasMishap(const model::Shape &input, const model::Test &test) {
  const auto field = std::ranges::find(input.fields, model::Role::Mishap, &model::Field::role);
  return field != input.fields.end() &&
         std::ranges::count(test.inputs, field->name, &model::ShownValue::name) > 0;
}

/// By the source that their code follows.
std::map<model::SourceId, std::vector<StoredTest>> testsToExport(const Plan &plan,
                                                                 const model::Suite &suite,
                                                                 const ExportOptions &options,
                                                                 ExportSummary &summary) {
  std::map<model::SourceId, std::vector<StoredTest>> tests;
  for (const model::UnitSuite &kept : suite.units) {
    const auto unit = std::ranges::find(plan.table.units, kept.unit, &model::Unit::name);
    if (unit == plan.table.units.end() || !unit->skipped.empty()) {
      if (!kept.tests.empty())
        summary.warnings.push_back(
            {model::Severity::Warning,
             {},
             fmt::format("the tests of {} are left out: it is no longer a unit", kept.unit)});
      continue;
    }
    for (const model::Test &test : kept.tests)
      if (!options.only || options.only->contains(test.name))
        tests[programOf(plan, *unit).source].push_back({&*unit, &test, &kept.tests});
  }
  return tests;
}

using PublicFiles = std::map<model::SourceId, PublicFile>;

/// Those that need more than the public headers go to `files`.
PublicFiles writeTests(const std::map<model::SourceId, std::vector<StoredTest>> &bySource,
                       const SourceTree &tree, GeneratedFiles &files, ExportedProject &project,
                       ExportSummary &summary) {
  PublicFiles publicFiles;
  TestWriter writer(files, tree);
  for (const auto &[source, tests] : bySource) {
    PublicFile file = publicFileOf(files.program, files.plan, tree, tests);
    files.usesStreams |= file.usesStreams;
    for (const auto &[unit, test, siblings] : tests) {
      try {
        if (!file.tests.contains(test))
          files.add(source, writer.write(*unit, *test, *siblings).text());
      } catch (const Unsupported &reason) {
        summary.warnings.push_back({model::Severity::Warning,
                                    {},
                                    fmt::format("{} is left out: {}", test->name, reason.what())});
        continue;
      }
      project.failsAllocations |= hasMishap(files.plan.table.shapes[unit->input], *test);
      countTest(*test, showingOf(*test, *siblings), summary, project);
    }
    if (!file.tests.empty())
      publicFiles[source] = std::move(file);
  }
  return publicFiles;
}

std::string testFileName(const model::SourceFile &source, bool isInternal,
                         std::set<std::string> &taken) {
  const std::string stem = model::identifierFrom(fs::path(source.path).stem().string()) +
                           (isInternal ? "_internal" : "");
  const std::string_view extension = source.language == model::Language::Cxx ? "cpp" : "c";
  std::string name = fmt::format("{}_test.{}", stem, extension);
  for (unsigned number = 2; !taken.insert(name).second; ++number)
    name = fmt::format("{}_{}_test.{}", stem, number, extension);
  return name;
}

/// Build systems do not compile a header, which is right for one that a test file includes.
std::string detachedName(const model::SourceFile &source, bool isIncluded,
                         std::set<std::string> &taken) {
  const std::string stem = model::identifierFrom(fs::path(source.path).stem().string());
  const std::string_view extension = isIncluded                                ? "h"
                                     : source.language == model::Language::Cxx ? "cpp"
                                                                               : "c";
  std::string name = fmt::format("{}_detached.{}", stem, extension);
  for (unsigned number = 2; !taken.insert(name).second; ++number)
    name = fmt::format("{}_{}_detached.{}", stem, number, extension);
  return name;
}

void addTestFiles(const GeneratedFiles &generated, const PublicFiles &publicFiles,
                  const SourceTree &tree, ExportedProject &project, ProjectFiles &files) {
  // A test file would be included in place of a source of its name.
  std::set<std::string> taken;
  for (const model::SourceFile &source : generated.program.sources)
    taken.insert(includedName(source, tree));
  for (const auto &[id, source] : llvm::enumerate(generated.program.sources))
    if (source.isDetached)
      project.detachedFiles[id] = detachedName(source, generated.hasCode(id), taken);
  for (const auto &[id, file] : publicFiles) {
    const std::string name =
        testFileName(generated.program.sources[id], /*isInternal=*/false, taken);
    project.publicFiles[id] = {name, file.folders};
    files[name] = fmt::format("\n/* Unless it says otherwise, a test records today's behaviour: no "
                              "contract says that it is right. */\n"
                              "{}\n#include \"{}\"\n{}",
                              file.includes, macroGuardName, file.text);
  }
  for (const auto &[id, source] : llvm::enumerate(generated.program.sources)) {
    if (!generated.hasCode(id))
      continue;
    const std::string path =
        source.isDetached ? project.detachedFiles.at(id) : includedName(source, tree);
    if (source.path.find_first_of("\"\n") != std::string::npos)
      throw model::InputError({source.path},
                              "a path with a quote or a line break cannot be included by a test");
    files[project.testFiles[id] = testFileName(source, publicFiles.contains(id), taken)] =
        fmt::format("\n/* The source itself is included, so that its static functions and "
                    "variables are in reach. */\n"
                    "#include \"{}\"\n\n#include \"{}\"\n{}{}",
                    path, macroGuardName,
                    generated.needsLongNames() ? "#define RBT_LONG_NAMES\n" : "",
                    generated.text(id));
  }
}

/// In the style of the project's .clang-format, if it has one.
void formatTestFiles(const SourceTree &tree, ProjectFiles &files, ExportSummary &summary) {
  fs::path folder = tree.root();
  while (tree.holds(folder.native()) && !fs::exists(folder / ".clang-format") &&
         !fs::exists(folder / ".git"))
    folder = folder.parent_path();
  const fs::path style = folder / ".clang-format";
  if (!tree.holds(folder.native()) || !fs::exists(style))
    return;
  for (auto &[name, text] : files) {
    ToolResult result = runOnText({model::llvmTool("clang-format"),
                                   "--style=file:" + style.string(), "--sort-includes=false"},
                                  name, text);
    if (!result.succeeded)
      return summary.warnings.push_back(
          {model::Severity::Warning,
           {style},
           "the tests are not formatted: " +
               (result.text.empty() ? "clang-format-19 is not installed"
                                    : llvm::StringRef(result.text).split('\n').first.str())});
    text = std::move(result.text);
  }
}

std::vector<std::string> frameworkSources(const GeneratedFiles &generated,
                                          const ExportedProject &project) {
  const model::Program &program = generated.program;
  const bool hasCxx =
      std::ranges::count(program.sources, model::Language::Cxx, &model::SourceFile::language) > 0;
  constexpr std::array mains{"googletest_main.cpp", "plain_main.c", "catch2_main.cpp",
                             "unity_main.c"};
  std::vector<std::string> sources{"expectations.c",
                                   "isolation.c",
                                   "outcome.c",
                                   "inputs.c",
                                   "allocations.c",
                                   "files.c",
                                   "surroundings.c",
                                   "writes.c",
                                   "stub_calls.c",
                                   hasCxx ? "guard.cpp" : "guard.c",
                                   mains[static_cast<std::size_t>(project.format)]};
  if (program.sources.front().isBareMetal || !program.settings.memory.empty() ||
      generated.plan.isSpecified ||
      llvm::any_of(program.sources, std::mem_fn(&model::SourceFile::isDetached)))
    llvm::append_values(sources, "devices.c", "regions.c", "shared.c");
  if (!program.settings.stubs.empty())
    sources.emplace_back("redirect.c");
  if (generated.usesStreams)
    sources.emplace_back("streams.cpp");
  if (project.expectsJumps)
    llvm::append_values(sources, "expected_jump.c", "jumps.c", "jump_wrappers.c");
  return sources;
}

/// In the order of linking. What comes after bare_first.c is put back before each test.
std::vector<std::string> bareSourcesFrom(const std::vector<std::string> &sources) {
  constexpr std::array needingLinux{"isolation.c",     "files.c",     "surroundings.c",  "writes.c",
                                    "redirect.c",      "streams.cpp", "expected_jump.c", "jumps.c",
                                    "jump_wrappers.c", "access.c",    "locals.c"};
  std::vector<std::string> bare = {"bare_isolation.c"};
  for (const std::string &name : sources)
    if (!llvm::is_contained(needingLinux, name))
      bare.push_back(name == "plain_main.c" ? "bare_main.c" : name);
  return bare;
}

/// Copies the sources, and the runtime's headers as far as they are included.
void addRuntime(std::vector<std::string> sources, bool hasContracts, bool isBareMetal,
                ExportedProject &project, ProjectFiles &files) {
  const std::size_t framework = bareSourcesFrom(sources).size();
  std::map<std::string, fs::path> available;
  for (const std::string_view folder : {"include", "support", "export", "value"})
    for (const fs::path &file : filesIn(fs::path(model::runtimeFolder()) / folder)) {
      available[file.filename()] = file;
      if (folder == "value" && hasContracts && file.extension() == ".c")
        sources.push_back(file.filename());
    }
  std::vector<std::string> unread;
  llvm::append_range(unread, llvm::make_first_range(files));
  const auto copy = [&](const std::string &name) {
    unread.push_back("rbt/" + name);
    files[unread.back()] = model::readBytes(available.extract(name).mapped());
  };
  for (const std::string &source : sources) {
    copy(source);
    project.runtimeSources.push_back(unread.back());
  }
  if (isBareMetal &&
      (project.format == ExportFormat::Plain || project.format == ExportFormat::Unity)) {
    std::vector<std::string> bare = bareSourcesFrom(sources);
    bare.insert(bare.begin() + static_cast<std::ptrdiff_t>(framework), "bare_first.c");
    for (const std::string &source : bare) {
      if (available.contains(source))
        copy(source);
      project.bareSources.push_back("rbt/" + source);
    }
    copy("bare_last.c");
  }
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
  for (std::size_t next = 0; next < unread.size(); ++next)
    for (llvm::StringRef line : llvm::split(files[unread[next]], '\n'))
      if (line.consume_front("#include \"") && line.consume_back("\""))
        if (const std::string name = fs::path(line.str()).filename(); available.contains(name))
          copy(name);
}

void addMacroGuard(ProjectFiles &files) {
  std::vector<std::string_view> texts;
  for (const auto &[name, text] : files)
    if (!name.starts_with("rbt/") || name.ends_with(".h"))
      texts.emplace_back(text);
  files[macroGuardName] = macroGuardFor(texts);
}

} // namespace

ExportSummary exportSuite(const model::OutFolder &out, const ExportOptions &options) {
  if (!fs::exists(out.suite()))
    throw model::InputError({out.root}, "there is no suite to export; run rbt-gen first");
  model::Suite suite = model::loadSuite(out.suite());
  model::Program program = model::loadProgram(out.program());
  const SourceTree tree(program);
  shortenContractPaths(program, tree);
  const spec::Specification specification = spec::build(program);
  std::set<std::string> storedUnits;
  for (const model::UnitSuite &stored : suite.units)
    storedUnits.insert(stored.unit);
  const Plan plan = planIn(out, program, specification, storedUnits);
  sortAsPlanned(suite, plan);
  GeneratedFiles generated(program, plan, nullptr);
  generated.shownPath = [&](const std::string &path) {
    return fs::path(path).is_absolute() ? tree.relative(path) : path;
  };
  writeShared(generated);

  ExportedProject project{
      .format = options.format.value_or(is32Bit(program) || program.sources.front().isBareMetal
                                            ? ExportFormat::Plain
                                            : ExportFormat::GoogleTest),
      .folder = options.folder,
      .linkFlags = linkFlagsOf(generated)};
  ExportSummary summary;
  const PublicFiles publicFiles =
      writeTests(testsToExport(plan, suite, options, summary), tree, generated, project, summary);
  if (summary.tests == 0) {
    summary.warnings.push_back(
        {model::Severity::Error,
         {out.suite()},
         options.only ? "no test adds to what is covered, so there is nothing to export"
                      : "the suite has no test to export"});
    throw model::InputError(std::move(summary.warnings));
  }
  // Without AddressSanitizer, a `\valid` of memory that the test did not build is taken on trust.
  project.needsSanitizers |=
      summary.failingTests > 0 && std::ranges::count(specification.processes, spec::Notation::Acsl,
                                                     &spec::Process::notation) > 0;
  if (project.expectsJumps)
    project.linkFlags.emplace_back(model::jumpLinkFlag);
  ProjectFiles files;
  addTestFiles(generated, publicFiles, tree, project, files);
  formatTestFiles(tree, files, summary);
  addRuntime(frameworkSources(generated, project), plan.isSpecified,
             program.sources.front().isBareMetal, project, files);
  addMacroGuard(files);
  files["CMakeLists.txt"] = cmakeLists(program, tree, project);
  files["meson.build"] = mesonBuild(program, tree, project);
  llvm::append_range(summary.warnings, replaceProject(options.folder, files));
  return summary;
}

} // namespace rbt::emit

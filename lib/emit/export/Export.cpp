#include "rbt/emit/Export.h"

#include "../harness/Literals.h"
#include "../harness/Plan.h"
#include "../harness/Stubs.h"
#include "Project.h"
#include "TestWriter.h"
#include "rbt/model/Files.h"
#include "rbt/model/Installation.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace rbt::emit {
namespace {

namespace fs = std::filesystem;

/// By their paths in the project.
using ProjectFiles = std::map<std::string, std::string>;

std::vector<fs::path> filesIn(const fs::path &folder) {
  std::vector<fs::path> paths;
  std::error_code absent;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder, absent))
    if (entry.is_regular_file())
      paths.push_back(entry.path());
  llvm::sort(paths);
  return paths;
}

bool wasExported(const fs::path &file) {
  const std::string text = model::readBytes(file);
  return llvm::StringRef(text).split('\n').first.contains(exportMark);
}

ExportSummary writeTests(const Plan &plan, const model::Suite &suite, GeneratedFiles &files,
                         ExportedProject &project) {
  ExportSummary summary;
  TestWriter writer(files, plan.context.shapes, project.format);
  for (const model::UnitSuite &kept : suite.units) {
    const auto unit = llvm::find_if(
        plan.units, [&](const model::Unit &planned) { return planned.name == kept.unit; });
    const Driver *driver =
        unit == plan.units.end() ? nullptr : plan.drivers[unit - plan.units.begin()].get();
    if (!driver) {
      if (!kept.tests.empty())
        summary.warnings.push_back(
            {model::Severity::Warning,
             {},
             fmt::format("the tests of {} are left out: it is no longer a unit", kept.unit)});
      continue;
    }
    for (const model::Test &test : kept.tests) {
      try {
        writer.write(*unit, *driver, test);
      } catch (const Unsupported &reason) {
        summary.warnings.push_back({model::Severity::Warning,
                                    {},
                                    fmt::format("{} is left out: {}", test.name, reason.what())});
        continue;
      }
      ++summary.tests;
      summary.failingTests += test.verdict == model::Verdict::Failed;
      project.needsSanitizers |= test.failure == model::FailureKind::Memory ||
                                 test.failure == model::FailureKind::Undefined;
    }
  }
  return summary;
}

std::string testFileName(const model::SourceFile &source, const ProjectFiles &taken) {
  const std::string stem = identifierFrom(fs::path(source.path).stem().string());
  const std::string_view extension = source.language == model::Language::Cxx ? "cpp" : "c";
  std::string name = fmt::format("{}_test.{}", stem, extension);
  for (unsigned number = 2; taken.contains(name); ++number)
    name = fmt::format("{}_{}_test.{}", stem, number, extension);
  return name;
}

void addTestFiles(const GeneratedFiles &generated, ExportedProject &project, ProjectFiles &files) {
  const fs::path root = sourceRootOf(generated.program);
  for (const auto &[id, source] : llvm::enumerate(generated.program.sources)) {
    if (!generated.hasCode(id))
      continue;
    const std::string path = fs::path(source.path).lexically_relative(root);
    if (path.find_first_of("\"\n") != std::string::npos)
      throw model::InputError({source.path},
                              "a path with a quote or a line break cannot be included by a test");
    const std::string name = project.testFiles[id] = testFileName(source, files);
    const bool usesGoogleTest = project.format == ExportFormat::GoogleTest && generated.isCxx(id);
    files[name] = fmt::format("/* {}. The next export replaces it. */\n{}"
                              "/* The source itself is included, so that its static functions and "
                              "variables are in reach. */\n"
                              "#include \"{}\"\n\n{}",
                              exportMark, usesGoogleTest ? "#include <gtest/gtest.h>\n\n" : "\n",
                              path, generated.text(id));
  }
}

/// Copies the framework's sources, and the runtime's headers as far as they are included.
void addRuntime(const Plan &plan, ExportedProject &project, ProjectFiles &files) {
  std::map<std::string, fs::path> available;
  std::vector<std::string> sources{
      "expectations.c",
      "isolation.c",
      "inputs.c",
      "files.c",
      "writes.c",
      project.format == ExportFormat::Plain ? "plain_main.c" : "googletest_main.cpp"};
  if (!plan.context.program.settings.stubs.empty())
    sources.emplace_back("redirect.c");
  for (const std::string_view folder : {"include", "support", "export", "value"})
    for (const fs::path &file : filesIn(fs::path(model::runtimeFolder()) / folder)) {
      available[file.filename()] = file;
      if (folder == "value" && plan.context.contracts && file.extension() == ".c")
        sources.push_back(file.filename());
    }
  std::vector<std::string> unread;
  llvm::append_range(unread, llvm::make_first_range(files));
  const auto copy = [&](const std::string &name) {
    unread.push_back("rbt/" + name);
    files[unread.back()] = fmt::format("/* {}. */\n{}", exportMark,
                                       model::readBytes(available.extract(name).mapped()));
  };
  for (const std::string &source : sources) {
    copy(source);
    project.runtimeSources.push_back(unread.back());
  }
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
  for (std::size_t next = 0; next < unread.size(); ++next)
    for (llvm::StringRef line : llvm::split(files[unread[next]], '\n'))
      if (line.consume_front("#include \"") && line.consume_back("\"") &&
          available.contains(line.str()))
        copy(line.str());
}

void replaceProject(const fs::path &folder, const ProjectFiles &files) {
  for (const std::string &name : llvm::make_first_range(files))
    if (fs::is_regular_file(folder / name) && !wasExported(folder / name))
      throw model::InputError(
          {folder / name},
          "rbt did not write this file and will not replace it; export to another folder");
  for (const auto &[name, text] : files)
    model::writeAtomically(folder / name, text);
  std::error_code harmless;
  for (const fs::path &part : {folder, folder / "rbt"})
    for (const fs::path &file : filesIn(part))
      if (const bool isOurs = part != folder || file.stem().string().ends_with("_test");
          isOurs && !files.contains(file.lexically_relative(folder)) && wasExported(file))
        fs::remove(file, harmless);
}

} // namespace

ExportSummary exportSuite(const model::OutFolder &out, const model::Program &program,
                          const spec::Specification &specification, ExportFormat format,
                          const std::string &folder) {
  if (!fs::exists(out.suite()))
    throw model::InputError({out.root}, "there is no suite to export; run rbt-gen first");
  const model::Suite suite = model::loadSuite(out.suite());
  model::ProbeTable probes = model::loadProbes(out.probes());
  Plan plan(program, specification, probes);
  GeneratedFiles generated(program, Destination::Export);
  plan.writeShared(generated);

  ExportedProject project{.format = format,
                          .linkFlags = plan.context.stubs().linkFlags(Destination::Export)};
  ExportSummary summary = writeTests(plan, suite, generated, project);
  if (summary.tests == 0)
    throw model::InputError({out.suite()}, "the suite has no test to export");
  ProjectFiles files;
  addTestFiles(generated, project, files);
  addRuntime(plan, project, files);
  files["CMakeLists.txt"] = cmakeLists(program, project);
  replaceProject(folder, files);
  return summary;
}

} // namespace rbt::emit

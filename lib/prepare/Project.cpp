#include "Project.h"

#include "Flags.h"
#include "Paths.h"
#include "rbt/model/Files.h"

#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include <set>

namespace rbt::prepare {
namespace {

using llvm::sys::fs::UniqueID;

std::optional<UniqueID> identityOf(const std::string &path) {
  UniqueID identity{};
  return llvm::sys::fs::getUniqueID(path, identity) ? std::nullopt : std::optional(identity);
}

/// It lies in a folder of tests below `root`, or includes a test framework.
bool isTestFile(const std::string &path, const std::string &root) {
  static const llvm::Regex folder("(^|/)(unit_?)?tests?/", llvm::Regex::IgnoreCase);
  static const llvm::Regex include(
      "^# *include *[<\"](gtest/gtest\\.h|gmock/|catch2?[./]|doctest[./]|boost/test/|cppunit/|"
      "CppUTest/|CUnit/|criterion/|cmocka\\.h|QtTest)",
      llvm::Regex::Newline);
  return folder.match(path.substr(root.size())) || include.match(model::readBytes(path));
}

class ProjectReader {
public:
  ProjectReader(const Options &options, std::vector<model::Diagnostic> &warnings)
      : options(options), warnings(warnings), flags(warnings, options.settings.keepMain),
        extraFlags(expandResponseFiles(options.compileFlags, absolutePath("."), warnings)) {}

  Project read() {
    if (!options.database.empty())
      for (const CompileCommand &command : readDatabase(options.database, warnings))
        addEntry(command);
    warnOfFiles(absent, "left out, as it does not exist; if the build writes it, build first");
    warnOfFiles(foreign, "left out, as it is not a C or C++ source; --link takes its object");
    for (const std::string &source : options.sources)
      choose(source);
    if (options.sources.empty())
      chooseByDefault();

    Project project;
    for (auto &[identity, entries] : files) {
      llvm::ArrayRef<OtherSource> rest = entries;
      if (chosen.contains(identity)) {
        project.instrumented.push_back(entries.front().source);
        project.instrumented.back().instrumented = true;
        rest = rest.drop_front();
        if (!rest.empty())
          warn(entries.front().source.path,
               "the database compiles this file in several ways; the first is instrumented");
      }
      llvm::append_range(project.others, rest);
    }
    if (project.instrumented.empty())
      throw model::InputError({options.database},
                              "the database has no C or C++ source that exists");
    project.linkFlags = linkFlags();
    return project;
  }

private:
  void warn(const std::string &path, std::string message) {
    warnings.push_back({model::Severity::Warning, {shownPath(path)}, std::move(message)});
  }

  void addEntry(const CompileCommand &command) {
    if (llvm::StringRef(command.file).contains("/cmake_pch."))
      return;
    const auto identity = identityOf(command.file);
    auto source = identity ? flags.read(command, false) : std::nullopt;
    if (!source) {
      // A precompiled header is not lost: its text comes in through the sources.
      if (!llvm::sys::path::extension(command.file).starts_with(".h"))
        (identity ? foreign : absent).push_back(command.file);
      return;
    }
    // The user's own flags have paths from the working directory.
    const char *language = source->language == model::Language::C ? "-xc" : "-xc++";
    CompileCommand extra{command.file, absolutePath("."), "", extraFlags};
    extra.arguments.emplace_back(language);
    llvm::append_range(source->flags, flags.read(extra, false)->flags);
    source->instrumented = false;
    std::vector<OtherSource> &entries = files[*identity];
    if (llvm::none_of(entries, [&](const OtherSource &known) {
          return known.source.flags == source->flags && known.source.language == source->language;
        }))
      entries.push_back({*source, extraFlags.empty() ? objectOf(command) : ""});
  }

  void warnOfFiles(const std::vector<std::string> &paths, const std::string &message) {
    constexpr std::size_t mostShown = 3;
    for (const std::string &path : llvm::ArrayRef(paths).take_front(mostShown))
      warn(path, message);
    if (paths.size() > mostShown)
      warnings.back().message += fmt::format(" (and {} more like it)", paths.size() - mostShown);
  }

  /// Every file but the project's own tests, unless it is their runs that are to be measured.
  void chooseByDefault() {
    std::filesystem::path root = files.empty() ? "/" : files.front().second.front().source.path;
    for (const auto &[identity, entries] : files)
      while (!entries.front().source.path.starts_with((root / "").string()))
        root = root.parent_path();
    std::vector<std::string> tests;
    for (const auto &[identity, entries] : files)
      if (const std::string &path = entries.front().source.path;
          !options.settings.keepMain && isTestFile(path, root))
        tests.push_back(path);
      else
        chosen.insert(identity);
    if (chosen.empty())
      for (const auto &[identity, entries] : files)
        chosen.insert(identity);
    else
      warnOfFiles(tests, "not instrumented, as it is a test; name it as a source if it should be");
  }

  void choose(const std::string &path) {
    const auto identity = identityOf(path);
    if (!identity)
      throw model::InputError({path}, "no such file");
    if (llvm::sys::fs::is_directory(path))
      chooseFolder(path);
    else if (!files.contains(*identity))
      files[*identity].push_back({unlistedSource(path)});
    chosen.insert(*identity);
  }

  void chooseFolder(const std::string &path) {
    const std::string prefix = std::filesystem::canonical(path) / "";
    bool found = false;
    for (const auto &[identity, entries] : files)
      if (std::filesystem::canonical(entries.front().source.path).string().starts_with(prefix)) {
        chosen.insert(identity);
        found = true;
      }
    if (options.database.empty())
      throw model::InputError({path}, "this is a folder; name its sources, or give the "
                                      "compile_commands.json that lists them with -p");
    if (!found)
      throw model::InputError({path}, "the database has no file in this folder");
  }

  model::SourceFile unlistedSource(const std::string &path) {
    if (!options.database.empty())
      throw model::InputError(
          {path}, fmt::format("the database {} has no entry for this file; if a listed source "
                              "includes it, name that one and choose functions with --unit",
                              options.database));
    CompileCommand command{absolutePath(path), absolutePath("."), "", extraFlags};
    command.arguments.push_back(path);
    const auto source = flags.read(command, true);
    if (!source)
      throw model::InputError(
          {path},
          path.ends_with(".sofl")
              ? "a specification goes after --spec"
              : "not a C or C++ source by its name; if it is one, add '-- -x c' or '-- -x c++'");
    return *source;
  }

  std::vector<std::string> linkFlags() const {
    std::vector<std::string> words = linkerArguments(extraFlags);
    for (const std::string &text : options.linkFlags)
      llvm::append_range(words,
                         llvm::sys::fs::exists(text) ? std::vector{text} : splitCommand(text));
    return portableLinkFlags(words);
  }

  const Options &options;
  std::vector<model::Diagnostic> &warnings;
  FlagReader flags;
  const std::vector<std::string> extraFlags;
  /// The different ways in which each file is compiled.
  llvm::MapVector<UniqueID, std::vector<OtherSource>> files;
  std::set<UniqueID> chosen;
  std::vector<std::string> absent;
  std::vector<std::string> foreign;
};

} // namespace

Project readProject(const Options &options, std::vector<model::Diagnostic> &warnings) {
  return ProjectReader(options, warnings).read();
}

} // namespace rbt::prepare

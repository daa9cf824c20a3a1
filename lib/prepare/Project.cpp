#include "Project.h"

#include "Paths.h"
#include "Shell.h"
#include "rbt/instrument/Instrument.h"
#include "rbt/model/Files.h"
#include "rbt/model/Installation.h"

#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/Threading.h>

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

CompileCommand commandOfFlags(const std::vector<std::string> &flags) {
  CompileCommand command{.directory = absolutePath("."), .arguments = flags};
  expandResponseFiles(command);
  return command;
}

/// The flags that make the same text another program.
std::vector<std::string> flagsOfLayout(const model::SourceFile &source) {
  static const llvm::Regex layout("^-[fm].*(signed-char|short-|pack-struct|bitfields|wrapv)");
  std::vector<std::string> flags;
  llvm::copy_if(source.flags, std::back_inserter(flags),
                [](const std::string &flag) { return layout.match(flag); });
  return flags;
}

class ProjectReader {
public:
  ProjectReader(const Options &options, std::vector<model::Diagnostic> &warnings)
      : options(options), warnings(warnings), extra(commandOfFlags(options.compileFlags)),
        flags(extra, options.settings.keepMain) {}

  Project read() {
    if (!options.database.empty())
      for (const CompileCommand &command : readDatabase(options.database))
        addEntry(command);
    warnOfFiles(absent, "left out, as it does not exist; if the build writes it, build first");
    warnOfFiles(foreign, "left out, as it is not a C or C++ source; --link takes its object");
    for (const std::string &source : options.sources)
      choose(source);
    if (options.sources.empty())
      chooseByDefault();

    Project project = divideEntries();
    if (project.instrumented.empty())
      throw model::InputError({options.database},
                              "the database has no C or C++ source that exists");
    leaveOutUnmatched(project);
    warnOfDoubts(project);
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
    auto entry = identity ? flags.read(command, false) : std::nullopt;
    if (!entry) {
      // A precompiled header is not lost: its text comes in through the sources.
      if (!llvm::sys::path::extension(command.file).starts_with(".h"))
        (identity ? foreign : absent).push_back(command.file);
      return;
    }
    std::vector<OtherSource> &entries = files[*identity];
    // Two paths can lead to one file.
    if (!entries.empty())
      entry->source.path = entries.front().source.path;
    if (llvm::none_of(entries, [&](const OtherSource &known) {
          return known.source.flags == entry->source.flags &&
                 known.source.language == entry->source.language &&
                 known.build.predefined == entry->build.predefined &&
                 known.build.doubt == entry->build.doubt;
        }))
      entries.push_back({*entry, extra.arguments.empty() ? objectOf(command) : ""});
  }

  /// The entries of a chosen file that may be instrumented come first. Gives their number.
  std::size_t sortEntries(std::vector<OtherSource> &entries) {
    const auto isTrusted = [](const OtherSource &entry) { return entry.build.doubt.empty(); };
    std::size_t count = 1;
    if (!options.settings.keepMain) {
      std::vector<OtherSource> doubted;
      std::ranges::remove_copy_if(entries, std::back_inserter(doubted), isTrusted);
      std::erase_if(entries, std::not_fn(isTrusted));
      count = std::max(count, entries.size());
      llvm::append_range(entries, doubted);
    }
    if (count < entries.size())
      warn(entries.front().source.path,
           "the database compiles this file in several ways, and not each entry is instrumented");
    const std::vector<std::string> layout = flagsOfLayout(entries.front().source);
    if (llvm::any_of(llvm::ArrayRef(entries).take_front(count), [&](const OtherSource &entry) {
          return flagsOfLayout(entry.source) != layout;
        }))
      entries.front().build.doubt = "the database's entries for this file give its types other "
                                    "meanings; give a database with one of them";
    return count;
  }

  Project divideEntries() {
    std::vector<model::SourceFile> candidates;
    instrument::AnalysisOptions how{
        .jobs = llvm::hardware_concurrency(options.jobs).compute_thread_count()};
    std::vector<OtherSource> all;
    for (auto &[identity, entries] : files) {
      const std::size_t count = chosen.contains(identity) ? sortEntries(entries) : 0;
      for (auto [index, entry] : llvm::enumerate(entries)) {
        entry.source.instrumented = index < count;
        candidates.push_back(entry.source);
        how.builds.push_back(entry.build);
        all.push_back(entry);
      }
    }
    Project project;
    for (auto [entry, isRepeat] : llvm::zip(all, instrument::findRepeats(candidates, how))) {
      entry.source.instrumented &= !isRepeat;
      if (!entry.source.instrumented) {
        project.others.push_back(entry);
        continue;
      }
      project.instrumented.push_back(entry.source);
      project.builds.push_back(entry.build);
    }
    return project;
  }

  /// One program has one size of pointers. Where a database has both, the smaller is the target's.
  void leaveOutUnmatched(Project &project) {
    const bool wants32 = llvm::any_of(project.instrumented,
                                      [](const model::SourceFile &each) { return is32Bit(each); });
    std::map<std::size_t, std::string> causes;
    for (const auto &[id, source, build] : llvm::enumerate(project.instrumented, project.builds))
      if (!build.refusal.empty())
        causes[id] = build.refusal;
      else if (is32Bit(source) != wants32)
        causes[id] =
            "it is built with 64-bit pointers, and others with 32; test it in a run of its own";
    project.leaveOut(causes, warnings);
    std::erase_if(project.others, [&](const OtherSource &other) {
      return !other.build.refusal.empty() || is32Bit(other.source) != wants32;
    });
    if (wants32 && !llvm::sys::fs::exists("/usr/lib32/libc.so"))
      throw model::InputError(
          "to run 32-bit code, install gcc-12-multilib, and for C++ g++-12-multilib");
    if (wants32 && !llvm::sys::fs::exists(model::runtimeFolder() + "/librbt_driver_32.a"))
      throw model::InputError(
          "this rbt was built without gcc-12-multilib, and cannot run 32-bit code; build it again");
  }

  void warnOfDoubts(const Project &project) {
    std::map<std::string, std::vector<std::string>> paths;
    for (const auto &[source, build] : llvm::zip(project.instrumented, project.builds))
      if (!build.doubt.empty())
        paths[build.doubt].push_back(source.path);
    for (const auto &[doubt, doubted] : paths)
      warnOfFiles(doubted, doubt);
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

  Compilation unlistedSource(const std::string &path) {
    if (!options.database.empty())
      throw model::InputError(
          {path}, fmt::format("the database {} has no entry for this file; if a listed source "
                              "includes it, name that one and choose functions with --unit",
                              options.database));
    const auto source = flags.read({absolutePath(path), absolutePath("."), "", {path}}, true);
    if (!source)
      throw model::InputError(
          {path},
          path.ends_with(".sofl")
              ? "a specification goes after --spec"
              : "not a C or C++ source by its name; if it is one, add '-- -x c' or '-- -x c++'");
    return *source;
  }

  std::vector<std::string> linkFlags() const {
    std::vector<std::string> words = linkerArguments(extra.arguments);
    for (const std::string &text : options.linkFlags)
      llvm::append_range(words, llvm::sys::fs::exists(text) ? std::vector{text} : splitWords(text));
    return portableLinkFlags(words);
  }

  const Options &options;
  std::vector<model::Diagnostic> &warnings;
  /// The flags after `--`, whose paths are from the working directory.
  const CompileCommand extra;
  FlagReader flags;
  /// The different ways in which each file is compiled.
  llvm::MapVector<UniqueID, std::vector<OtherSource>> files;
  std::set<UniqueID> chosen;
  std::vector<std::string> absent;
  std::vector<std::string> foreign;
};

} // namespace

void Project::leaveOut(const std::map<std::size_t, std::string> &causes,
                       std::vector<model::Diagnostic> &warnings) {
  if (causes.size() == instrumented.size())
    throw model::InputError({shownPath(instrumented.front().path)}, causes.begin()->second);
  for (const auto &[id, cause] : causes) {
    leftOut[instrumented[id].path] = cause;
    warnings.push_back(
        {model::Severity::Warning, {shownPath(instrumented[id].path)}, "left out: " + cause});
  }
  for (const std::size_t id : llvm::reverse(llvm::make_first_range(causes))) {
    instrumented.erase(instrumented.begin() + static_cast<std::ptrdiff_t>(id));
    builds.erase(builds.begin() + static_cast<std::ptrdiff_t>(id));
  }
}

std::set<std::string> namesIncludedByOthers(const Project &project) {
  static const llvm::Regex include("^[ \t]*#[ \t]*include[ \t]*[<\"]([^>\"]+)");
  std::set<std::string> names;
  for (const OtherSource &file : project.others) {
    if (std::ranges::count(project.instrumented, file.source.path, &model::SourceFile::path))
      continue;
    const std::string bytes = model::readBytes(file.source.path);
    llvm::StringRef text = bytes;
    text.consume_front("\xEF\xBB\xBF");
    for (const llvm::StringRef line : llvm::split(text, '\n'))
      if (llvm::SmallVector<llvm::StringRef> parts;
          line.contains("include") && include.match(line, &parts))
        names.insert(llvm::sys::path::filename(parts[1]).str());
  }
  return names;
}

Project readProject(const Options &options, std::vector<model::Diagnostic> &warnings) {
  return ProjectReader(options, warnings).read();
}

} // namespace rbt::prepare

#include "Project.h"

#include "Flags.h"
#include "Paths.h"

#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include <set>

namespace rbt::prepare {
namespace {

using llvm::sys::fs::UniqueID;

std::optional<UniqueID> identityOf(const std::string &path) {
  UniqueID identity{};
  return llvm::sys::fs::getUniqueID(path, identity) ? std::nullopt : std::optional(identity);
}

class ProjectReader {
public:
  ProjectReader(const Options &options, std::vector<model::Diagnostic> &warnings)
      : options(options), warnings(warnings), flags(warnings),
        extraFlags(expandResponseFiles(options.compileFlags, absolutePath("."), warnings)) {}

  Project read() {
    if (!options.database.empty())
      for (const CompileCommand &command : readDatabase(options.database, warnings))
        addEntry(command);
    for (const std::string &source : options.sources)
      choose(source);

    Project project;
    for (auto &[identity, source] : files) {
      source.instrumented = options.sources.empty() || chosen.contains(identity);
      if (source.instrumented && ambiguous.contains(identity))
        warn(source.path, "the database compiles this file in several ways; the first is used");
      (source.instrumented ? project.instrumented : project.others).push_back(std::move(source));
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
      warn(command.file,
           identity ? "left out, as it is not a C or C++ source"
                    : "left out, as it does not exist; if the build writes it, build first");
      return;
    }
    // The user's own flags have paths from the working directory.
    const char *language = source->language == model::Language::C ? "-xc" : "-xc++";
    CompileCommand extra{command.file, absolutePath("."), "", extraFlags};
    extra.arguments.emplace_back(language);
    llvm::append_range(source->flags, flags.read(extra, false)->flags);
    if (const auto [known, isNew] = files.insert({*identity, *source});
        !isNew && known->second.flags != source->flags)
      ambiguous.insert(*identity);
  }

  void choose(const std::string &path) {
    const auto identity = identityOf(path);
    if (!identity)
      throw model::InputError({path}, "no such file");
    if (llvm::sys::fs::is_directory(path))
      chooseFolder(path);
    else if (!files.contains(*identity))
      files.insert({*identity, unlistedSource(path)});
    chosen.insert(*identity);
  }

  void chooseFolder(const std::string &path) {
    const std::string prefix = std::filesystem::canonical(path) / "";
    bool found = false;
    for (const auto &[identity, source] : files)
      if (std::filesystem::canonical(source.path).string().starts_with(prefix)) {
        chosen.insert(identity);
        found = true;
      }
    if (!found || options.database.empty())
      throw model::InputError({path},
                              "a folder stands for the database's files in it, and there are none");
  }

  model::SourceFile unlistedSource(const std::string &path) {
    if (!options.database.empty())
      throw model::InputError(
          {path}, fmt::format("the database {} has no entry for this file", options.database));
    const auto source = flags.read({absolutePath(path), absolutePath("."), "", extraFlags}, true);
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
  llvm::MapVector<UniqueID, model::SourceFile> files;
  std::set<UniqueID> chosen;
  std::set<UniqueID> ambiguous;
};

} // namespace

Project readProject(const Options &options, std::vector<model::Diagnostic> &warnings) {
  return ProjectReader(options, warnings).read();
}

} // namespace rbt::prepare

#include "OtherFiles.h"

#include "Doubts.h"
#include "ExportedFlags.h"
#include "Paths.h"
#include "rbt/model/Files.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace rbt::prepare {

OtherFiles::OtherFiles(const std::vector<OtherSource> &sources, Builder &builder, Flavour flavour)
    : builder(builder), flavour(std::move(flavour)) {
  for (const OtherSource &other : sources) {
    const bool isRepeat = !files.empty() && files.back().source.path == other.source.path;
    files.push_back({other, (isRepeat ? files.back().origin : other.source.path) + "+"});
  }
}

SymbolSet OtherFiles::find(const SymbolSet &symbols, const SymbolSet &lastHope) {
  tryFiles(symbols, Evidence::Definition);
  tryFiles(lastHope, Evidence::Mention);
  tryFiles(lastHope, Evidence::None);
  const auto isDefined = [&](const std::string &symbol) { return definer(symbol) != nullptr; };
  const auto found = llvm::make_filter_range(symbols, isDefined);
  return {found.begin(), found.end()};
}

bool OtherFiles::require(const SymbolSet &symbols) {
  bool added = false;
  for (const std::string &symbol : find(symbols, symbols))
    added |= !std::exchange(definer(symbol)->needed, true);
  return added;
}

std::vector<model::SourceFile> OtherFiles::needed() const {
  std::vector<model::SourceFile> sources;
  for (const File &file : files)
    if (file.needed) {
      sources.push_back(file.source);
      if (file.fidelity) {
        llvm::append_range(sources.back().flags, flagsForMacros(file.fidelity->macrosThatMatter));
        sources.back().isDetached =
            file.source.isForeign && needsDetaching(file.source, *file.fidelity);
      }
      sources.back().definesMain = llvm::any_of(file.symbols.strong, [](const std::string &symbol) {
        return symbol == "main" || identifierOf(symbol) == "rbt_user_main";
      });
    }
  return sources;
}

std::vector<std::string> OtherFiles::objects(const Flavour &wanted) {
  read([](const File &file) { return file.needed; });
  std::vector<Job> jobs;
  for (const File &file : files)
    if (file.needed)
      jobs.push_back(jobFor(file, wanted));
  std::vector<std::string> paths;
  for (const auto &[job, result] : llvm::zip(jobs, builder.run(jobs))) {
    if (!result.succeeded)
      throw model::InputError("a file to link does not compile:\n" + result.messages);
    paths.push_back(job.output);
  }
  return paths;
}

void OtherFiles::read(llvm::function_ref<bool(const File &)> isWanted) {
  std::vector<File *> unread;
  std::vector<model::SourceFile> sources;
  instrument::AnalysisOptions how{.jobs = builder.threadCount()};
  for (File &file : files)
    if (isWanted(file) && !file.fidelity) {
      unread.push_back(&file);
      sources.push_back(file.source);
      how.builds.push_back(file.build);
    }
  for (const auto &[file, read] : llvm::zip(unread, instrument::readLinkedFiles(sources, how))) {
    file->fidelity = read.fidelity;
    if (read.expanded)
      file->expanded = builder.write(
          fmt::format("linked/{:x}.txt", llvm::xxh3_64bits(file->origin)), *read.expanded);
  }
}

std::map<std::string, std::string> OtherFiles::doubts() const {
  std::map<std::string, std::string> reasons;
  for (const File &file : files)
    if (file.fidelity)
      for (const instrument::Doubt &doubt : file.fidelity->doubts)
        if (file.symbols.strong.contains(doubt.symbol) || file.symbols.weak.contains(doubt.symbol))
          reasons.try_emplace(doubt.symbol, describeDoubt(doubt, file.source));
  const auto reasonOf = [&](const File &file) {
    const auto used = llvm::find_if(
        file.symbols.undefined, [&](const std::string &name) { return reasons.contains(name); });
    return used == file.symbols.undefined.end() ? "" : reasons.at(*used);
  };
  for (bool grew = true; std::exchange(grew, false);)
    for (const File &file : files)
      if (const std::string reason = file.needed ? reasonOf(file) : ""; !reason.empty())
        for (const std::string &symbol :
             llvm::concat<const std::string>(file.symbols.strong, file.symbols.weak))
          grew |= reasons.try_emplace(symbol, reason).second;
  return reasons;
}

std::vector<model::Diagnostic> OtherFiles::failures() const {
  std::vector<model::Diagnostic> warnings;
  for (const File &file : files)
    if (!file.firstError.empty())
      warnings.push_back(
          {model::Severity::Warning,
           {shownPath(file.source.path)},
           "nothing is linked from this file, as it does not compile:" + file.firstError});
  return warnings;
}

Job OtherFiles::jobFor(const File &file, const Flavour &wanted) const {
  const bool isExpanded = !file.expanded.empty();
  std::vector<std::string> arguments = isExpanded ? instrument::flagsForExpandedText(file.source)
                                                  : instrument::flagsForSourceText(file.source);
  arguments.push_back(isExpanded ? file.expanded : file.source.path);
  Job job =
      compileJob(builder, wanted, file.origin + (isExpanded ? "#" : ""), std::move(arguments));
  if (wanted.name == flavour.name)
    job.title = "compiling " + shownPath(file.source.path) + " to link it";
  return job;
}

bool OtherFiles::mayDefine(File &file, const SymbolSet &identifiers, Evidence wanted) {
  if (const std::string object = std::exchange(file.builtObject, ""); !object.empty())
    file.builtNames = identifiersBuiltFrom(file.source.path, object);
  if (file.builtNames)
    return llvm::any_of(identifiers,
                        [&](const std::string &name) { return file.builtNames->contains(name); });
  if (wanted == Evidence::None)
    return true;
  const std::string text = model::readBytes(file.source.path);
  return llvm::any_of(identifiers, [&](const std::string &name) {
    return wanted == Evidence::Definition ? seemsToDefine(text, name)
                                          : llvm::StringRef(text).contains(name);
  });
}

void OtherFiles::tryFiles(const SymbolSet &symbols, Evidence wanted) {
  SymbolSet identifiers;
  for (const std::string &symbol : symbols)
    if (!definer(symbol))
      identifiers.insert(identifierOf(symbol));
  if (identifiers.empty())
    return;
  std::vector<File *> chosen;
  std::vector<Job> jobs;
  for (File &file : files)
    if (!file.tried && mayDefine(file, identifiers, wanted))
      chosen.push_back(&file);
  // Clang may not be able to compile those as they are.
  read(
      [&](const File &file) { return file.source.isForeign && llvm::is_contained(chosen, &file); });
  for (const File *file : chosen)
    jobs.push_back(jobFor(*file, flavour));
  for (const auto &[file, job, result] : llvm::zip(chosen, jobs, builder.run(jobs))) {
    file->tried = true;
    if (result.succeeded)
      file->symbols = definedSymbols(job.output);
    else
      file->firstError = llvm::StringRef(result.messages).split("error:").second.split('\n').first;
  }
}

OtherFiles::File *OtherFiles::definer(const std::string &symbol) {
  // A file that is linked anyway is best, and a library's file better than a program's or a test's.
  const auto rank = [&](const File &file) {
    const bool isStrong = file.symbols.strong.contains(symbol);
    const bool isTest = llvm::StringRef(shownPath(file.source.path)).contains_insensitive("test") ||
                        llvm::sys::path::filename(file.source.path).contains_insensitive("mock");
    return std::tuple(isStrong, file.needed, !isTest);
  };
  File *best = nullptr;
  for (File &file : files)
    if (file.symbols.strong.contains(symbol) || file.symbols.weak.contains(symbol))
      if (!best || rank(file) > rank(*best))
        best = &file;
  return best;
}

} // namespace rbt::prepare

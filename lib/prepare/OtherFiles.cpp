#include "OtherFiles.h"

#include "Paths.h"
#include "rbt/model/Files.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Path.h>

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
      sources.back().definesMain = llvm::any_of(file.symbols.strong, [](const std::string &symbol) {
        return symbol == "main" || identifierOf(symbol) == "rbt_user_main";
      });
    }
  return sources;
}

std::vector<std::string> OtherFiles::objects(const Flavour &wanted) {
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
  std::vector<std::string> arguments = file.source.flags;
  llvm::append_values(arguments, "-x", file.source.language == model::Language::C ? "c" : "c++",
                      file.source.path);
  Job job = compileJob(builder, wanted, file.origin, std::move(arguments));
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
    if (!file.tried && mayDefine(file, identifiers, wanted)) {
      chosen.push_back(&file);
      jobs.push_back(jobFor(file, flavour));
    }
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

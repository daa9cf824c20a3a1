
#include "Selection.h"
#include "rbt/infer/Interface.h"
#include "rbt/model/Glob.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <functional>
#include <map>

namespace rbt::plan {
namespace {

std::string signatureOf(const infer::Facts &facts, const model::Function &function) {
  const auto types = llvm::map_range(function.parameters, [&](const model::Parameter &parameter) {
    return llvm::StringRef(facts.type(parameter.type).spelling).rtrim().str();
  });
  return fmt::format("{}({}){}", function.spelling, llvm::join(types, ", "),
                     function.isConst ? " const" : "");
}

/// Lengthens the names that several functions share, a step at a time.
void tellApart(const infer::Facts &facts, std::vector<Selection::Function> &functions) {
  using Namer = std::function<std::string(const model::Function &, std::size_t)>;
  const auto inFile = [&](const model::Function &function) {
    return fmt::format(
        "{}@{}", function.spelling,
        llvm::sys::path::filename(facts.program.sources[function.source].path).str());
  };
  const std::array<Namer, 4> namers{
      [](const model::Function &function, std::size_t) { return function.spelling; },
      [&](const model::Function &function, std::size_t) { return signatureOf(facts, function); },
      [&](const model::Function &function, std::size_t) { return inFile(function); },
      [&](const model::Function &function, std::size_t id) {
        return fmt::format("{}#{}", inFile(function), id);
      }};
  for (const Namer &namer : namers) {
    std::map<std::string, unsigned> uses;
    for (const Selection::Function &function : functions)
      ++uses[function.name];
    for (Selection::Function &function : functions)
      if (uses[function.name] > 1)
        function.name = namer(facts.function(function.id), function.id);
  }
}

std::vector<Selection::Function> definedFunctions(const infer::Facts &facts) {
  std::vector<Selection::Function> functions;
  std::set<std::pair<std::string, std::string>> seen;
  for (const auto &[id, function] : llvm::enumerate(facts.program.functions))
    // A header's static function is one unit, however many files have a copy.
    if (function.definition == model::Definition::Instrumented && !facts.isStub(id) &&
        seen.emplace(function.bodyKey, function.symbol).second)
      functions.push_back({static_cast<model::FunctionId>(id), function.name});
  llvm::sort(functions, [&](const Selection::Function &one, const Selection::Function &other) {
    const model::Place &left = facts.function(one.id).place;
    const model::Place &right = facts.function(other.id).place;
    return std::tie(left.file, left.line, one.id) < std::tie(right.file, right.line, other.id);
  });
  tellApart(facts, functions);
  return functions;
}

bool liesInSource(const infer::Facts &facts, const model::Function &function) {
  return llvm::any_of(facts.program.sources, [&](const model::SourceFile &source) {
    return source.path == function.place.file;
  });
}

/// Where a plain name fits several functions of a header, those that the sources use are meant.
void dropUnusedOverloads(const infer::Facts &facts, const std::set<std::string> &alsoWanted,
                         Selection &selection) {
  const std::vector<std::string> &globs = facts.program.settings.unitGlobs;
  std::set<model::FunctionId> used;
  for (const model::Function &function : facts.program.functions)
    if (!function.callees.empty() && liesInSource(facts, function))
      used.insert(function.callees.begin(), function.callees.end());
  for (const std::string &name : globs) {
    const auto hasName = [&](model::FunctionId id) { return facts.function(id).name == name; };
    if (llvm::none_of(used, hasName))
      continue;
    const std::size_t dropped =
        std::erase_if(selection.functions, [&](const Selection::Function &candidate) {
          return hasName(candidate.id) && !used.contains(candidate.id) &&
                 !alsoWanted.contains(candidate.name) &&
                 !liesInSource(facts, facts.function(candidate.id)) &&
                 llvm::none_of(globs, [&](const std::string &other) {
                   return other != name && model::matchesGlob(other, candidate.name);
                 });
        });
    for (Selection::Function &kept : selection.functions)
      if (hasName(kept.id) && dropped > 0)
        kept.note = fmt::format("no source uses {} more of this name; --unit '{}*' takes all",
                                dropped, name);
  }
}

bool hasUnit(const Selection &selection, const infer::Module &module) {
  return llvm::any_of(selection.functions, [&](const Selection::Function &function) {
    return llvm::is_contained(module.operations, function.id);
  });
}

void exclude(const infer::Facts &facts, Selection &selection) {
  std::set<std::string> dropped;
  for (const std::string &glob : facts.program.settings.excludedGlobs) {
    std::vector<std::string> names = selection.sequenceUnits;
    for (const infer::Module &module : selection.modules)
      names.push_back(module.name);
    std::set<std::string> matched;
    for (const std::string &name : names)
      if (model::matchesGlob(glob, name))
        matched.insert(name);
    for (const Selection::Function &candidate : selection.functions) {
      const model::Function &function = facts.function(candidate.id);
      names.push_back(candidate.name);
      if (model::matchesGlob(glob, candidate.name) || model::matchesGlob(glob, function.name) ||
          model::matchesPath(glob, function.place.file)) {
        matched.insert(candidate.name);
        selection.excluded.insert(candidate.id);
      }
    }
    if (matched.empty()) {
      const auto nearest = model::closestName(glob, names);
      throw model::InputError(
          fmt::format("--exclude {} matches no unit and no file with a function{}", glob,
                      nearest ? "; did you mean '" + *nearest + "'?" : ""));
    }
    dropped.merge(matched);
  }
  const auto isDropped = [&](const auto &unit) { return dropped.contains(unit.name); };
  std::erase_if(selection.functions, isDropped);
  std::erase_if(selection.modules, isDropped);
  std::erase_if(selection.sequenceUnits,
                [&](const std::string &name) { return dropped.contains(name); });
}

} // namespace

Selection selectUnits(const infer::Facts &facts, const std::vector<model::FunctionId> &specified,
                      std::vector<std::string> sequenceUnits,
                      const std::set<std::string> &alsoWanted) {
  Selection selection{definedFunctions(facts), std::move(sequenceUnits)};
  if (facts.program.settings.sequences > 0)
    selection.modules = infer::modulesOf(facts);
  const auto hasContract = [&](const Selection::Function &function) {
    return llvm::is_contained(specified, function.id);
  };
  if (facts.program.settings.onlySpecified) {
    if (specified.empty() && selection.sequenceUnits.empty())
      throw model::InputError(
          "--specified leaves no unit, as there is no contract; give one with --spec");
    std::erase_if(selection.functions, std::not_fn(hasContract));
  }
  exclude(facts, selection);
  const std::vector<std::string> &globs = facts.program.settings.unitGlobs;
  if (globs.empty()) {
    std::erase_if(selection.functions, [&](const Selection::Function &candidate) {
      return !hasContract(candidate) && !infer::isCallable(facts, candidate.id);
    });
    for (Selection::Function &function : selection.functions)
      if (!hasContract(function))
        function.whyInternal = infer::whyInternal(facts, function.id);
    std::erase_if(selection.modules,
                  [&](const infer::Module &module) { return !hasUnit(selection, module); });
    return selection;
  }
  std::set<std::string> unused(globs.begin(), globs.end());
  std::vector<std::string> names;
  const auto isWanted = [&](const std::string &name) {
    names.push_back(name);
    bool wanted = alsoWanted.contains(name);
    for (const std::string &glob : globs)
      if (name == "main" ? glob == name : model::matchesGlob(glob, name)) {
        unused.erase(glob);
        wanted = true;
      }
    return wanted;
  };
  std::erase_if(selection.functions, [&](const Selection::Function &candidate) {
    const bool isNamedPlainly = isWanted(facts.function(candidate.id).name);
    return !isWanted(candidate.name) && !isNamedPlainly;
  });
  dropUnusedOverloads(facts, alsoWanted, selection);
  std::erase_if(selection.sequenceUnits, std::not_fn(isWanted));
  std::erase_if(selection.modules, [&](const infer::Module &module) {
    return !isWanted(module.name) && !hasUnit(selection, module);
  });
  if (unused.empty())
    return selection;
  const auto nearest = model::closestName(*unused.begin(), names);
  throw model::InputError(fmt::format("--unit {} matches no function, schema or law{}",
                                      *unused.begin(),
                                      nearest ? "; did you mean '" + *nearest + "'?" : ""));
}

} // namespace rbt::plan

#include "link/Cache.h"

#include "rbt/model/Json.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>

namespace rbt::instrument {

// Edits are many, so they go without keys.
static void to_json(model::Json &json, const Edit &edit) {
  json = std::tie(edit.offset, edit.removed, edit.order, edit.text, edit.body, edit.line,
                  edit.framesBody);
}
static void from_json(const model::Json &json, Edit &edit) {
  edit = {json.at(0), json.at(1), json.at(2), json.at(3), json.at(4), json.at(5), json.at(6)};
}
RBT_JSON(PlacedSite, name, body, atom, firstProbe, probeCount, edits)
RBT_SPARSE_JSON(UseNode, facts, leastBytes, related, variants)
RBT_SPARSE_JSON(Origins, all, indices, limits, lengths)
RBT_SPARSE_JSON(Flow, from, to, moved, guarded, stored, renaming, carries)
RBT_SPARSE_JSON(ObjectEvent, kind, member, node, isConditional)
// An object of JSON searches its keys one by one, so these maps go as lists of pairs.
template <class Map> static model::Json pairsOf(const Map &map) {
  model::Json pairs = model::Json::array();
  for (const auto &pair : map)
    pairs.push_back(model::Json::array({pair.first, pair.second}));
  return pairs;
}
template <class Map> static void readPairs(const model::Json &pairs, Map &map) {
  for (const model::Json &pair : pairs)
    pair.at(1).get_to(map[pair.at(0)]);
}
static void to_json(model::Json &json, const UseGraph &graph) {
  json = model::Json::array();
  json.push_back(pairsOf(graph.nodes));
  json.push_back(pairsOf(graph.events));
  json.push_back(graph.flows);
  for (const Renaming &renaming : graph.renamings)
    json.push_back(pairsOf(renaming));
}
static void from_json(const model::Json &json, UseGraph &graph) {
  readPairs(json.at(0), graph.nodes);
  readPairs(json.at(1), graph.events);
  json.at(2).get_to(graph.flows);
  for (std::size_t i = 3; i < json.size(); ++i)
    readPairs(json.at(i), graph.renamings.emplace_back());
}
RBT_JSON(TextRange, begin, end)
RBT_JSON(UnprobedBody, place, reason)
RBT_JSON(InlineOnly, symbol, redeclaration, isGnu)
RBT_JSON(Doubt, symbol, place, cause, isBetweenBuilds)
RBT_JSON(Complaint, place, message)
RBT_JSON(FileAnalysis, functionKeys, definesMain, uses, sites, purityClaims, unprobedBodies,
         inlineOnly, doubts, complaint, hardwareEdits, touchesHardware, readsVolatiles,
         layoutChecks)
RBT_JSON(IdRange, first, capacity)
RBT_JSON(FileIds, probes, atoms)

namespace {

constexpr llvm::StringLiteral rangesName = "ids.json";

class Digest {
public:
  void add(llvm::StringRef text) { parts += llvm::utohexstr(llvm::xxh3_64bits(text)) + ' '; }
  void add(const Expansion &expansion) {
    add(expansion.text);
    add(expansion.errors.empty() ? "" : expansion.errors.front().message);
    for (const UserFile &file : expansion.files)
      add(file.text);
    for (const AnnotationComment &comment : expansion.comments)
      add(comment.annotation.expanded);
    for (const auto &[name, value] : expansion.macros)
      add(name + value);
  }
  void add(const Readings &readings) {
    const Build &build = readings.build;
    add(build.compiler + build.predefined->whyUnknown + build.doubt);
    add(fmt::format("{} {}", build.isForeign, build.isBareMetal));
    for (const auto &[construct, cause] : build.unkept)
      add(std::to_string(static_cast<int>(construct)) + cause);
    add(readings.own);
    for (const auto *expansion : {&readings.clangs, &readings.throughLibraries})
      if (*expansion)
        add(**expansion);
    for (const Expansion &expansion : readings.possible)
      add(expansion);
  }
  std::string text() const { return fmt::format("{:016x}", llvm::xxh3_64bits(parts)); }

private:
  std::string parts;
};

/// The analysis is in the last of three files to be written, so it shows that all are there.
void storeAnalysis(const std::string &stem, const FileAnalysis &analysis) {
  model::saveProgram(stem + ".declared.json", analysis.declared);
  model::saveProbes(stem + ".probes.json", analysis.table);
  model::writeJsonFile(stem + ".json", analysis);
}

FileAnalysis loadAnalysis(const std::string &stem) {
  FileAnalysis analysis;
  model::readJsonFile(stem + ".json", [&](const model::Json &json) { json.get_to(analysis); });
  analysis.declared = model::loadProgram(stem + ".declared.json");
  analysis.table = model::loadProbes(stem + ".probes.json");
  return analysis;
}

/// None if the files are missing or damaged: all that they held can be worked out again.
template <class Load> auto tryLoading(const Load &load) -> std::optional<decltype(load())> {
  try {
    return load();
  } catch (const model::InputError &) {
    return std::nullopt;
  }
}

} // namespace

std::string scopeOf(const model::SourceFile &source) {
  Digest digest;
  digest.add(source.path);
  digest.add(llvm::join(flagsForExpandedText(source), "\n"));
  digest.add(llvm::join(source.flags, "\n"));
  return digest.text();
}

Cache::Cache(std::string folder) : folder(std::move(folder)) {
  const std::string tool = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  toolVersion = std::to_string(std::filesystem::last_write_time(tool).time_since_epoch().count());
}

FileAnalysis Cache::analysisOf(const std::vector<const Readings *> &builds,
                               const FileSettings &settings,
                               const std::function<FileAnalysis()> &analyse) {
  if (folder.empty())
    return analyse();
  Digest digest;
  digest.add(
      fmt::format("{} {} {}", toolVersion, settings.scope, static_cast<int>(settings.probing)));
  for (const Readings *readings : builds)
    digest.add(*readings);
  const std::string name = digest.text();
  {
    const std::lock_guard lock(mutex);
    used.insert(name);
  }
  const std::string stem = folder + "/" + name;
  if (std::optional<FileAnalysis> stored = tryLoading([&] { return loadAnalysis(stem); }))
    return std::move(*stored);
  FileAnalysis analysis = analyse();
  storeAnalysis(stem, analysis);
  return analysis;
}

IdRanges Cache::idRanges() const {
  const auto load = [&] {
    IdRanges ranges;
    model::readJsonFile(folder + "/" + rangesName.str(),
                        [&](const model::Json &json) { json.at("ranges").get_to(ranges); });
    return ranges;
  };
  return folder.empty() ? IdRanges() : tryLoading(load).value_or(IdRanges());
}

void Cache::finish(const IdRanges &ranges) const {
  if (folder.empty())
    return;
  model::writeJsonFile(folder + "/" + rangesName.str(), {{"ranges", ranges}});
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const llvm::StringRef name = llvm::sys::path::filename(entry->path());
    if (name != rangesName && !used.contains(name.split('.').first.str()))
      error = llvm::sys::fs::remove(entry->path());
  }
}

} // namespace rbt::instrument

#include "sites/Sites.h"

#include <fmt/core.h>

namespace rbt::instrument {
namespace {

/// Greater for an outer wrapper, and far below `farOrder`.
std::int64_t outerness(const SiteKey &key) {
  constexpr int layers = static_cast<int>(Layer::Place) + 1;
  return std::int64_t{key.range.end - key.range.begin} * layers - static_cast<int>(key.layer);
}

constexpr std::int64_t farOrder = std::int64_t{1} << 40;

bool haveSameEdits(const Site &one, const Site &other) {
  return std::ranges::equal(one.edits, other.edits, [](const Edit &a, const Edit &b) {
    return a.offset == b.offset && a.text == b.text;
  });
}

/// What runs in any instantiation runs.
void mergeReach(Site &into, const Site &other) {
  into.isNeeded |= other.isNeeded;
  for (const auto [probe, theirs] : llvm::zip(into.probes, other.probes))
    probe.neverRuns &= theirs.neverRuns;
}

std::optional<TextRange> foldEditedBy(const Site &site, const ParsedFile &file) {
  for (const Edit &edit : site.edits)
    if (const std::optional<TextRange> fold = file.foldAround(edit.offset))
      return fold;
  return std::nullopt;
}

} // namespace

void Site::open(const SiteKey &key, std::string text) {
  edits.push_back({key.range.begin, 0, farOrder - outerness(key), std::move(text)});
}

void Site::close(const SiteKey &key, std::string text) {
  edits.push_back({key.range.end, 0, outerness(key) - farOrder, std::move(text)});
}

void Site::wrap(const SiteKey &key, std::string before, std::string after) {
  open(key, std::move(before));
  close(key, std::move(after));
}

void Site::replace(TextRange range, std::string text) {
  edits.push_back({range.begin, range.end - range.begin, 0, std::move(text)});
}

model::Probe probeAt(const ParsedFile &file, TextRange range, model::ProbeKind kind) {
  auto written = file.written(range);
  return {.kind = kind,
          .place = std::move(written.place),
          .endLine = written.end.line,
          .endColumn = written.end.column,
          .text = std::move(written.text)};
}

void BodySites::add(const SiteKey &key, Site site, const std::function<Site()> &fallback) {
  const auto found = sites.find(key);
  if (found == sites.end()) {
    sites.emplace(key, std::move(site));
    return;
  }
  Site &known = found->second;
  mergeReach(known, site);
  if (haveSameEdits(known, site))
    return;
  if (!fallback || known.probes.size() != site.probes.size())
    return forbid(key);
  Site general = fallback();
  known.atom = std::move(general.atom);
  known.edits = std::move(general.edits);
}

bool BodySites::isKept(const SiteKey &key, const Site &site) const {
  return site.isNeeded && !forbidden.contains(key) &&
         (key.layer < Layer::Operand ||
          llvm::none_of(
              leftAlone, [&](const auto &part) { return part.first.contains(key.range); }));
}

void BodySites::placeIn(FileAnalysis &analysis, const ParsedFile &file) && {
  model::ProbeTable &table = analysis.table;
  const auto id = static_cast<model::BodyId>(table.bodies.size());
  table.bodies.push_back(std::move(body));
  std::map<TextRange, model::AtomId> conditions;
  llvm::StringMap<unsigned> namesakes;
  for (auto &[key, site] : sites) {
    if (!isKept(key, site))
      continue;
    if (const std::optional<TextRange> fold = foldEditedBy(site, file)) {
      if (key.layer < Layer::Operand || key.layer == Layer::Condition)
        unprobed[*fold] = "one text serves every operand of a fold expression";
      continue;
    }
    const std::string name = fmt::format("{}-{} {} {}", file.identityOf(key.range.begin),
                                         file.identityOf(key.range.end - 1),
                                         static_cast<int>(key.layer), site.probes.size());
    // A body can include one file twice.
    PlacedSite placed{fmt::format("{} {}", name, namesakes[name]++),
                      id,
                      model::noId,
                      static_cast<model::ProbeId>(table.probes.size()),
                      static_cast<std::uint32_t>(site.probes.size()),
                      std::move(site.edits)};
    for (Edit &edit : placed.edits) {
      edit.body = id;
      edit.framesBody = key.layer == Layer::Entry;
    }
    std::ranges::move(site.probes, std::back_inserter(table.probes));
    if (site.atom) {
      placed.atom = table.atoms.size();
      table.atoms.push_back(std::move(*site.atom));
    }
    if (key.layer == Layer::Condition || key.layer == Layer::Loop)
      conditions[key.range] = placed.atom;
    analysis.sites.push_back(std::move(placed));
  }
  for (auto &[range, decision] : decisions) {
    if (!llvm::all_of(decision.conditions,
                      [&](TextRange part) { return conditions.contains(part); }))
      continue;
    decision.graph.body = id;
    for (const auto [condition, part] : llvm::zip(decision.graph.conditions, decision.conditions))
      condition.atom = conditions[part];
    table.decisions.push_back(std::move(decision.graph));
  }
  for (const auto *reasons : {&leftAlone, &unprobed})
    for (const auto &[range, reason] : *reasons)
      table.unprobed.push_back({id, file.written(range).place, reason});
}

} // namespace rbt::instrument

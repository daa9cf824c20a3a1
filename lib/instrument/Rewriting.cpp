// From sites to ids, and from edits to text.
#include "Sites.h"

#include <fmt/core.h>

namespace rbt::instrument {
namespace {

std::int64_t nesting(const SiteKey &key) {
  return std::int64_t{key.first.end - key.first.begin} * 8 - static_cast<int>(key.second);
}

void substitute(std::string &text, std::string_view placeholder, const std::string &value) {
  for (std::size_t at = 0; (at = text.find(placeholder, at)) != std::string::npos;
       at += value.size())
    text.replace(at, placeholder.size(), value);
}

bool isLeftAlone(const BodySites &found, const SiteKey &key) {
  return key.second >= SiteKind::Switch && llvm::any_of(found.leftAlone, [&](const auto &entry) {
           return entry.first.begin <= key.first.begin && key.first.end <= entry.first.end;
         });
}

constexpr std::int64_t farOrder = std::int64_t{1} << 40;

} // namespace

Edit opening(const SiteKey &key, std::string text) {
  return {key.first.begin, 0, farOrder - nesting(key), std::move(text)};
}

Edit closing(const SiteKey &key, std::string text) {
  return {key.first.end, 0, nesting(key) - farOrder, std::move(text)};
}

ProbeNumbering::Ids ProbeNumbering::number(const Site &site, model::BodyId body) {
  const Ids ids{site.atom ? static_cast<model::AtomId>(table.atoms.size()) : model::noId,
                static_cast<model::ProbeId>(table.probes.size())};
  for (model::Probe probe : site.probes) {
    probe.body = body;
    probe.atom = ids.atom;
    if (probe.kind == model::ProbeKind::Entry)
      table.bodies[body].entry = ids.probe;
    table.probes.push_back(std::move(probe));
  }
  if (!site.atom)
    return ids;
  model::Atom &atom = table.atoms.emplace_back(*site.atom);
  atom.body = body;
  for (std::size_t i = 0; i < atom.cases.size(); ++i)
    atom.cases[i].probe = ids.probe + i;
  if (!site.probes.empty()) {
    atom.whenTrue = atom.op == model::AtomOperator::Switch ? model::noId : ids.probe;
    atom.whenFalse = table.probes.size() - 1;
  }
  return ids;
}

void ProbeNumbering::add(const ParsedFile &file, const BodySites &found, std::vector<Edit> &edits) {
  const auto [known, isNewBody] = bodies.try_emplace(found.body.key, table.bodies.size());
  const model::BodyId body = known->second;
  if (isNewBody)
    table.bodies.push_back(found.body);
  // One macro invocation can give the same text several times at one place.
  std::map<std::string, int> repeats;
  const auto nameOf = [&](TextRange range, std::string_view kind) {
    const Written written = file.written(range);
    const std::string name = fmt::format("{} {} {}:{} {}", body, kind, written.place.line,
                                         written.place.column, written.text);
    return fmt::format("{} {}", name, repeats[name]++);
  };

  std::map<TextRange, model::AtomId> conditions;
  for (const auto &[key, site] : found.sites) {
    if (isLeftAlone(found, key))
      continue;
    const std::string kind = fmt::format("{}/{}", static_cast<int>(key.second), site.probes.size());
    const auto [ids, isNew] = sites.try_emplace(nameOf(key.first, kind));
    if (isNew)
      ids->second = number(site, body);
    if (key.second == SiteKind::Condition)
      conditions[key.first] = ids->second.atom;
    for (Edit edit : site.edits) {
      substitute(edit.text, "@A", std::to_string(ids->second.atom));
      substitute(edit.text, "@P", std::to_string(ids->second.probe));
      edits.push_back(std::move(edit));
    }
  }
  for (auto [range, decision] : found.decisions) {
    decision.body = body;
    for (model::Decision::Condition &condition : decision.conditions) {
      const auto atom = conditions.find(found.conditionRanges[condition.atom]);
      condition.atom = atom == conditions.end() ? model::noId : atom->second;
    }
    if (!llvm::is_contained(llvm::map_range(decision.conditions, [](auto &c) { return c.atom; }),
                            model::noId) &&
        listed.insert(nameOf(range, "decision")).second)
      table.decisions.push_back(std::move(decision));
  }
  for (const auto *reasons : {&found.leftAlone, &found.unprobed})
    for (const auto &[range, reason] : *reasons)
      if (listed.insert(nameOf(range, reason)).second)
        table.unprobed.push_back({body, file.written(range).place, reason});
}

std::string render(const InstrumentedFile &file, const Hooks &hooks) {
  std::vector<Edit> edits = file.edits;
  std::ranges::sort(edits, {}, [](const Edit &edit) { return std::pair(edit.offset, edit.order); });
  std::string text;
  std::size_t copied = 0;
  for (Edit &edit : edits) {
    if (edit.offset > copied)
      text.append(file.expanded, copied, edit.offset - copied);
    copied = std::max<std::size_t>(copied, edit.offset + edit.removed);
    if (!edit.body.empty()) {
      const auto code = hooks.atEntry.find(edit.body);
      substitute(edit.text, "@E", code == hooks.atEntry.end() ? "" : code->second);
    }
    text += edit.text;
  }
  return text.append(file.expanded, copied);
}

} // namespace rbt::instrument

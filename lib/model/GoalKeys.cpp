#include "rbt/model/Justifications.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <tuple>

namespace rbt::model {
namespace {

const char *keyWord(GoalKind kind) {
  switch (kind) {
  case GoalKind::Scenario: return "scenario";
  case GoalKind::Statement: return "statement";
  case GoalKind::Branch: return "branch";
  case GoalKind::Mcdc: return "mcdc";
  case GoalKind::Partition: return "partition";
  case GoalKind::Disjunct: return "disjunct";
  case GoalKind::OutsidePre: return "outside pre";
  case GoalKind::Comparison: return "comparison";
  case GoalKind::Boundary: return "boundary";
  case GoalKind::Hazard: return "hazard";
  }
  return "";
}

/// One line of UTF-8 with single spaces, without the parts that are empty.
std::string joinKey(std::initializer_list<llvm::StringRef> parts) {
  std::vector<std::string> kept;
  for (const llvm::StringRef part : parts) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(part, words);
    if (!words.empty())
      kept.push_back(llvm::join(words, " "));
  }
  const std::string key = llvm::join(kept, " | ");
  return llvm::json::isUTF8(key) ? key : llvm::json::fixUTF8(key);
}

/// The count is part of it, so that a new twin makes an entry stale instead of moving it.
std::string ordinalAmong(std::size_t index, std::size_t count) {
  return count == 1 ? "" : fmt::format("{} of {}", index + 1, count);
}

GoalKind goalKindOf(const Probe &probe) {
  switch (probe.kind) {
  case ProbeKind::Branch: return GoalKind::Branch;
  case ProbeKind::Comparison: return GoalKind::Comparison;
  case ProbeKind::Fault:
  case ProbeKind::Safe: return GoalKind::Hazard;
  default: return GoalKind::Statement;
  }
}

} // namespace

GoalKeys::GoalKeys(const ProbeTable &table) : table(table), ordinals(table.probes.size()) {
  std::map<std::string, std::vector<ProbeId>> twins;
  for (ProbeId id = 0; id < table.probes.size(); ++id)
    if (const Probe &probe = table.probes[id];
        probe.body != noId && probe.kind != ProbeKind::Unused)
      twins[keyOf(goalKindOf(probe), id)].push_back(id);
  for (auto &[key, ids] : twins) {
    files.insert(llvm::StringRef(key).split(" | ").first.str());
    std::ranges::sort(ids, {}, [&](ProbeId id) {
      const Place &place = table.probes[id].place;
      return std::tuple(place.file, place.line, place.column, id);
    });
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const GoalKind kind = goalKindOf(table.probes[ids[i]]);
      ordinals[ids[i]] = ordinalAmong(i, ids.size());
      known.insert(keyOf(kind, ids[i]));
      if (kind != GoalKind::Statement)
        known.insert(keyOf(GoalKind::Mcdc, ids[i]));
    }
  }
}

std::string GoalKeys::keyOf(GoalKind kind, ProbeId id) const {
  const Probe &probe = table.probes[id];
  const Body &body = table.bodies[probe.body];
  return joinKey({llvm::sys::path::filename(body.place.file), body.name, keyWord(kind), probe.text,
                  kind == GoalKind::Mcdc ? "" : probe.label, ordinals[id]});
}

void GoalKeys::assign(const std::string &unit, std::vector<Goal> &goals) const {
  std::map<std::string, std::vector<Goal *>> twins;
  for (Goal &goal : goals) {
    const bool isCode = goal.probe != noId && table.probes[goal.probe].body != noId &&
                        goal.kind != GoalKind::Boundary;
    twins[isCode ? keyOf(goal.kind, goal.probe)
                 : joinKey({unit, keyWord(goal.kind), goal.text, goal.label})]
        .push_back(&goal);
  }
  for (const auto &[key, same] : twins)
    for (std::size_t i = 0; i < same.size(); ++i)
      same[i]->key = joinKey({key, ordinalAmong(i, same.size())});
}

bool GoalKeys::coversFileOf(const std::string &key) const {
  return files.contains(llvm::StringRef(key).split(" | ").first.str());
}

} // namespace rbt::model

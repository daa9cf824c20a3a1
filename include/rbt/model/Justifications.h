// A person's written reasons for goals that no test covers, in a file kept in version control:
//
//   format: 1
//
//   goal: queue.c | queue_new | branch | block == NULL | true
//   reason: malloc does not fail on the host.
#pragma once

#include "rbt/model/Report.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace rbt::model {

/// Names goals by file name, function and words, never by line, so that a name survives edits
/// elsewhere. The table must outlive it.
class GoalKeys {
public:
  explicit GoalKeys(const ProbeTable &table);

  /// Sets the key of each goal from its kind, probe, text and label.
  void assign(const std::string &unit, std::vector<Goal> &goals) const;

  /// Whether the key is of code in a file of this target.
  bool coversFileOf(const std::string &key) const;
  /// Whether some code of this target has the key, be it a goal of this run or not.
  bool exists(const std::string &key) const { return known.contains(key); }

private:
  std::string keyOf(GoalKind kind, ProbeId probe) const;

  const ProbeTable &table;
  /// For each probe, "2 of 3" when its function has others of the same words.
  std::vector<std::string> ordinals;
  std::set<std::string> known;
  std::set<std::string> files;
};

struct Justification {
  Place place;
  /// An empty one justifies nothing.
  std::string reason;
};

/// By key.
using Justifications = std::map<std::string, Justification>;

/// A mistake in the file is an InputError with its line.
Justifications loadJustifications(const std::string &path);

/// Marks the open goals that have a reason. A unit that is left with none open is then met,
/// unless it has a `reason` not to be.
void justify(const Justifications &justifications, UnitReport &unit);

/// Justifies every unit, and notes the entries that are stale or no longer needed.
void justify(const Justifications &justifications, const GoalKeys &keys, Report &report);

/// Adds an entry with an empty reason for each open goal that has none, making the file if need
/// be. What the file holds already stays as it is. Gives the number added.
std::size_t draftJustifications(const std::string &path, const Report &report);

} // namespace rbt::model

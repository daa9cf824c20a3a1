#include "rbt/model/Justifications.h"

#include "rbt/model/Files.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>

#include <algorithm>

namespace rbt::model {
namespace {

constexpr unsigned justificationFormat = 1;

class JustificationReader {
public:
  explicit JustificationReader(const std::string &path) : place{path} {}

  Justifications read(llvm::StringRef text) {
    for (const llvm::StringRef line : llvm::split(text, '\n')) {
      ++place.line;
      const llvm::StringRef content = line.trim();
      if (content.empty() || content.starts_with("#"))
        continue;
      if (!llvm::json::isUTF8(content))
        throw InputError(place, "this line is in another encoding; save the file as UTF-8");
      if (hasReason && llvm::isSpace(line.front()) && !content.starts_with("goal:"))
        addToReason(content);
      else
        readField(content);
    }
    return std::move(entries);
  }

private:
  void readField(llvm::StringRef line) {
    if (!hasFormat)
      readFormat(line);
    else if (line.consume_front("goal:"))
      readGoal(line);
    else if (line.consume_front("reason:"))
      readReason(line.trim());
    else
      throw InputError(place, "expected 'goal:' or 'reason:'; indent a line that continues a "
                              "reason");
  }

  void readFormat(llvm::StringRef line) {
    unsigned format = 0;
    if (!line.consume_front("format:") || line.trim().getAsInteger(10, format))
      throw InputError(place, fmt::format("a file of justifications starts with 'format: {}'",
                                          justificationFormat));
    if (format != justificationFormat)
      throw InputError(place, fmt::format("this rbt reads format {}, not format {}",
                                          justificationFormat, format));
    hasFormat = true;
  }

  void readGoal(llvm::StringRef text) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(text, words);
    if (words.empty())
      throw InputError(place, "'goal:' needs a goal's key; 'rbt justify' writes them");
    const auto [entry, isNew] = entries.try_emplace(llvm::join(words, " "), Justification{place});
    if (!isNew)
      throw InputError(place, fmt::format("this goal has an entry already, at line {}",
                                          entry->second.place.line));
    current = &entry->second;
    hasReason = false;
  }

  void readReason(llvm::StringRef text) {
    if (!current || hasReason)
      throw InputError(place, "this reason has no 'goal:' line before it");
    hasReason = true;
    addToReason(text);
  }

  void addToReason(llvm::StringRef text) {
    current->reason += (current->reason.empty() ? "" : " ") + text.str();
  }

  Place place;
  Justifications entries;
  Justification *current = nullptr;
  bool hasFormat = false;
  bool hasReason = false;
};

bool needsReason(const Goal &goal) {
  return isCounted(goal.kind) && goal.status == GoalStatus::Open;
}

/// What has become of an entry's goal, if the entry no longer serves.
std::string fateOf(const std::string &key, const std::set<GoalStatus> &statuses,
                   const GoalKeys &keys, const Report &report) {
  if (statuses.contains(GoalStatus::Justified) || statuses.contains(GoalStatus::Open))
    return "";
  if (statuses.contains(GoalStatus::Covered))
    return "justification no longer needed: a test now covers";
  if (statuses.contains(GoalStatus::Infeasible))
    return "justification no longer needed: a proof now rules out";
  if (keys.exists(key))
    return "";
  const bool isOfUnit = std::ranges::any_of(
      report.units, [&](const UnitReport &unit) { return key.starts_with(unit.name + " | "); });
  return isOfUnit || keys.coversFileOf(key)
             ? "stale justification: there is no longer a goal"
             : "justification not checked: this run has no file or unit for";
}

} // namespace

Justifications loadJustifications(const std::string &path) {
  return JustificationReader(path).read(readText(path));
}

void justify(const Justifications &justifications, UnitReport &unit) {
  bool changed = false;
  for (Goal &goal : unit.goals) {
    const auto entry = justifications.find(goal.key);
    if (!needsReason(goal) || entry == justifications.end() || entry->second.reason.empty())
      continue;
    goal.status = GoalStatus::Justified;
    goal.justification = entry->second.reason;
    changed = true;
  }
  if (changed && unit.stop == Stop::Budget && unit.reason.empty() &&
      std::ranges::none_of(unit.goals, needsReason))
    unit.stop = Stop::Met;
}

void justify(const Justifications &justifications, const GoalKeys &keys, Report &report) {
  std::map<std::string, std::set<GoalStatus>> statuses;
  for (UnitReport &unit : report.units) {
    justify(justifications, unit);
    for (const Goal &goal : unit.goals)
      if (justifications.contains(goal.key))
        statuses[goal.key].insert(goal.status);
  }
  for (const auto &[key, entry] : justifications)
    if (const std::string fate = fateOf(key, statuses[key], keys, report); !fate.empty())
      report.notes.push_back(fmt::format("{}: {} '{}'", toString(entry.place), fate, key));
}

std::size_t draftJustifications(const std::string &path, const Report &report) {
  std::string text = llvm::sys::fs::exists(path) ? readBytes(path) : "";
  Justifications entries = text.empty() ? Justifications() : loadJustifications(path);
  const char *newline = text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  if (!text.empty() && text.back() != '\n')
    text += newline;
  if (entries.empty() && text.find("format:") == std::string::npos)
    text += fmt::format("# Why no test covers these goals. An empty reason justifies nothing.{0}"
                        "format: {1}{0}",
                        newline, justificationFormat);
  const std::size_t before = entries.size();
  for (const UnitReport &unit : report.units)
    for (const Goal &goal : unit.goals)
      if (needsReason(goal) && entries.try_emplace(goal.key).second)
        text += fmt::format("{0}# line {1}{0}goal: {2}{0}reason:{0}", newline, goal.place.line,
                            goal.key);
  if (entries.size() > before)
    writeAtomically(path, text);
  return entries.size() - before;
}

} // namespace rbt::model

#include "Wording.h"

#include "Coverage.h"
#include "Totals.h"
#include "rbt/model/Json.h"
#include "rbt/model/Runs.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <filesystem>

#include <ranges>

namespace rbt::report {
namespace {

using namespace model;

bool holdsNothing(const Json &value) {
  return value.is_object() && std::all_of(value.begin(), value.end(), holdsNothing);
}

/// C0 and C1 controls, those that reorder text on the screen, and the two that XML forbids.
bool isControl(llvm::UTF32 code) {
  return (code < 0x20 && code != '\t' && code != '\n') || (code >= 0x7F && code < 0xA0) ||
         (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069) ||
         code == 0xFFFE || code == 0xFFFF;
}

std::string shellWord(llvm::StringRef word) {
  const auto isPlain = [](char c) {
    return llvm::isAlnum(c) || llvm::StringRef("/._-").contains(c);
  };
  return llvm::all_of(word, isPlain) ? word.str()
                                     : "'" + llvm::join(llvm::split(word, '\''), "'\\''") + "'";
}

std::string outcomeText(const Goal &goal) {
  const bool isTruth = goal.label == "true" || goal.label == "false";
  return goal.label.empty() ? goal.text : goal.text + (isTruth ? " is " : ": ") + goal.label;
}

std::string valueText(const Json &value, bool isElement = false);

std::string fieldsText(const Json &record) {
  std::vector<std::string> fields;
  for (const auto &[name, field] : record.items())
    fields.push_back(name + " = " + valueText(field));
  return llvm::join(fields, ", ");
}

bool isPair(const Json &value) {
  return value.is_object() && value.size() == 2 && value.contains("key") && value.contains("value");
}

/// `"(" * 524288 + "x"`
std::string runsText(const Json &runs) {
  std::vector<std::string> parts;
  for (const Json &run : runs)
    if (run.is_array() && run.size() == 2)
      parts.push_back(valueText(run[0], false) + (run[1] == 1 ? "" : " * " + dump(run[1])));
  return llvm::join(parts, " + ");
}

/// An element that chooses one record of arguments is a call: `push(item = 1)`.
std::string valueText(const Json &value, bool isElement) {
  if (!value.is_structured())
    return dump(value);
  if (value.contains(model::runsKey))
    return runsText(value[model::runsKey]);
  if (isElement && isPair(value))
    return valueText(value["key"]) + " -> " + valueText(value["value"]);
  if (isElement && value.is_object() && value.size() == 1 && value.front().is_object())
    return value.begin().key() + "(" + fieldsText(value.front()) + ")";
  if (value.is_object())
    return "{" + fieldsText(value) + "}";
  std::vector<std::string> elements;
  for (const Json &element : value)
    elements.push_back(valueText(element, true));
  const std::string list = llvm::join(elements, ", ");
  return !value.empty() && isPair(value.front()) ? "{" + list + "}" : "[" + list + "]";
}

/// Empty if it would only repeat the failure's place.
std::string stackLines(const Failure &failure) {
  if (failure.stack.size() == 1 && shortPlace(failure.stack[0].place) == shortPlace(failure.place))
    return "";
  std::string lines;
  for (const Frame &frame : failure.stack)
    lines += fmt::format("{} ({})\n", frame.function, shortPlace(frame.place));
  return llvm::StringRef(lines).rtrim().str();
}

std::string listOfFew(const std::vector<std::string> &names) {
  constexpr std::size_t most = 5;
  return llvm::join(llvm::ArrayRef(names).take_front(most), ", ") +
         (names.size() > most ? fmt::format(" and {} more", names.size() - most) : "");
}

void addProof(std::vector<Fact> &facts, const Proof &proof) {
  for (const Proof::Premise &premise : proof.premises) {
    const std::string where = premise.place.line ? " (" + shortPlace(premise.place) + ")" : "";
    facts.push_back(
        {&premise == proof.premises.data() ? "no input has" : "and", premise.text + where});
  }
  for (const std::string &assumption : proof.assumptions)
    facts.push_back({"assuming", assumption});
}

} // namespace

std::string printable(std::string_view bytes) {
  std::string text;
  const auto *at = reinterpret_cast<const llvm::UTF8 *>(bytes.data());
  const llvm::UTF8 *end = at + bytes.size();
  while (at < end) {
    const llvm::UTF8 *next = at;
    llvm::UTF32 code = 0;
    if (convertUTF8Sequence(&next, end, &code, llvm::strictConversion) || isControl(code)) {
      text += fmt::format("\\x{:02X}", *at++);
    } else {
      text.append(at, next);
      at = next;
    }
  }
  return text;
}

std::string abridged(std::string text, std::size_t widest) {
  if (text.size() <= widest)
    return text;
  std::size_t end = widest;
  while ((text[end] & 0xC0) == 0x80)
    --end;
  return text.substr(0, end) + "...";
}

std::string shortPath(const std::string &path) {
  const std::string here = std::filesystem::current_path().string() + "/";
  return path.starts_with(here) ? path.substr(here.size()) : path;
}

std::string shortPlace(const Place &place) { return toString({shortPath(place.file), place.line}); }

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
  if (count == 1)
    return fmt::format("1 {}", one);
  return many.empty() ? fmt::format("{} {}s", count, one) : fmt::format("{} {}", count, many);
}

std::string describe(const std::vector<ShownValue> &values) {
  std::string text;
  for (const ShownValue &value : values)
    text += (text.empty() ? "" : ", ") + value.name + " = " + valueText(Json::parse(value.json));
  return text;
}

std::string describe(const Goal &goal) {
  switch (goal.kind) {
  case GoalKind::Scenario:
    return "scenario " + goal.text + (goal.label.empty() ? "" : " => " + goal.label);
  case GoalKind::Mcdc: return "MC/DC of " + goal.text;
  default: return nameOf(goal.kind) + " " + outcomeText(goal);
  }
}

std::string describe(const Failure &failure) {
  return nameOf(failure.kind) + ": " + failure.clause;
}

std::string describe(const Assumption &assumption) {
  return assumption.text.empty() ? assumption.evidence
                                 : assumption.text + " (" + assumption.evidence + ")";
}

std::string describe(Operation::Status status) {
  switch (status) {
  case Operation::Status::Safe: return "proved safe";
  case Operation::Status::Searched: return "searched";
  case Operation::Status::NotReached: return "not reached";
  case Operation::Status::Failed: return "failed";
  }
  return "";
}

std::vector<Operation> operationsOf(const Report &report) {
  const auto severity = [](Operation::Status status) {
    constexpr std::array order = {Operation::Status::Safe, Operation::Status::NotReached,
                                  Operation::Status::Searched, Operation::Status::Failed};
    return std::ranges::find(order, status) - order.begin();
  };
  std::map<std::tuple<std::string, Hazard, std::string, unsigned>, Operation> merged;
  for (const UnitReport &unit : report.units) {
    // A macro can put several at one place.
    std::map<std::tuple<std::string, Hazard, std::string>, unsigned> twins;
    for (const Operation &operation : unit.operations) {
      const std::tuple key(toString(operation.place), operation.hazard, operation.text);
      Operation &known =
          merged.try_emplace(std::tuple_cat(key, std::tuple(twins[key]++)), operation)
              .first->second;
      if (severity(operation.status) > severity(known.status))
        known = operation;
    }
  }
  const auto operations = std::views::values(merged);
  return {operations.begin(), operations.end()};
}

std::string describe(const OperationCounts &counts) {
  return fmt::format("{} that can go wrong: {} proved safe, {} searched, {} not reached{}",
                     counted(counts.total, "operation"), counts.safe, counts.searched,
                     counts.notReached,
                     counts.failed ? fmt::format(", {} failed", counts.failed) : "");
}

std::string describe(const Gap &gap) {
  std::string text = nameOf(gap.kind) + ": " + gap.text;
  if (gap.kind == GapKind::Defensive)
    text += gap.proved ? " (proved out of reach inside pre)" : " (not found inside pre)";
  return gap.inputs.empty() ? text : text + ", with " + describe(gap.inputs);
}

std::string totalOf(const SequenceCounts &sequences) {
  return sequences.total == UINT64_MAX ? "over 10^19" : std::to_string(sequences.total);
}

std::string describeSequences(const UnitReport &unit) {
  const SequenceCounts &counts = *unit.sequences;
  const bool ranAll = counts.passed + counts.failed + counts.inconclusive == counts.total;
  return fmt::format("{} {}{}: {} passed, {} failed, {} inconclusive{}", totalOf(counts),
                     unit.kind == UnitKind::Law ? "trial" : "sequence",
                     counts.total == 1 ? "" : "s", counts.passed, counts.failed,
                     counts.inconclusive, ranAll ? "" : ", the rest not run");
}

std::string resultOf(const UnitReport &unit) {
  if (!unit.failures.empty())
    return "failed";
  if (unit.isInternal)
    return "internal";
  return unit.stop == Stop::Met ? "met" : unit.stop == Stop::Budget ? "open" : "skipped";
}

std::string describeResult(const UnitReport &unit) {
  return resultOf(unit) + (unit.reason.empty() ? "" : ": " + unit.reason);
}

std::vector<Fact> explain(const Goal &goal) {
  std::vector<Fact> facts;
  if (!goal.coveredBy.empty())
    facts.push_back({"covered by", "a test of " + goal.coveredBy});
  if (goal.outsidePre)
    facts.push_back({"reached", "only outside pre"});
  if (goal.proof)
    addProof(facts, *goal.proof);
  if (!goal.justification.empty())
    facts.push_back({"because", goal.justification});
  if (goal.status != GoalStatus::Open)
    return facts;
  if (const auto &miss = goal.nearestMiss) {
    const bool isElsewhere =
        miss->place.line != goal.place.line || miss->place.file != goal.place.file;
    const std::string where =
        miss->place.line && isElsewhere ? " (" + shortPlace(miss->place) + ")" : "";
    facts.push_back({"nearest miss", miss->text + where});
    if (!miss->inputs.empty())
      facts.push_back({"from", describe(miss->inputs)});
  }
  return facts;
}

std::vector<Fact> explain(const Results &results, const UnitReport &unit, const Failure &failure) {
  std::vector<Fact> facts;
  const auto add = [&](std::string name, const std::string &text) {
    if (!text.empty())
      facts.push_back({std::move(name), text});
  };
  // The steps show the calls, but not the state, object or stubs that they start from.
  std::vector<ShownValue> inputs = failure.inputs;
  if (!failure.steps.empty() && unit.kind != UnitKind::Law)
    std::erase_if(inputs, [](const ShownValue &input) {
      return input.name == "calls" || holdsNothing(Json::parse(input.json));
    });
  add("inputs", describe(inputs));
  for (const auto &[index, step] : llvm::enumerate(failure.steps))
    add(fmt::format("step {}", index + 1),
        step.state.empty() ? step.call : step.call + "\nleaves " + step.state);
  // UndefinedBehaviorSanitizer capitalises whatever comes first, as in "Nan".
  std::string detail = failure.detail;
  if (failure.kind == FailureKind::Undefined && !detail.empty())
    detail[0] = llvm::toLower(detail[0]);
  add("actual", detail);
  add(failure.clause == "memory leak" ? "made in" : "stack", stackLines(failure));
  add("also in", listOfFew(failure.alsoIn));
  if (failure.sequences > 1)
    add("same cause", counted(failure.sequences, "sequence"));
  add("history", failure.history);
  if (!failure.suggestedPrecondition.empty())
    add("avoided by", "pre " + failure.suggestedPrecondition);
  if (failure.kind == FailureKind::Exception && unit.kind == UnitKind::Function &&
      !unit.hasContract)
    add("if meant", "--allow-exception " + shellWord(failure.clause));
  if (!failure.test.empty())
    add("replay", replayCommand(results, unit, failure.test));
  if (!failure.reproducer.empty())
    add("reproducer", shortPath(results.folderOfUnit.at(unit.name) + "/" + failure.reproducer));
  return facts;
}

std::string toLines(const std::vector<Fact> &facts, std::string_view indent) {
  std::string lines;
  for (const Fact &fact : facts) {
    std::string lead = fact.name + ": ";
    for (const llvm::StringRef line : llvm::split(llvm::StringRef(fact.text).rtrim(), '\n')) {
      lines += fmt::format("{}{}{}\n", indent, lead, line.str());
      lead.assign(lead.size(), ' ');
    }
  }
  return lines;
}

std::string replayCommand(const Results &results, const UnitReport &unit, const std::string &test) {
  return "rbt replay " + shellWord(shortPath(results.folderOfUnit.at(unit.name))) + " " + test;
}

std::string verdictOf(const Results &results) {
  if (results.measured) {
    const FileCoverage whole = totalOf(coverageByFile(results));
    return fmt::format("The program's runs covered {} of {} and {} of {}.",
                       whole.statements.covered, counted(whole.statements.total, "statement"),
                       whole.branches.covered, counted(whole.branches.total, "branch", "branches"));
  }
  std::size_t failures = 0, tests = 0, units = 0, met = 0, skipped = 0;
  for (const UnitReport &unit : results.report.units) {
    failures += unit.failures.size();
    tests += unit.tests.size();
    if (unit.isInternal)
      continue;
    ++units;
    met += unit.stop == Stop::Met && unit.failures.empty();
    skipped += unit.stop == Stop::Skipped;
  }
  return fmt::format("{}, {}. {} of {} met{}, with {}.{}", counted(failures, "failure"),
                     counted(totalsOf(results).all.open(), "open goal"), met,
                     counted(units, "unit"), skipped ? fmt::format(" and {} skipped", skipped) : "",
                     counted(tests, "test"),
                     results.report.interrupted ? " The run was interrupted." : "");
}

} // namespace rbt::report

// SARIF 2.1.0, with all that GitHub's code scanning marks as required. Failures are errors, gaps
// and skipped units warnings, and open goals notes.
#include "Obstacles.h"
#include "Provenance.h"
#include "Writers.h"
#include "rbt/model/Files.h"
#include "rbt/model/Installation.h"
#include "rbt/model/Json.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>

namespace rbt::report {
namespace {

using namespace model;

std::string uriPath(const std::string &path) {
  std::string uri;
  for (const char byte : path)
    uri += llvm::isAlnum(byte) || llvm::StringRef("/-._~").contains(byte)
               ? std::string(1, byte)
               : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
  return uri;
}

Json artifactLocation(const std::string &file) {
  const std::string path = shortPath(file);
  return path.starts_with('/') ? Json{{"uri", "file://" + uriPath(path)}}
                               : Json{{"uri", uriPath(path)}, {"uriBaseId", "SRCROOT"}};
}

/// SARIF counts UTF-16 code units where a Place counts bytes.
std::size_t columnAfter(llvm::StringRef text) {
  std::size_t column = 1;
  for (const unsigned char byte : text)
    column += byte >= 0xF0 ? 2 : (byte & 0xC0) != 0x80;
  return column;
}

/// From the place to the end of its line, whose text is given.
Json regionOf(const Place &place, llvm::StringRef line) {
  const std::size_t start = columnAfter(place.column ? line.take_front(place.column - 1)
                                                     : line.take_while(llvm::isSpace));
  return {{"startLine", std::max(place.line, 1U)},
          {"startColumn", start},
          {"endLine", std::max(place.line, 1U)},
          {"endColumn", std::max(columnAfter(line.rtrim()), start + 1)}};
}

/// A single brace would start a placeholder.
Json sarifMessage(const std::string &text) {
  std::string escaped;
  for (const char byte : printable(llvm::StringRef(text).rtrim()))
    escaped.append(byte == '{' || byte == '}' ? 2 : 1, byte);
  return {{"text", escaped}};
}

/// What the rules of one family share.
struct RuleFamily {
  const char *id;
  const char *level;
  const char *summary;
  const char *description;
  const char *help;
};

constexpr RuleFamily failureRules{"failure", "error", "A test fails",
                                  "rbt ran the code on an input that it generated, and the code "
                                  "broke its contract, crashed, hung "
                                  "or did something undefined.",
                                  "The message has the input and the command that replays it. Mend "
                                  "the code, or exclude the input "
                                  "with a precondition if no caller may give it."};
constexpr RuleFamily gapRules{
    "gap", "warning", "Specification and program differ",
    "The contract leaves a case out, has cases that overlap or cannot hold, or rules out a case "
    "that "
    "the code handles. This does not fail a run.",
    "Decide which of the two is right, and change the contract or the code."};
constexpr RuleFamily openRules{
    "open", "note", "No test covers this goal",
    "rbt found no input that reaches this goal, and no proof that there is none.",
    "Search longer with --time or --runs, give a seed in the specification, or draft an entry with "
    "'rbt justify' and write down why the goal stays uncovered."};
constexpr RuleFamily unitRules{"unit", "warning", "The unit was skipped or not finished",
                               "rbt could not call this unit, or could not give it a verdict.",
                               "The message has the cause, and the remedy where there is one."};

class SarifLog {
public:
  /// `lastResort` is the place of what has none, since a result without one is not shown.
  explicit SarifLog(Place lastResort) : lastResort(std::move(lastResort)) {}

  void addResult(const RuleFamily &family, const std::string &kind, const UnitReport &unit,
                 const Place &given, const std::string &headline,
                 const std::vector<Fact> &facts = {}) {
    const std::string id = fmt::format("{}/{}", family.id, kind);
    const auto [index, isNew] = ruleIndices.emplace(id, rules.size());
    if (isNew)
      rules.push_back(
          {{"id", id},
           {"shortDescription", sarifMessage(fmt::format("{}: {}", family.summary, kind))},
           {"fullDescription", sarifMessage(family.description)},
           {"help", sarifMessage(family.help)},
           {"defaultConfiguration", {{"level", family.level}}}});
    const Place &place = !given.file.empty()        ? given
                         : !unit.place.file.empty() ? unit.place
                                                    : lastResort;
    const llvm::StringRef line = lineAt(place);
    // It has neither the line's number nor an input, so an alert keeps its identity between runs.
    const std::uint64_t hash =
        llvm::xxh3_64bits(fmt::format("{}\n{}\n{}", id, unit.name, line.trim().str()));
    results.push_back(
        {{"ruleId", id},
         {"ruleIndex", index->second},
         {"level", family.level},
         {"message", sarifMessage(unit.name + ": " + headline + "\n" + toLines(facts))},
         {"locations", Json::array({locationOf(unit.name, place)})},
         {"partialFingerprints",
          {{"primaryLocationLineHash", fmt::format("{:016x}:{}", hash, ++occurrences[hash])}}}});
  }

  /// To the result that was added last.
  void addStack(const std::vector<Frame> &stack) {
    Json frames = Json::array();
    for (const Frame &frame : stack)
      frames.push_back({{"location", locationOf(frame.function, frame.place)}});
    if (!stack.empty())
      results.back()["stacks"] = Json::array({{{"frames", frames}}});
  }

  /// Of the result that was added last, from 0 to 100.
  void rank(double priority) { results.back()["rank"] = priority; }

  Json finish(bool interrupted, const std::vector<Fact> &provenance) const {
    Json tested = Json::object();
    for (const Fact &fact : provenance)
      tested[fact.name] = printable(fact.text);
    const std::string root = "file://" + uriPath((std::filesystem::current_path() / "").string());
    const Json run = {
        {"tool", {{"driver", {{"name", "rbt"}, {"version", model::version()}, {"rules", rules}}}}},
        {"invocations", Json::array({{{"executionSuccessful", !interrupted}}})},
        {"originalUriBaseIds", {{"SRCROOT", {{"uri", root}}}}},
        {"columnKind", "utf16CodeUnits"},
        {"properties", {{"tested", tested}}},
        {"results", results}};
    return {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
            {"version", "2.1.0"},
            {"runs", Json::array({run})}};
  }

private:
  Json locationOf(const std::string &function, const Place &place) {
    return {{"logicalLocations", Json::array({{{"fullyQualifiedName", function}}})},
            {"physicalLocation",
             {{"artifactLocation", artifactLocation(place.file)},
              {"region", regionOf(place, lineAt(place))}}}};
  }

  /// Empty when the file is not here, as after a merge on another machine.
  llvm::StringRef lineAt(const Place &place) {
    const auto [known, isNew] = sources.try_emplace(place.file);
    std::vector<std::string> &lines = known->second;
    if (isNew && llvm::sys::fs::is_regular_file(place.file)) {
      const std::string text = readText(place.file);
      for (const llvm::StringRef line : llvm::split(text, '\n'))
        lines.push_back(line.str());
    }
    return place.line && place.line <= lines.size() ? llvm::StringRef(lines[place.line - 1]) : "";
  }

  Place lastResort;
  std::map<std::string, std::vector<std::string>> sources;
  std::map<std::uint64_t, unsigned> occurrences;
  std::map<std::string, std::size_t> ruleIndices;
  Json rules = Json::array();
  Json results = Json::array();
};

void addFindings(SarifLog &log, const Results &results, const UnitReport &unit) {
  for (const Failure &failure : unit.failures) {
    log.addResult(failureRules, nameOf(failure.kind), unit, failure.place, describe(failure),
                  explain(results, unit, failure));
    log.addStack(failure.stack);
  }
  for (const Gap &gap : unit.gaps)
    log.addResult(gapRules, nameOf(gap.kind), unit, gap.place, describe(gap));
  if (!unit.isInternal && unit.stop != Stop::Met && !unit.reason.empty())
    log.addResult(unitRules, "not-met", unit, unit.place, describeResult(unit));
}

} // namespace

std::string toSarif(const Results &results) {
  const std::vector<Body> &bodies = results.probes.bodies;
  SarifLog log({bodies.empty() ? "." : bodies.front().place.file});
  for (const UnitReport &unit : results.report.units)
    addFindings(log, results, unit);
  const Obstacles obstacles(results);
  for (const auto &[goal, unit, wasSearched] : goalsOnce(results)) {
    if (goal.status != GoalStatus::Open || !wasSearched)
      continue;
    std::vector<Fact> facts = explain(goal);
    llvm::append_range(facts, obstacles.explain(goal));
    log.addResult(openRules, nameOf(goal.kind), *unit, goal.place, "open " + describe(goal), facts);
    if (const Obstacle *obstacle = obstacles.before(goal);
        obstacle && obstacle->goal.probe == goal.probe)
      log.rank(100.0 * static_cast<double>(obstacle->behind) /
               static_cast<double>(obstacles.ranked().front().behind));
  }
  return dump(log.finish(results.report.interrupted, provenanceOf(results)), 1) + "\n";
}

} // namespace rbt::report

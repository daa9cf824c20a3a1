// SARIF 2.1.0: failures are errors, gaps and skipped units warnings, and open goals notes.
#include "Wording.h"
#include "Writers.h"
#include "rbt/model/Json.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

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

/// No column is given: SARIF counts characters where a Place counts bytes.
Json sarifLocation(const Place &place, const std::string &unit) {
  Json location = {{"logicalLocations", Json::array({{{"fullyQualifiedName", unit}}})}};
  if (place.file.empty())
    return location;
  const std::string path = shortPath(place.file);
  Json &physical = location["physicalLocation"];
  physical["artifactLocation"] = path.starts_with('/')
                                     ? Json{{"uri", "file://" + uriPath(path)}}
                                     : Json{{"uri", uriPath(path)}, {"uriBaseId", "SRCROOT"}};
  if (place.line)
    physical["region"] = {{"startLine", place.line}};
  return location;
}

/// A single brace would start a placeholder.
Json sarifMessage(const std::string &text) {
  std::string escaped;
  for (const char byte : printable(llvm::StringRef(text).rtrim()))
    escaped.append(byte == '{' || byte == '}' ? 2 : 1, byte);
  return {{"text", escaped}};
}

class SarifLog {
public:
  struct Rule {
    std::string id;
    const char *level;
    std::string description;
  };

  void addResult(const Rule &rule, const UnitReport &unit, const Place &place,
                 const std::string &headline, const std::vector<Fact> &facts = {}) {
    const auto [index, isNew] = ruleIndices.emplace(rule.id, rules.size());
    if (isNew)
      rules.push_back({{"id", rule.id},
                       {"shortDescription", sarifMessage(rule.description)},
                       {"defaultConfiguration", {{"level", rule.level}}}});
    const Json location = sarifLocation(place.file.empty() ? unit.place : place, unit.name);
    results.push_back(
        {{"ruleId", rule.id},
         {"ruleIndex", index->second},
         {"level", rule.level},
         {"message", sarifMessage(unit.name + ": " + headline + "\n" + toLines(facts))},
         {"locations", Json::array({location})}});
  }

  Json finish(bool interrupted) const {
    const std::string root = "file://" + uriPath((std::filesystem::current_path() / "").string());
    const Json run = {
        {"tool", {{"driver", {{"name", "rbt"}, {"version", RBT_VERSION}, {"rules", rules}}}}},
        {"invocations", Json::array({{{"executionSuccessful", !interrupted}}})},
        {"originalUriBaseIds", {{"SRCROOT", {{"uri", root}}}}},
        {"results", results}};
    return {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
            {"version", "2.1.0"},
            {"runs", Json::array({run})}};
  }

private:
  std::map<std::string, std::size_t> ruleIndices;
  Json rules = Json::array();
  Json results = Json::array();
};

void addFindings(SarifLog &log, const Results &results, const UnitReport &unit) {
  for (const Failure &failure : unit.failures) {
    const std::string kind = nameOf(failure.kind);
    log.addResult({"failure/" + kind, "error", "A test fails: " + kind}, unit, failure.place,
                  describe(failure), explain(results, unit, failure));
  }
  for (const Gap &gap : unit.gaps) {
    const std::string kind = nameOf(gap.kind);
    log.addResult({"gap/" + kind, "warning", "Specification and program differ: " + kind}, unit,
                  gap.place, describe(gap));
  }
  for (const Goal &goal : unit.goals)
    if (goal.status == GoalStatus::Open && isCounted(goal.kind))
      log.addResult({"open/" + nameOf(goal.kind), "note", "No test covers this goal"}, unit,
                    goal.place, "open " + describe(goal), explain(goal));
  if (unit.stop != Stop::Met && !unit.reason.empty())
    log.addResult({"unit/not-met", "warning", "The unit was skipped or not finished"}, unit,
                  unit.place, describeResult(unit));
}

} // namespace

std::string toSarif(const Results &results) {
  SarifLog log;
  for (const UnitReport &unit : results.report.units)
    addFindings(log, results, unit);
  return dump(log.finish(results.report.interrupted), 1) + "\n";
}

} // namespace rbt::report

#include "rbt/model/Suite.h"

#include "ResultsJson.h"
#include "rbt/model/Files.h"
#include "rbt/model/Literals.h"
#include "rbt/model/Thrown.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::model {
namespace {

/// An item on each line, so that a diff shows just those that have changed.
std::string inLines(char opening, const std::vector<std::string> &items, char closing,
                    std::string_view indent) {
  if (items.empty())
    return {opening, closing};
  return fmt::format("{0}\n{1} {2}\n{1}{3}", opening, indent,
                     fmt::join(items, fmt::format(",\n{} ", indent)), closing);
}

template <class Map> std::string objectText(const Map &map, std::string_view indent) {
  std::vector<std::string> entries;
  entries.reserve(map.size());
  for (const auto &[key, value] : map)
    entries.push_back(dump(key) + ": " + dump(value));
  return inLines('{', entries, '}', indent);
}

std::string unitText(const UnitSuite &unit) {
  std::vector<std::string> tests;
  for (const Test &test : unit.tests) {
    Json json = test;
    if (test.known.empty())
      json.erase("known");
    tests.push_back(dump(json));
  }
  return fmt::format(R"({{"unit": {}, "tests": {}{}}})", dump(unit.unit),
                     inLines('[', tests, ']', " "),
                     unit.proved.empty() ? "" : R"(, "proved": )" + objectText(unit.proved, " "));
}

} // namespace

RBT_JSON(UnitSuite, unit, tests, proved)
RBT_JSON(Suite, units, settings, code)

std::string outcomeWords(const ShapeTable &shapes, ShapeId output,
                         const std::vector<ShownValue> &outputs) {
  const Test test{.outputs = outputs};
  if (thrownBy(test) || exitedWith(test) || jumpedWith(test))
    return thrownBy(test) ? "throws" : exitedWith(test) ? "exits" : "jumps";
  const auto result = std::ranges::find(outputs, "result", &ShownValue::name);
  const auto field = std::ranges::find(shapes[output].fields, "result", &Field::name);
  if (result == outputs.end() || field == shapes[output].fields.end())
    return "";
  const llvm::StringRef value = result->json;
  if (value == "-1")
    return "returns_minus_1";
  if (shapes[field->shape].kind == ShapeKind::Enumeration && value.starts_with("\"") &&
      !value.contains(' '))
    return "returns_" + identifierFrom(value.trim('"').lower());
  return llvm::is_contained({"0", "1", "true", "false", "null"}, value) ? "returns_" + value.str()
                                                                        : "";
}

Suite loadSuite(const std::string &path) {
  Suite suite;
  readJsonFile(path, [&](const Json &json) {
    std::ignore = json.at("units");
    json.get_to(suite);
  });
  return suite;
}

void saveSuite(const std::string &path, const Suite &suite) {
  std::vector<std::string> units(suite.units.size());
  std::ranges::transform(suite.units, units.begin(), unitText);
  writeAtomically(
      path, fmt::format("{{\"format\": {}, \"settings\": {},\n\"units\": {},\n\"code\": {}}}\n",
                        formatVersion, dump(suite.settings), inLines('[', units, ']', ""),
                        objectText(suite.code, "")));
}

} // namespace rbt::model

#include "rbt/model/Thrown.h"

#include "rbt/model/Json.h"

namespace rbt::model {
namespace {

/// A keyword, so no parameter has this name.
constexpr const char *thrownName = "throw";
/// Nor has any a name with a space.
constexpr const char *exitName = "exit status";
constexpr const char *jumpName = "longjmp value";

std::optional<int> onlyOutput(const Test &test, const char *name) {
  if (test.outputs.size() != 1 || test.outputs.front().name != name)
    return std::nullopt;
  const Json number = Json::parse(test.outputs.front().json);
  return number.is_number_integer() ? std::optional(number.get<int>()) : std::nullopt;
}

} // namespace

ShownValue thrownOutput(const std::string &type) { return {thrownName, dump(type)}; }

std::optional<std::string> thrownBy(const Test &test) {
  if (test.outputs.size() != 1 || test.outputs.front().name != thrownName)
    return std::nullopt;
  const Json type = Json::parse(test.outputs.front().json);
  return type.is_string() ? std::optional(type.get<std::string>()) : std::nullopt;
}

ShownValue exitOutput(int status) { return {exitName, dump(status)}; }

std::optional<int> exitedWith(const Test &test) { return onlyOutput(test, exitName); }

ShownValue jumpOutput(int value) { return {jumpName, dump(value)}; }

std::optional<int> jumpedWith(const Test &test) { return onlyOutput(test, jumpName); }

} // namespace rbt::model

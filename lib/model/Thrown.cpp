#include "rbt/model/Thrown.h"

#include "rbt/model/Json.h"

namespace rbt::model {
namespace {

/// A keyword, so no parameter has this name.
constexpr const char *thrownName = "throw";

} // namespace

ShownValue thrownOutput(const std::string &type) { return {thrownName, dump(type)}; }

std::optional<std::string> thrownBy(const Test &test) {
  if (test.outputs.size() != 1 || test.outputs.front().name != thrownName)
    return std::nullopt;
  const Json type = Json::parse(test.outputs.front().json);
  return type.is_string() ? std::optional(type.get<std::string>()) : std::nullopt;
}

} // namespace rbt::model

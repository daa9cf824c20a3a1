#include "rbt/model/Suite.h"

#include "ResultsJson.h"

namespace rbt::model {

RBT_JSON(UnitSuite, unit, tests)

Suite loadSuite(const std::string &path) {
  Suite suite;
  readJsonFile(path, [&](const Json &json) { json.at("units").get_to(suite.units); });
  return suite;
}

void saveSuite(const std::string &path, const Suite &suite) {
  writeJsonFile(path, {{"units", suite.units}}, 1);
}

} // namespace rbt::model

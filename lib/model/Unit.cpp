#include "rbt/model/Unit.h"

#include "ResultsJson.h"

namespace rbt::model {

RBT_JSON(Field, name, shape, role, index, lengthName)
RBT_JSON(NamedInteger, name, value)
RBT_JSON(Shape, kind, bits, isSigned, least, greatest, finite, enumerators, element, minLength,
         maxLength, uniqueness, order, unorderedTail, fields, isOptional)
RBT_JSON(CallPattern, words, freeFields)
RBT_JSON(BoundInput, variable, field, nonNullParameter, count)
RBT_JSON(Unit, name, bindings, kind, calls, operations, place, skipped, doubt, function, isInternal,
         isOfLibrary, headers, process, input, output, validInput, goalBodies, contractProbes,
         contractAtoms, changesStatics, hasUncheckedCalls, mayVary, stubs, notes, assumptions)

namespace {

/// Units that share state each reach all the others, so consecutive ids are stored as [first,
/// last].
Json runsOf(const std::vector<BodyId> &ids) {
  Json runs = Json::array();
  for (std::size_t first = 0, last = 0; first < ids.size(); first = ++last) {
    while (last + 1 < ids.size() && ids[last + 1] == ids[last] + 1)
      ++last;
    runs.push_back(first == last ? Json(ids[first]) : Json::array({ids[first], ids[last]}));
  }
  return runs;
}

std::vector<BodyId> idsIn(const Json &runs) {
  std::vector<BodyId> ids;
  for (const Json &run : runs)
    for (std::uint64_t id = run.front(), last = run.back().get<BodyId>(); id <= last; ++id)
      ids.push_back(id);
  return ids;
}

} // namespace

UnitTable loadUnits(const std::string &path) {
  UnitTable table;
  readJsonFile(path, [&](const Json &json) {
    json.at("shapes").get_to(table.shapes);
    for (const Json &stored : json.at("units")) {
      Unit &unit = table.units.emplace_back(stored.get<Unit>());
      unit.calledBodies = idsIn(stored.value("calledBodies", Json::array()));
      unit.reachedBodies = idsIn(stored.value("reachedBodies", Json::array()));
    }
  });
  return table;
}

void saveUnits(const std::string &path, const UnitTable &table) {
  Json units = Json::array();
  for (const Unit &unit : table.units) {
    Json &stored = units.emplace_back(unit);
    stored["calledBodies"] = runsOf(unit.calledBodies);
    stored["reachedBodies"] = runsOf(unit.reachedBodies);
  }
  writeJsonFile(path, {{"shapes", table.shapes}, {"units", std::move(units)}});
}

} // namespace rbt::model

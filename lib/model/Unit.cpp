#include "rbt/model/Unit.h"

#include "ResultsJson.h"

namespace rbt::model {

RBT_JSON(Field, name, shape, role, index, lengthName)
RBT_JSON(NamedInteger, name, value)
RBT_JSON(Shape, kind, bits, isSigned, least, greatest, finite, enumerators, element, minLength,
         maxLength, uniqueness, order, unorderedTail, fields, isOptional)
RBT_JSON(CallPattern, words, freeFields)
RBT_JSON(BoundInput, variable, field, nonNullParameter, count)
RBT_JSON(Unit, name, bindings, kind, calls, operations, place, skipped, doubt, function, process,
         input, output, validInput, goalBodies, reachedBodies, contractProbes, contractAtoms,
         changesStatics, stubs, notes)

UnitTable loadUnits(const std::string &path) {
  UnitTable table;
  readJsonFile(path, [&](const Json &json) {
    json.at("shapes").get_to(table.shapes);
    json.at("units").get_to(table.units);
  });
  return table;
}

void saveUnits(const std::string &path, const UnitTable &table) {
  writeJsonFile(path, {{"shapes", table.shapes}, {"units", table.units}});
}

} // namespace rbt::model

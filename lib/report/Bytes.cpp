#include "Bytes.h"

#include "rbt/model/Json.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/ConvertUTF.h>

namespace rbt::report {
namespace {

using namespace model;

constexpr std::size_t shortestText = 8;

/// As strings are shown, each byte is the character with its number.
std::string textOfBytes(const Json &bytes) {
  std::vector<llvm::UTF32> codes;
  for (const Json &byte : bytes)
    codes.push_back(byte.get<unsigned char>());
  std::string text;
  llvm::convertUTF32ToUTF8String(llvm::ArrayRef<llvm::UTF32>(codes), text);
  return text;
}

void rewriteBytes(const ShapeTable &shapes, ShapeId id, Json &value) {
  const Shape &shape = shapes[id];
  if (shape.isOptional && !value.is_null())
    return rewriteBytes(shapes, shape.fields[1].shape, value);
  if (value.is_object())
    for (const Field &field : shape.fields)
      if (value.contains(field.name))
        rewriteBytes(shapes, field.shape, value[field.name]);
  if (!value.is_array() || shape.kind != ShapeKind::Sequence)
    return;
  const Shape &element = shapes[shape.element];
  if (element.kind == ShapeKind::Integer && !element.isSigned && element.greatest == UINT8_MAX &&
      value.size() >= shortestText && llvm::all_of(value, std::mem_fn(&Json::is_number)))
    value = textOfBytes(value);
  else if (!element.isScalar())
    for (Json &item : value)
      rewriteBytes(shapes, shape.element, item);
}

} // namespace

Results withBytesAsText(Results results) {
  llvm::StringMap<ShapeId> inputShapes;
  for (const Unit &unit : results.units.units)
    inputShapes[unit.name] = unit.input;
  for (UnitReport &unit : results.report.units) {
    if (!inputShapes.contains(unit.name))
      continue;
    const auto rewrite = [&](std::vector<ShownValue> &inputs) {
      for (ShownValue &input : inputs)
        if (llvm::StringRef(input.json).contains('[')) {
          Json record = {{input.name, Json::parse(input.json)}};
          rewriteBytes(results.units.shapes, inputShapes[unit.name], record);
          input.json = dump(record[input.name]);
        }
    };
    for (Failure &failure : llvm::concat<Failure>(unit.failures, unit.knownFailures))
      rewrite(failure.inputs);
    for (Test &test : unit.tests)
      rewrite(test.inputs);
    for (Goal &goal : unit.goals)
      if (goal.nearestMiss)
        rewrite(goal.nearestMiss->inputs);
  }
  return results;
}

} // namespace rbt::report

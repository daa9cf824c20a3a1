
#include "Scripts.h"
#include "rbt/infer/Names.h"
#include "rbt/infer/Stubs.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

void addResult(Planner &planner, const model::Function &function, bool mayBeNull, Script &script) {
  const model::Type &result = planner.type(function.result);
  const bool isMemory = !script.allocatedSizes.empty();
  if (result.kind == model::TypeKind::Void || script.countsBytes || (isMemory && !mayBeNull))
    return;
  const model::Type &value = planner.type(valueType(planner.program, function.result));
  const bool isNameTaken = std::ranges::count(script.slots, "result", &Script::Slot::name);
  script.slots.push_back(
      {.name = isNameTaken ? "rbt_result" : "result",
       .recipe = planner.recipeFor(value.unqualified, {"result", {.comparedWithNull = mayBeNull}}),
       .isHeldByPointer = !isPlainData(value) || isReference(result)});
  const bool isOwned = !isPlainData(value) || (value.kind == model::TypeKind::Pointer &&
                                               !planner.type(value.target).isConst);
  script.repeatsLast = isMemory || isReference(result) || !isOwned;
}

const Script *completed(Planner &planner, Script script, const std::string &name,
                        const infer::StubBehaviour &behaviour) {
  const model::Function function = signatureOf(planner.program, script);
  for (const infer::StubOutput &output : behaviour.outputs) {
    const model::Parameter &parameter = function.parameters[output.parameter];
    const model::TypeId target = planner.type(parameter.type).target;
    // What a peripheral holds is given when it is read.
    if (planner.program.sources.front().isBareMetal && isRegisterBlock(planner.program, target))
      continue;
    script.slots.push_back({parameter.name, output.isArray ? nullptr : planner.recipeFor(target),
                            output.parameter, output.length.value_or(0),
                            !output.isArray && !isPlainData(planner.type(target)), output.count,
                            output.fixedLength, output.evidence});
  }
  script.countsBytes = behaviour.resultCountsBytes;
  script.allocatedSizes = behaviour.allocatedSizes;
  if (script.allocatedSizes.empty() && !infer::sharesWord(name, "free malloc realloc calloc"))
    script.shownName = model::unqualifiedName(name);
  addResult(planner, function, behaviour.resultMayBeNull, script);
  std::vector<model::Field> fields;
  for (const Script::Slot &slot : script.slots)
    fields.push_back({slot.name, slot.recipe ? slot.recipe->shape : contentShape(planner)});
  if (!fields.empty()) {
    script.name = "rbt_" + planner.uniqueName(name + "_stub");
    script.shape =
        planner.addSequence(fields.size() == 1 ? fields[0].shape : planner.addRecord(fields),
                            {.minLength = 1, .maxLength = Script::mostCalls});
  }
  return planner.plan.add(std::move(script));
}

/// `overridden` has what classes nearer the leaf declare, by name and number of parameters.
void addPureMethods(Planner &planner, const model::Type &type,
                    std::set<std::pair<std::string, std::size_t>> overridden,
                    std::vector<const Script *> &methods) {
  const auto nearer = overridden;
  for (const model::FunctionId id : type.methods) {
    const model::Function &method = planner.function(id);
    const std::pair key(model::unqualifiedName(method.name), method.parameters.size());
    if (method.isPure && method.kind == model::FunctionKind::Method && !nearer.contains(key))
      methods.push_back(scriptOfStub(planner, id));
    overridden.insert(key);
  }
  for (const model::TypeId base : type.bases)
    addPureMethods(planner, planner.type(base), overridden, methods);
}

} // namespace

const Script *scriptOfStub(Planner &planner, model::FunctionId function) {
  return completed(planner, {.function = function}, planner.function(function).name,
                   infer::behaviourOfStub(planner.facts, function));
}

RecipePtr callbackRecipe(Planner &planner, model::TypeId type, model::TypeId signature,
                         const std::string &given) {
  const std::string name = given.empty() ? "callback" : given;
  hold::Callback callback{"rbt_" + planner.uniqueName(name + "_callback")};
  callback.script = completed(planner, {.signature = signature}, name,
                              infer::behaviourOfCallback(planner.facts, signature, name));
  const model::ShapeId shape =
      callback.script->shape ? *callback.script->shape : planner.addRecord({});
  planner.scriptedShapes.insert(shape);
  return planner.addRecipe(type, shape, callback);
}

RecipePtr mockRecipe(Planner &planner, model::TypeId id) {
  const model::Type &type = planner.type(id);
  if (!type.isDefaultConstructible || type.inSystemHeader)
    throw Unsupported(
        fmt::format("{} is abstract, and has no default constructor for a stub to use; instrument "
                    "a file with a class that implements it",
                    type.name));
  std::vector<const Script *> methods;
  addPureMethods(planner, type, {}, methods);
  std::vector<model::Field> fields;
  for (const Script *method : methods)
    if (method->shape)
      fields.push_back({model::unqualifiedName(planner.function(*method->function).name) + "()",
                        *method->shape});
  const model::ShapeId shape = planner.addRecord(fields);
  planner.scriptedShapes.insert(shape);
  return planner.addRecipe(
      id, shape, hold::Mock{"rbt_" + planner.uniqueName("Stub_" + type.name), std::move(methods)});
}

} // namespace rbt::plan

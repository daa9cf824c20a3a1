
#include "Planner.h"
#include "rbt/infer/Objects.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringRef.h>

namespace rbt::plan {

model::ShapeId Planner::addShape(model::Shape shape) {
  shapes.push_back(std::move(shape));
  return shapes.size() - 1;
}

model::ShapeId Planner::addRecord(std::vector<model::Field> fields) {
  std::set<std::string> names;
  for (model::Field &field : fields)
    while (!names.insert(field.name).second)
      field.name += '\'';
  return addShape({.kind = model::ShapeKind::Record, .fields = std::move(fields)});
}

model::ShapeId Planner::addChoice(std::vector<model::Field> alternatives) {
  const model::ShapeId id = addRecord(std::move(alternatives));
  shapes[id].kind = model::ShapeKind::Choice;
  return id;
}

model::ShapeId Planner::addOptional(model::ShapeId present) {
  const model::ShapeId id = addChoice({{"nil", addRecord({})}, {"value", present}});
  shapes[id].isOptional = true;
  return id;
}

model::ShapeId Planner::addSequence(model::ShapeId element, model::Shape limits) {
  limits.kind = model::ShapeKind::Sequence;
  limits.element = element;
  return addShape(std::move(limits));
}

std::vector<model::FunctionId>
Planner::callsToBuild(const std::vector<model::Field> &fields) const {
  std::vector<model::FunctionId> called;
  for (const model::ShapeId shape : shapesUnder(fields))
    for (const auto &[_, function] : llvm::make_range(calls.equal_range(shape)))
      called.push_back(function);
  return called;
}

std::vector<model::ShapeId> Planner::shapesUnder(const std::vector<model::Field> &fields) const {
  llvm::SetVector<model::ShapeId> seen;
  for (const model::Field &field : fields)
    seen.insert(field.shape);
  for (std::size_t i = 0; i < seen.size(); ++i) {
    const model::Shape &shape = shapes[seen[i]];
    if (shape.kind == model::ShapeKind::Sequence)
      seen.insert(shape.element);
    for (const model::Field &field : shape.fields)
      seen.insert(field.shape);
  }
  return {seen.begin(), seen.end()};
}

model::Field Planner::choiceOf(const Call &call) const {
  return {model::unqualifiedName(function(call.function).name), call.shape};
}

model::ShapeId Planner::shapeOfOne(const std::vector<Producer> &producers) {
  std::vector<model::Field> choices;
  for (const Producer &producer : producers)
    choices.push_back(choiceOf(*producer.call));
  return choices.size() == 1 ? choices[0].shape : addChoice(std::move(choices));
}

model::ShapeId Planner::shapeOfHandle(const hold::Handle &handle) {
  const auto made = llvm::map_range(handle.producers, std::mem_fn(&Producer::call));
  const auto [known, isNew] =
      handleShapes.try_emplace({{made.begin(), made.end()}, handle.history});
  if (!isNew)
    return known->second;
  std::vector<model::Field> fields{{model::producerName, shapeOfOne(handle.producers)}};
  if (handle.history)
    fields.push_back({model::historyName, handle.history->shape});
  return known->second = addRecord(fields);
}

const Repetition *Planner::history(const std::vector<model::FunctionId> &functions,
                                   std::optional<model::TypeId> object) {
  // Units that share state share its history, so the plan grows in step with the functions.
  if (const auto known = histories.find({functions, object}); known != histories.end())
    return known->second;
  std::vector<const Call *> possible;
  bool isWhole = true;
  for (const model::FunctionId id : functions) {
    const bool takesHandle = object && function(id).kind == model::FunctionKind::Free;
    try {
      if (!infer::needsPartOfObject(facts, id))
        possible.push_back(
            setUpCall(id, takesHandle ? std::optional<std::size_t>(0) : std::nullopt));
    } catch (const Unsupported &) {
      isWhole = false;
    }
  }
  const Repetition *made = repetitionOf(possible, object);
  // A call that is still being planned may be possible later.
  if (isWhole)
    histories[{functions, object}] = made;
  return made;
}

const Repetition *Planner::repetitionOf(const std::vector<const Call *> &possible,
                                        std::optional<model::TypeId> object) {
  constexpr std::uint32_t longest = 48;
  const Repetition *&known = repetitions[{possible, object}];
  if (known || possible.empty())
    return known;
  Repetition made{.object = object};
  std::vector<model::Field> choices;
  for (const Call *call : possible) {
    made.choices.push_back({call});
    choices.push_back(choiceOf(*call));
  }
  made.shape = addSequence(addChoice(std::move(choices)), {.maxLength = longest});
  return known = plan.add(std::move(made));
}

std::string Planner::uniqueName(std::string_view hint) {
  std::string name = model::identifierFrom(hint);
  while (!names.insert(name).second)
    name = fmt::format("{}_{}", model::identifierFrom(hint), names.size() + name.size());
  return name;
}

Unsupported unbuildable(const model::Type &type) {
  return Unsupported{fmt::format(
      "no value of type {} can be made; test it through a function that makes one and calls it",
      type.spelling.empty() ? "(unnamed)" : llvm::StringRef(type.spelling).rtrim().str())};
}

std::string shown(const model::Type &type) {
  return type.spelling.empty() ? type.name : llvm::StringRef(type.spelling).rtrim().str();
}

} // namespace rbt::plan

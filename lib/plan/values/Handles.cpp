
#include "Handles.h"
#include "rbt/infer/Objects.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace rbt::plan {
namespace {

/// The file that has this very type for a parameter. Each file has types of its own.
std::optional<model::SourceId> fileThatTakes(const Planner &planner, model::TypeId pointer) {
  for (const model::Function &function : planner.program.functions)
    for (const model::Parameter &parameter : function.parameters)
      if (planner.type(parameter.type).unqualified == pointer)
        return function.source;
  return std::nullopt;
}

} // namespace

RecipePtr handleRecipe(Planner &planner, model::TypeId pointer, HandleAge age) {
  const bool isUsed = age == HandleAge::Used;
  const model::TypeId recordId = planner.type(pointer).target;
  const model::Type &record = planner.type(recordId);
  if (record.kind != model::TypeKind::Record || record.inSystemHeader || !record.isAggregate)
    return nullptr;
  const infer::LifeCycle &life = infer::lifeCycleOf(planner.facts, recordId);
  if (isNode(planner.program, record) && !life.isLinkedByLibrary)
    return nullptr;

  const auto sourceOf = [&](const infer::Role &role) {
    return planner.function(role.function).source;
  };
  std::map<model::SourceId, std::vector<model::FunctionId>> mutators;
  for (const infer::Role &mutator : life.mutators)
    if (isUsed)
      mutators[sourceOf(mutator)].push_back(mutator.function);
  std::vector<infer::Producer> producers = life.producers;
  std::erase_if(producers, [&](const infer::Producer &producer) {
    return producer.making == model::Making::Initialises && !life.isFragile && isUsed;
  });
  // The record's home is the file that does most with it.
  std::ranges::sort(producers, std::greater(), [&](const infer::Producer &producer) {
    return std::pair(mutators[sourceOf(producer)].size(), ~producer.function);
  });

  hold::Handle handle{.storage = life.isFreed ? Storage::Heap : Storage::Test};
  std::optional<std::string> obstacle;
  for (const infer::Producer &producer : producers) {
    if (!handle.producers.empty() && sourceOf(producer) != handle.source)
      continue;
    try {
      handle.producers.push_back({planner.setUpCall(producer.function, producer.parameter),
                                  producer.making, producer.failure, false, producer.evidence});
      handle.source = sourceOf(producer);
      handle.record = producer.record;
    } catch (const Unsupported &reason) {
      obstacle = reason.what();
    }
  }
  if (handle.producers.empty() && obstacle && life.isFragile)
    throw Unsupported(*obstacle);
  if (handle.producers.empty() || (isUsed && mutators[handle.source].empty() && !life.isFragile))
    return nullptr;

  handle.history = planner.history(mutators[handle.source], handle.record);
  if (const model::SourceId user = fileThatTakes(planner, pointer).value_or(handle.source);
      user != handle.source)
    handle.nearby = planner.history(mutators[user], record.unqualified);
  std::vector<model::Field> fields{{"made with", planner.shapeOfOne(handle.producers)}};
  for (const Repetition *history : {handle.history, handle.nearby})
    if (history)
      fields.push_back({fields.size() == 1 ? "then" : "and then", history->shape});
  return planner.addRecipe(pointer, planner.addRecord(fields), std::move(handle));
}

RecipePtr releasedRecipe(Planner &planner, RecipePtr handle) {
  const std::optional<infer::Role> &destroyer =
      infer::lifeCycleOf(planner.facts, planner.type(handle->type).target).destroyer;
  if (!destroyer)
    return handle;
  planner.noteCall(handle->shape, destroyer->function);
  return planner.addRecipe(handle->type, handle->shape,
                           hold::Released{handle, destroyer->function, destroyer->evidence});
}

} // namespace rbt::plan

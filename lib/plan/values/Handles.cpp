
#include "Handles.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace rbt::plan {
namespace {

/// The record's home is the file that does most with it, and its producers come first.
void sortByHome(const Planner &planner, const infer::LifeCycle &life,
                std::vector<infer::Producer> &producers) {
  std::map<model::SourceId, unsigned> mutators;
  for (const infer::Role &mutator : life.mutators)
    ++mutators[planner.function(mutator.function).source];
  std::ranges::sort(producers, std::greater(), [&](const infer::Producer &producer) {
    return std::tuple(!producer.takesAnother, mutators[planner.function(producer.function).source],
                      ~producer.function);
  });
}

/// Gives the last reason why one of them cannot be called.
std::optional<std::string> addProducers(Planner &planner,
                                        const std::vector<infer::Producer> &producers,
                                        hold::Handle &handle) {
  std::optional<std::string> obstacle;
  for (const infer::Producer &producer : producers) {
    try {
      handle.producers.push_back({planner.setUpCall(producer.function, producer.parameter),
                                  producer.making, producer.failure, producer.isLent,
                                  producer.evidence, producer.record});
    } catch (const Unsupported &reason) {
      obstacle = reason.what();
    }
  }
  return obstacle;
}

RecipePtr recipeOf(Planner &planner, model::TypeId pointer, hold::Handle handle) {
  const model::ShapeId shape = planner.shapeOfHandle(handle);
  return planner.addRecipe(pointer, shape, std::move(handle));
}

} // namespace

RecipePtr handleRecipe(Planner &planner, model::TypeId pointer, HandleAge age,
                       std::optional<model::TypeId> read) {
  const bool isUsed = age >= HandleAge::Used;
  const model::TypeId recordId = planner.type(pointer).target;
  const model::Type &record = planner.type(recordId);
  if (record.kind != model::TypeKind::Record || record.inSystemHeader || !record.isAggregate)
    return nullptr;
  const infer::LifeCycle &life = infer::lifeCycleOf(planner.facts, recordId);
  if (isNode(planner.program, record) && !life.isLinkedByLibrary && !life.isOnlyMadeByLibrary &&
      !life.isOnlyLent)
    return nullptr;

  std::vector<infer::Producer> producers = life.producers;
  std::erase_if(producers, [&](const infer::Producer &producer) {
    return (producer.making == model::Making::Initialises && !life.isFragile && isUsed) ||
           (producer.takesAnother && !isUsed) ||
           (producer.isLent && age != HandleAge::UsedOrLent && !life.isOnlyLent);
  });
  sortByHome(planner, life, producers);
  if (producers.empty() || producers.front().takesAnother)
    return nullptr;
  hold::Handle handle{.storage = life.isFreed ? Storage::Heap : Storage::Test};
  const std::optional<std::string> obstacle = addProducers(planner, producers, handle);
  if (handle.producers.empty() && obstacle && life.isFragile)
    throw Unsupported(*obstacle);
  if (handle.producers.empty() || (isUsed && life.mutators.empty() && !life.isFragile))
    return nullptr;

  std::vector<model::FunctionId> mutators;
  for (const infer::Role &mutator : life.mutators)
    if (const auto other = read ? infer::recordReadBy(planner.facts, mutator.function) : read;
        isUsed && (!other || isSameRecord(planner.type(*other), planner.type(*read))))
      mutators.push_back(mutator.function);
  handle.history = planner.history(mutators, handle.producers.front().record);
  return recipeOf(planner, pointer, std::move(handle));
}

RecipePtr positionRecipe(Planner &planner, model::TypeId pointer,
                         const std::vector<infer::Producer> &givers) {
  hold::Handle handle;
  addProducers(planner, givers, handle);
  return handle.producers.empty() ? nullptr : recipeOf(planner, pointer, std::move(handle));
}

std::optional<Destroyer> destroyerOf(Planner &planner, model::TypeId pointer) {
  const std::optional<infer::Role> &destroyer =
      infer::lifeCycleOf(planner.facts, planner.type(pointer).target).destroyer;
  if (!destroyer)
    return std::nullopt;
  return Destroyer{destroyer->function, destroyer->evidence};
}

RecipePtr releasedRecipe(Planner &planner, RecipePtr recipe) {
  hold::Handle handle = std::get<hold::Handle>(recipe->how);
  handle.destroyer = destroyerOf(planner, recipe->type);
  if (!handle.destroyer)
    return recipe;
  planner.noteCall(recipe->shape, handle.destroyer->function);
  return planner.addRecipe(recipe->type, recipe->shape, std::move(handle));
}

} // namespace rbt::plan


#include "Inputs.h"
#include "Objects.h"
#include "rbt/infer/Parameters.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

using model::Role;

/// How many elements apart two arrays that overlap may start.
constexpr std::int64_t farthestOverlap = 32;

class MemoryPlanner {
public:
  MemoryPlanner(Planner &planner, const spec::Process &process)
      : planner(planner), blocks(planner, process), any(planner, blocks, Domain::Any),
        valid(planner, blocks, Domain::InsidePre) {}

  PlannedMemory plan() {
    for (const auto &[index, parameter] : llvm::enumerate(blocks.function.parameters)) {
      try {
        addParameter(index);
      } catch (const Unsupported &reason) {
        throw Unsupported(fmt::format("parameter '{}' of {}: {}", parameter.name,
                                      blocks.function.name, reason.what()));
      }
    }
    for (const model::GlobalId id : blocks.process.memory.globals)
      addGlobal(id);
    addOverlap();
    for (const Block &block : blocks.all)
      if (block.kind == Block::Kind::Inside)
        addInside(block);
    result.inputs.blocks = blocks.all;
    return std::move(result);
  }

private:
  void add(model::Field field, model::ShapeId validShape) {
    result.fields.push_back(std::move(field));
    result.validShapes.push_back(validShape);
  }

  void addObject(const spec::Lvalue &root, const Hints &hints, model::Field field) {
    const RecipePtr recipe = any.recipeOf(root, hints);
    field.shape = recipe->shape;
    add(std::move(field), valid.recipeOf(root, hints)->shape);
    result.inputs.objects.push_back({root, recipe});
  }

  void addParameter(std::size_t index) {
    const model::Parameter &parameter = blocks.function.parameters[index];
    const spec::Lvalue object = blocks.parameter(index);
    if (llvm::is_contained(blocks.process.memory.handles, index)) {
      const bool isOnlyLent =
          infer::parametersOf(planner.facts, *blocks.process.function)[index].isOnlyLent;
      const RecipePtr recipe =
          planner.recipeFor(object.type, {parameter.name, parameter.use, true, isOnlyLent});
      add({parameter.name, recipe->shape, Role::Parameter, static_cast<std::uint32_t>(index)},
          recipe->shape);
      return result.inputs.objects.push_back({object, recipe});
    }
    const Block *block = blocks.behind(object);
    if (blocks.measuredBy(object) || (block && block->kind == Block::Kind::Inside))
      return;
    const bool hasLength =
        block && (block->kind == Block::Kind::Measured || block->kind == Block::Kind::Matched) &&
        isScalar(planner.type(block->limit->type));
    addObject(object, {parameter.name, parameter.use, true},
              {parameter.name, 0, Role::Parameter, static_cast<std::uint32_t>(index),
               hasLength ? blocks.function.parameters[*block->limit->parameter].name : ""});
  }

  void addGlobal(model::GlobalId id) {
    const model::Global &global = planner.program.globals[id];
    const model::Type &type = planner.type(global.type);
    if (type.bytes > Frame::mostBytes)
      throw Unsupported(fmt::format("its contract speaks of {}, which is larger than the {} bytes "
                                    "that a variable under a contract may have",
                                    global.name, Frame::mostBytes));
    if (type.isConst ||
        (type.kind == model::TypeKind::Array && planner.type(type.target).isConst) ||
        global.inSystemHeader)
      return;
    addObject({std::nullopt, id, {}, global.type}, {global.name, global.use},
              {global.name, 0, Role::Global, id});
  }

  void addOverlap() {
    result.inputs.overlaps = blocks.mayOverlap();
    std::vector<model::Field> choices;
    for (const auto &[first, second] : result.inputs.overlaps) {
      const Block &one = *blocks.behind(blocks.parameter(first)),
                  &other = *blocks.behind(blocks.parameter(second));
      model::Shape offset = model::integerShape(32, true);
      offset.least = other.kind == Block::Kind::Single ? 0 : -farthestOverlap;
      offset.greatest = one.kind == Block::Kind::Single ? 0 : farthestOverlap;
      choices.push_back({other.name + " - " + one.name, planner.addShape(offset)});
    }
    if (choices.empty())
      return;
    const bool isOnly = choices.size() == 1;
    const model::ShapeId shape =
        planner.addOptional(isOnly ? choices[0].shape : planner.addChoice(choices));
    add({isOnly ? choices[0].name : "overlap", shape}, shape);
  }

  void addInside(const Block &block) {
    const Block *outer = blocks.behind(blocks.parameter(*block.within));
    if (!outer)
      throw Unsupported(block.name + " points into something that is no array");
    model::Shape position = model::integerShape(32, false);
    position.greatest = model::unboundedLength;
    const model::ShapeId shape = planner.addShape(position);
    add({block.name + " - " + outer->name, shape}, shape);
  }

  Planner &planner;
  const Blocks blocks;
  Objects any, valid;
  PlannedMemory result;
};

} // namespace

PlannedMemory planMemory(Planner &planner, const spec::Process &process) {
  return MemoryPlanner(planner, process).plan();
}

Frame frameOf(const Planner &planner, const spec::Process &process) {
  Frame frame;
  if (spec::isTrue(*process.memory.frame))
    return frame;
  std::set<model::GlobalId> seen(process.memory.globals.begin(), process.memory.globals.end());
  std::uint64_t room = Frame::mostBytes;
  for (const model::FunctionId id : planner.facts.reachedFrom({*process.function})) {
    const model::Function &reached = planner.function(id);
    if (reached.hasMutableStaticLocals && !reached.inSystemHeader)
      frame.ownersOfStaticLocals.push_back(id);
    for (const model::GlobalId written : reached.writtenGlobals) {
      const model::Global &global = planner.program.globals[written];
      const model::Type &type = planner.type(global.type);
      if (!seen.insert(written).second || global.inSystemHeader || type.isConst)
        continue;
      if (type.bytes == 0 || type.bytes > room) {
        frame.unwatched.push_back(written);
      } else {
        frame.globals.push_back(written);
        room -= type.bytes;
      }
    }
  }
  return frame;
}

} // namespace rbt::plan


#include "Blocks.h"
#include "../values/Pointers.h"
#include "rbt/infer/Parameters.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {

using model::TypeKind;
using spec::Lvalue;

/// The longest buffer of a fixed size whose elements are all inputs.
constexpr spec::Integer longestFixed = 64;

static const model::Member &memberNamed(const model::Type &record, const std::string &name) {
  return *llvm::find_if(record.members,
                        [&](const model::Member &member) { return member.name == name; });
}

/// Streams, handles and classes come from the functions that make them.
static bool isPlainMemory(const model::Type &element) {
  return element.kind == TypeKind::Void ||
         (element.isComplete && isPlainData(element) && element.name != "_IO_FILE");
}

Blocks::Blocks(Planner &planner, const spec::Process &process)
    : process(process), function(planner.function(*process.function)), planner(planner) {
  for (const spec::Footprint &footprint : process.memory.footprints) {
    const model::Type &element = planner.type(planner.type(footprint.pointer.type).target);
    Block block{footprint};
    describe(block);
    if (!block.count && !block.isString && !block.within && block.pointer.steps.empty() &&
        block.pointer.parameter)
      sizeFromCode(block);
    if (isPlainMemory(element) && (block.count || block.limit || element.kind != TypeKind::Void))
      all.push_back(std::move(block));
  }
  // Of several with one length, an ordered one is built exactly.
  for (const bool isOrdered : {true, false})
    for (Block &block : all)
      if ((block.arrangement.order != model::Order::None) == isOrdered && canMeasure(block))
        block.kind = Block::Kind::Measured;
  std::vector<Lvalue> ends;
  for (Block &block : all)
    if (block.kind == Block::Kind::Measured)
      ends.push_back(*block.limit);
    else if (canMatch(block))
      block.kind = Block::Kind::Matched;
  std::erase_if(all, [&](const Block &block) { return llvm::is_contained(ends, block.pointer); });
}

void Blocks::describe(Block &block) const {
  const Lvalue &pointer = block.pointer;
  block.name = pointer.parameter ? function.parameters[*pointer.parameter].name
                                 : planner.program.globals[pointer.global].name;
  block.use = pointer.parameter ? function.parameters[*pointer.parameter].use
                                : planner.program.globals[pointer.global].use;
  model::TypeId type = rootType(planner.program, function, pointer);
  for (const std::string &step : pointer.steps) {
    const bool isMember = planner.type(type).kind == TypeKind::Record;
    block.use = isMember ? memberNamed(planner.type(type), step).use : model::PointerUse{};
    if (isMember && block.name.ends_with("[]"))
      block.name.replace(block.name.size() - 2, 2, "->" + step);
    else
      block.name += isMember ? "." + step : "[]";
    type = afterStep(planner.program, type, step);
  }
  const model::Type &element = planner.type(planner.type(pointer.type).target);
  const spec::Integer fixed =
      block.count && block.count->op == spec::Op::Literal ? block.count->integer : -1;
  block.elementBytes = std::max<std::uint64_t>(element.bytes, 1);
  block.storage = storageFor(planner, pointer.type,
                             {block.name, block.use, pointer.parameter && pointer.steps.empty()});
  block.isNullable = block.mayBeNull || block.use.comparedWithNull;
  block.isString |= block.use.asString && isText(element) && (!block.count || fixed == 1);
  if (block.isString && fixed == 1)
    block.count = nullptr;
  if (block.within)
    block.kind = Block::Kind::Inside;
  else if (!block.count)
    block.kind = block.isString || block.use.indexed || block.use.leastLength > 1 || isText(element)
                     ? Block::Kind::Open
                     : Block::Kind::Single;
  else if (fixed < 0 || fixed > longestFixed || block.isString)
    block.kind = Block::Kind::Resized;
  else
    block.kind = fixed == 1 ? Block::Kind::Single : Block::Kind::Fixed;
}

void Blocks::sizeFromCode(Block &block) const {
  const infer::Extent extent =
      infer::parametersOf(planner.facts, *process.function)[*block.pointer.parameter].extent;
  if (extent.end) {
    block.limit = parameter(*extent.end);
  } else if (extent.length &&
             planner.type(function.parameters[*extent.length].type).kind == TypeKind::Integer) {
    block.limit = parameter(*extent.length);
    block.count = spec::makeVariable(*process.inputs[*extent.length]);
    block.kind = Block::Kind::Resized;
  }
}

/// A length that is a sequence's is never negative, so one that the code tests for that is free.
bool Blocks::isTriedNegative(const Lvalue &length) const {
  return planner.type(length.type).isSigned &&
         function.parameters[*length.parameter].number.testedNegative;
}

bool Blocks::canMeasure(const Block &block) const {
  if (!block.limit || block.isString || measuredBy(*block.limit) || measuredBy(block.pointer))
    return false;
  const Lvalue &pointer = block.pointer, &limit = *block.limit;
  if (pointer.steps.empty() || limit.steps.empty())
    return pointer.parameter && limit.parameter && pointer.steps == limit.steps &&
           planner.type(function.parameters[*pointer.parameter].type).kind == TypeKind::Pointer &&
           !isReference(planner.type(function.parameters[*limit.parameter].type)) &&
           (planner.type(limit.type).kind == TypeKind::Pointer ||
            (!block.mayBeNull && !isTriedNegative(limit)));
  Lvalue sibling = pointer;
  sibling.steps.back() = limit.steps.back();
  return sibling == limit && !block.isNullable && limit.steps.back() != pointer.steps.back();
}

bool Blocks::canMatch(const Block &block) const {
  const auto isPlainParameter = [](const Block *one) {
    return one && one->pointer.parameter && one->pointer.steps.empty() && !one->isNullable &&
           !one->isString && one->arrangement.uniqueness == model::Uniqueness::None;
  };
  return block.limit && isScalar(planner.type(block.limit->type)) && isPlainParameter(&block) &&
         isPlainParameter(measuredBy(*block.limit));
}

const Block *Blocks::behind(const Lvalue &pointer) const {
  const auto found = std::ranges::find(all, pointer, &Block::pointer);
  return found == all.end() ? nullptr : &*found;
}

const Block *Blocks::measuredBy(const Lvalue &limit) const {
  const auto found = llvm::find_if(all, [&](const Block &block) {
    return block.kind == Block::Kind::Measured && block.limit == limit;
  });
  return found == all.end() ? nullptr : &*found;
}

Lvalue Blocks::parameter(std::size_t index) const {
  return {index, 0, {}, valueType(planner.program, function.parameters[index].type)};
}

std::vector<MemoryInputs::Overlap> Blocks::mayOverlap() const {
  const auto elementOf = [&](std::size_t index) -> const model::Type * {
    const Block *block = behind(parameter(index));
    const model::Parameter &declared = function.parameters[index];
    if (!block || block->kind == Block::Kind::Inside || declared.isRestrict || declared.use.freed)
      return nullptr;
    return &planner.type(planner.type(block->pointer.type).target);
  };
  std::vector<MemoryInputs::Overlap> pairs;
  for (std::size_t second = 0; second < function.parameters.size(); ++second)
    for (std::size_t first = 0; first < second; ++first) {
      const model::Type *one = elementOf(first), *other = elementOf(second);
      if (one && other && one->kind == other->kind && one->bytes == other->bytes &&
          one->isSigned == other->isSigned && one->name == other->name &&
          (one->kind != TypeKind::Pointer || one->unqualified == other->unqualified) &&
          !llvm::is_contained(process.memory.separated, std::pair(first, second)))
        pairs.push_back({first, second});
    }
  return pairs;
}

} // namespace rbt::plan


#include "Objects.h"
#include "rbt/spec/Constants.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace rbt::plan {
namespace {

using model::TypeKind;
using spec::Lvalue;

/// Zeroed elements behind a pointer whose size neither the contract nor the code tells.
constexpr std::uint32_t spareElements = 256;

model::Shape narrowed(model::Shape shape, const spec::Interval &interval) {
  const spec::Integer least =
      std::max(spec::numberOf(shape, shape.least), interval.least.value_or(INT64_MIN));
  const spec::Integer greatest =
      std::min(spec::numberOf(shape, shape.greatest), interval.greatest.value_or(UINT64_MAX));
  // The shape of a plain char is unsigned, so only bounds within ASCII mean the same to it.
  const bool isAscii = shape.kind == model::ShapeKind::Character && interval.least >= 0;
  if (least <= greatest && (shape.kind == model::ShapeKind::Integer || isAscii)) {
    shape.least = static_cast<model::Word>(least);
    shape.greatest = static_cast<model::Word>(greatest);
  }
  return shape;
}

} // namespace

spec::Interval Objects::intervalOf(const Lvalue &object, bool isOnlyOne) const {
  for (const auto &[bounded, interval] : blocks.process.memory.intervals)
    if (bounded == object && isOnlyOne)
      return interval;
  return {};
}

bool Objects::isSpokenOfInside(const Lvalue &object) const {
  const auto isInside = [&](Lvalue part) {
    if (part.steps.size() <= object.steps.size())
      return false;
    part.steps.resize(object.steps.size());
    return part == object;
  };
  return llvm::any_of(blocks.all, [&](const Block &block) { return isInside(block.pointer); }) ||
         llvm::any_of(llvm::make_first_range(blocks.process.memory.intervals), isInside);
}

RecipePtr Objects::recipeOf(const Lvalue &object, const Hints &hints, bool isOnlyOne) {
  const model::Type &type = planner.type(object.type);
  if (const Block *block = blocks.behind(object))
    return pointerOf(*block, isOnlyOne);
  if (isScalar(type) || type.kind == TypeKind::Void) {
    const spec::Interval interval = intervalOf(object, isOnlyOne);
    // Solvers read a parameter by its shape, and that of a character is never negative.
    const bool mayBeNegative =
        isText(type) && type.isSigned && object.steps.empty() && interval.least.value_or(-1) < 0;
    const model::Shape shape = mayBeNegative ? model::integerShape(8, true) : scalarShape(type);
    return scalarRecipe(planner, object.type,
                        domain == Domain::InsidePre ? narrowed(shape, interval) : shape);
  }
  if (type.kind == TypeKind::Array && isSpokenOfInside(object))
    return sequenceRecipe(planner, object.type,
                          recipeOf(object.then("[]", type.target), {}, false));
  if (type.kind == TypeKind::Record && type.isAggregate && type.bases.empty() &&
      isSpokenOfInside(object))
    return recordOf(object, isOnlyOne);
  return planner.recipeFor(object.type, hints);
}

RecipePtr Objects::recordOf(const Lvalue &object, bool isOnlyOne) {
  std::vector<MemberRecipe> members;
  for (const model::Member &member : planner.type(object.type).members) {
    const Lvalue part = object.then(member.name, member.type);
    const model::Type &type = planner.type(member.type);
    const Block *block = blocks.behind(part);
    if (blocks.measuredBy(part) || (member.bitWidth && member.name.empty()))
      continue;
    MemberRecipe &made =
        members.emplace_back(MemberRecipe{.name = member.name.empty() ? "(anonymous)" : member.name,
                                          .member = member.name,
                                          .isConst = type.isConst && !member.bitWidth});
    if (block && block->kind == Block::Kind::Measured) {
      made.recipe = bufferOf(*block, isOnlyOne);
      const bool isEnd = planner.type(block->limit->type).kind == TypeKind::Pointer;
      made.evidence = {model::Rank::Contract, "the contract says so", blocks.process.place};
      (isEnd ? made.endMember : made.lengthMember) = block->limit->steps.back();
    } else {
      made.recipe = member.bitWidth
                        ? scalarRecipe(planner, member.type, scalarShape(type, member.bitWidth))
                        : recipeOf(part, {member.name, member.use}, isOnlyOne);
    }
  }
  return structRecipe(planner, object.type, std::move(members));
}

RecipePtr Objects::pointerOf(const Block &block, bool isOnlyOne) {
  const model::TypeId type = block.pointer.type;
  RecipePtr present = nullptr;
  if (block.kind == Block::Kind::Single) {
    const RecipePtr pointee =
        recipeOf(block.pointer.then("*", planner.type(type).target), {}, isOnlyOne);
    present =
        planner.addRecipe(type, pointee->shape, hold::Pointer{pointee, block.storage, block.name});
  } else {
    present = bufferOf(block, isOnlyOne);
  }
  return block.isNullable ? optionalRecipe(planner, type, present) : present;
}

RecipePtr Objects::elementOf(const Block &block) {
  const model::TypeId id = planner.type(block.pointer.type).target;
  const model::Type &element = planner.type(id);
  if (block.isString || (block.kind == Block::Kind::Open && isText(element)))
    return stringCharacterRecipe(planner, id);
  if (!isScalar(element))
    return recipeOf(block.pointer.then("*", id), {}, false);
  const bool isOrderedBySign = isText(element) && block.arrangement.order != model::Order::None;
  const model::Shape shape =
      isOrderedBySign ? model::integerShape(8, element.isSigned) : scalarShape(element);
  return scalarRecipe(planner, id,
                      domain == Domain::InsidePre ? narrowed(shape, block.elements) : shape);
}

SequenceLimits Objects::limitsOf(const Block &block, bool isOnlyOne) const {
  SequenceLimits limits = domain == Domain::InsidePre ? block.arrangement : SequenceLimits{};
  const auto lengthOf = [&](spec::Integer wanted) {
    return std::clamp<spec::Integer>(wanted, 0, limits.maxLength);
  };
  if (block.kind == Block::Kind::Fixed) {
    limits.minLength = limits.maxLength = block.count->integer;
  } else if (block.kind == Block::Kind::Resized) {
    limits.minLength = !block.isString;
    if (block.count->op == spec::Op::Literal)
      limits.maxLength =
          std::max<spec::Integer>(lengthOf(block.count->integer - block.isString), 1);
  } else if (block.kind == Block::Kind::Open && !block.isString) {
    limits.maxLength = spareElements;
  } else if (block.limit && isScalar(planner.type(block.limit->type))) {
    const spec::Interval interval =
        domain == Domain::InsidePre ? intervalOf(*block.limit, isOnlyOne) : spec::Interval{};
    limits.maxLength = lengthOf(scalarShape(planner.type(block.limit->type)).greatest);
    limits.maxLength = lengthOf(interval.greatest.value_or(limits.maxLength));
    limits.minLength = lengthOf(interval.least.value_or(0));
  }
  return limits;
}

RecipePtr Objects::bufferOf(const Block &block, bool isOnlyOne) {
  const bool isReadAsString = block.isString && (block.count || !block.use.written);
  const std::uint32_t zeroes = isReadAsString ? 1
                               : block.kind == Block::Kind::Open
                                   ? std::max<std::uint64_t>(spareElements, block.use.leastLength)
                                   : 0;
  // The elements of one that is resized are only copied from.
  const Storage storage = block.kind == Block::Kind::Resized ? Storage::Test : block.storage;
  return bufferRecipe(planner, block.pointer.type,
                      {.element = elementOf(block),
                       .storage = storage,
                       .zeroesAfter = zeroes,
                       .viewedAs = block.name},
                      limitsOf(block, isOnlyOne));
}

} // namespace rbt::plan

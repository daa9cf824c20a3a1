// Plans the buffers that a function takes by address, to step through them or to replace them.
#include "ArgumentPlanner.h"
#include "Catalogue.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {

/// The end of `(&at, end)`, or the length and capacity of `(&data, &length, &capacity)`.
std::vector<std::size_t> ArgumentPlanner::measuresOfCursor(std::size_t i) const {
  const auto isFree = [&](std::size_t next) {
    return next < parameters.size() && !planned.contains(next);
  };
  if (isFree(i + 1) && typeOf(i + 1).kind == model::TypeKind::Pointer &&
      pointeeOf(i + 1).bytes == context.type(pointeeOf(i).target).bytes &&
      pointeeOf(i + 1).kind == context.type(pointeeOf(i).target).kind &&
      suggests(parameters[i + 1].name, infer::Meaning::RangeEnd))
    return {i + 1};
  std::vector<std::size_t> counts;
  const bool isChanged = isReference(typeOf(i)) ? !pointeeOf(i).isConst : parameters[i].use.written;
  for (std::size_t next = i + 1; isChanged && isFree(next) && counts.size() < 2; ++next) {
    const model::Parameter &count = parameters[next];
    const bool isByValue = typeOf(next).kind == model::TypeKind::Integer;
    const bool isByAddress =
        (isReference(typeOf(next)) || (count.use.read && !count.use.indexed)) &&
        pointeeOf(next).kind == model::TypeKind::Integer;
    const bool isCount = suggests(count.name, infer::Meaning::Length) ||
                         suggests(count.name, infer::Meaning::Capacity) ||
                         infer::sharesWord(count.name, "left remaining available");
    if (!isCount || !(isByAddress || (isByValue && counts.empty())))
      break;
    counts.push_back(next);
    if (isByValue)
      break;
  }
  return counts;
}

void ArgumentPlanner::planCursor(std::size_t i) {
  const model::PointerUse &use = parameters[i].use;
  const bool isByAddress = typeOf(i).kind == model::TypeKind::LvalueReference ||
                           (use.read && !use.indexed && !use.escapes && use.leastLength < 2);
  if (!isByAddress || pointeeOf(i).kind != model::TypeKind::Pointer)
    return;
  const model::Type &element = context.type(pointeeOf(i).target);
  const std::vector<std::size_t> measures = measuresOfCursor(i);
  if (!isScalar(element) || measures.empty())
    return;
  const bool hasEnd = suggests(parameters[measures[0]].name, infer::Meaning::RangeEnd);
  const bool isOwned = !hasEnd && !element.isConst && context.catalogue().programReleases();
  SequenceLimits limits;
  for (const std::size_t measure : measures)
    if (!hasEnd)
      limits.maxLength = std::min<model::Word>(
          limits.maxLength,
          scalarShape(isScalar(typeOf(measure)) ? typeOf(measure) : pointeeOf(measure)).greatest -
              1);
  const auto recipe = measuredRecipe(
      context, pointeeOf(i).unqualified,
      {.use = {.freed = isOwned, .asString = !hasEnd && isText(element)}, .isParameter = true},
      limits);
  addInput(i, recipe->shape, hasEnd ? "" : parameters[measures[0]].name);
  planned.insert(measures.begin(), measures.end());
  result.anyBuffer = true;
  addStep(i, [=, &all = parameters](Code &code, Datum &record, Built &built) {
    const auto buffer = recipe->defineBuffer(code, "elements", record.next());
    built.expressions[i] = defineHolder(code, all[i], true, buffer.pointer);
    for (const std::size_t measure : measures)
      built.expressions[measure] =
          defineHolder(code, all[measure], !hasEnd && !isScalar(code.type(all[measure].type)),
                       hasEnd ? buffer.pointer + " + " + buffer.length : buffer.length);
  });
  for (const std::size_t measure : measures)
    if (!hasEnd && parameters[measure].use.written)
      observePointee(measure);
}

} // namespace rbt::emit

// Plans the pointer parameters that other parameters measure.
#include "ArgumentPlanner.h"
#include "Catalogue.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

using model::TypeKind;

/// The greatest index, and the greatest side of a table, that is tried.
constexpr model::Word greatestIndex = 255;
constexpr model::Word greatestSide = 16;
constexpr model::Word greatestSpare = 64;
constexpr std::uint32_t elementsPerCell = 4;
/// How many elements of output one of input can become, as when bytes are escaped.
constexpr std::uint32_t greatestGrowth = 8;

BufferRecipe::Buffer defineNullable(Code &code, const BufferRecipe &recipe, const std::string &hint,
                                    Datum datum, const BufferRecipe::Room &room) {
  if (datum.value() && datum.value()->word)
    return recipe.defineBuffer(code, hint, Datum(datum.value()->items[0]), room);
  BufferRecipe::Buffer buffer{defineEmpty(code, recipe.type, hint), "0"};
  if (datum.value())
    return buffer;
  buffer.length = code.fresh("length");
  code.line("__SIZE_TYPE__ {} = 0;", buffer.length);
  code.block("if (*rbt_input++)", [&] {
    const auto present = recipe.defineBuffer(code, hint, {}, room);
    code.line("{} = {};", buffer.pointer, present.pointer);
    code.line("{} = {};", buffer.length, present.length);
  });
  return buffer;
}

std::string defineMeasure(Code &code, const model::Parameter &parameter,
                          const BufferRecipe::Buffer &buffer, bool isLength) {
  return defineHolder(code, parameter,
                      isLength && code.type(parameter.type).kind == TypeKind::Pointer,
                      isLength ? buffer.length : buffer.pointer + " + " + buffer.length);
}

} // namespace

bool ArgumentPlanner::isBuffer(std::size_t i) const {
  const Extent &extent = extents[i];
  const auto isFree = [&](std::optional<std::size_t> other) {
    return other && !bound.contains(*other);
  };
  return isFree(extent.length) || isFree(extent.end) ||
         (!extent.sources.empty() && llvm::all_of(extent.sources, isFree)) ||
         (!extent.length && !extent.factors.empty() && llvm::all_of(extent.factors, isFree));
}

bool ArgumentPlanner::isOutput(std::size_t i) const {
  const model::PointerUse &use = parameters[i].use;
  if (!extents[i].sources.empty() || extents[i].capacity)
    return !extents[i].capacity;
  return use.written && !use.read && !use.escapes && !use.freed && !pointeeOf(i).isConst &&
         !extents[i].end &&
         (!extents[i].length || typeOf(*extents[i].length).kind == TypeKind::Integer);
}

/// Two iterators of a vector or a string are the ends of one array.
void ArgumentPlanner::planIterators(std::size_t i) {
  const model::TypeId iterator = valueType(context.program, parameters[i].type);
  const model::Type &type = context.type(iterator);
  if (!isArrayIterator(type) || i + 1 == parameters.size() ||
      !isSameRecord(type, context.type(valueType(context.program, parameters[i + 1].type))))
    return;
  const auto recipe = measuredRecipe(context, type.members[0].type, {.isParameter = true}, {});
  addInput(i, recipe->shape);
  planned.insert(i + 1);
  addStep(i, [=, &all = parameters](Code &code, Datum &record, Built &built) {
    const auto buffer = recipe->defineBuffer(code, "elements", record.next());
    for (const std::size_t end : {i, i + 1}) {
      built.expressions[end] = code.fresh(all[end].name);
      code.line("{}({} + {});", code.declare(iterator, built.expressions[end]), buffer.pointer,
                end == i ? "0" : buffer.length);
    }
  });
}

void ArgumentPlanner::planFactors(std::size_t i) {
  const Extent &extent = extents[i];
  for (const std::size_t factor : extent.factors) {
    const bool isLength =
        llvm::any_of(extents, [&](const Extent &other) { return other.length == factor; });
    const bool isSide =
        extent.factors.size() > 1 || multiplies(i, factor) || isColumnCount(i, factor);
    if (isBuffer(i) && !planned.contains(factor) && !isLength &&
        (!extent.length || multiplies(i, factor) || isColumnCount(i, factor) ||
         !isCheckedAgainstLength(factor)))
      planValue(factor,
                rangeRecipe(context, parameters[factor].type, pointeeOf(i).kind == TypeKind::Void,
                            isSide ? greatestSide : greatestIndex));
  }
}

bool ArgumentPlanner::multiplies(std::size_t buffer, std::size_t factor) const {
  if (pointeeOf(buffer).kind == TypeKind::Pointer)
    return false;
  return suggests(parameters[factor].name, infer::Meaning::Dimension) ||
         (pointeeOf(buffer).kind == TypeKind::Void &&
          suggests(parameters[factor].name, infer::Meaning::Length));
}

/// In (int **rows, int n, int m), m measures each row.
bool ArgumentPlanner::isColumnCount(std::size_t buffer, std::size_t factor) const {
  return pointeeOf(buffer).kind == TypeKind::Pointer && extents[buffer].length &&
         !llvm::is_contained(parameters[buffer].use.bounds, parameters[factor].name);
}

/// Code that tests an index itself must be given the indices that fail its test.
bool ArgumentPlanner::isCheckedAgainstLength(std::size_t index) const {
  return llvm::any_of(context.atomsOf(function), [&](const model::Atom *atom) {
    return atom->leftText == parameters[index].name || atom->rightText == parameters[index].name;
  });
}

bool ArgumentPlanner::isTable(std::size_t i) const {
  return extents[i].isMultiplied || llvm::any_of(extents[i].factors, [&](std::size_t factor) {
           return multiplies(i, factor);
         });
}

/// How many elements the other arguments promise. Those that have no value yet are left out.
ArgumentPlanner::Formula ArgumentPlanner::roomOf(std::size_t i,
                                                 std::optional<std::size_t> length) const {
  if (!extents[i].sources.empty())
    return [lengths = extents[i].sources](const Built &built) {
      return llvm::join(
          llvm::map_range(lengths, [&](std::size_t source) { return built.expressions[source]; }),
          " + ");
    };
  std::vector<std::size_t> terms;
  for (const std::size_t factor : extents[i].factors)
    if (planned.contains(factor) && !bound.contains(factor) && !isColumnCount(i, factor))
      terms.push_back(factor);
  const bool isByAddress = length && typeOf(*length).kind == TypeKind::Pointer;
  // With no other side in sight, a table is square.
  if (length && !isByAddress && terms.empty() && extents[i].isMultiplied)
    terms.push_back(*length);
  const bool hasCells = isTable(i) || extents[i].factors.size() > 1 || extents[i].isStrided;
  return [terms, hasCells, length, isByAddress](const Built &built) {
    std::vector<std::string> parts;
    if (length)
      parts.push_back((isByAddress ? "*" : "") + built.expressions[*length]);
    for (const std::size_t term : terms)
      parts.push_back("(" + built.expressions[term] + " + 1)");
    if (hasCells && !parts.empty())
      parts.push_back(std::to_string(elementsPerCell));
    return llvm::join(parts, " * ");
  };
}

/// The input is the room that is left, so that the length never exceeds the capacity.
ArgumentPlanner::Formula ArgumentPlanner::planCapacity(std::size_t i) {
  const std::size_t capacity = *extents[i].capacity;
  planValue(capacity,
            rangeRecipe(context, parameters[capacity].type, isText(pointeeOf(i)), greatestSpare));
  model::Field &spare = result.inputFields.back();
  spare.name += " - " + parameters[*extents[i].length].name;
  spare.role = model::Role::Part;
  return [capacity](const Built &built) { return built.expressions[capacity]; };
}

SequenceLimits ArgumentPlanner::limitsOf(std::size_t i) const {
  SequenceLimits limits;
  if (const auto length = extents[i].length) {
    const model::Type &type =
        typeOf(*length).kind == TypeKind::Pointer ? pointeeOf(*length) : typeOf(*length);
    limits.maxLength = std::min<model::Word>(
        limits.maxLength, scalarShape(type).greatest - (extents[i].capacity ? greatestSpare : 0));
    limits.minLength = parameters[i].name == "argv";
  }
  return limits;
}

void ArgumentPlanner::planBuffer(std::size_t i) {
  const Extent extent = extents[i];
  if (extent.length && isTable(i) && !planned.contains(*extent.length) &&
      typeOf(*extent.length).kind == TypeKind::Integer)
    planValue(*extent.length,
              rangeRecipe(context, parameters[*extent.length].type, 0, greatestSide));
  const bool ownsLength = extent.length && !planned.contains(*extent.length);
  const std::optional<std::size_t> measure = ownsLength ? extent.length : extent.end;
  const auto recipe = measuredRecipe(context, parameters[i].type, hintsOf(i), limitsOf(i));
  const Formula spare = ownsLength && extent.capacity && !planned.contains(*extent.capacity)
                            ? planCapacity(i)
                            : nullptr;
  Formula room = roomOf(i, ownsLength ? std::nullopt : extent.length);
  // In count(data, n, totals), n may not measure the totals at all.
  if (extent.length && !ownsLength && parameters[i].use.written && *extent.length < i)
    room = [room, least = std::max(parameters[i].use.leastLength, greatestIndex + 1)](
               const Built &built) {
      return fmt::format("rbt_greater({}, {})", room(built), least);
    };
  const bool isNullable = parameters[i].use.comparedWithNull;
  addInput(i, isNullable ? context.addOptional(recipe->shape) : recipe->shape,
           ownsLength ? parameters[*measure].name : "");
  const auto count = std::make_shared<std::string>();
  addStep(i, [=, &all = parameters](Code &code, Datum &record, Built &built) {
    const BufferRecipe::Room extra{room(built), spare ? spare(built) : "",
                                   ownsLength && extent.isStrided ? elementsPerCell : 1};
    const auto buffer = isNullable
                            ? defineNullable(code, *recipe, all[i].name, record.next(), extra)
                            : recipe->defineBuffer(code, all[i].name, record.next(), extra);
    if (spare)
      built.expressions[*extent.capacity] = defineMeasure(
          code, all[*extent.capacity], {"", buffer.length + " + " + extra.spare}, true);
    built.expressions[i] = buffer.pointer;
    *count = buffer.length;
    if (measure)
      built.expressions[*measure] = defineMeasure(code, all[*measure], buffer, ownsLength);
  });
  if (measure)
    planned.insert(*measure);
  result.anyBuffer = true;
  if (parameters[i].use.written)
    observeElements(i, count);
  if (ownsLength && parameters[*measure].use.written)
    observePointee(*measure);
}

/// `count` is the expression that the step before has left there.
void ArgumentPlanner::observeElements(std::size_t i, const std::shared_ptr<std::string> &count) {
  const auto counted = [count](const std::string &pointer) {
    return fmt::format("({} ? {} : 0)", pointer, *count);
  };
  addOutput(i, elementsObserver(context, typeOf(i).target, counted),
            [i](const Built &built) { return built.expressions[i]; });
}

/// A buffer that the function only fills.
void ArgumentPlanner::planRoom(std::size_t i) {
  const std::optional<std::size_t> length = extents[i].length;
  if (length && !planned.contains(*length))
    planValue(*length,
              rangeRecipe(context, parameters[*length].type, 0,
                          extents[i].factors.empty() && !isTable(i) ? model::unboundedLength
                                                                    : greatestSide));
  const bool isNullable = parameters[i].use.comparedWithNull;
  if (isNullable)
    addInput(i, context.addOptional(context.addRecord({})));
  const auto count = std::make_shared<std::string>();
  const bool isConverted = !extents[i].sources.empty();
  addStep(i, [=, room = roomOf(i, length), &parameter = parameters[i]](Code &code, Datum &record,
                                                                       Built &built) {
    *count = room(built);
    const std::string least =
        parameter.use.leastLength > 1
            ? fmt::format("rbt_greater({}, {})", *count, parameter.use.leastLength)
            : *count;
    built.expressions[i] = defineRoom(
        code, parameter.type, parameter.name,
        isConverted ? fmt::format("({} + {}) * {}", least, greatestGrowth, greatestGrowth) : least);
    if (isNullable)
      record.next().choose(code, 2, [&](std::size_t isPresent, Datum) {
        if (!isPresent)
          code.line("{} = {};", built.expressions[i], code.null());
      });
  });
  result.anyBuffer = true;
  if (isConverted && isText(pointeeOf(i)))
    addOutput(i, stringObserver(context, parameters[i].type, true),
              [i](const Built &built) { return built.expressions[i]; });
  else
    observeElements(i, count);
}

} // namespace rbt::emit

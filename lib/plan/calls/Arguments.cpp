
#include "Arguments.h"
#include "../values/Handles.h"
#include "../values/Iterators.h"
#include "../values/Observers.h"
#include "../values/Pointers.h"
#include "Related.h"
#include "VariableArguments.h"
#include "rbt/infer/Interface.h"
#include "rbt/infer/Objects.h"
#include "rbt/infer/Parameters.h"
#include "rbt/infer/Parts.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

using model::TypeKind;
using Given = Argument::Kind;
using Meant = infer::ParameterRole::Kind;

/// The greatest index, and the greatest side of a table, that is tried.
constexpr model::Word greatestIndex = 255;
constexpr model::Word greatestSide = 16;
constexpr model::Word greatestSpare = 64;
constexpr std::uint32_t elementsPerCell = 4;
/// How many elements of output one of input can become, as when bytes are escaped.
constexpr std::uint32_t greatestGrowth = 8;
constexpr std::uint32_t leastWorkingMemory = 128;

/// Parameters go by their positions.
class ArgumentPlanner {
public:
  ArgumentPlanner(Planner &planner, model::FunctionId id, const std::set<std::size_t> &bound)
      : planner(planner), id(id), function(planner.function(id)), parameters(function.parameters),
        roles(infer::parametersOf(planner.facts, id)), bound(bound), planned(bound),
        result{{.function = id}} {}

  PlannedCall plan() {
    if (takesVariableArguments(planner.program, function))
      planVariadic();
    // A buffer's size must be known before it is made, so factors and lengths come first.
    using Self = ArgumentPlanner;
    for (const auto pass : {&Self::planCursor, &Self::planIterators, &Self::planFactors,
                            &Self::planRows, &Self::planBuffer, &Self::planRoom, &Self::planSingle})
      forEachParameter([&](std::size_t i) { (this->*pass)(i); });
    if (const auto &list = result.call.variableArguments; list && !list->choices.empty())
      result.inputs.push_back({"variable arguments", list->shape});
    return std::move(result);
  }

private:
  const model::Type &typeOf(std::size_t i) const { return planner.type(parameters[i].type); }
  const model::Type &pointeeOf(std::size_t i) const { return planner.type(typeOf(i).target); }
  const infer::Extent &extentOf(std::size_t i) const { return roles[i].extent; }
  bool isFree(std::optional<std::size_t> i) const { return i && !planned.contains(*i); }

  void forEachParameter(const std::function<void(std::size_t)> &planOne) {
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      try {
        if (!planned.contains(i))
          planOne(i);
      } catch (const Unsupported &reason) {
        if (!parameters[i].hasDefault)
          throw Unsupported(fmt::format("parameter '{}' of {}: {}", parameters[i].name,
                                        function.name, reason.what()));
        for (std::size_t later = i; later < parameters.size(); ++later)
          planned.insert(later);
      }
    }
  }

  void addInput(std::size_t i, model::ShapeId shape, const std::string &lengthName = "") {
    result.inputs.push_back({parameters[i].name, shape, model::Role::Parameter,
                             static_cast<std::uint32_t>(i), lengthName});
  }

  void add(Argument argument) {
    for (const std::optional<std::size_t> &set :
         {std::optional(argument.parameter), argument.end, argument.elementLengths})
      if (set)
        planned.insert(*set);
    planned.insert(argument.lengths.begin(), argument.lengths.end());
    result.call.arguments.push_back(std::move(argument));
  }

  void addOutput(std::size_t i, Output::Kind kind, std::optional<Observer> observer) {
    const model::PointerUse &use = parameters[i].use;
    const bool mayBeReleased = use.freed || (use.escapes && planner.facts.programReleases());
    if (!mayBeReleased && !pointeeOf(i).isConst)
      result.addOutput(parameters[i].name, kind, i, std::move(observer));
  }

  void observePointee(std::size_t i) {
    std::optional<Observer> pointee = observerFor(planner, typeOf(i).target);
    if (pointee && parameters[i].use.comparedWithNull)
      addOutput(i, Output::Kind::Argument, nullableObserver(planner, std::move(*pointee), true));
    else
      addOutput(i, Output::Kind::Pointee, std::move(pointee));
  }

  void planValue(std::size_t i, RecipePtr recipe, std::optional<model::Evidence> evidence = {}) {
    addInput(i, recipe->shape);
    add({.parameter = i, .recipe = recipe, .evidence = std::move(evidence)});
  }

  /// For an integer that measures the buffer.
  void planRange(std::size_t i, model::Word least, model::Word greatest, std::size_t buffer) {
    planValue(i, rangeRecipe(planner, parameters[i].type, least, greatest),
              extentOf(buffer).evidence);
  }

  /// What the C library takes from the list goes unchecked, so a format must not ask it for any.
  bool mayBeFormatted() const {
    return llvm::any_of(planner.facts.reachedFrom({id}), [&](model::FunctionId reached) {
      const model::Function &callee = planner.function(reached);
      return callee.definition != model::Definition::Instrumented &&
             llvm::any_of(callee.parameters,
                          [&](const model::Parameter &parameter) {
                            return isArgumentList(planner.program, parameter.type);
                          }) &&
             !callee.name.starts_with("__builtin_va_");
    });
  }

  /// Unless the code's own va_arg shows which types to pass, none is passed, and a format or the
  /// last named parameter must promise none.
  void planVariadic() {
    const auto promising = llvm::find_if(
        roles, [](const infer::ParameterRole &role) { return role.kind >= Meant::PrintfFormat; });
    const std::vector<model::TypeId> types = typesTakenBy(planner, id);
    if (!types.empty()) {
      result.call.variableArguments = planVariableArguments(planner, id, types);
      result.call.variableArguments->endsWithNull =
          promising == roles.end() || promising->evidence.rank == model::Rank::Convention;
      if (promising == roles.end())
        return;
    }
    if (promising == roles.end() && !parameters.empty() && !bound.contains(parameters.size() - 1))
      throw Unsupported(fmt::format("nothing says which variable arguments {} takes; test it "
                                    "through a function that calls it",
                                    function.name));
    const std::size_t i = promising - roles.begin();
    if (promising == roles.end() || bound.contains(i))
      return;
    if (promising->kind == Meant::ArgumentCount)
      return planValue(
          i,
          rangeRecipe(planner, parameters[i].type, 0, types.empty() ? 0 : VariableArguments::most),
          promising->evidence);
    if (!types.empty() && !(parameters[i].use.asFormat && mayBeFormatted()))
      return;
    const RecipePtr character = stringCharacterRecipe(planner, typeOf(i).target);
    planner.shapes[character->shape].least = '%' + 1;
    const SequenceLimits limits{
        .maxLength = promising->kind == Meant::OtherFormat ? 0 : model::unboundedLength};
    planValue(i, bufferRecipe(planner, parameters[i].type, {character, Storage::Test, 1}, limits),
              promising->evidence);
  }

  Hints hintsOf(std::size_t i) const {
    Hints hints{parameters[i].name, parameters[i].use, true, roles[i].isOnlyLent};
    hints.mayBeNoEnumerator = parameters[i].number.hasSpareDefault && !planner.isInSetUp();
    hints.use.comparedWithNull |= roles[i].mayBeNull;
    hints.use.asString |= extentOf(i).isArgumentVector;
    return hints;
  }

  /// A test expects the writes to it, and reads nothing there.
  bool isPeripheral(std::size_t i) const {
    return peripheralRecipe(planner, parameters[i].type) != nullptr;
  }

  /// A producer may make only the kind that the function wants. A bare head of another kind is safe
  /// to pass, as the function turns it away. A library's other producers make those kinds.
  RecipePtr orOfOtherKind(std::size_t i, RecipePtr recipe) {
    const auto *optional = std::get_if<hold::Optional>(&recipe->how);
    const RecipePtr made = optional ? optional->present : recipe;
    if (parameters[i].kindMember.empty() || !std::holds_alternative<hold::Handle>(made->how) ||
        !pointeeOf(i).isConst || holdsPointer(planner.program, typeOf(i).target) ||
        planner.isInSetUp() || planner.isInSequence || infer::isOfLibrary(planner.facts, id))
      return recipe;
    const auto tag =
        std::ranges::find(pointeeOf(i).members, parameters[i].kindMember, &model::Member::name);
    if (tag == pointeeOf(i).members.end() ||
        !llvm::is_contained({TypeKind::Integer, TypeKind::Enum}, planner.type(tag->type).kind))
      return recipe;
    model::Shape other = model::integerShape(8, false);
    other.least = other.greatest = parameters[i].isKindZero;
    const RecipePtr head =
        pointerRecipe(planner, made->type,
                      structRecipe(planner, typeOf(i).target,
                                   {{tag->name, tag->name, scalarRecipe(planner, tag->type, other),
                                     planner.type(tag->type).isConst}}));
    const RecipePtr either = planner.addRecipe(
        made->type,
        planner.addChoice({{"of its kind", made->shape}, {"of another kind", head->shape}}),
        hold::Either{{made, head}});
    return optional ? optionalRecipe(planner, recipe->type, either) : either;
  }

  void planSingle(std::size_t i) {
    const model::Type &type = typeOf(i);
    const model::TypeId value = valueType(planner.program, parameters[i].type);
    const model::PointerUse &use = parameters[i].use;
    if (isArgumentList(planner.program, value))
      return add({Given::NoArguments, i});
    refuseStrayIterator(planner, function, value);
    const bool isOne = type.kind == TypeKind::Pointer && !use.indexed && !use.asString &&
                       use.leastLength < 2 && pointeeOf(i).kind != TypeKind::Void &&
                       pointeeOf(i).bytes > 0 && !isPeripheral(i);
    const bool isOut =
        isOne && isPlainData(pointeeOf(i)) && pointeeOf(i).name != "_IO_FILE" &&
        ((isOutput(i) && pointeeOf(i).kind != TypeKind::Character && !planner.handle(value)) ||
         roles[i].isOverwritten || (i == 0 && infer::initialises(planner.facts, id)));
    if (isOut) {
      const RecipePtr room = pointerRecipe(planner, value, blankRecipe(planner, type.target));
      if (use.comparedWithNull)
        planValue(i, optionalRecipe(planner, value, room));
      else
        add({Given::Blank, i, room});
    } else if (const Meant meant = roles[i].kind;
               meant == Meant::Path || meant == Meant::Descriptor) {
      planValue(i,
                fileRecipe(planner, value,
                           meant == Meant::Path ? hold::File::Access::Path
                                                : hold::File::Access::Descriptor),
                roles[i].evidence);
    } else if (auto related = planRelated(planner, id, i, hintsOf(i))) {
      // As a part of another argument it is nothing that a proof may take to stand apart.
      result.inputs.push_back({parameters[i].name, related->shape});
      return add(std::move(related->argument));
    } else if (const RecipePtr position =
                   positionRecipe(planner, value, infer::giversOfPosition(planner.facts, id, i))) {
      planValue(i, use.comparedWithNull ? optionalRecipe(planner, value, position) : position);
    } else {
      planValue(i, orOfOtherKind(i, planner.recipeFor(value, hintsOf(i))));
    }
    if (type.kind == TypeKind::LvalueReference)
      addOutput(i, Output::Kind::Argument, observerFor(planner, type.target));
    else if (type.kind == TypeKind::Pointer && use.written && !isOut && isText(pointeeOf(i)))
      addOutput(i, Output::Kind::Argument, stringObserver(planner, value, true));
    else if (isOne && use.written && (isOut || !planner.handle(value)))
      observePointee(i);
  }

  void planCursor(std::size_t i) {
    const std::optional<infer::Cursor> &cursor = roles[i].cursor;
    if (!cursor || (cursor->end && !isFree(cursor->end)) ||
        !llvm::all_of(cursor->counts, [&](std::size_t count) { return isFree(count); }))
      return;
    const model::Type &element = planner.type(pointeeOf(i).target);
    SequenceLimits limits;
    for (const std::size_t count : cursor->counts)
      limits.maxLength =
          std::min(limits.maxLength,
                   longestCountedBy(isScalar(typeOf(count)) ? typeOf(count) : pointeeOf(count), 1));
    const model::PointerUse use{.freed = !cursor->end && !element.isConst &&
                                         planner.facts.programReleases(),
                                .asString = !cursor->end && isText(element)};
    const RecipePtr recipe = measuredRecipe(planner, pointeeOf(i).unqualified,
                                            {.use = use, .isParameter = true}, limits);
    addInput(i, recipe->shape, cursor->end ? "" : parameters[cursor->counts[0]].name);
    add({.kind = Given::Cursor,
         .parameter = i,
         .recipe = recipe,
         .lengths = cursor->counts,
         .end = cursor->end,
         .evidence = cursor->evidence});
    for (const std::size_t count : cursor->counts)
      if (parameters[count].use.written)
        observePointee(count);
  }

  /// Two iterators of a vector or a string are the ends of one array.
  void planIterators(std::size_t i) {
    const model::TypeId iterator = valueType(planner.program, parameters[i].type);
    const model::Type &type = planner.type(iterator);
    if (!isArrayIterator(type) || i + 1 == parameters.size() ||
        !isSameRecord(type, planner.type(valueType(planner.program, parameters[i + 1].type))))
      return;
    const auto recipe = measuredRecipe(planner, type.members[0].type, {.isParameter = true}, {});
    addInput(i, recipe->shape);
    add({.kind = Given::Iterators,
         .parameter = i,
         .recipe = recipe,
         .end = i + 1,
         .evidence = {{model::Rank::Convention, "they are two iterators of one type, side by side",
                       function.place}}});
  }

  /// An integer that a contract gives measures a buffer as any other does.
  bool isBuffer(std::size_t i) const {
    const infer::Extent &extent = extentOf(i);
    const bool hasLength =
        extent.length && (!bound.contains(*extent.length) || isScalar(typeOf(*extent.length)));
    return hasLength || (extent.end && !bound.contains(*extent.end)) || !extent.sources.empty() ||
           (!extent.length && !extent.factors.empty());
  }

  bool isOutput(std::size_t i) const {
    const model::PointerUse &use = parameters[i].use;
    const infer::Extent &extent = extentOf(i);
    if (!extent.sources.empty() || extent.capacity)
      return !extent.capacity;
    return use.written && !use.read && !use.escapes && !use.freed && !pointeeOf(i).isConst &&
           !extent.end && (!extent.length || typeOf(*extent.length).kind == TypeKind::Integer);
  }

  bool isTable(std::size_t i) const {
    return extentOf(i).isMultiplied ||
           std::ranges::count(extentOf(i).factors, infer::Factor::Kind::Side, &infer::Factor::kind);
  }

  void planFactors(std::size_t i) {
    const infer::Extent &extent = extentOf(i);
    for (const auto &[factor, kind, isChecked] : extent.factors) {
      const bool isLength = llvm::any_of(roles, [at = factor](const infer::ParameterRole &other) {
        return other.extent.length == at;
      });
      const bool isIndex = kind == infer::Factor::Kind::Index;
      if (isBuffer(i) && isFree(factor) && !isLength && (!extent.length || !isIndex || !isChecked))
        planRange(factor, pointeeOf(i).kind == TypeKind::Void,
                  isIndex && extent.factors.size() == 1 ? greatestIndex : greatestSide, i);
    }
  }

  /// Arguments that have no value yet promise nothing.
  Argument::Promise promiseFor(std::size_t i, std::optional<std::size_t> length) const {
    const infer::Extent &extent = extentOf(i);
    if (!extent.sources.empty())
      return {.sources = extent.sources, .growth = greatestGrowth};
    Argument::Promise promise{length};
    for (const infer::Factor &factor : extent.factors)
      if (planned.contains(factor.parameter) && factor.kind != infer::Factor::Kind::Columns &&
          !(extent.length && factor.isChecked && bound.contains(factor.parameter)))
        promise.factors.push_back(factor.parameter);
    // With no other side in sight, a table is square.
    if (length && isScalar(typeOf(*length)) && promise.factors.empty() && extent.isMultiplied)
      promise.factors.push_back(*length);
    if (isTable(i) || extent.factors.size() > 1 || extent.isStrided)
      promise.cell = elementsPerCell;
    return promise;
  }

  /// The lengths of the rows would otherwise be taken for a buffer of their own.
  void planRows(std::size_t i) {
    if (isFree(extentOf(i).elementLengths))
      planBuffer(i);
  }

  /// Firmware's set-up keeps its caller's bytes to work in, and trusts that there are enough.
  bool isWorkingMemory(std::size_t i) const {
    return planner.program.sources.front().isBareMetal && planner.isInSetUp() &&
           parameters[i].use.kept && pointeeOf(i).bytes == 1 && !pointeeOf(i).isConst;
  }

  void planBuffer(std::size_t i) {
    if (!isBuffer(i) || isOutput(i))
      return;
    const infer::Extent &extent = extentOf(i);
    if (isFree(extent.length) && isTable(i) && typeOf(*extent.length).kind == TypeKind::Integer)
      planRange(*extent.length, 0, greatestSide, i);
    const bool ownsLength = isFree(extent.length);
    Argument buffer{.kind = Given::Buffer,
                    .parameter = i,
                    .isNullable = parameters[i].use.comparedWithNull,
                    .evidence = extent.evidence};
    if (ownsLength)
      buffer.lengths = {*extent.length};
    else
      buffer.end = extent.end;
    if (isFree(extent.elementLengths))
      buffer.elementLengths = extent.elementLengths;
    buffer.stride = ownsLength && extent.isStrided ? elementsPerCell : 1;

    SequenceLimits limits{.minLength = extent.isArgumentVector};
    if (const auto length = extent.length)
      limits.maxLength =
          longestCountedBy(isScalar(typeOf(*length)) ? typeOf(*length) : pointeeOf(*length),
                           extent.capacity ? greatestSpare : 0);
    if (ownsLength && isWorkingMemory(i))
      limits.minLength = std::min(leastWorkingMemory, limits.maxLength);
    buffer.recipe = measuredRecipe(planner, parameters[i].type, hintsOf(i), limits,
                                   buffer.elementLengths
                                       ? std::optional(parameters[*buffer.elementLengths].type)
                                       : std::nullopt);
    const bool hasCapacity = extent.capacity && !isFree(extent.capacity);
    if (isFree(extent.capacity)) {
      planRange(*extent.capacity, isText(pointeeOf(i)), greatestSpare, i);
      result.inputs.back().name += " - " + parameters[*extent.length].name;
      result.inputs.back().role = model::Role::Part;
      buffer.capacity = extent.capacity;
    }
    buffer.promise = promiseFor(i, hasCapacity  ? extent.capacity
                                   : ownsLength ? std::nullopt
                                                : extent.length);
    // In count(data, n, totals), n may not measure the totals at all.
    if (extent.length && !ownsLength && parameters[i].use.written && *extent.length < i)
      buffer.promise.least = std::max(parameters[i].use.leastLength, greatestIndex + 1);
    addInput(i,
             buffer.isNullable ? planner.addOptional(buffer.recipe->shape) : buffer.recipe->shape,
             ownsLength ? parameters[*extent.length].name : "");
    add(std::move(buffer));
    if (parameters[i].use.written)
      addOutput(i, Output::Kind::Argument, elementsObserver(planner, parameters[i].type));
    if (ownsLength && parameters[*extent.length].use.written)
      observePointee(*extent.length);
  }

  void planRoom(std::size_t i) {
    if (!isBuffer(i))
      return;
    const infer::Extent &extent = extentOf(i);
    const model::PointerUse &use = parameters[i].use;
    if (isFree(extent.length))
      planRange(*extent.length, 0,
                extent.factors.empty() && !isTable(i) ? model::unboundedLength : greatestSide, i);
    if (use.comparedWithNull)
      addInput(i, planner.addOptional(planner.addRecord({})));
    Argument room{.kind = Given::Room,
                  .parameter = i,
                  .isNullable = use.comparedWithNull,
                  .promise = promiseFor(i, extent.length),
                  .evidence = extent.evidence};
    room.promise.least = use.leastLength > 1 ? use.leastLength : 0;
    add(std::move(room));
    addOutput(i, Output::Kind::Argument,
              !extent.sources.empty() && isText(pointeeOf(i))
                  ? stringObserver(planner, parameters[i].type, true)
                  : elementsObserver(planner, parameters[i].type));
  }

  Planner &planner;
  const model::FunctionId id;
  const model::Function &function;
  const std::vector<model::Parameter> &parameters;
  const std::vector<infer::ParameterRole> roles;
  const std::set<std::size_t> &bound;
  std::set<std::size_t> planned;
  PlannedCall result;
};

} // namespace

void PlannedCall::addOutput(std::string name, Output::Kind kind, std::uint32_t index,
                            std::optional<Observer> observer) {
  if (!observer)
    return;
  outputs.push_back({std::move(name), observer->shape});
  call.outputs.push_back({kind, index, std::move(*observer)});
}

PlannedCall planCall(Planner &planner, model::FunctionId function,
                     const std::set<std::size_t> &bound) {
  return ArgumentPlanner(planner, function, bound).plan();
}

} // namespace rbt::plan

// Plans how each parameter of a function gets its value.
#include "Call.h"
#include "Catalogue.h"
#include "Lengths.h"
#include "Names.h"
#include "Stubs.h"
#include "TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {

using model::TypeKind;

class ArgumentPlanner {
public:
  ArgumentPlanner(Context &context, model::FunctionId id, const std::set<std::size_t> &bound,
                  Arguments &result)
      : context(context), id(id), function(context.function(id)), parameters(function.parameters),
        extents(extentsOf(context, parameters)), planned(bound), bound(bound), result(result) {}

  void plan() {
    result.parameterCount = parameters.size();
    if (function.isVariadic && !parameters.empty() && !bound.contains(parameters.size() - 1))
      planVariadic(parameters.size() - 1);
    forEachParameter([&](std::size_t i) { planIterators(i); });
    // A buffer's size must be known before it is made, so factors and lengths come first.
    forEachParameter([&](std::size_t i) { planFactors(i); });
    forEachParameter([&](std::size_t i) {
      if (isBuffer(i) && !isOutput(i))
        planBuffer(i);
    });
    forEachParameter([&](std::size_t i) {
      if (isBuffer(i))
        planRoom(i);
    });
    forEachParameter([&](std::size_t i) { planSingle(i); });
  }

private:
  using Built = Arguments::Built;

  /// The greatest index, and the greatest side of a table, that is tried.
  static constexpr model::Word greatestIndex = 255;
  static constexpr model::Word greatestSide = 16;
  static constexpr std::uint32_t elementsPerCell = 4;
  /// How many elements of output one of input can become, as when bytes are escaped.
  static constexpr std::uint32_t greatestGrowth = 8;

  const model::Type &typeOf(std::size_t i) const { return context.type(parameters[i].type); }
  const model::Type &pointeeOf(std::size_t i) const { return context.type(typeOf(i).target); }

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

  bool isBuffer(std::size_t i) const {
    const Extent &extent = extents[i];
    const auto isFree = [&](std::optional<std::size_t> other) {
      return other && !bound.contains(*other);
    };
    return isFree(extent.length) || isFree(extent.end) ||
           (!extent.sources.empty() && llvm::all_of(extent.sources, isFree)) ||
           (!extent.length && !extent.factors.empty() && llvm::all_of(extent.factors, isFree));
  }

  bool isOutput(std::size_t i) const {
    const model::PointerUse &use = parameters[i].use;
    if (!extents[i].sources.empty())
      return true;
    return use.written && !use.read && !use.escapes && !use.freed && !pointeeOf(i).isConst &&
           !extents[i].end &&
           (!extents[i].length || typeOf(*extents[i].length).kind == TypeKind::Integer);
  }

  void addInput(std::size_t i, model::ShapeId shape, const std::string &lengthName = "") {
    result.inputFields.push_back({parameters[i].name, shape, model::Role::Parameter,
                                  static_cast<std::uint32_t>(i), lengthName});
  }

  void addStep(std::size_t i, Arguments::Step step) {
    planned.insert(i);
    result.steps.push_back(std::move(step));
  }

  /// `object` gives what to observe, once the arguments are built.
  void addOutput(std::size_t i, std::optional<Observer> observer,
                 std::function<std::string(const Built &)> object) {
    const model::PointerUse &use = parameters[i].use;
    const bool mayBeReleased = use.freed || (use.escapes && context.catalogue().programReleases());
    if (!observer || mayBeReleased || pointeeOf(i).isConst)
      return;
    result.outputFields.push_back({parameters[i].name, observer->shape});
    result.observers.push_back(std::move(*observer));
    result.steps.emplace_back([object = std::move(object)](Code &, Datum &, Built &built) {
      built.observed.push_back(object(built));
    });
  }

  void planValue(std::size_t i, const RecipePtr &recipe, bool isInput = true) {
    if (isInput)
      addInput(i, recipe->shape);
    addStep(i, [i, recipe, isInput, &parameter = parameters[i]](Code &code, Datum &record,
                                                                Built &built) {
      const model::Value nothing;
      const Datum datum = isInput ? record.next() : Datum(nothing);
      const model::Type &type = code.type(parameter.type);
      const auto literal = built.isBrief && datum.value() && !isReference(type)
                               ? recipe->literal(code, *datum.value())
                               : std::nullopt;
      built.expressions[i] = literal && literal->isExpression ? literal->text
                             : isReference(type)
                                 ? recipe->defineLasting(code, parameter.name, datum)
                                 : recipe->define(code, parameter.name, datum);
    });
  }

  /// No variable arguments are passed, so the last named one must promise none.
  void planVariadic(std::size_t i) {
    if (typeOf(i).kind == TypeKind::Integer && suggests(parameters[i].name, Meaning::Length))
      return planValue(i, rangeRecipe(context, parameters[i].type, 0, 0));
    if (typeOf(i).kind != TypeKind::Pointer || !isText(pointeeOf(i)))
      throw Unsupported(fmt::format("nothing says which variable arguments {} takes; test it "
                                    "through a function that calls it",
                                    function.name));
    const RecipePtr character = stringCharacterRecipe(context, typeOf(i).target);
    context.shapes[character->shape].least = '%' + 1;
    planValue(i, bufferRecipe(context, parameters[i].type, character, {}, Storage::Test, 1));
  }

  /// Two iterators of a vector or a string are the ends of one array.
  void planIterators(std::size_t i) {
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

  void planFactors(std::size_t i) {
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

  bool multiplies(std::size_t buffer, std::size_t factor) const {
    if (pointeeOf(buffer).kind == TypeKind::Pointer)
      return false;
    return suggests(parameters[factor].name, Meaning::Dimension) ||
           (pointeeOf(buffer).kind == TypeKind::Void &&
            suggests(parameters[factor].name, Meaning::Length));
  }

  /// In (int **rows, int n, int m), m measures each row.
  bool isColumnCount(std::size_t buffer, std::size_t factor) const {
    return pointeeOf(buffer).kind == TypeKind::Pointer && extents[buffer].length &&
           !llvm::is_contained(parameters[buffer].use.bounds, parameters[factor].name);
  }

  /// Code that tests an index itself must be given the indices that fail its test.
  bool isCheckedAgainstLength(std::size_t index) const {
    return llvm::any_of(context.atomsOf(function), [&](const model::Atom *atom) {
      return atom->leftText == parameters[index].name || atom->rightText == parameters[index].name;
    });
  }

  /// How many elements the other arguments promise. Those that have no value yet are left out.
  std::function<std::string(const Built &)> roomOf(std::size_t i,
                                                   std::optional<std::size_t> length) const {
    std::vector<std::size_t> terms;
    bool isTable = extents[i].factors.size() > 1;
    for (const std::size_t factor : extents[i].factors)
      if (planned.contains(factor) && !isColumnCount(i, factor)) {
        terms.push_back(factor);
        isTable |= multiplies(i, factor);
      }
    if (!extents[i].sources.empty())
      return roomForConversion(i);
    const bool isByAddress = length && typeOf(*length).kind == TypeKind::Pointer;
    return [terms, isTable, length, isByAddress](const Built &built) {
      std::vector<std::string> parts;
      if (length)
        parts.push_back((isByAddress ? "*" : "") + built.expressions[*length]);
      for (const std::size_t term : terms)
        parts.push_back("(" + built.expressions[term] + " + 1)");
      if (isTable && !terms.empty())
        parts.push_back(std::to_string(elementsPerCell));
      return llvm::join(parts, " * ");
    };
  }

  /// The sum of the lengths of the buffers that the output is made from.
  std::function<std::string(const Built &)> roomForConversion(std::size_t i) const {
    return [lengths = extents[i].sources](const Built &built) {
      const auto terms =
          llvm::map_range(lengths, [&](std::size_t length) { return built.expressions[length]; });
      return llvm::join(terms, " + ");
    };
  }

  SequenceLimits limitsOf(std::size_t i) const {
    SequenceLimits limits;
    if (const auto length = extents[i].length) {
      const model::Type &type =
          typeOf(*length).kind == TypeKind::Pointer ? pointeeOf(*length) : typeOf(*length);
      limits.maxLength = std::min<model::Word>(limits.maxLength, scalarShape(type).greatest);
      limits.minLength = parameters[i].name == "argv";
    }
    return limits;
  }

  void planBuffer(std::size_t i) {
    const Extent &extent = extents[i];
    const bool isScaled =
        llvm::any_of(extent.factors, [&](std::size_t factor) { return multiplies(i, factor); });
    if (extent.length && isScaled && !planned.contains(*extent.length) &&
        typeOf(*extent.length).kind == TypeKind::Integer)
      planValue(*extent.length,
                rangeRecipe(context, parameters[*extent.length].type, 0, greatestSide));
    const bool ownsLength = extent.length && !planned.contains(*extent.length);
    const std::optional<std::size_t> measure = ownsLength ? extent.length : extent.end;
    const auto recipe = measuredRecipe(context, parameters[i].type, hintsOf(i), limitsOf(i));
    const auto room = roomOf(i, ownsLength ? std::nullopt : extent.length);
    const bool isNullable = parameters[i].use.comparedWithNull;
    addInput(i, isNullable ? context.addOptional(recipe->shape) : recipe->shape,
             ownsLength ? parameters[*measure].name : "");
    const auto count = std::make_shared<std::string>();
    addStep(i, [=, &all = parameters](Code &code, Datum &record, Built &built) {
      const auto buffer =
          isNullable ? defineNullable(code, *recipe, all[i].name, record.next(), room(built))
                     : recipe->defineBuffer(code, all[i].name, record.next(), room(built));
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
  }

  static BufferRecipe::Buffer defineNullable(Code &code, const BufferRecipe &recipe,
                                             const std::string &hint, Datum datum,
                                             const std::string &room) {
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

  static std::string defineMeasure(Code &code, const model::Parameter &parameter,
                                   const BufferRecipe::Buffer &buffer, bool isLength) {
    const model::Type &type = code.type(parameter.type);
    std::string value = isLength ? buffer.length : buffer.pointer + " + " + buffer.length;
    if (isLength && type.kind == TypeKind::Pointer) {
      std::string pointer = defineRoom(code, parameter.type, parameter.name, "");
      code.line("*{} = {};", pointer, value);
      return pointer;
    }
    std::string name = code.fresh(parameter.name);
    code.line("{} = {};", code.declare(type.unqualified, name), value);
    return name;
  }

  /// `count` is the expression that the step before has left there.
  void observeElements(std::size_t i, const std::shared_ptr<std::string> &count) {
    const auto counted = [count](const std::string &pointer) {
      return fmt::format("({} ? {} : 0)", pointer, *count);
    };
    addOutput(i, elementsObserver(context, typeOf(i).target, counted),
              [i](const Built &built) { return built.expressions[i]; });
  }

  /// A buffer that the function only fills.
  void planRoom(std::size_t i) {
    const std::optional<std::size_t> length = extents[i].length;
    if (length && !planned.contains(*length))
      planValue(*length,
                rangeRecipe(context, parameters[*length].type, 0,
                            extents[i].factors.empty() ? model::unboundedLength : greatestSide));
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
          isConverted ? fmt::format("({} + {}) * {}", least, greatestGrowth, greatestGrowth)
                      : least);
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

  Hints hintsOf(std::size_t i) const {
    Hints hints{parameters[i].name, parameters[i].use, true};
    hints.isOnlyLent = pointeeOf(i).kind == TypeKind::Record && !hints.use.freed &&
                       !hints.use.escapes &&
                       llvm::none_of(context.reachedFrom({id}), [&](model::FunctionId reached) {
                         const model::Function &callee = context.function(reached);
                         return !callee.inSystemHeader && suggests(callee.name, Meaning::Destroys);
                       });
    const model::Type &type = context.type(valueType(context.program, parameters[i].type));
    if (type.kind == TypeKind::Standard)
      hints.use.comparedWithNull =
          llvm::any_of(context.atomsOf(function), [&](const model::Atom *atom) {
            return llvm::StringRef(atom->text).ltrim('!') == hints.name ||
                   (atom->leftText == hints.name && atom->rightText == "nullptr");
          });
    if (function.kind == model::FunctionKind::Constructor)
      hints.use.comparedWithNull |=
          pointsTo(context.program, parameters[i].type, context.type(*function.owner));
    return hints;
  }

  bool isPath(std::size_t i) const {
    const model::Type &type = context.type(valueType(context.program, parameters[i].type));
    const bool isString = isStandard(type, "basic_string") ||
                          isStandard(type, "basic_string_view") ||
                          (type.kind == TypeKind::Pointer && isText(context.type(type.target)));
    const auto opens = [&](model::FunctionId callee) {
      return opensFiles(context.function(callee));
    };
    if (isString && suggests(parameters[i].name, Meaning::Path))
      return llvm::any_of(context.reachedFrom({id}), opens);
    return isString && i == 0 && llvm::any_of(function.callees, opens);
  }

  void planSingle(std::size_t i) {
    const model::Type &type = typeOf(i);
    const model::TypeId value = valueType(context.program, parameters[i].type);
    const model::PointerUse &use = parameters[i].use;
    const bool isOne = type.kind == TypeKind::Pointer && !use.indexed && !use.asString &&
                       use.leastLength < 2 && pointeeOf(i).kind != TypeKind::Void &&
                       pointeeOf(i).bytes > 0;
    const bool isOut = isOne && isPlainData(pointeeOf(i)) && pointeeOf(i).name != "_IO_FILE" &&
                       ((isOutput(i) && pointeeOf(i).kind != TypeKind::Character &&
                         !context.catalogue().handle(value)) ||
                        (i == 0 && isInitialiser(context, function)));
    if (isOut) {
      const RecipePtr room = pointerRecipe(context, value, blankRecipe(context, type.target));
      planValue(i, use.comparedWithNull ? optionalRecipe(context, value, room) : room,
                use.comparedWithNull);
    } else {
      planValue(i, isPath(i) ? pathRecipe(context, value) : recipeFor(context, value, hintsOf(i)));
    }
    const auto argument = [i](const Built &built) { return built.expressions[i]; };
    if (type.kind == TypeKind::LvalueReference)
      addOutput(i, observerFor(context, type.target), argument);
    else if (type.kind == TypeKind::Pointer && use.written && !isOut && isText(pointeeOf(i)))
      addOutput(i, stringObserver(context, value, true), argument);
    else if (isOne && use.written && (isOut || !context.catalogue().handle(value)))
      observePointee(i);
  }

  void observePointee(std::size_t i) {
    const std::optional<Observer> pointee = observerFor(context, typeOf(i).target);
    if (pointee && parameters[i].use.comparedWithNull)
      addOutput(i, nullableObserver(context, *pointee, true),
                [i](const Built &built) { return built.expressions[i]; });
    else
      addOutput(i, pointee, [i](const Built &built) { return dereferenced(built.expressions[i]); });
  }

  Context &context;
  model::FunctionId id;
  const model::Function &function;
  const std::vector<model::Parameter> &parameters;
  std::vector<Extent> extents;
  std::set<std::size_t> planned;
  const std::set<std::size_t> &bound;
  Arguments &result;
};

Arguments::Arguments(Context &context, model::FunctionId function,
                     const std::set<std::size_t> &bound) {
  ArgumentPlanner(context, function, bound, *this).plan();
}

Arguments::Built Arguments::run(Code &code, Datum &record, bool isBrief) const {
  Built built{std::vector<std::string>(parameterCount), {}, isBrief};
  for (const Step &step : steps)
    step(code, record, built);
  return built;
}

Arguments::Built Arguments::build(Code &code, Datum &record) const {
  return run(code, record, false);
}

Arguments::Built Arguments::buildBriefly(Code &code, Datum &record) const {
  return run(code, record, true);
}

} // namespace rbt::emit

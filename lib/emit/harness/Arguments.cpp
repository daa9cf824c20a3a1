#include "ArgumentPlanner.h"
#include "Catalogue.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <utility>

namespace rbt::emit {

using model::TypeKind;

std::string defineHolder(Code &code, const model::Parameter &parameter, bool isIndirect,
                         const std::string &value) {
  const model::Type &type = code.type(parameter.type);
  const model::TypeId held = code.type(isIndirect ? type.target : parameter.type).unqualified;
  if (isIndirect) {
    const std::string pointer = allocate(code, held, parameter.name, "", Storage::Test);
    code.line("*{} = {};", pointer, value);
    return isReference(type) ? dereferenced(pointer) : pointer;
  }
  std::string name = code.fresh(parameter.name);
  code.line("{} = {};", code.declare(held, name), value);
  return name;
}

void ArgumentPlanner::plan() {
  result.parameterCount = parameters.size();
  if (takesVariableArguments(context.program, function))
    planVariadic();
  forEachParameter([&](std::size_t i) { planCursor(i); });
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

void ArgumentPlanner::forEachParameter(const std::function<void(std::size_t)> &planOne) {
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    try {
      if (!planned.contains(i))
        planOne(i);
    } catch (const Unsupported &reason) {
      if (!parameters[i].hasDefault)
        throw Unsupported(fmt::format("parameter '{}' of {}: {}", parameters[i].name, function.name,
                                      reason.what()));
      for (std::size_t later = i; later < parameters.size(); ++later)
        planned.insert(later);
    }
  }
}

void ArgumentPlanner::addInput(std::size_t i, model::ShapeId shape, const std::string &lengthName) {
  result.inputFields.push_back({parameters[i].name, shape, model::Role::Parameter,
                                static_cast<std::uint32_t>(i), lengthName});
}

void ArgumentPlanner::addStep(std::size_t i, Arguments::Step step) {
  planned.insert(i);
  result.steps.push_back(std::move(step));
}

/// `object` gives what to observe, once the arguments are built.
void ArgumentPlanner::addOutput(std::size_t i, std::optional<Observer> observer, Formula object) {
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

void ArgumentPlanner::planValue(std::size_t i, const RecipePtr &recipe, bool isInput) {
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
                           : isReference(type) ? recipe->defineLasting(code, parameter.name, datum)
                                               : recipe->define(code, parameter.name, datum);
    // The variable may be an array or a `char *`, to which a `const char *&` does not bind.
    if (isReference(type) && code.type(type.target).kind == TypeKind::Pointer &&
        code.localsLast()) {
      const std::string value = std::exchange(built.expressions[i], code.fresh(parameter.name));
      code.line("{} = {};", code.declare(type.target, built.expressions[i]), value);
    }
  });
}

/// Whether only a % in its format makes it take a variable argument.
bool ArgumentPlanner::isPrintfLike() const {
  return llvm::any_of(context.reachedFrom({id}), [&](model::FunctionId reached) {
    const model::Function &callee = context.function(reached);
    return callee.name.ends_with("printf") || callee.name.ends_with("scanf") ||
           llvm::any_of(context.atomsOf(callee),
                        [](const model::Atom *atom) { return atom->rightText == "'%'"; });
  });
}

/// No variable arguments are passed, so a format or the last named parameter must promise none.
void ArgumentPlanner::planVariadic() {
  const auto isString = [&](std::size_t i) {
    return typeOf(i).kind == TypeKind::Pointer && isText(pointeeOf(i));
  };
  std::optional<std::size_t> last;
  std::optional<std::size_t> format;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (isArgumentList(context.program, parameters[i].type))
      continue;
    last = i;
    if (isString(i) && suggests(parameters[i].name, infer::Meaning::Format))
      format = i;
  }
  const std::size_t i = format.value_or(last.value_or(0));
  if (bound.contains(i) || parameters.empty())
    return;
  if (typeOf(i).kind == TypeKind::Integer && suggests(parameters[i].name, infer::Meaning::Length))
    return planValue(i, rangeRecipe(context, parameters[i].type, 0, 0));
  if (!isString(i))
    throw Unsupported(fmt::format("nothing says which variable arguments {} takes; test it "
                                  "through a function that calls it",
                                  function.name));
  const RecipePtr character = stringCharacterRecipe(context, typeOf(i).target);
  context.shapes[character->shape].least = '%' + 1;
  SequenceLimits limits;
  if (format && !isPrintfLike())
    limits.maxLength = 0;
  planValue(i, bufferRecipe(context, parameters[i].type, character, limits, Storage::Test, 1));
}

Hints ArgumentPlanner::hintsOf(std::size_t i) const {
  Hints hints{parameters[i].name, parameters[i].use, true};
  hints.isOnlyLent =
      pointeeOf(i).kind == TypeKind::Record && !hints.use.freed && !hints.use.escapes &&
      llvm::none_of(context.reachedFrom({id}), [&](model::FunctionId reached) {
        const model::Function &callee = context.function(reached);
        return !callee.inSystemHeader && suggests(callee.name, infer::Meaning::Destroys);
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

bool ArgumentPlanner::isPath(std::size_t i) const {
  const model::Type &type = context.type(valueType(context.program, parameters[i].type));
  const bool isString = isStandard(type, "basic_string") || isStandard(type, "basic_string_view") ||
                        (type.kind == TypeKind::Pointer && isText(context.type(type.target)));
  const auto opens = [&](model::FunctionId callee) { return opensFiles(context.function(callee)); };
  if (isString && suggests(parameters[i].name, infer::Meaning::Path))
    return llvm::any_of(context.reachedFrom({id}), opens);
  return isString && i == 0 && llvm::any_of(function.callees, opens);
}

bool ArgumentPlanner::isDescriptor(std::size_t i) const {
  if (typeOf(i).kind != TypeKind::Integer)
    return false;
  const llvm::Regex handedOn("(^|[^[:alnum:]_.>])(read|write|fdopen|fstat|lseek) *\\( *" +
                             llvm::Regex::escape(parameters[i].name) + " *,");
  const bool isOnlyInt = llvm::count_if(parameters, [&](const model::Parameter &other) {
                           return other.type == parameters[i].type;
                         }) == 1;
  const bool seemsOne =
      suggests(parameters[i].name, infer::Meaning::Descriptor) ||
      (isOnlyInt && typeOf(i).bytes == sizeof(int) && function.name.ends_with("fd")) ||
      llvm::any_of(context.statementsOf(function),
                   [&](std::string_view text) { return handedOn.match(text); }) ||
      llvm::any_of(context.atomsOf(function),
                   [&](const model::Atom *atom) { return handedOn.match(atom->text); });
  return seemsOne && llvm::any_of(context.reachedFrom({id}), [&](model::FunctionId reached) {
           return usesDescriptors(context.function(reached));
         });
}

RecipePtr ArgumentPlanner::singleRecipe(std::size_t i) const {
  const model::TypeId value = valueType(context.program, parameters[i].type);
  if (isPath(i))
    return pathRecipe(context, value);
  return isDescriptor(i) ? descriptorRecipe(context, value) : recipeFor(context, value, hintsOf(i));
}

void ArgumentPlanner::planSingle(std::size_t i) {
  const model::Type &type = typeOf(i);
  const model::TypeId value = valueType(context.program, parameters[i].type);
  const model::PointerUse &use = parameters[i].use;
  if (isArgumentList(context.program, value))
    return addStep(i, [i, &name = parameters[i].name](Code &code, Datum &, Built &built) {
      built.expressions[i] = code.fresh(name);
      code.line("__builtin_va_list {};", built.expressions[i]);
      code.line("rbt_no_arguments({});", built.expressions[i]);
    });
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
    planValue(i, singleRecipe(i));
  }
  const auto argument = [i](const Built &built) { return built.expressions[i]; };
  if (type.kind == TypeKind::LvalueReference)
    addOutput(i, observerFor(context, type.target), argument);
  else if (type.kind == TypeKind::Pointer && use.written && !isOut && isText(pointeeOf(i)))
    addOutput(i, stringObserver(context, value, true), argument);
  else if (isOne && use.written && (isOut || !context.catalogue().handle(value)))
    observePointee(i);
}

void ArgumentPlanner::observePointee(std::size_t i) {
  const std::optional<Observer> pointee = observerFor(context, typeOf(i).target);
  if (pointee && parameters[i].use.comparedWithNull)
    addOutput(i, nullableObserver(context, *pointee, true),
              [i](const Built &built) { return built.expressions[i]; });
  else
    addOutput(i, pointee, [i](const Built &built) { return dereferenced(built.expressions[i]); });
}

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

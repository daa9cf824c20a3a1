#include "Inputs.h"

#include "../harness/Literals.h"
#include "rbt/model/TypeTraits.h"
#include "rbt_memory.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::emit::acsl {

using model::Role;
using model::TypeKind;

/// How many elements apart two arrays that overlap may start.
constexpr std::int64_t farthestOverlap = 32;

Inputs::Inputs(Context &context, const Checks &checks)
    : context(context), checks(checks), blocks(context, checks.process),
      any(context, blocks, Domain::Any), valid(context, blocks, Domain::InsidePre) {
  for (const auto &[index, parameter] : llvm::enumerate(blocks.function.parameters)) {
    try {
      addParameter(index);
    } catch (const Unsupported &reason) {
      throw Unsupported(fmt::format("parameter '{}' of {}: {}", parameter.name,
                                    blocks.function.name, reason.what()));
    }
  }
  for (const model::GlobalId id : checks.process.memory.globals)
    addGlobal(id);
  ownSteps = steps.size();
  addOverlap();
  for (const Block &block : blocks.all)
    if (block.kind == Block::Kind::Inside)
      addInside(block);
}

void Inputs::add(model::Field field, model::ShapeId validShape, Step step) {
  fields.push_back(std::move(field));
  validShapes.push_back(validShape);
  steps.push_back(std::move(step));
}

void Inputs::addParameter(std::size_t index) {
  const model::Parameter &parameter = blocks.function.parameters[index];
  const spec::Lvalue object = blocks.parameter(index);
  const Block *block = blocks.behind(object);
  if (blocks.measuredBy(object) || (block && block->kind == Block::Kind::Inside))
    return;
  if (block && block->kind == Block::Kind::Measured)
    return addMeasured(index, *block);
  const Hints hints{parameter.name, parameter.use, true};
  const RecipePtr recipe = any.recipeOf(object, hints);
  const bool isResized = block && block->kind == Block::Kind::Resized;
  const bool isMatched = block && block->kind == Block::Kind::Matched;
  add({parameter.name, recipe->shape, Role::Parameter, static_cast<std::uint32_t>(index),
       isMatched ? blocks.function.parameters[*block->limit->parameter].name : ""},
      valid.recipeOf(object, hints)->shape,
      [=, &parameter](Code &code, Datum datum, CallSite &site) {
        site.arguments[index] =
            recipe->define(code, parameter.name + (isResized ? "_values" : ""), datum);
      });
}

void Inputs::addMeasured(std::size_t index, const Block &block) {
  const std::size_t limit = *block.limit->parameter;
  const model::Parameter &measure = blocks.function.parameters[limit];
  const bool isEnd = context.type(measure.type).kind == TypeKind::Pointer;
  const std::shared_ptr<const BufferRecipe> recipe = any.bufferOf(block);
  const auto shapeOf = [&](model::ShapeId elements) {
    return block.isNullable ? context.addOptional(elements) : elements;
  };
  add({block.name, shapeOf(recipe->shape), Role::Parameter, static_cast<std::uint32_t>(index),
       isEnd ? "" : measure.name},
      shapeOf(valid.bufferOf(block)->shape),
      [=, &block, &measure](Code &code, Datum datum, CallSite &site) {
        std::string &pointer = site.arguments[index];
        if (block.isNullable)
          pointer = defineEmpty(code, recipe->type, block.name);
        else
          pointer = recipe->define(code, block.name, datum);
        if (block.isNullable)
          datum.choose(code, 2, [&](std::size_t isPresent, Datum elements) {
            if (isPresent)
              recipe->fill(code, pointer, elements);
          });
        if (isEnd)
          return;
        const bool isKnown = datum.value() && !block.isNullable;
        site.arguments[limit] = code.fresh(measure.name);
        code.line("{} = {};",
                  code.declare(code.type(measure.type).unqualified, site.arguments[limit]),
                  isKnown ? datum.length(code) : "rbt_viewed_count(" + pointer + ")");
      });
}

void Inputs::addGlobal(model::GlobalId id) {
  const model::Global &global = context.program.globals[id];
  const model::Type &type = context.type(global.type);
  if (type.bytes > RBT_MAX_VIEWED_BYTES / 2)
    throw Unsupported(fmt::format("its contract speaks of {}, which is larger than the {} bytes "
                                  "that a variable under a contract may have",
                                  global.name, RBT_MAX_VIEWED_BYTES / 2));
  if (type.isConst || (type.kind == TypeKind::Array && context.type(type.target).isConst) ||
      global.inSystemHeader)
    return;
  const spec::Lvalue object{std::nullopt, id, {}, global.type};
  const Hints hints{global.name, global.use};
  const RecipePtr recipe = any.recipeOf(object, hints);
  globals.insert(id);
  add({global.name, recipe->shape, Role::Global, id}, valid.recipeOf(object, hints)->shape,
      [recipe, &global, &type](Code &code, Datum datum, CallSite &) {
        if (!isScalar(type) && isPlainData(code.files.program, global.type))
          code.line("rbt_zero(&{}, {});", global.name, type.bytes);
        recipe->fill(code, global.name, datum);
      });
}

void Inputs::addOverlap() {
  const auto pairs = blocks.mayOverlap();
  std::vector<model::Field> choices;
  for (const auto &[first, second] : pairs) {
    const Block &one = *blocks.behind(blocks.parameter(first)),
                &other = *blocks.behind(blocks.parameter(second));
    model::Shape offset = model::integerShape(32, true);
    offset.least = other.kind == Block::Kind::Single ? 0 : -farthestOverlap;
    offset.greatest = one.kind == Block::Kind::Single ? 0 : farthestOverlap;
    choices.push_back({other.name + " - " + one.name, context.addShape(offset)});
  }
  if (pairs.empty())
    return;
  const auto overlap = [this, pairs](Code &code, std::size_t pair, Datum offset, CallSite &site) {
    const std::string first = placeOf(code, pairs[pair].first, site),
                      second = placeOf(code, pairs[pair].second, site);
    code.line("rbt_overlap({}, {}, {} * {});", first, second,
              offset.value() ? integerLiteral(offset.value()->word, true) : "rbt_next_signed()",
              blocks.behind(blocks.parameter(pairs[pair].first))->elementBytes);
  };
  const bool isOnly = pairs.size() == 1;
  const model::ShapeId shape =
      context.addOptional(isOnly ? choices[0].shape : context.addChoice(choices));
  add({isOnly ? choices[0].name : "overlap", shape}, shape,
      [=](Code &code, Datum datum, CallSite &site) {
        datum.choose(code, 2, [&](std::size_t overlaps, Datum which) {
          if (overlaps && isOnly)
            overlap(code, 0, which, site);
          else if (overlaps)
            which.choose(code, pairs.size(), [&](std::size_t pair, Datum offset) {
              overlap(code, pair, offset, site);
            });
        });
      });
}

void Inputs::addInside(const Block &block) {
  const Block *outer = blocks.behind(blocks.parameter(*block.within));
  if (!outer)
    throw Unsupported(block.name + " points into something that is no array");
  model::Shape position = model::integerShape(32, false);
  position.greatest = model::unboundedLength;
  const model::ShapeId shape = context.addShape(position);
  add({block.name + " - " + outer->name, shape}, shape,
      [this, &block, outer](Code &code, Datum datum, CallSite &site) {
        const std::string count = "rbt_viewed_count(" + site.arguments[*block.within] + ")";
        const std::string index =
            datum.value() ? std::to_string(datum.value()->word) : "*rbt_input++";
        defineInside(code, *block.pointer.parameter, *outer,
                     fmt::format("rbt_lesser({}, {})", index, count), site);
      });
}

void Inputs::defineInside(Code &code, std::size_t parameter, const Block &outer,
                          const std::string &index, CallSite &site) const {
  const model::Parameter &declared = blocks.function.parameters[parameter];
  const model::TypeId type = code.type(declared.type).unqualified;
  std::string &variable = site.arguments[parameter];
  const bool isNew = variable.empty();
  if (isNew)
    variable = code.fresh(declared.name);
  code.line(
      "{} = {};", isNew ? code.declare(type, variable) : variable,
      code.cast(type, fmt::format("({} + {})", site.arguments[*outer.pointer.parameter], index)));
}

std::string Inputs::placeOf(Code &code, std::size_t parameter, CallSite &site) const {
  std::string &variable = site.arguments[parameter];
  if (code.exporting()) {
    const std::string pointer = code.fresh(blocks.function.parameters[parameter].name);
    code.line("{} = {};",
              code.declare(valueType(context.program, blocks.function.parameters[parameter].type),
                           pointer),
              variable);
    variable = pointer;
  }
  return "&" + variable;
}

/// Writes `body` for each object that the steps lead to from `place`.
static void forEachObject(Code &code, const Context &context, const std::string &place,
                          model::TypeId id, llvm::ArrayRef<std::string> path,
                          const std::function<void(const std::string &)> &body) {
  if (path.empty())
    return body(place);
  const model::Type &type = context.type(id);
  const auto goOn = [&](const std::string &part) {
    forEachObject(code, context, part, afterStep(context, id, path.front()), path.drop_front(),
                  body);
  };
  if (type.kind == TypeKind::Record)
    return goOn(path.front().empty() ? place : memberOf(place, path.front()));
  const std::string count = type.kind == TypeKind::Array ? std::to_string(type.length.value_or(0))
                                                         : "rbt_viewed_count(" + place + ")";
  Datum().forEach(code, count, [&](const std::string &index, Datum) {
    goOn(fmt::format("{}[{}]", place, index));
  });
}

void Inputs::resize(Code &code, const Block &block, CallSite &site) const {
  const spec::Lvalue &pointer = block.pointer;
  std::string count = spec::toString(std::max<spec::Integer>(block.count->integer, 0));
  if (block.count->op != spec::Op::Literal) {
    count = code.fresh(block.name + "_count");
    code.line("const unsigned long {} = rbt_buildable({});", count,
              checks.value(code, block.count, site));
  }
  const auto resizeAt = [&](const std::string &address) {
    code.line("rbt_resize({}, {}, {}, {}, {});", stringLiteral(block.name), address, count,
              block.elementBytes,
              storageOf(context, block) == Storage::Test ? "rbt_allocate" : "rbt_heap");
  };
  if (pointer.parameter && pointer.steps.empty())
    return resizeAt(placeOf(code, *pointer.parameter, site));
  forEachObject(code, context,
                pointer.parameter ? site.arguments[*pointer.parameter]
                                  : context.program.globals[pointer.global].name,
                rootType(context, blocks.function, pointer), pointer.steps,
                [&](const std::string &place) { resizeAt("&" + place); });
}

void Inputs::build(Code &code, Datum &record, CallSite &site) const {
  const auto defineEnds = [&] {
    for (const Block &block : blocks.all)
      if (block.kind == Block::Kind::Measured && block.pointer.steps.empty() &&
          !isScalar(context.type(block.limit->type)))
        defineInside(code, *block.limit->parameter, block,
                     "rbt_viewed_count(" + site.arguments[*block.pointer.parameter] + ")", site);
  };
  code.files.include(code.source, "\"rbt_acsl.h\"");
  for (const Step &step : llvm::ArrayRef(steps).take_front(ownSteps))
    step(code, record.next(), site);
  checks.viewVariables(code, site, Checks::Call::Own);
  defineEnds();
  for (const Block &block : blocks.all)
    if (block.kind == Block::Kind::Resized)
      resize(code, block, site);
    else if (block.kind == Block::Kind::Matched && !code.exporting())
      code.line("if (rbt_viewed_count({}) != {})\nrbt_abandon();",
                site.arguments[*block.pointer.parameter], site.arguments[*block.limit->parameter]);
  for (const Step &step : llvm::ArrayRef(steps).drop_front(ownSteps))
    step(code, record.next(), site);
  if (!blocks.mayOverlap().empty())
    defineEnds();
}

} // namespace rbt::emit::acsl

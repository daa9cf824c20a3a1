
#include "Steps.h"
#include "../sofl/Layouts.h"
#include "rbt/spec/Constants.h"

#include <llvm/ADT/STLExtras.h>

#include <climits>

namespace rbt::plan {
namespace {

using model::ShapeKind;

/// Whether the shape has the parts of the type and no others.
bool mirrors(const model::ShapeTable &shapes, model::ShapeId id, const spec::Type &type) {
  const model::Shape &shape = shapes[id];
  if (shape.isScalar())
    return true;
  if (shape.kind == ShapeKind::Sequence && type.is(spec::TypeKind::Map)) {
    const std::vector<model::Field> &pair = shapes[shape.element].fields;
    return pair.size() == 2 && pair[0].name == "key" && mirrors(shapes, pair[0].shape, *type.key) &&
           mirrors(shapes, pair[1].shape, *type.element);
  }
  if (shape.kind == ShapeKind::Sequence)
    return type.is(spec::TypeKind::Given) || mirrors(shapes, shape.element, *type.element);
  if (shape.isOptional)
    return type.is(spec::TypeKind::Optional) &&
           mirrors(shapes, shape.fields[1].shape, *type.element);
  // A field whose shape comes later than its record's closes a cycle.
  return type.is(spec::TypeKind::Record) && shape.fields.size() == type.fields.size() &&
         llvm::all_of(shape.fields, [&](const model::Field &field) {
           const auto index = type.fieldIndex(field.name);
           return index && field.shape < id &&
                  mirrors(shapes, field.shape, *type.fields[*index].type);
         });
}

/// Null for `_`, and for a parameter that calls do not pass.
spec::ExprPtr argumentFor(const spec::Call &call, const spec::Variable &parameter) {
  const auto found = llvm::find(call.parameters, &parameter);
  return found == call.parameters.end() ? nullptr : call.arguments[found - call.parameters.begin()];
}

/// The shape of an input that is one value, as it is.
std::optional<model::ShapeId> plainShapeOf(const BoundVariable &input) {
  return input.fields.size() == 1 && !input.definition ? std::optional(input.fields[0].shape)
                                                       : std::nullopt;
}

std::optional<model::ShapeId> shapeWherePassed(const SequenceCalls &calls,
                                               const spec::Variable &variable,
                                               const std::vector<const spec::Call *> &steps) {
  for (const spec::Call *step : steps)
    for (const auto &[parameter, argument] : llvm::zip(step->parameters, step->arguments)) {
      if (!argument || argument->op != spec::Op::Variable || argument->variable != &variable)
        continue;
      const BoundVariable *input =
          step->process ? calls.of(*step).contract->binding->find(*parameter) : nullptr;
      const auto shape = step->action
                             ? shapeWherePassed(calls, *parameter, addressesOf(step->action->steps))
                         : input ? plainShapeOf(*input)
                                 : std::nullopt;
      if (shape && mirrors(calls.planner.shapes, *shape, *variable.type))
        return shape;
    }
  return std::nullopt;
}

} // namespace

std::vector<const spec::Call *> addressesOf(const std::vector<spec::Call> &calls) {
  const auto addresses = llvm::make_pointer_range(calls);
  return {addresses.begin(), addresses.end()};
}

model::ShapeId shapeOfParameter(const SequenceCalls &calls, const spec::Variable &parameter,
                                const std::vector<const spec::Call *> &steps) {
  if (const auto shape = shapeWherePassed(calls, parameter, steps))
    return *shape;
  model::Shape character = model::integerShape(CHAR_BIT, false);
  character.kind = model::ShapeKind::Character;
  return naturalShape(calls.binder, {parameter.name, parameter.type, parameter.place}, character);
}

PlannedStep::PlannedStep(const SequenceCalls &calls, const spec::Call &written, Constants constants)
    : invoke{.written = &written}, calls(calls) {
  if (written.action) {
    for (const spec::Variable *parameter : written.parameters) {
      const model::ShapeId shape =
          shapeOfParameter(calls, *parameter, addressesOf(written.action->steps));
      addArgument({.parameter = parameter, .shape = shape}, {{parameter->name, shape}}, constants);
    }
    for (const spec::Call &inner : written.action->steps) {
      PlannedStep step(calls, inner, Constants::Fixed);
      llvm::append_range(fields, step.fields);
      invoke.steps.push_back(std::move(step.invoke));
    }
  } else {
    invoke.call = &calls.of(written);
    for (const BoundVariable &each : invoke.call->contract->binding->variables)
      if (each.is(spec::VariableKind::Input) && !invoke.call->shares(each) &&
          !each.variable->type->pointee())
        addArgument({.parameter = each.variable, .shape = plainShapeOf(each)}, each.fields,
                    constants);
      else if (each.variable->type->pointee() && !invoke.call->shares(each) &&
               argumentFor(written, *each.variable))
        throw Unsupported(fmt::format(
            "'{}' passes a handle that no call has made; name one with ':=', or write _",
            written.text));
    llvm::append_range(fields, calls.planner.shapes[invoke.call->shape].fields);
  }
  for (model::Field &field : fields)
    field.role = model::Role::Part;
  const bool isPlain = llvm::none_of(
      invoke.given, [](const GivenArgument &argument) { return argument.expression != nullptr; });
  invoke.name = !isPlain ? written.text
                : written.action
                    ? written.action->name
                    : model::unqualifiedName(calls.planner.function(invoke.call->function).name);
}

void PlannedStep::addArgument(GivenArgument argument, const std::vector<model::Field> &own,
                              Constants constants) {
  argument.expression = argumentFor(*invoke.written, *argument.parameter);
  firstFields.push_back(fields.size());
  if (argument.expression && argument.shape)
    argument.constant =
        spec::constantValue(calls.planner.shapes, *argument.shape, *argument.expression);
  if (argument.constant && constants == Constants::Fields)
    std::tie(argument.expression, argument.constant) = std::pair(nullptr, std::nullopt);
  if (!argument.expression)
    llvm::append_range(fields, own);
  invoke.given.push_back(std::move(argument));
}

std::optional<PlannedStep::Pattern> PlannedStep::patternOf(const spec::Call &other) const {
  if (other.action != invoke.written->action || (invoke.call && invoke.call != &calls.of(other)))
    return std::nullopt;
  Pattern pattern(fields.size());
  for (const auto &[argument, field] : llvm::zip(invoke.given, firstFields)) {
    const spec::ExprPtr given = argumentFor(other, *argument.parameter);
    if (argument.expression && !(given && spec::sameExpr(*given, *argument.expression)))
      return std::nullopt;
    if (argument.expression || !given)
      continue;
    if (!argument.shape ||
        !(pattern[field] = spec::constantValue(calls.planner.shapes, *argument.shape, *given)))
      return std::nullopt;
  }
  return pattern;
}

} // namespace rbt::plan

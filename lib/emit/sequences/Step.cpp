#include "Step.h"

#include "../binding/layouts/Values.h"
#include "Invocation.h"
#include "Words.h"
#include "rbt/infer/Names.h"

#include "rbt_calls.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit::sequences {
namespace {

/// Null for `_`, and for a parameter that calls do not pass.
spec::ExprPtr argumentFor(const spec::Call &call, const spec::Variable &parameter) {
  const auto found = llvm::find(call.parameters, &parameter);
  return found == call.parameters.end() ? nullptr : call.arguments[found - call.parameters.begin()];
}

/// The shape of an input that is one value, as it is.
std::optional<model::ShapeId> plainShapeOf(const binding::BoundVariable &input) {
  return input.fields.size() == 1 && !input.definition ? std::optional(input.fields[0].shape)
                                                       : std::nullopt;
}

std::optional<model::ShapeId> shapeWherePassed(const Cast &cast, const spec::Variable &variable,
                                               const std::vector<const spec::Call *> &steps) {
  for (const spec::Call *step : steps)
    for (const auto &[parameter, argument] : llvm::zip(step->parameters, step->arguments)) {
      if (!argument || argument->op != spec::Op::Variable || argument->variable != &variable)
        continue;
      const binding::BoundVariable *input =
          step->process ? cast.operations.of(*step).bound.find(*parameter) : nullptr;
      const auto shape = step->action
                             ? shapeWherePassed(cast, *parameter, addressesOf(step->action->steps))
                         : input ? plainShapeOf(*input)
                                 : std::nullopt;
      if (shape && mirrors(cast.context.shapes, *shape, *variable.type))
        return shape;
    }
  return std::nullopt;
}

std::string carriedAt(std::size_t index) {
  if (index >= RBT_MAX_CARRIED)
    throw Unsupported(fmt::format("one of its calls has more than {} arguments", +RBT_MAX_CARRIED));
  return fmt::format("rbt_carried[{}]", index);
}

} // namespace

std::vector<const spec::Call *> addressesOf(const std::vector<spec::Call> &calls) {
  const auto addresses = llvm::make_pointer_range(calls);
  return {addresses.begin(), addresses.end()};
}

model::ShapeId shapeOfParameter(const Cast &cast, const spec::Variable &parameter,
                                const std::vector<const spec::Call *> &steps) {
  if (const auto shape = shapeWherePassed(cast, parameter, steps))
    return *shape;
  model::Shape character = model::integerShape(CHAR_BIT, false);
  character.kind = model::ShapeKind::Character;
  return naturalShape(cast.binder, {parameter.name, parameter.type, parameter.place}, character);
}

void describePredicate(const Cast &cast, model::Unit &unit, const spec::ExprPtr &predicate,
                       model::FailureKind kind) {
  if (!predicate)
    return;
  const OracleFunction check =
      cast.binder.oracle(cast.home(), Destination::Harness).predicate(predicate, kind);
  llvm::append_range(unit.contractProbes, check.probes);
  llvm::append_range(unit.contractAtoms, check.atoms);
}

Step::Step(const Cast &cast, const spec::Call &call, Constants constants) : cast(cast), call(call) {
  if (call.action) {
    for (const spec::Variable *parameter : call.parameters) {
      const model::ShapeId shape =
          shapeOfParameter(cast, *parameter, addressesOf(call.action->steps));
      addArgument({.parameter = parameter, .shape = shape}, {{parameter->name, shape}}, constants);
    }
    for (const spec::Call &step : call.action->steps)
      llvm::append_range(fields, steps.emplace_back(cast, step, Constants::Fixed).fields);
  } else {
    operation = &cast.operations.of(call);
    for (const binding::BoundVariable &each : operation->bound.variables)
      if (each.is(spec::VariableKind::Input) && !operation->isShared(each))
        addArgument({.parameter = each.variable, .bound = &each, .shape = plainShapeOf(each)},
                    each.fields, constants);
    llvm::append_range(fields, operation->others->inputs());
  }
  for (model::Field &field : fields)
    field.role = model::Role::Part;
  const bool isPlain = llvm::none_of(
      arguments, [](const Argument &argument) { return argument.expression != nullptr; });
  name = !isPlain      ? call.text
         : call.action ? call.action->name
                       : model::unqualifiedName(operation->function.name);
}

void Step::addArgument(Argument argument, const std::vector<model::Field> &own,
                       Constants constants) {
  argument.expression = argumentFor(call, *argument.parameter);
  argument.field = fields.size();
  if (argument.expression && argument.shape)
    argument.constant =
        binding::constantValue(cast.context.shapes, *argument.shape, *argument.expression);
  if (argument.constant && constants == Constants::Fields)
    std::tie(argument.expression, argument.constant) = std::pair(nullptr, std::nullopt);
  if (!argument.expression)
    llvm::append_range(fields, own);
  arguments.push_back(std::move(argument));
}

std::optional<Step::Pattern> Step::patternOf(const spec::Call &other) const {
  if (other.action != call.action || (operation && operation != &cast.operations.of(other)))
    return std::nullopt;
  Pattern pattern(fields.size());
  for (const Argument &argument : arguments) {
    const spec::ExprPtr given = argumentFor(other, *argument.parameter);
    if (argument.expression && !(given && spec::sameExpr(*given, *argument.expression)))
      return std::nullopt;
    if (argument.expression || !given)
      continue;
    if (!argument.shape || !(pattern[argument.field] = binding::constantValue(
                                 cast.context.shapes, *argument.shape, *given)))
      return std::nullopt;
  }
  return pattern;
}

void Step::describe(model::Unit &unit) const {
  if (call.action)
    describePredicate(cast, unit, call.action->expect, model::FailureKind::Expect);
  for (const Step &step : steps)
    step.describe(unit);
}

void Step::write(Code &code, Values &values, Datum &record, const std::string &action) const {
  if (code.exporting() && action.empty()) {
    code.line("");
    code.comment(call.action ? "The action " + call.action->name : name);
  }
  if (call.action)
    writeAction(code, values, record);
  else
    writeProcess(code, values, record, action);
  if (call.result && values.terms.contains(call.resultOutput))
    values.terms[call.result] = values.terms[call.resultOutput];
}

void Step::writeAction(Code &code, Values &values, Datum &record) const {
  Values inner(cast.state, cast.binder);
  for (const Argument &argument : arguments) {
    if (argument.expression && !argument.constant)
      inner.terms[argument.parameter] = values.evaluate(code, argument.expression);
    else
      inner.choose(code, *argument.parameter, *argument.shape,
                   argument.constant ? Datum(*argument.constant) : record.next());
    inner.assumeInType(code, *argument.parameter);
  }
  const spec::ExprPtr &expect = call.action->expect;
  if (expect)
    inner.capture(code, expect, true);
  for (const Step &step : steps)
    step.write(code, inner, record, call.action->name);
  if (expect) {
    inner.capture(code, expect, false);
    code.comment("expect " + expect->text);
    require(code, inner.check(code, [&](Oracle &oracle) {
      return oracle.predicate(expect, model::FailureKind::Expect);
    }));
  }
  for (const auto &[variable, term] : inner.terms)
    if (variable->kind == spec::VariableKind::Output)
      values.terms[variable] = term;
}

void Step::writeProcess(Code &code, Values &values, Datum &record,
                        const std::string &action) const {
  const Subjects &subjects = cast.operations.subjects;
  auto shares = llvm::to_vector_of<Share>(llvm::make_second_range(operation->shares));
  if (operation->object)
    shares.push_back(*operation->object);
  for (const Share &share : shares)
    if (share.passing != Share::Passing::PointerToPointer && subjects.mayBeAbsent(share.subject))
      rejectIf(code, "!" + subjects.exists(code, share.subject));
  Terms given;
  for (const Argument &argument : arguments)
    if (argument.constant)
      given[argument.parameter] = {.known = &*argument.constant, .shape = *argument.shape};
    else if (argument.expression)
      given[argument.parameter] = values.evaluate(code, argument.expression);
  const bool isHere = operation->function.source == code.source;
  for (auto &[output, term] : isHere ? writeHere(code, values, given, record, action)
                                     : writeElsewhere(code, values, given, record, action))
    values.terms[output] = std::move(term);
  if (!code.exporting())
    code.line("if (rbt_has_stopped())\nreturn;");
}

Step::Terms Step::writeElsewhere(Code &code, const Values &values, const Terms &given,
                                 Datum &record, const std::string &action) const {
  Terms carried = given;
  for (const auto &[index, argument] : llvm::enumerate(arguments))
    if (argument.expression && !given.at(argument.parameter).known) {
      const spec::Type &type = *argument.parameter->type;
      code.line("{} = {};", carriedAt(index), box(type, given.at(argument.parameter).code));
      carried[argument.parameter].code = unbox(type, carriedAt(index));
    }
  std::vector<const spec::Variable *> carriedBack;
  inSourceOf(code, *operation, "call " + operation->function.name, [&](Code &there) {
    const Terms outputs = writeHere(there, values, carried, record, action);
    llvm::copy_if(operation->bound.process.outputs, std::back_inserter(carriedBack),
                  [&](const spec::Variable *output) { return outputs.contains(output); });
    for (const auto &[index, output] : llvm::enumerate(carriedBack))
      there.line("{} = {};", carriedAt(index), box(*output->type, outputs.at(output).code));
  });
  Terms outputs;
  for (const auto &[index, output] : llvm::enumerate(carriedBack))
    outputs[output] = {binding::defineValue(code, *output->type, output->name,
                                            unbox(*output->type, carriedAt(index)))};
  return outputs;
}

Step::Terms Step::writeHere(Code &code, const Values &values, const Terms &given, Datum &record,
                            const std::string &action) const {
  CallSite site =
      siteOf(code, cast.operations.subjects, *operation, [](std::size_t) { return true; });
  buildArguments(code, site, values, given, record);
  return invoke(code, cast.operations, cast.state, *operation, site, action);
}

void Step::buildArguments(Code &code, CallSite &site, const Values &values, const Terms &given,
                          Datum &record) const {
  const binding::BoundProcess &bound = operation->bound;
  for (const binding::PlacementPtr &constant : bound.constants)
    if (const binding::Path &root = constant->paths[0].root();
        root.kind == binding::Path::Kind::Parameter && !operation->shares.contains(root.index))
      buildAlone(code, site, *constant, {});
  for (const Argument &argument : arguments) {
    const Term *term = argument.expression ? &given.at(argument.parameter) : nullptr;
    if (!term)
      bound.build(code, site, *argument.bound, record);
    else if (term->known && term->shape == argument.shape)
      buildAlone(code, site, *argument.bound->placement, Datum(*term->known));
    else if (!argument.bound->fields.empty())
      buildComputed(code, cast.binder, site, *argument.bound->placement,
                    values.codeOf(code, *term, *argument.parameter->type));
  }
  // The length of another argument is not built, so it must agree with it.
  for (const Argument &argument : arguments)
    if (argument.expression && argument.bound->fields.empty())
      rejectIf(code, fmt::format("{} != {}", bound.read(code, site, *argument.bound),
                                 values.codeOf(code, given.at(argument.parameter),
                                               *argument.parameter->type)));
  for (const binding::BoundVariable &each : bound.variables)
    if (each.is(spec::VariableKind::Output) && !operation->isShared(each))
      bound.build(code, site, each, record);
  const Arguments::Built others = operation->others->build(code, record);
  for (const auto &[argument, generated] : llvm::zip(site.arguments, others.expressions))
    if (!generated.empty())
      argument = generated;
}

} // namespace rbt::emit::sequences


#include "Steps.h"
#include "../calls/Arguments.h"
#include "../sofl/AbstractValues.h"
#include "../sofl/Placements.h"
#include "../sofl/Variables.h"
#include "../sofl/Words.h"
#include "Invocation.h"
#include "rbt_calls.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace {

std::string carriedAt(std::size_t index) {
  if (index >= RBT_MAX_CARRIED)
    throw Unsupported(fmt::format("one of its calls has more than {} arguments", +RBT_MAX_CARRIED));
  return fmt::format("rbt_carried[{}]", index);
}

class StepWriter {
public:
  StepWriter(const State &state, const step::Invoke &step)
      : state(state), step(step), call(*step.written), planned(step.call), arguments(step.given) {}

  void writeAction(Code &code, Values &values, Datum &record) const {
    Values inner(state);
    for (const GivenArgument &argument : arguments) {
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
    for (const step::Invoke &part : step.steps)
      writeStep(code, state, part, inner, record, call.action->name);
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

  void writeProcess(Code &code, Values &values, Datum &record, const std::string &action) const {
    for (const ObjectArgument &passed : planned->objects)
      if (passed.passing != ObjectArgument::Passing::PointerToPointer &&
          state.objects.all[passed.object].mayBeAbsent())
        rejectIf(code, "!" + state.objects.exists(code, passed.object));
    Terms given;
    for (const GivenArgument &argument : arguments)
      if (argument.constant)
        given[argument.parameter] = {.known = &*argument.constant, .shape = *argument.shape};
      else if (argument.expression)
        given[argument.parameter] = values.evaluate(code, argument.expression);
    const bool isHere = code.function(planned->function).source == code.source;
    for (auto &[output, term] : isHere ? writeHere(code, values, given, record, action)
                                       : writeElsewhere(code, values, given, record, action))
      values.terms[output] = std::move(term);
    if (!code.exporting())
      code.line("if (rbt_has_stopped())\nreturn;");
  }

private:
  using Terms = std::map<const spec::Variable *, Term>;

  Terms writeElsewhere(Code &code, const Values &values, const Terms &given, Datum &record,
                       const std::string &action) const {
    Terms carried = given;
    for (const auto &[index, argument] : llvm::enumerate(arguments))
      if (argument.expression && !given.at(argument.parameter).known) {
        const spec::Type &type = *argument.parameter->type;
        code.line("{} = {};", carriedAt(index), box(type, given.at(argument.parameter).code));
        carried[argument.parameter].code = unbox(type, carriedAt(index));
      }
    const std::vector<const spec::Variable *> &carriedBack = planned->wanted;
    inSourceOf(code, *planned, "call " + code.function(planned->function).name, [&](Code &there) {
      const Terms outputs = writeHere(there, values, carried, record, action);
      for (const auto &[index, output] : llvm::enumerate(carriedBack))
        there.line("{} = {};", carriedAt(index), box(*output->type, outputs.at(output).code));
    });
    Terms outputs;
    for (const auto &[index, output] : llvm::enumerate(carriedBack))
      outputs[output] = {
          defineValue(code, *output->type, output->name, unbox(*output->type, carriedAt(index)))};
    return outputs;
  }

  Terms writeHere(Code &code, const Values &values, const Terms &given, Datum &record,
                  const std::string &action) const {
    CallSite site = state.objects.siteOf(code, *planned, [](std::size_t) { return true; });
    buildGiven(code, site, values, given, record);
    return invoke(code, state, *planned, site, action);
  }

  void buildGiven(Code &code, CallSite &site, const Values &values, const Terms &given,
                  Datum &record) const {
    const Binding &binding = *planned->contract->binding;
    const Variables bound(*planned->contract);
    for (const PlacementPtr constant : binding.constants)
      if (const Path &root = constant->paths[0].root();
          root.kind == Path::Kind::Parameter && !planned->objectAt(root.index))
        buildAlone(code, site, *constant, {});
    for (const GivenArgument &argument : arguments) {
      const Term *term = argument.expression ? &given.at(argument.parameter) : nullptr;
      if (!term)
        bound.build(code, site, *binding.find(*argument.parameter), record);
      else if (term->known && term->shape == argument.shape)
        buildAlone(code, site, *binding.find(*argument.parameter)->placement, Datum(*term->known));
      else if (!binding.find(*argument.parameter)->fields.empty())
        buildComputed(code, site, *binding.find(*argument.parameter)->placement,
                      values.codeOf(code, *term, *argument.parameter->type));
    }
    // The length of another argument is not built, so it must agree with it.
    for (const GivenArgument &argument : arguments)
      if (argument.expression && binding.find(*argument.parameter)->fields.empty())
        rejectIf(code,
                 fmt::format(
                     "{} != {}", bound.read(code, site, *binding.find(*argument.parameter)),
                     values.codeOf(code, given.at(argument.parameter), *argument.parameter->type)));
    for (const BoundVariable &each : binding.variables)
      if (each.is(spec::VariableKind::Output) && !planned->shares(each))
        bound.build(code, site, each, record);
    buildArguments(code, *planned, site, record);
  }

  const State &state;
  const step::Invoke &step;
  const spec::Call &call;
  /// Null for an action.
  const Call *planned;
  const std::vector<GivenArgument> &arguments;
};

} // namespace

void writeStep(Code &code, const State &state, const step::Invoke &step, Values &values,
               Datum &record, const std::string &action) {
  const spec::Call &call = *step.written;
  if (code.exporting() && action.empty()) {
    code.line("");
    code.comment(call.action ? "The action " + call.action->name : step.name);
  }
  if (call.action)
    StepWriter(state, step).writeAction(code, values, record);
  else
    StepWriter(state, step).writeProcess(code, values, record, action);
  if (call.result && values.terms.contains(call.resultOutput))
    values.terms[call.result] = values.terms[call.resultOutput];
}

} // namespace rbt::emit


#include "Invocation.h"
#include "../calls/Contracts.h"
#include "../code/Functions.h"
#include "../sofl/AbstractValues.h"
#include "../sofl/Checks.h"
#include "../values/Values.h"

#include <utility>

namespace rbt::emit {
namespace {

class Invocation {
public:
  Invocation(Code &code, const State &state, const Call &planned, CallSite &site)
      : code(code), state(state), objects(state.objects), planned(planned),
        binding(*planned.contract->binding), bound(*planned.contract),
        checks(*planned.contract, SoflChecks::Caller::Test),
        function(code.function(planned.function)), site(site) {}

  void write(const std::string &action) {
    kept = checks.beginOwnCall(code, site, "return;");
    // The binding is then only made from the declaration, and checks nothing itself.
    const Contract *acsl = code.files.plan.contractOf(planned.function);
    aroundCall(code, acsl == planned.contract ? nullptr : acsl, Caller::Sequence, site, [&] {
      if (!code.exporting())
        describeCall(action);
      call();
      describeOutcome();
    });
    code.line("rbt_require({});", checks.after(code, kept, site));
  }

  std::string read(const BoundVariable &variable) {
    if (!variable.room)
      return bound.read(code, site, variable);
    const std::string room = callOracle(
        code, [&](Oracle &oracle) { return oracle.value(variable.room); },
        [&](const Reading &reading) {
          const BoundVariable &other = *binding.find(*reading.variable);
          return other.mayChange && !reading.initial ? read(other)
                                                     : checks.initialValue(kept, *other.variable);
        });
    return bound.readFilled(code, site, variable, room);
  }

private:
  void describeCall(const std::string &action) {
    code.line("rbt_count_call({});", planned.number);
    code.whenDescribing([&] {
      code.line("rbt_write({});",
                model::stringLiteral((action.empty() ? "" : action + ": ") +
                                     model::unqualifiedName(function.name) + "("));
      std::string separator;
      for (const spec::Variable *input : planned.contract->process->inputs) {
        if (input->isImplied || !binding.find(*input))
          continue;
        code.line("rbt_write({});", model::stringLiteral(std::exchange(separator, ", ")));
        code.line("rbt_write_value(0, {});", box(*input->type, checks.initialValue(kept, *input)));
      }
      code.line("rbt_write({});", model::stringLiteral(code.shapes()[planned.shape].fields.empty()
                                                           ? ")"
                                                           : separator + "...)"));
      code.line("rbt_step(rbt_take_text(), \"\");");
    });
  }

  void call() {
    if (function.kind == model::FunctionKind::Constructor) {
      const std::string object = code.fresh("object");
      code.line("auto *{} = new {};", object, callExpression(code, function, "", site.arguments));
      deleteLater(code, object,
                  objects.all[planned.made[0]].isReleased ? Storage::New : Storage::Test);
      site.object = dereferenced(object);
      return objects.assign(code, planned.made[0], object);
    }
    site.result = writeCall(code, function, site.object, site.arguments);
    for (const ObjectArgument &passed : planned.objects)
      if (passed.isReleased && passed.parameter)
        objects.release(code, passed.object);
      else if (passed.isReleased)
        objects.assign(code, passed.object, "0");
    for (const std::size_t object : planned.made)
      objects.assign(
          code, object,
          fmt::format("({}){}",
                      code.declarePointer(code.type(code.type(function.result).target).unqualified),
                      site.result));
  }

  /// Before the checks, since a failure ends the test. What a pointer leads to may not be there.
  void describeOutcome() {
    code.whenDescribing([&] {
      for (const BoundVariable &each : binding.variables)
        if (each.is(spec::VariableKind::Output) && !each.room && each.chiefPath() &&
            !holdsPointer(code.program(), each.chiefPath()->type))
          code.line("rbt_write_value({}, {});", model::stringLiteral(each.variable->name),
                    box(*each.variable->type, bound.read(code, site, each)));
      state.describe(code);
      code.line("rbt_step(\"\", rbt_take_text());");
    });
  }

  Code &code;
  const State &state;
  const SharedObjects &objects;
  const Call &planned;
  const Binding &binding;
  const Variables bound;
  const SoflChecks checks;
  const model::Function &function;
  CallSite &site;
  /// The variable that has the call's initial values.
  std::string kept;
};

} // namespace

std::map<const spec::Variable *, Term> invoke(Code &code, const State &state, const Call &call,
                                              CallSite &site, const std::string &action) {
  Invocation invocation(code, state, call, site);
  invocation.write(action);
  std::map<const spec::Variable *, Term> outputs;
  for (const spec::Variable *wanted : call.wanted) {
    const spec::Variable &output = *wanted;
    const bool canBeMisread = output.type->kind >= spec::TypeKind::Enumeration;
    if (canBeMisread)
      code.line("rbt_begin_reading();");
    outputs[&output] = {defineValue(code, *output.type, output.name,
                                    invocation.read(*call.contract->binding->find(output)))};
    if (canBeMisread)
      require(code, "rbt_end_reading()");
  }
  return outputs;
}

} // namespace rbt::emit

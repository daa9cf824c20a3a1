#include "Invocation.h"

#include "../harness/Literals.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit::sequences {
namespace {

class Invocation {
public:
  Invocation(Code &code, const Operations &operations, const Operation &operation, CallSite &site)
      : code(code), subjects(operations.subjects), operation(operation), bound(operation.bound),
        function(operation.function), site(site),
        kept(operation.contract.beginOwnCall(code, site, "return;")) {}

  void describeCall(const std::string &action) {
    code.line("rbt_count_call({});", operation.number);
    code.block("if (rbt_mode & RBT_DESCRIBE)", [&] {
      code.line("rbt_write({});", stringLiteral((action.empty() ? "" : action + ": ") +
                                                model::unqualifiedName(function.name) + "("));
      std::string separator;
      for (const spec::Variable *input : bound.process.inputs) {
        if (input->isImplied)
          continue;
        code.line("rbt_write({});", stringLiteral(std::exchange(separator, ", ")));
        code.line("rbt_write_value(0, {});",
                  box(*input->type, operation.contract.own.initialValue(kept, *input)));
      }
      code.line("rbt_write({});",
                stringLiteral(operation.others->inputs().empty() ? ")" : separator + "...)"));
      code.line("rbt_step(rbt_take_text(), \"\");");
    });
  }

  void call() {
    if (function.kind == model::FunctionKind::Constructor) {
      const std::string object = code.fresh("object");
      code.line("auto *{} = new {};", object, callExpression(code, function, "", site.arguments));
      deleteLater(code, object,
                  subjects.all[operation.made[0]].isReleased ? Storage::New : Storage::Test);
      site.object = dereferenced(object);
      return subjects.assign(code, operation.made[0], object);
    }
    site.result = writeCall(code, function, site.object, site.arguments);
    if (function.kind == model::FunctionKind::Destructor)
      subjects.assign(code, operation.object->subject, "0");
    for (const auto &[position, share] : operation.shares)
      if (function.parameters[position].use.freed && share.passing == Share::Passing::Pointer)
        subjects.release(code, share.subject);
    for (const std::size_t subject : operation.made)
      subjects.assign(
          code, subject,
          fmt::format("({}){}",
                      code.declarePointer(code.type(code.type(function.result).target).unqualified),
                      site.result));
  }

  /// Before the checks, since a failure ends the test. What a pointer leads to may not be there.
  void describeOutcome(const State &state) {
    code.block("if (rbt_mode & RBT_DESCRIBE)", [&] {
      for (const binding::BoundVariable &each : bound.variables)
        if (each.is(spec::VariableKind::Output) && !each.room && each.chiefPath() &&
            !holdsPointer(code.files.program, each.chiefPath()->type))
          code.line("rbt_write_value({}, {});", stringLiteral(each.variable->name),
                    box(*each.variable->type, bound.read(code, site, each)));
      state.describe(code);
      code.line("rbt_step(\"\", rbt_take_text());");
    });
  }

  void check() { operation.contract.endOwnCall(code, kept, site); }

  std::string read(const binding::BoundVariable &variable) {
    if (!variable.room)
      return bound.read(code, site, variable);
    const std::string room = bound.binder.callOracle(
        code, [&](Oracle &oracle) { return oracle.value(variable.room); },
        [&](const Reading &reading) {
          const binding::BoundVariable &other = *bound.find(*reading.variable);
          return other.mayChange && !reading.initial
                     ? read(other)
                     : operation.contract.own.initialValue(kept, *other.variable);
        });
    return bound.readFilled(code, site, variable, room);
  }

private:
  Code &code;
  const Subjects &subjects;
  const Operation &operation;
  const binding::BoundProcess &bound;
  const model::Function &function;
  CallSite &site;
  /// The variable that has the call's initial values.
  std::string kept;
};

} // namespace

std::map<const spec::Variable *, Term> invoke(Code &code, const Operations &operations,
                                              const State &state, const Operation &operation,
                                              CallSite &site, const std::string &action) {
  Invocation invocation(code, operations, operation, site);
  if (!code.exporting())
    invocation.describeCall(action);
  invocation.call();
  if (!code.exporting())
    invocation.describeOutcome(state);
  invocation.check();
  std::map<const spec::Variable *, Term> outputs;
  for (const binding::BoundVariable &each : operation.bound.variables) {
    const spec::Variable &output = *each.variable;
    if (!each.is(spec::VariableKind::Output) || !operations.isMentioned(output))
      continue;
    const bool canBeMisread = output.type->kind >= spec::TypeKind::Enumeration;
    if (canBeMisread)
      code.line("rbt_begin_reading();");
    outputs[&output] = {
        binding::defineValue(code, *output.type, output.name, invocation.read(each))};
    if (canBeMisread)
      require(code, "rbt_end_reading()");
  }
  return outputs;
}

} // namespace rbt::emit::sequences

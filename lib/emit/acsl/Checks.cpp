
#include "Checks.h"
#include "../calls/Monitors.h"
#include "../sofl/AbstractValues.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {

using model::TypeKind;

OracleFunction AcslChecks::compile(Clauses clauses, model::SourceId source) const {
  Oracle &oracle = files.oracle(source);
  switch (clauses) {
  case Clauses::Admission:
    return !files.exporting() ? oracle.admission(process) : oracle.precondition(process);
  case Clauses::Requires: return oracle.precondition(process);
  case Clauses::Ensures: return oracle.postcondition(process);
  case Clauses::Allowed: return oracle.allowance(process);
  default: return oracle.frame(process);
  }
}

std::string AcslChecks::call(Code &code, const OracleFunction &compiled,
                             const CallSite &site) const {
  code.files.include(code.source, "\"rbt_acsl.h\"");
  return callOracle(
      code, [&](Oracle &) { return compiled; },
      [&](const Reading &reading) -> std::string {
        if (reading.variable == process.memory.exitStatus)
          return "rbt_status";
        if (reading.variable->observation)
          return observed.at(reading.variable);
        const std::size_t index =
            llvm::find(process.inputs, reading.variable) - process.inputs.begin();
        const bool isResult = index == process.inputs.size();
        const std::string &variable = isResult ? site.result : site.arguments[index];
        const model::Type &type =
            code.type(isResult ? function.result : function.parameters[index].type);
        if (reading.variable->type->isAddress)
          return fmt::format("RBT_ADDRESS({})",
                             type.kind == TypeKind::Pointer ? variable : code.addressOf(variable));
        return type.kind == TypeKind::Enum ? "(rbt_int)" + variable : variable;
      });
}

std::string AcslChecks::holds(Code &code, Clauses clauses, const CallSite &site) const {
  return call(code, compile(clauses, code.source), site);
}

std::string AcslChecks::value(Code &code, const spec::ExprPtr &expression,
                              const CallSite &site) const {
  if (const auto input = llvm::find(process.inputs, expression->variable);
      input != process.inputs.end())
    return site.arguments[input - process.inputs.begin()];
  return call(code, files.oracle(code.source).value(expression), site);
}

static void viewVariable(Code &code, const std::string &name, const std::string &variable,
                         model::TypeId id) {
  const model::Type &type = code.type(valueType(code.program(), id));
  const std::uint64_t size = std::max<std::uint64_t>(
      type.kind == TypeKind::Array ? code.type(type.target).bytes : type.bytes, 1);
  code.files.include(code.source, "\"rbt_acsl.h\"");
  code.line("rbt_view_variable({}, {}, {}, {});", model::stringLiteral(name),
            code.addressOf(variable), type.bytes / size, size);
}

static bool isHeldByAddress(const model::Type &type) {
  return type.kind == TypeKind::Record || type.kind == TypeKind::LvalueReference;
}

/// What the symbols of its static locals start with, as rbt_view_static_locals takes it.
static std::string prefixOfLocals(const Code &code, const model::Function &owner) {
  if (!code.files.isCxx(owner.source))
    return owner.symbol + ".";
  if (owner.symbol.starts_with("_Z"))
    return owner.symbol.substr(2) + "E";
  return fmt::format("{}{}E", owner.symbol.size(), owner.symbol);
}

void AcslChecks::viewWritten(Code &code, Call call) const {
  const std::uint64_t largest = call == Call::Own ? Frame::mostBytes : Frame::mostBytesOfEach;
  bool hasUnseen = !frame.unwatched.empty();
  for (const model::GlobalId id : frame.globals) {
    const model::Global &global = code.program().globals[id];
    if (code.type(global.type).bytes > largest)
      hasUnseen = true;
    else
      code.inSource(global.source, "watch_" + global.name, [&](Code &there) {
        viewVariable(there, global.name, global.name, global.type);
      });
  }
  if (hasUnseen)
    code.line("rbt_view.has_unseen = 1;");
  for (const model::FunctionId owner : frame.ownersOfStaticLocals)
    code.inSource(code.function(owner).source, "watch_locals", [&](Code &there) {
      there.files.include(there.source, "\"rbt_acsl.h\"");
      there.line("rbt_view_static_locals({}, RBT_FILE_OF_LOCALS, {});",
                 model::stringLiteral(prefixOfLocals(there, code.function(owner))), largest);
    });
}

void AcslChecks::viewVariables(Code &code, const CallSite &site, Call call) const {
  code.files.include(code.source, "\"rbt_acsl.h\"");
  if (!code.exporting() && llvm::any_of(files.plan.claims, std::mem_fn(&spec::Claim::looksBack)))
    code.line("rbt_view.function = {};", runtimeNumberOf(*process.function));
  if (process.memory.mayFree)
    code.line("rbt_view.may_free = 1;");
  for (const auto &[parameter, argument] : llvm::zip(function.parameters, site.arguments))
    if (isHeldByAddress(code.type(parameter.type)))
      viewVariable(code, parameter.name, argument, parameter.type);
  for (const std::size_t handle : process.memory.handles)
    if (const std::uint64_t bytes =
            code.type(code.type(function.parameters[handle].type).target).bytes)
      code.line("rbt_view_pointee({}, {});", site.arguments[handle], bytes);
  for (const model::GlobalId id : process.memory.globals) {
    const model::Global &global = code.program().globals[id];
    viewVariable(code, global.name, global.name, global.type);
  }
  if (!code.program().settings.memory.empty() ||
      llvm::any_of(code.program().functions, std::mem_fn(&model::Function::usesRegisters)))
    code.line("rbt_view_registers();");
  viewWritten(code, call);
}

// A pointer that is only compared, such as the end of a range, need not point to anything.
void AcslChecks::viewPointees(Code &code, const CallSite &site) const {
  for (const spec::Footprint &footprint : process.memory.footprints) {
    const spec::Lvalue &pointer = footprint.pointer;
    if (footprint.count || !pointer.parameter || !pointer.steps.empty())
      continue;
    const model::PointerUse &use = function.parameters[*pointer.parameter].use;
    if (function.bodyKey.empty() || use.read || use.written)
      code.line("rbt_view_pointee({}, {});", site.arguments[*pointer.parameter],
                code.type(code.type(pointer.type).target).bytes);
  }
}

void AcslChecks::judge(Code &code, const CallSite &site,
                       const std::function<std::string(const std::string &)> &statement) const {
  viewResult(code, site);
  if (code.exporting() && !site.result.empty() &&
      llvm::none_of(process.outputs, [&](const spec::Variable *result) {
        return spec::mentions(process.post, *result);
      }))
    code.line("(void){};", site.result);
  for (const Clauses clauses : {Clauses::Ensures, Clauses::Assigns})
    if (!compile(clauses, code.source).name.empty())
      code.line("{};", statement(holds(code, clauses, site)));
}

void AcslChecks::observe(Code &code, const CallSite &site) {
  for (const spec::Variable *seen : process.observations) {
    const std::string isAsked = value(code, seen->condition, site);
    const std::string answer = box(*seen->type, value(code, seen->observation, site));
    code.line("const rbt_value {} = rbt_view.is_after_call && rbt_is_judging() && rbt_surely({}) "
              "?\nrbt_if_defined({}) : rbt_unasked();",
              observed[seen] = code.fresh("seen"), isAsked, answer);
  }
}

void AcslChecks::allowEndings(Code &code, const CallSite &site) const {
  const spec::Memory &memory = process.memory;
  if (code.exporting())
    return;
  if (!spec::isTrue(*memory.terminates))
    code.line("if (!rbt_surely({}))\nrbt_abandon();", value(code, memory.terminates, site));
  if (spec::isFalse(*memory.exits))
    return;
  code.block("", [&] {
    code.line("int rbt_status;");
    code.line(
        "for (rbt_status = -RBT_EXIT_STATUSES; rbt_status < RBT_EXIT_STATUSES; rbt_status++)\n"
        "rbt_allowed_exits[rbt_status + RBT_EXIT_STATUSES] = rbt_surely({});",
        value(code, memory.exits, site));
  });
  code.line("rbt_monitoring.may_exit = 1;");
}

void AcslChecks::viewResult(Code &code, const CallSite &site) const {
  const model::Type &type = code.type(function.result);
  code.line("rbt_view_after_call();");
  if (isHeldByAddress(type))
    viewVariable(code, "\\result", site.result, function.result);
  else if (type.kind == TypeKind::Pointer && code.type(type.target).bytes > 0)
    code.line("rbt_view_pointee({}, {});", site.result, code.type(type.target).bytes);
}

} // namespace rbt::emit

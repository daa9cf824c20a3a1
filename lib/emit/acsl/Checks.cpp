#include "Checks.h"

#include "../harness/Literals.h"
#include "rbt/model/TypeTraits.h"
#include "rbt_memory.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit::acsl {

using model::TypeKind;

/// Of the variables that the code may write and the contract does not mention: all of them for a
/// test's own call, and each for any other call, of which a test may make many.
constexpr std::uint64_t watchedBytes = RBT_MAX_VIEWED_BYTES / 2, watchedBytesOfEach = 1 << 16;

Oracle &Oracles::of(model::SourceId source, Destination destination) {
  model::ProbeTable *table = destination == Destination::Harness ? &probes : nullptr;
  return oracles.try_emplace({source, destination}, table, "rbt_acsl_").first->second;
}

Checks::Checks(const Context &context, Oracles &oracles, const spec::Process &process)
    : process(process), function(context.function(*process.function)), context(context),
      oracles(oracles) {
  if (spec::isTrue(*process.memory.frame))
    return;
  std::set<model::GlobalId> seen(process.memory.globals.begin(), process.memory.globals.end());
  std::uint64_t room = watchedBytes;
  for (const model::FunctionId id : context.reachedFrom({*process.function})) {
    const model::Function &reached = context.function(id);
    if (reached.hasMutableStaticLocals && !reached.inSystemHeader)
      ownersOfStaticLocals.push_back(&reached);
    for (const model::GlobalId written : reached.writtenGlobals) {
      const model::Global &global = context.program.globals[written];
      const model::Type &type = context.type(global.type);
      if (!seen.insert(written).second || global.inSystemHeader || type.isConst)
        continue;
      if (type.bytes == 0 || type.bytes > room) {
        unwatched.push_back(global.name);
      } else {
        writtenGlobals.push_back(written);
        room -= type.bytes;
      }
    }
  }
}

OracleFunction Checks::compile(Clauses clauses) const {
  return compile(clauses, function.source, Destination::Harness);
}

OracleFunction Checks::compile(Clauses clauses, model::SourceId source,
                               Destination destination) const {
  Oracle &oracle = oracles.of(source, destination);
  switch (clauses) {
  case Clauses::Admission:
    return destination == Destination::Harness ? oracle.admission(process)
                                               : oracle.precondition(process);
  case Clauses::Requires: return oracle.precondition(process);
  case Clauses::Ensures: return oracle.postcondition(process);
  case Clauses::Allowed: return oracle.allowance(process);
  default: return oracle.frame(process);
  }
}

std::string Checks::call(Code &code, const OracleFunction &compiled, const CallSite &site) const {
  code.files.include(code.source, "\"rbt_acsl.h\"");
  code.files.add(code.source, oracles.of(code.source, code.files.destination).takeDefinitions());
  return compiled.call([&](const Reading &reading) {
    const std::size_t index = llvm::find(process.inputs, reading.variable) - process.inputs.begin();
    const bool isResult = index == process.inputs.size();
    const std::string &variable = isResult ? site.result : site.arguments[index];
    const model::Type &type =
        context.type(isResult ? function.result : function.parameters[index].type);
    if (reading.variable->type->isAddress)
      return fmt::format("RBT_ADDRESS({})",
                         type.kind == TypeKind::Pointer ? variable : code.addressOf(variable));
    return type.kind == TypeKind::Enum ? "(rbt_int)" + variable : variable;
  });
}

std::string Checks::holds(Code &code, Clauses clauses, const CallSite &site) const {
  return call(code, compile(clauses, code.source, code.files.destination), site);
}

std::string Checks::value(Code &code, const spec::ExprPtr &expression, const CallSite &site) const {
  if (const auto input = llvm::find(process.inputs, expression->variable);
      input != process.inputs.end())
    return site.arguments[input - process.inputs.begin()];
  return call(code, oracles.of(code.source, code.files.destination).value(expression), site);
}

static void viewVariable(Code &code, const std::string &name, const std::string &variable,
                         model::TypeId id) {
  const model::Type &type = code.type(valueType(code.files.program, id));
  const std::uint64_t size = std::max<std::uint64_t>(
      type.kind == TypeKind::Array ? code.type(type.target).bytes : type.bytes, 1);
  code.files.include(code.source, "\"rbt_acsl.h\"");
  code.line("rbt_view_variable({}, {}, {}, {});", stringLiteral(name), code.addressOf(variable),
            type.bytes / size, size);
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

void Checks::viewWritten(Code &code, Call call) const {
  const std::uint64_t largest = call == Call::Own ? watchedBytes : watchedBytesOfEach;
  bool hasUnseen = !unwatched.empty();
  for (const model::GlobalId id : writtenGlobals) {
    const model::Global &global = context.program.globals[id];
    if (context.type(global.type).bytes > largest)
      hasUnseen = true;
    else
      code.inSource(global.source, "watch_" + global.name, [&](Code &there) {
        viewVariable(there, global.name, global.name, global.type);
      });
  }
  if (hasUnseen)
    code.line("rbt_view.has_unseen = 1;");
  for (const model::Function *owner : ownersOfStaticLocals)
    code.inSource(owner->source, "watch_locals", [&](Code &there) {
      there.files.include(there.source, "\"rbt_acsl.h\"");
      there.line("rbt_view_static_locals({}, RBT_FILE_OF_LOCALS, {});",
                 stringLiteral(prefixOfLocals(there, *owner)), largest);
    });
}

void Checks::viewVariables(Code &code, const CallSite &site, Call call) const {
  code.files.include(code.source, "\"rbt_acsl.h\"");
  if (process.memory.mayFree)
    code.line("rbt_view.may_free = 1;");
  for (const auto &[parameter, argument] : llvm::zip(function.parameters, site.arguments))
    if (isHeldByAddress(context.type(parameter.type)))
      viewVariable(code, parameter.name, argument, parameter.type);
  for (const model::GlobalId id : process.memory.globals) {
    const model::Global &global = context.program.globals[id];
    viewVariable(code, global.name, global.name, global.type);
  }
  viewWritten(code, call);
}

// A pointer that is only compared, such as the end of a range, need not point to anything.
void Checks::viewPointees(Code &code, const CallSite &site) const {
  for (const spec::Footprint &footprint : process.memory.footprints) {
    const spec::Lvalue &pointer = footprint.pointer;
    if (footprint.count || !pointer.parameter || !pointer.steps.empty())
      continue;
    const model::PointerUse &use = function.parameters[*pointer.parameter].use;
    if (function.bodyKey.empty() || use.read || use.written)
      code.line("rbt_view_pointee({}, {});", site.arguments[*pointer.parameter],
                context.type(context.type(pointer.type).target).bytes);
  }
}

void Checks::judge(Code &code, const CallSite &site,
                   const std::function<std::string(const std::string &)> &statement) const {
  viewResult(code, site);
  if (code.exporting() && !site.result.empty() &&
      llvm::none_of(process.outputs, [&](const spec::Variable *result) {
        return spec::mentions(process.post, *result);
      }))
    code.line("(void){};", site.result);
  for (const Clauses clauses : {Clauses::Ensures, Clauses::Assigns})
    if (!compile(clauses, code.source, code.files.destination).name.empty())
      code.line("{};", statement(holds(code, clauses, site)));
}

void Checks::viewResult(Code &code, const CallSite &site) const {
  const model::Type &type = context.type(function.result);
  code.line("rbt_view_after_call();");
  if (isHeldByAddress(type))
    viewVariable(code, "\\result", site.result, function.result);
  else if (type.kind == TypeKind::Pointer && context.type(type.target).bytes > 0)
    code.line("rbt_view_pointee({}, {});", site.result, context.type(type.target).bytes);
}

} // namespace rbt::emit::acsl

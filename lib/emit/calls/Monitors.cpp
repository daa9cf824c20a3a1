
#include "Monitors.h"
#include "../code/Functions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

/// The hook comes before the monitor, where a parameter's name may hide its type's.
std::string hookFor(const Code &code, model::FunctionId id, const std::string &monitor) {
  const model::Function &function = code.program().functions[id];
  const bool isMethod = function.kind == model::FunctionKind::Method;
  std::vector<std::string> types(isMethod, "const void *");
  std::vector<std::string> arguments(isMethod, "this");
  for (const model::Parameter &parameter : function.parameters) {
    const std::string &name = parameter.name;
    types.push_back(fmt::format("{}({})", code.isCxx() ? "__decltype" : "__typeof__", name));
    arguments.push_back(code.isCxx() ? fmt::format("static_cast<{} &&>({})", types.back(), name)
                                     : name);
  }
  const std::string call = fmt::format("({})", llvm::join(arguments, ", "));
  const std::string head =
      fmt::format("{}_hook({})", monitor, types.empty() ? "void" : llvm::join(types, ", "));
  const bool isVoid = code.type(function.result).kind == model::TypeKind::Void;
  const std::string declared = isVoid ? "void " + head
                               : code.isCxx()
                                   ? code.declare(function.result, head)
                                   : fmt::format("__typeof__({}{}) {}", function.name, call, head);
  return fmt::format("if ({} && rbt_is_nested_call({})) {{ extern {} __asm__(\"{}\"); {} }}",
                     hooksMayRun(function), runtimeNumberOf(id), declared, monitor,
                     fmt::format("{}{}_hook{};{}", isVoid ? "" : "return ", monitor, call,
                                 isVoid ? " return;" : ""));
}

} // namespace

void writeMonitor(GeneratedFiles &files, model::FunctionId id, const MonitorBody &around) {
  const model::Function &function = files.program.functions[id];
  const std::string name = fmt::format("rbt_monitor_{}", id);
  const bool isMethod = function.kind == model::FunctionKind::Method;
  files.include(function.source, "\"rbt_monitors.h\"");
  Code code(files, function.source, Code::Locals::Vanish);
  CallSite site;
  model::Function plain = function;
  if (isMethod) {
    site.object = fmt::format("(*({})rbt_self)", code.declarePointer(*function.owner));
    // The qualified name keeps the call from going to an override.
    plain.kind = model::FunctionKind::StaticMethod;
    plain.spelling = fmt::format("(({}{})rbt_self)->{}", function.isConst ? "const " : "",
                                 code.declarePointer(*function.owner), function.spelling);
  }
  const std::string head =
      declareFunction(code, plain, name, site, isMethod ? "const void *rbt_self" : "");
  code.line("struct rbt_monitor_mark rbt_start __attribute__((__cleanup__(rbt_end_monitor))) =\n"
            "rbt_begin_monitor();");
  around(code, site, [&] {
    bypassMonitor(code, id);
    site.result = writeCall(code, plain, "", site.arguments);
  });
  if (!site.result.empty() && !isReference(code.type(function.result)))
    site.result = code.moved(function.result, site.result);
  writeReturn(code, function.result, site);
  files.add(function.source,
            fmt::format("\n{0} __asm__(\"{1}\");\n__attribute__((__used__)) {0} {{\n{2}}}\n", head,
                        name, code.text()));
  files.entryCode[function.bodyKey] = hookFor(code, id, name);
}

void bypassMonitor(Code &code, model::FunctionId function) {
  if (code.exporting())
    return;
  code.files.include(code.source, "\"rbt_monitors.h\"");
  code.line("rbt_monitoring.expected = {};", runtimeNumberOf(function));
}

std::string hooksMayRun(const model::Function &function) {
  return function.isConstexpr ? "RBT_HOOKS && !__builtin_is_constant_evaluated()" : "RBT_HOOKS";
}

} // namespace rbt::emit

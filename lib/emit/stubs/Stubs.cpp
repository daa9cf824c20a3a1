
#include "Stubs.h"
#include "../calls/Contracts.h"
#include "../code/Functions.h"
#include "Scripts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

using model::FunctionKind;

std::string outcomeVariable(const Stub &stub) {
  return "rbt_result_of_" + model::identifierFrom(stub.symbol);
}

/// A function may be declared and never used. A class's table of virtual functions uses it unseen.
bool mayBeMissedByLinker(const model::Program &program, model::FunctionId id) {
  return program.functions[id].isVirtual ||
         !llvm::all_of(program.sources, std::mem_fn(&model::SourceFile::instrumented)) ||
         llvm::any_of(program.functions, [&](const model::Function &caller) {
           return llvm::is_contained(caller.callees, id);
         });
}

/// A harness is written before it is known which other files will be linked.
bool isNeeded(const GeneratedFiles &files, const Stub &stub) {
  if (files.standAlone && stub.function)
    return llvm::is_contained(files.standAlone->unit->stubs,
                              files.program.functions[*stub.function].name) ||
           ((stub.kind == Stub::Kind::Missing || stub.kind == Stub::Kind::MissingAndUnnameable) &&
            mayBeMissedByLinker(files.program, *stub.function));
  return stub.function || !files.exporting() ||
         !llvm::all_of(files.program.sources, std::mem_fn(&model::SourceFile::instrumented));
}

/// The linker sends the program's calls here. Arguments are ignored, so their types do not matter.
void defineWrapper(GeneratedFiles &files, const Stub &stub) {
  const model::Function function = stub.function ? files.program.functions[*stub.function]
                                                 : model::Function{.name = stub.symbol};
  const std::string comment = model::commentOf(function.name + " is never really called");
  files.add(
      function.source,
      fmt::format("\n{0}\nstatic long {1} = {2};\n{3}long __wrap_{4}(void) {{ return {1}; }}\n",
                  comment, outcomeVariable(stub), stub.least, files.cLinkage(function.source),
                  stub.symbol));
}

/// A proof must not see what stands in for a missing definition: the compiler would fold a
/// constant's value into its uses, and take a weak name to be defined.
void addStandIn(GeneratedFiles &files, model::SourceId source, const std::string &definition) {
  files.add(source,
            files.exporting() ? definition : "\n#ifndef RBT_PROOF" + definition + "#endif\n");
}

void defineGlobal(GeneratedFiles &files, const model::Global &global) {
  constexpr unsigned unknownLength = 256;
  const Code code(files, global.source);
  const model::Type &type = code.type(global.type);
  const bool lacksLength = type.kind == model::TypeKind::Array && !type.length;
  if (!type.isComplete || type.spelling.empty()) {
    addStandIn(files, global.source,
               fmt::format("\nlong rbt_opaque_{}[{}] __asm__({}) = {{0}};\n",
                           model::identifierFrom(global.symbol), unknownLength,
                           model::stringLiteral(global.symbol)));
    return;
  }
  const std::string declared =
      lacksLength ? code.declare(type.target, fmt::format("{}[{}]", global.name, unknownLength))
                  : code.declare(global.type, global.name);
  addStandIn(files, global.source,
             fmt::format("\n{}{} = {};\n", global.isThreadLocal ? "__thread " : "", declared,
                         code.isCxx() ? "{}" : "{0}"));
}

/// They all lie at one address, so that each section between two of them is empty.
void defineLinkerSymbol(GeneratedFiles &files, const model::Global &global) {
  if (files.isFirst(0, "rbt_sections"))
    addStandIn(files, 0, "\nchar rbt_sections[4096] __attribute__((aligned(16), used)) = {1};\n");
  addStandIn(files, 0,
             fmt::format("\n__asm__({});\n",
                         model::stringLiteral(
                             fmt::format(".globl {0}; .set {0}, rbt_sections", global.symbol))));
}

void writeBody(Code &code, const Stub &stub, CallSite &site) {
  const model::Function &function = code.function(*stub.function);
  if (function.isNoreturn || !stub.script) {
    code.line("{}();", function.isNoreturn ? "rbt_end_test" : "rbt_abandon");
    return;
  }
  aroundCall(code,
             llvm::is_contained(site.arguments, "") ? nullptr
                                                    : code.files.plan.contractOf(*stub.function),
             Caller::ProgramOfStub, site, [&] { play(code, *stub.script, site); });
  writeReturn(code, function.result, site);
}

void defineMissing(GeneratedFiles &files, const Stub &stub) {
  const model::Function &function = files.program.functions[*stub.function];
  Code code(files, function.source, Code::Locals::Vanish);
  CallSite site;
  if (function.owner && function.kind != FunctionKind::StaticMethod)
    site.object = "(*this)";
  const std::string head = declareFunction(code, function, function.spelling, site);
  writeBody(code, stub, site);
  addStandIn(files, function.source,
             fmt::format("\n{}\n{} {{\n{}}}\n", model::commentOf("A stub."), head, code.text()));
}

/// For a function whose declaration cannot be repeated: another takes its symbol.
void defineBySymbol(GeneratedFiles &files, const Stub &stub) {
  const model::Function &function = files.program.functions[*stub.function];
  const std::string name = files.freshName("stub of " + function.name);
  Code code(files, function.source, Code::Locals::Vanish);
  CallSite site;
  const std::string head =
      stub.script ? declareFunction(code, function, name, site) : "void " + name + "(void)";
  writeBody(code, stub, site);
  addStandIn(files, function.source,
             fmt::format("\n{0}\n{1} __asm__({2});\n{1} {{\n{3}}}\n", model::commentOf("A stub."),
                         head, model::stringLiteral(function.symbol), code.text()));
}

/// The linker sends every call here, those that the test framework makes between tests too.
void defineLibraryStub(GeneratedFiles &files, const Stub &stub) {
  const model::Function &function = files.program.functions[*stub.function];
  Code real(files, function.source);
  Code code(files, function.source, Code::Locals::Vanish);
  CallSite unused;
  CallSite site;
  const std::string prototype =
      declareFunction(real, function, "__real_" + function.symbol, unused);
  const std::string head = declareFunction(code, function, "__wrap_" + function.symbol, site);
  code.line("if (!rbt_in_test)\nreturn __real_{}({});", function.symbol,
            llvm::join(site.arguments, ", "));
  writeBody(code, stub, site);
  files.add(function.source,
            fmt::format("\n{0}{1};\n{2}\n{0}{3} {{\n{4}}}\n", files.cLinkage(function.source),
                        prototype, model::commentOf("A stub."), head, code.text()));
}

/// A harness leaves the function at its first statement. An export has the original text, so it
/// redirects the function when the program starts.
void defineReplacement(GeneratedFiles &files, const Stub &stub) {
  const model::Function &function = files.program.functions[*stub.function];
  if (files.standAlone)
    throw Unsupported("only rbt's runtime can put a stub in the place of " + function.name);
  const std::string name =
      fmt::format("rbt_instead_of_{}_{}", model::identifierFrom(function.name), *stub.function);
  const bool isMethod = function.kind == FunctionKind::Method;
  model::Function plain = function;
  plain.kind = FunctionKind::Free;
  plain.isVariadic = false;
  Code code(files, function.source, Code::Locals::Vanish);
  CallSite site;
  site.object =
      isMethod ? dereferenced("(" + code.declarePointer(function.owner.value_or(0)) + ")rbt_self")
               : "";
  const std::string head =
      declareFunction(code, plain, name, site, isMethod ? "const void *rbt_self" : "");
  writeBody(code, stub, site);
  const std::string label = fmt::format("{} __asm__(\"{}\");", head, name);
  files.add(function.source, fmt::format("\n{}\n{} {{\n{}}}\n", label, head, code.text()));
  if (files.exporting()) {
    files.add(function.source,
              fmt::format("RBT_REDIRECT({}, {})\n", model::stringLiteral(function.symbol), name));
    return;
  }
  std::vector<std::string> arguments(isMethod, "this");
  for (const auto &[i, parameter] : llvm::enumerate(function.parameters)) {
    const model::Type &type = code.type(parameter.type);
    const bool isUnnamed = parameter.name == fmt::format("arg{}", i + 1);
    const std::string value =
        isUnnamed ? fmt::format("*({})rbt_allocate({})",
                                code.declarePointer(valueType(code.program(), parameter.type)),
                                type.bytes)
                  : parameter.name;
    arguments.push_back(type.kind == model::TypeKind::RvalueReference || !isPlainData(type)
                            ? fmt::format("static_cast<{} &&>({})",
                                          code.declare(valueType(code.program(), parameter.type)),
                                          value)
                            : value);
  }
  files.entryCode[function.bodyKey] =
      fmt::format("if (RBT_HOOKS{}) {{ extern {} return {}({}); }}",
                  function.isConstexpr ? " && !__builtin_is_constant_evaluated()" : "", label, name,
                  llvm::join(arguments, ", "));
}

} // namespace

void writeStubs(GeneratedFiles &files) {
  for (const model::GlobalId global : files.plan.missingGlobals)
    (isLinkerSymbol(files.program, files.program.globals[global])
         ? defineLinkerSymbol
         : defineGlobal)(files, files.program.globals[global]);
  if (llvm::is_contained(files.program.settings.allowedCalls, "write") && !files.standAlone)
    files.add(0, "\nint rbt_writes_anywhere = 1;\n");
  for (const Stub &stub : files.plan.stubs) {
    if (!isNeeded(files, stub))
      continue;
    switch (stub.kind) {
    case Stub::Kind::Missing: defineMissing(files, stub); break;
    case Stub::Kind::MissingAndUnnameable: defineBySymbol(files, stub); break;
    case Stub::Kind::Replaced: defineReplacement(files, stub); break;
    case Stub::Kind::Library: defineLibraryStub(files, stub); break;
    case Stub::Kind::Dangerous: defineWrapper(files, stub); break;
    case Stub::Kind::Surrounding: break;
    }
  }
}

std::vector<std::string> linkFlagsOf(const GeneratedFiles &files) {
  std::vector<std::string> flags;
  for (const Stub &stub : files.plan.stubs)
    if ((stub.kind == Stub::Kind::Dangerous || stub.kind == Stub::Kind::Library) &&
        isNeeded(files, stub))
      flags.push_back("-Wl,--wrap=" + stub.symbol);
  if (files.standAlone)
    return flags;
  for (const std::string &symbol : files.plan.wrappedSymbols)
    flags.push_back("-Wl,--wrap=" + symbol);
  return flags;
}

void loadStub(Code &code, const Stub &stub, Datum datum) {
  const model::Function &function = code.function(*stub.function);
  code.inSource(function.source, "script_" + function.name, [&](Code &there) {
    if (stub.script)
      load(there, *stub.script, datum);
    else
      there.line("{} = {};", outcomeVariable(stub), datum.signedNumber());
  });
}

} // namespace rbt::emit
